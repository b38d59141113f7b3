#include "app/scene/indices.h"

#include <algorithm>
#include <cmath>

#include "app/scene/formula_fill.h"
#include "app/scene/numbers.h"
#include "app/scene/text_fill.h"
#include "cuda/trace/error.h"
#include "cuda/trace/text.h"

namespace warplens::app {
namespace {

Fill list_fill(std::string_view numbers, const DataType& type, uint64_t count) {
  if (type.fields.empty()) refuse("cannot fill a buffer of {} from a list: it holds no numbers.", type.name);
  std::vector<uint8_t> bytes(count * type.bytes);
  std::vector<uint8_t> value(type.bytes);
  bool has_more = true;
  for (uint64_t element = 0; element < count || has_more; ++element) {
    for (size_t field = 0; field < type.fields.size() && (has_more || field > 0); ++field) {
      if (!has_more)
        refuse("cannot fill a buffer of {} from a list that ends within one: each takes {} numbers.", type.name,
               type.fields.size());
      const size_t comma = numbers.find(',');
      const std::string_view number = trimmed(numbers.substr(0, comma));
      if (!store_text(&value[type.fields[field].offset], type.fields[field].scalar, number))
        refuse("cannot fill a buffer of {} from a list that has \"{}\".", type.name, number);
      has_more = comma != std::string_view::npos;
      numbers.remove_prefix(has_more ? comma + 1 : 0);
    }
    if (element < count) std::ranges::copy(value, &bytes[element * type.bytes]);
  }
  return {.bytes = SharedBytes(std::move(bytes))};
}

Fill pick_fill(const std::string& choices, const DataType& type, uint64_t count, const Variables& variables,
               uint64_t seed) {
  std::vector<double> numbers;
  for (const std::string& choice : split_outside_parentheses(choices, ','))
    numbers.push_back(static_cast<double>(evaluate(choice, variables)));
  std::vector<uint8_t> bytes(count * type.bytes);
  for (uint64_t start = 0; start < bytes.size(); start += type.bytes) {
    for (const Field& field : type.fields) {
      const uint64_t at = start + field.offset;
      store_number(&bytes[at], field.scalar, numbers[mix_bits(seed + at) % numbers.size()]);
    }
  }
  return {.bytes = SharedBytes(std::move(bytes))};
}

Fill text_fill(const std::string& fill, const std::string& size, const DataType& type, uint64_t count,
               const Variables& variables) {
  if (type.fields.size() != 1)
    refuse("cannot fill a buffer of {} with {}: each element must be one number.", type.name, fill);
  const bool is_list = fill.starts_with("words");
  const int64_t length = !is_list && trimmed(size).empty() ? INT64_MAX : evaluate(size, variables);
  const std::string text =
      is_list && length > 0 ? listed_words(count, length) : running_text(count, std::max<int64_t>(length, 0));
  std::vector<uint8_t> bytes(count * type.bytes);
  for (uint64_t element = 0; element < count; ++element)
    store_number(&bytes[element * type.bytes + type.fields[0].offset], type.fields[0].scalar, text[element]);
  return {.bytes = SharedBytes(std::move(bytes))};
}

}  // namespace

bool names_indices(const std::string& fill) {
  const auto starts_with = [&](std::string_view start) { return fill.starts_with(start); };
  return std::ranges::any_of(std::array{"random(", "ramp(", "list(", "formula(", "pick(", "text(", "words("},
                             starts_with) &&
         fill.ends_with(')');
}

bool draws_numbers(const std::string& fill) {
  return has_any(fill, {"random(", "pick(", "rand(", "uniform(", "normal("});
}

Fill index_fill(const std::string& fill, const DataType& type, const Shape& shape, const Variables& variables,
                uint64_t draw) {
  const bool rises = fill.starts_with("ramp");
  const std::string range = fill.substr(fill.find('(') + 1, fill.size() - fill.find('(') - 2);
  const uint64_t count = element_count(shape);
  if (count > kMaxIndexBytes / type.bytes) refuse("{} fills at most {} GiB.", fill, kMaxIndexBytes >> 30);
  if (fill.starts_with("list")) return list_fill(range, type, count);
  if (fill.starts_with("text") || fill.starts_with("words")) return text_fill(fill, range, type, count, variables);
  const uint64_t seed = mix_bits(count + 1 + (draw << 40));
  if (fill.starts_with("pick")) return pick_fill(range, type, count, variables, seed);
  if (fill.starts_with("formula")) return formula_fill(range, type, count, variables, seed);
  const std::vector<std::string> ends = split_outside_parentheses(range, ',');
  if (ends.size() > 2) refuse("cannot fill a buffer with {}: it takes one number or two.", fill);
  const auto lowest = static_cast<double>(ends.size() == 1 ? 0 : evaluate(ends[0], variables));
  const auto end = static_cast<double>(evaluate(ends.back(), variables));
  const double highest = rises || end == lowest ? end : end - 1;
  const auto holds_both = [&](const Field& field) { return fits(field.scalar, lowest) && fits(field.scalar, highest); };
  if (end < lowest || !std::ranges::all_of(type.fields, holds_both))
    refuse("cannot fill a buffer of {} with {}, which runs from {} to {}.", type.name, fill, lowest, highest);

  std::vector<uint8_t> bytes(count * type.bytes);
  const auto steps = static_cast<double>(std::max<uint64_t>(count, 2) - 1);
  for (uint64_t element = 0; element < count; ++element) {
    for (const Field& field : type.fields) {
      const uint64_t at = element * type.bytes + field.offset;
      const double above = rises ? (highest - lowest) * static_cast<double>(element) / steps
                                 : (highest - lowest + 1) * static_cast<double>(mix_bits(seed + at) >> 12) * 0x1p-52;
      store_number(&bytes[at], field.scalar, lowest + std::floor(above));
    }
  }
  return {.bytes = SharedBytes(std::move(bytes))};
}

}  // namespace warplens::app
