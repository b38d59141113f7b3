#include "app/scene/file_fills.h"

#include <algorithm>

#include "app/scene/indices.h"
#include "app/scene/numbers.h"
#include "cuda/source/host_launch.h"
#include "cuda/trace/error.h"
#include "cuda/trace/text.h"

namespace warplens::app {
namespace {

constexpr uint64_t kFewFloats = 1 << 20, kSample = 1024;
constexpr double kMargin = 0.05;

// It compares them, or rounds them as a histogram does.
bool depends_on_floats(const analysis::Program& program) {
  return std::ranges::any_of(program.ptx, [](const analysis::PtxLine& line) {
    return has_any(line.text, {"cvt.rzi.s", "cvt.rzi.u", "cvt.rmi.s", "cvt.rni.s"}) ||
           (has_any(line.text, {"setp."}) && has_any(line.text, {".f16", ".f32", ".f64"}));
  });
}

bool spans_unit_range(const Fill& sample, const DataType& type) {
  double lowest = 1, highest = 0;
  for (size_t at = type.fields[0].offset; at < sample.bytes->size(); at += type.bytes) {
    const double number = load_number(&(*sample.bytes)[at], type.fields[0].scalar);
    lowest = std::min(lowest, number);
    highest = std::max(highest, number);
  }
  return lowest >= 0 && lowest < kMargin && highest > 1 - kMargin && highest <= 1;
}

// These are made on the host and the default on the device, so floats get them only where that is cheap or shows.
bool is_worth_making(const std::string& fill, const Filled& buffer, const Variables& variables,
                     const analysis::Program& program) {
  Fill sample;
  try {
    sample = index_fill(fill, buffer.type, {kSample}, variables);
  } catch (const Error&) {
    return false;
  }
  const bool is_formula = fill.starts_with("formula");
  if (is_formula && buffer.count > kMaxIndexBytes / buffer.type.bytes) return false;
  if (!is_float(buffer.type.fields[0].scalar) || fill.starts_with("list")) return true;
  if (!draws_numbers(fill)) return buffer.count <= kFewFloats || depends_on_floats(program);
  return depends_on_floats(program) && !(is_formula && spans_unit_range(sample, buffer.type));
}

}  // namespace

std::string usable_fill(const std::string& fill, const Filled& buffer, const Variables& variables,
                        const analysis::Program& program) {
  const auto number = parse_number(fill);
  if (number == 0) return "zeros";
  if (fill == source::kNullFill) return fill;
  const std::vector<Field>& fields = buffer.type.fields;
  const bool is_one_struct =
      buffer.may_be_one_struct && fill.starts_with("list") && std::ranges::count(fill, ',') + 1 == std::ssize(fields);
  if (fields.size() != 1 && !is_one_struct) return "";
  const bool suits = number
                         ? fits(fields[0].scalar, *number)
                         : fill == "iota" || (names_indices(fill) && is_worth_making(fill, buffer, variables, program));
  return suits ? fill : "";
}

}  // namespace warplens::app
