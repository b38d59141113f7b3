// A buffer whose size is guessed grows to fit the kernel, which would hide an index that is off by one.

#include <fmt/format.h>

#include <algorithm>

#include "cuda/analysis/describe.h"
#include "cuda/analysis/words.h"

namespace warplens::analysis {
namespace {

constexpr uint64_t kSmallestSize = 8;  // less may equal a scalar by chance
constexpr uint64_t kMostRows = 2;      // too many, by x <= width and y <= height together

// The starts of rows, or the edges of bins, are one more than what they part.
bool may_hold_offsets(const Run& run, uint32_t region) {
  const DataType& type = run.code().regions[region].type;
  return run.trace.buffers[region].survey.writes.touched == 0 && type.fields.size() == 1 &&
         !is_float(type.fields[0].scalar) && bytes_of(type.fields[0].scalar) >= 4;
}

// The scalars that it seems to be measured by, and has outgrown; empty if there are none.
std::string likely_size(const Run& run, const Shape& shape) {
  if (shape.size() > 2 || shape[0] <= kSmallestSize || !scalar_of_value(run, shape[0]).empty()) return "";
  const std::string row = shape.size() == 2 ? scalar_of_value(run, shape[1]) : "";
  if (shape.size() == 2 && row.empty()) return "";
  for (uint64_t excess = 1; excess <= (row.empty() ? 1 : kMostRows); ++excess) {
    const std::string size = scalar_of_value(run, shape[0] - excess);
    if (!size.empty()) return row.empty() ? size : fmt::format("{} × {}", size, row);
  }
  return "";
}

// One that counts from 1 is meant to have an element more.
bool uses_first(const Run& run, uint32_t region) {
  return std::ranges::any_of(std::array{Direction::kRead, Direction::kWrite}, [&](Direction direction) {
    return read_owners(run, region, direction, 0, 1)[0].count > 0;
  });
}

}  // namespace

std::vector<Finding> unchecked_ends(const Run& run) {
  std::vector<Finding> found;
  for (const uint32_t region : run.buffers()) {
    const Region& buffer = run.code().regions[region];
    if (!buffer.is_argument || !run.is_guessed(buffer.name) || may_hold_offsets(run, region)) continue;
    const Shape shape = run.shape_of(region);
    const std::string size = likely_size(run, shape);
    const BufferSurvey& survey = run.trace.buffers[region].survey;
    const uint64_t end = std::max(survey.reads.end, survey.writes.end);
    if (size.empty() || end + element_count(shape) / shape[0] <= element_count(shape) || !uses_first(run, region))
      continue;
    found.push_back(
        {.kind = "unchecked-end",
         .location = run.program->first,
         .count = 1,
         .message = fmt::format("The kernel reaches {}. If {} has only {} elements, that is past its end: "
                                "check the guards and the indices, or give its size.",
                                element_text(buffer.name, shape, static_cast<int64_t>(end - 1)), buffer.name, size),
         .array = buffer.name,
         .element = end - 1});
  }
  return found;
}

}  // namespace warplens::analysis
