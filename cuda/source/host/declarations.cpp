#include "cuda/source/host/reader.h"

namespace warplens::source::host {
namespace {

bool is_qualifier(std::string_view word) {
  return is_one_of(
      word, {"const", "constexpr", "static", "volatile", "register", "extern", "inline", "struct", "class", "enum",
             "union", "typename", "__restrict__", "__restrict", "__device__", "__constant__", "__managed__"});
}

bool is_number_word(std::string_view word) {
  return is_one_of(word, {"signed", "unsigned", "char", "short", "int", "long", "float", "double"});
}

// The fill of an array that is written out in braces; empty unless each part is a known number.
std::string list_of(const std::vector<Operand>& parts, const std::string& type, bool is_padded) {
  constexpr size_t kLongestList = 256;
  if (parts.size() > kLongestList) return "";
  std::string text = "list(";
  for (const Operand& part : parts) {
    const Term& number = part.value.number;
    if (!number || !number->value || number->varies || part.value.memory != nullptr) return "";
    text += (&part == parts.data() ? "" : ",") + number_text(stored_as(number, type));
  }
  return text + (is_padded ? ",0)" : ")");
}

bool is_container(std::string_view type) { return type.ends_with("vector"); }

}  // namespace

std::optional<Reader::Type> Reader::take_type(Range& range) {
  const Step step(*this);
  Range rest = range;
  Type type;
  while (is_qualifier(peek(rest)) || is_number_word(peek(rest))) {
    if (is_number_word(peek(rest))) type.name += (type.name.empty() ? "" : " ") + std::string(peek(rest));
    ++rest.begin;
  }
  for (bool goes_on = type.name.empty(); goes_on; goes_on = accept(rest, "::")) {
    accept(rest, "::");
    if (!is_word(rest) || is_one_of(peek(rest), {"new", "sizeof", "else"})) return std::nullopt;
    const Value* known = find(peek(rest));
    if (known != nullptr && !known->is_type) return std::nullopt;
    type.name = known != nullptr ? known->type : std::string(peek(rest));
    ++rest.begin;
    if (std::optional<Range> list = take_template_list(rest)) {
      std::optional<Type> element = take_type(*list);
      if (element) take_pointers(*list, *element);
      type.element = element.value_or(Type{}).name;
    }
  }
  range = rest;
  return type;
}

void Reader::take_pointers(Range& range, Type& type) const {
  for (; is_qualifier(peek(range)) || is_one_of(peek(range), {"*", "&", "&&"}); ++range.begin) {
    if (peek(range) == "*") type.name += '*';
    type.is_reference |= peek(range).starts_with('&');
  }
}

// Whether the range is a type and cannot be an expression.
bool Reader::names_type(Range range) {
  const bool is_alias = find(peek(range)) != nullptr;
  std::optional<Type> type = take_type(range);
  if (!type) return false;
  take_pointers(range, *type);
  if (peek(range) == "(" && peek(range, 1) == "*" && peek(range, 2) == ")") return true;
  return range.begin == range.end && (is_alias || type->name == "void" || is_integer_type(type->name) ||
                                      bytes_of_type(type->name) || fields_.contains(type->name));
}

// Of a struct or an enum. Leaves the range at its name, or empty.
void Reader::definition(Range& range) {
  Range rest = range;
  const bool is_enum = peek(rest) == "enum";
  std::string name;
  while (rest.begin < rest.end && !is_one_of(peek(rest), {"{", "=", "(", ":"})) name = tokens_[rest.begin++].text;
  while (is_one_of(peek(rest), {":", "::"}) || is_word(rest)) ++rest.begin;
  if (peek(rest) != "{") return;
  Range body = take_brackets(rest);
  if (is_qualifier(name) && is_word(rest)) name = peek(rest);
  range.begin = range.end;
  std::vector<std::string>& fields = fields_[name] = {};
  while (!is_enum && body.begin < body.end) {
    const Range member = take_until(body, ";");
    const TokenSpan words = tokens_in(tokens_, {member.begin, body.begin});
    if (contains(words, "(")) return fields.clear();  // a constructor may take its values in any order
    std::ranges::copy(declared_names(words), std::back_inserter(fields));
  }
  Term next = whole(0);
  for (Range item : items_of(body)) {
    const std::string enumerator(peek(item));
    take_until(item, "=");
    if (item.begin < item.end) next = number_of(expression(item));
    store_.assign(declare(enumerator, "int"), {.number = next}, false);
    next =
        next->value < INT32_MAX && next->value > INT32_MIN ? whole(static_cast<int64_t>(*next->value) + 1) : unknown();
  }
}

bool Reader::declaration(Range range) {
  if (accept(range, "using")) {
    const std::string name(peek(range));
    take_until(range, "=");
    std::optional<Type> type = take_type(range);
    if (type) take_pointers(range, *type);
    if (type) declare(name, type->name)->is_type = true;
    return true;
  }
  const bool is_typedef = accept(range, "typedef");
  if (is_one_of(peek(range), {"struct", "class", "enum", "union"})) definition(range);
  if (range.begin == range.end) return true;
  const std::optional<Type> type = take_type(range);
  if (!type) return false;
  Range first = range;
  Type ignored;
  take_pointers(first, ignored);
  Range after = first;
  take_brackets(after);
  const bool is_bracketed = peek(first) == "(" && peek(first, 1) == "*" && is_one_of(peek(first, 3), {")", "["}) &&
                            is_one_of(peek(after), {"(", "["});
  if (!is_bracketed && (!is_word(first) || !is_one_of(peek(first, 1), {"", "=", "(", "[", "{", ","}))) return false;
  for (const Range item : items_of(range)) declarator(item, *type, is_typedef);
  return true;
}

void Reader::declarator(Range range, Type type, bool is_typedef) {
  take_pointers(range, type);
  std::string name(peek(range));
  Range bracketed;  // as in void (*kernels[2])(float*)
  if (name == "(") {
    bracketed = take_brackets(range);
    accept(bracketed, "*");
    name = peek(bracketed);
    accept(bracketed, name);
    type.name += '*';
    while (is_one_of(peek(range), {"(", "["})) take_brackets(range);
  } else if (is_word(range)) {
    ++range.begin;
  }
  Term count;
  std::vector<Term> sides;
  const std::string element = type.name;
  for (Range& rest = peek(bracketed) == "[" ? bracketed : range; peek(rest) == "["; type.name += '*') {
    const Term size = number_of(expression(take_brackets(rest)));
    if (count) sides.push_back(size);
    count = count ? apply("*", count, size) : size;
  }
  if (is_typedef) {
    declare(name, count ? name : type.name)->is_type = true;
    return;
  }
  const bool is_assigned = accept(range, "=");
  const bool is_braced = peek(range) == "{";
  const bool has_list = is_braced || (!is_assigned && peek(range) == "(");
  const Operands parts =
      has_list ? operands(take_brackets(range)) : (is_assigned ? Operands{expression(range)} : Operands{});
  if (type.is_reference && parts.size() == 1 && parts[0].cell != nullptr && frames_.size() > 1) {
    if (parts[0].element_of != nullptr) parts[0].element_of->fill = "";
    frames_.back().scopes.back()[name] = parts[0].cell;
    return;
  }
  Value* cell = declare(name, is_container(type.name) ? type.element + '*' : type.name);
  if (!count) {
    const bool is_copy = is_assigned && !has_list && type.name != "dim3" && !is_container(type.name);
    if (!parts.empty() || type.name == "dim3" || is_container(type.name))
      store_.assign(cell, is_copy ? parts[0].value : constructed(type, parts, is_braced), false);
    return;
  }
  cell->is_array = true;
  cell->memory = constructed({"vector", element}, is_braced ? parts : Operands{}, true).memory;
  cell->memory->sides = sides;
  cell->memory->stars = std::ranges::count(element, '*');
  if (!sides.empty()) cell->memory->cells.clear();  // the braces hold rows
  if (count->value || !is_braced) cell->memory->bytes = apply("*", count, size_of(element));
  if (is_braced && (parts.empty() || (parts.size() == 1 && parts[0].value.number && parts[0].value.number->value == 0)))
    cell->memory->fill = "0";
  else if (is_braced)
    cell->memory->fill = list_of(parts, element, count->value > parts.size());
}

Value Reader::constructed(const Type& type, const Operands& parts, bool is_braced) {
  Value made{.type = type.name};
  if (is_container(type.name)) {
    const Memory* copied = parts.size() == 1 && !is_braced ? parts[0].value.memory : nullptr;
    Term count = is_braced ? whole(static_cast<int64_t>(parts.size())) : unknown();
    if (!is_braced && !parts.empty() && parts[0].value.memory == nullptr) count = number_of(parts[0]);
    if (copied != nullptr && copied->count) count = copied->count;
    made = {.memory = store_.allocate(apply("*", count, size_of(type.element))), .type = type.element + '*'};
    made.memory->count = count;
    if (copied != nullptr) made.memory->fill = copied->fill;
    if (!is_braced && parts.size() == 2 && parts[1].value.memory == nullptr)
      made.memory->fill = number_text(parts[1].value.number);
    for (size_t i = 0; is_braced && i < parts.size(); ++i)
      store_.assign(store_.element(made, whole(static_cast<int64_t>(i))).cell, parts[i].value, false);
    if (is_braced && !parts.empty()) made.memory->fill = list_of(parts, type.element, false);
    return made;
  }
  if (parts.size() == 1 && (!parts[0].value.members.empty() || is_integer_type(type.name) || is_float_type(type.name) ||
                            type.name.ends_with('*'))) {
    made = parts[0].value;
    if (made.memory == nullptr && made.members.empty()) made.number = converted(number_of(parts[0]), type.name);
    return made;
  }
  const bool is_size = type.name == "dim3";
  std::vector<std::string> fields;
  if (is_size || bytes_of_type(type.name)) fields = {"x", "y", "z", "w"};
  if (is_braced && fields_.contains(type.name)) fields = fields_[type.name];
  for (size_t i = 0; i < std::min(is_size ? 3 : parts.size(), fields.size()); ++i) {
    Value part = i < parts.size() ? parts[i].value : Value{.number = whole(1)};
    if (part.memory == nullptr && i < parts.size()) part.number = number_of(parts[i]);
    store_.assign(store_.member(made, fields[i]), part, false);
  }
  // A dim3 that an unknown function returned may have any y and z.
  if (is_size && parts.size() == 1 && parts[0].value.type == "dim3") made.members.clear();
  return made;
}

}  // namespace warplens::source::host
