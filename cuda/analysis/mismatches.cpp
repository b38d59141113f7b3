// Buffers that differ from what they should hold.

#include <fmt/format.h>

#include "cuda/analysis/describe.h"
#include "cuda/analysis/words.h"

namespace warplens::analysis {
namespace {

Finding describe_mismatch(const Run& run, const Comparison& comparison) {
  const Region& region = run.code().regions[comparison.region];
  const RegionLayout& layout = run.trace.layout.regions[comparison.region];
  const uint64_t element = comparison.elements.at(0).first;
  const auto text_at = [&](uint64_t values, int digits) {
    const auto bytes = run.arena->read_array<uint8_t>(values + element * layout.element_bytes, layout.element_bytes);
    const std::vector<Field>& fields = region.type.fields;
    return fields.size() == 1 ? number_text(&bytes[fields[0].offset], fields[0].scalar, digits)
                              : value_text(bytes.data(), region.type);
  };
  const int digits = text_at(layout.values, 6) == text_at(comparison.expected, 6) ? 17 : 6;
  const Owners writer = read_owners(run, comparison.region, Direction::kWrite, element, 1)[0];
  return {.kind = "wrong-value",
          .location = writing_line(run, comparison.region),
          .count = comparison.wrong,
          .thread = writer.count > 0 ? writer.lowest : 0,
          .message = fmt::format(
              "{} of {} of {} differ{} from {}. {} is {} and should be {}; {}", grouped(comparison.wrong),
              counted(layout.elements, "element"), region.name, comparison.wrong == 1 ? "s" : "", comparison.source,
              element_text(region.name, run.shape_of(comparison.region), static_cast<int64_t>(element)),
              text_at(layout.values, digits), text_at(comparison.expected, digits),
              writer.count == 0
                  ? "no thread wrote it. Check the grid and the guard."
                  : thread_text(writer.lowest, run.geometry()) + " wrote it. Pin it to see what went into it."),
          .array = region.name,
          .element = element,
          .elements = comparison.elements};
}

}  // namespace

std::vector<Finding> mismatch_findings(const Run& run) {
  std::vector<Finding> found;
  for (const Comparison& comparison : run.trace.comparisons) {
    if (comparison.wrong > 0) found.push_back(describe_mismatch(run, comparison));
  }
  return found;
}

}  // namespace warplens::analysis
