#include "cuda/ptx/parser/constants.h"
#include "cuda/ptx/parser/parser.h"

namespace warplens::ptx {
namespace {

Operand operand_named(const Parser& parser, std::string_view name) {
  if (name == "_") return {.kind = Operand::Kind::kSink};
  if (std::optional<Operand> declared = parser.names.find(name)) return std::move(*declared);
  if (!name.starts_with('%')) parser.tokens.fail("a declared name");
  return {.kind = Operand::Kind::kSpecial, .name = std::string(name)};
}

// After the opening bracket: an address, or a texture and its coordinates.
Operand read_bracketed(Parser& parser) {
  Operand base = read_operand(parser);
  if (parser.tokens.accept(",")) {
    Operand list{.kind = Operand::Kind::kList, .is_address = true, .items = read_operands_until(parser, "]")};
    list.items.insert(list.items.begin(), std::move(base));
    return list;
  }
  read_offset(parser, base);
  parser.tokens.expect("]");
  return address(std::move(base));
}

// Only an instruction's own operands may be lists or addresses, which keeps the nesting shallow.
Operand read_item(Parser& parser, std::string_view closer) {
  Tokens& tokens = parser.tokens;
  const bool is_outermost = closer == ";";
  if (is_outermost && tokens.accept("[")) return read_bracketed(parser);
  if (is_outermost && !starts_integer_expression(tokens) && tokens.accept("("))
    return {.kind = Operand::Kind::kList, .items = read_operands_until(parser, ")")};
  if ((is_outermost || closer == "]") && tokens.accept("{"))
    return {.kind = Operand::Kind::kVector, .items = read_operands_until(parser, "}")};
  return read_operand(parser);
}

}  // namespace

Operand read_operand(Parser& parser) {
  Tokens& tokens = parser.tokens;
  if (starts_integer_expression(tokens)) return integer(read_integer_expression(tokens));
  const bool negated = tokens.accept("!");
  const bool negative = tokens.accept("-");
  const std::string_view word = tokens.next();
  const std::optional<Operand> literal = parse_literal(word, negative);
  Operand operand = literal ? *literal : operand_named(parser, word);
  operand.negated = negated;
  if (operand.kind == Operand::Kind::kVariable) read_offset(parser, operand);
  return operand;
}

std::vector<Operand> read_operands_until(Parser& parser, std::string_view closer) {
  std::vector<Operand> operands;
  while (!parser.tokens.accept(closer)) {
    if (!operands.empty()) parser.tokens.expect(",");
    Operand item = read_item(parser, closer);
    if (parser.tokens.accept("|")) item = {.kind = Operand::Kind::kPair, .items = {item, read_operand(parser)}};
    operands.push_back(std::move(item));
  }
  return operands;
}

void read_offset(Parser& parser, Operand& base) {
  if (parser.tokens.peek() != "+" && parser.tokens.peek() != "-") return;
  base.offset = static_cast<int64_t>(base.offset + read_integer_expression(parser.tokens));
}

}  // namespace warplens::ptx
