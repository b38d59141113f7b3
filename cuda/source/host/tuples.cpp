// Tuples, pairs and parameter packs. Each is a value whose members are named 0, 1 and so on.

#include "cuda/source/host/reader.h"

namespace warplens::source::host {
namespace {

constexpr const char* kPack = "...";

}  // namespace

Value Reader::tuple_of(const Operands& parts) {
  Value tuple{.type = "tuple"};
  std::vector<std::string> names(parts.size());
  for (size_t i = 0; i < parts.size(); ++i) names[i] = std::to_string(i);
  set_members(tuple, names, parts);
  return tuple;
}

void Reader::bind_parts(Range range, bool is_reference) {
  const std::vector<Range> names = items_of(take_brackets(range));
  accept(range, "=");
  Operand whole = expression(range);
  Value& owner = whole.cell != nullptr ? *whole.cell : whole.value;
  const std::vector<std::string> fields = member_names(owner.type);
  for (size_t i = 0; i < names.size(); ++i) {
    const std::string name(peek(names[i]));
    Value* part = store_.member(owner, i < fields.size() ? fields[i] : std::to_string(i));
    if (is_reference) {
      frames_.back().scopes.back()[name] = part;
    } else {
      store_.assign(declare(name, ""), value_of({*part, part}), false);
    }
  }
}

void Reader::bind_pack(Range parameter, const Operands& arguments) {
  if (!tokens_[parameter.end - 1].is_word()) return;  // as in printf
  Value* pack = declare(tokens_[parameter.end - 1].text, kPack);
  pack->members = tuple_of(arguments).members;
}

bool Reader::expand_pack(Range item, Operands& values) {
  if (item.begin == item.end || tokens_[item.end - 1] != kPack) return false;
  --item.end;
  for (const Token& token : tokens_in(tokens_, item)) {
    const Value* pack = find(token.text);
    if (pack == nullptr || pack->type != kPack) continue;
    for (size_t i = 0; pack->members.contains(std::to_string(i)); ++i) {
      frames_.back().scopes.push_back({{token.text, pack->members.at(std::to_string(i))}});
      values.push_back(expression(item));
      frames_.back().scopes.pop_back();
    }
    return true;
  }
  return false;
}

}  // namespace warplens::source::host
