// What gives arrays and vectors their elements: braces, text, the methods of a vector, and algorithms that fill.

#include "cuda/source/host/reader.h"

namespace warplens::source::host {
namespace {

// Its characters; nothing for a prefix, or an escape that is not one of the commonest.
std::optional<std::string> text_of(const Token& token) {
  constexpr std::string_view kEscapes = "nt\\\"'0", kMeanings{"\n\t\\\"'\0", kEscapes.size()};
  if (!token.text.starts_with('"') || token.text.size() < 2 || token.text.size() > kLongestList) return std::nullopt;
  std::string text;
  for (size_t at = 1; at + 1 < token.text.size(); ++at) {
    const size_t escape = token.text[at] == '\\' ? kEscapes.find(token.text[++at]) : kEscapes.size();
    if (escape == std::string_view::npos) return std::nullopt;
    text += escape < kEscapes.size() ? kMeanings[escape] : token.text[at];
  }
  return text;
}

bool is_at_start(const Value& pointer) {
  return pointer.memory != nullptr && (!pointer.number || pointer.number->value == 0);
}

}  // namespace

// Rows may have braces of their own.
void Reader::set_elements(const Value& array, const Operands& parts) {
  array.memory->lose_pattern();
  for (int64_t at = 0; at < std::ssize(parts); ++at) {
    const Operand place = store_.element(array, whole(at));
    if (place.cell != nullptr) {
      initialize(place.cell, parts[at]);
    } else if (parts[at].is_list) {
      set_elements(place.value, parts[at].parts);
    } else {
      return set_elements(place.value, parts);
    }
  }
}

// As in char word[] = "cuda". Nothing for any other initializer.
std::optional<Reader::Operands> Reader::characters(Range initializer) const {
  const auto text = initializer.end == initializer.begin + 1 ? text_of(tokens_[initializer.begin]) : std::nullopt;
  if (!text) return std::nullopt;
  Operands parts;
  for (const char character : *text + '\0') parts.push_back({{.number = whole(character)}});
  return parts;
}

Value Reader::vector_of(const std::string& element, const Operands& parts, bool is_braced) {
  const Memory* copied = parts.size() == 1 && !is_braced ? parts[0].value.memory : nullptr;
  const bool is_counted = !is_braced && !parts.empty() && parts[0].value.memory == nullptr;
  Term count = is_braced ? whole(static_cast<int64_t>(parts.size())) : (is_counted ? number_of(parts[0]) : unknown());
  if (copied != nullptr && copied->count) count = copied->count;
  const Value made{
      .memory = store_.allocate(apply("*", count, size_of(element))), .type = element + '*', .is_vector = true};
  Memory& memory = *made.memory;
  memory.count = count;
  if (copied != nullptr && copied->pattern) memory.overwrite(copied->contents());
  if (is_counted && parts.size() == 1) memory.rest = whole(0);
  if (is_counted && parts.size() == 2 && parts[1].value.memory == nullptr)
    memory.overwrite({number_text(stored_as(number_of(parts[1]), element))});
  if (is_braced && !parts.empty()) set_elements(made, parts);
  memory.is_empty = parts.empty();
  return made;
}

void Reader::change_vector(const Operand& vector, std::string_view method, const Operands& arguments) {
  if (method.ends_with("_back") && arguments.size() == 1) return store_.append(vector.value, value_of(arguments[0]));
  // In a copy, so that the change can be undone after a branch.
  Value changed = vector.value;
  if (vector.cell != nullptr) {
    changed.memory = store_.copy_of(*changed.memory);
    store_.assign(vector.cell, changed, false);
  }
  Memory& memory = *changed.memory;
  const bool is_new = method == "assign" || memory.is_empty;
  const bool is_counted = is_one_of(method, {"resize", "assign"}) && !arguments.empty() && !arguments[0].is_list &&
                          arguments[0].value.memory == nullptr;
  memory.set_count(is_counted ? number_of(arguments[0]) : unknown(), element_type(changed));
  const bool is_filled = is_counted && is_new && arguments.size() == 2 && arguments[1].value.memory == nullptr;
  memory.overwrite({is_filled ? number_text(stored_as(number_of(arguments[1]), element_type(changed))) : ""});
  memory.is_empty = method == "clear";
}

// Those of the standard library and of Thrust. Like a loop, each is taken to reach the end.
std::optional<Value> Reader::algorithm_call(const std::string& name, const Operands& arguments) {
  if (is_one_of(name, {"accumulate", "count", "find", "equal", "is_sorted", "lower_bound", "upper_bound", "max_element",
                       "min_element", "memcmp", "puts"}))
    return Value{.number = unknown()};
  if (arguments.empty() || !is_at_start(arguments[0].value)) return std::nullopt;
  const Value& array = arguments[0].value;
  if (name == "strlen") {
    for (int64_t at = 0; at < kLongestList; ++at) {
      const Term character = store_.element(array, whole(at)).value.number;
      if (!character || !character->value) break;
      if (character->value == 0) return Value{.number = whole(at)};
    }
    return Value{.number = unknown()};
  }
  const Term last = arguments.size() == 3 && arguments[2].value.memory == nullptr ? number_of(arguments[2]) : nullptr;
  if (is_one_of(name, {"fill", "fill_n"}) && last) {
    array.memory->overwrite({number_text(stored_as(last, element_type(array)))});
  } else if (is_one_of(name, {"copy", "copy_n"}) && arguments.size() == 3 && is_at_start(arguments[2].value)) {
    arguments[2].value.memory->overwrite(array.memory->contents());
  } else if ((name == "iota" && last && last->value == 0) || (name == "sequence" && arguments.size() == 2)) {
    array.memory->overwrite({"iota"});
  } else {
    return std::nullopt;
  }
  return Value{};
}

}  // namespace warplens::source::host
