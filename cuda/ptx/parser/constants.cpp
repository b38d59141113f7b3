#include "cuda/ptx/parser/constants.h"

#include <algorithm>
#include <array>

namespace warplens::ptx {
namespace {

constexpr int kMaxDepth = 64;

struct Number {
  uint64_t bits = 0;
  bool is_unsigned = false;

  int64_t as_signed() const { return static_cast<int64_t>(bits); }
};

Number truth(bool holds) { return {holds ? 1U : 0U}; }

// The binary operators, from the loosest to the tightest.
using Level = std::array<std::string_view, 4>;
constexpr Level kLevels[] = {
    {"||"},       {"&&"},     {"|"},          {"^"}, {"&"}, {"==", "!="}, {"<", ">", "<=", ">="},
    {"<<", ">>"}, {"+", "-"}, {"*", "/", "%"}};

// Unlike C, PTX takes the operands of % as unsigned, and gives a signed result.
Number apply(std::string_view mark, Number a, Number b, const Tokens& tokens) {
  const bool is_unsigned = a.is_unsigned || b.is_unsigned;
  if (mark == "||") return truth(a.bits != 0 || b.bits != 0);
  if (mark == "&&") return truth(a.bits != 0 && b.bits != 0);
  if (mark == "|") return {a.bits | b.bits, is_unsigned};
  if (mark == "^") return {a.bits ^ b.bits, is_unsigned};
  if (mark == "&") return {a.bits & b.bits, is_unsigned};
  if (mark == "<<") return {a.bits << b.bits % 64, a.is_unsigned};
  if (mark == ">>") return {a.is_unsigned ? a.bits >> b.bits % 64 : a.as_signed() >> b.bits % 64, a.is_unsigned};
  if (mark == "+") return {a.bits + b.bits, is_unsigned};
  if (mark == "-") return {a.bits - b.bits, is_unsigned};
  if (mark == "*") return {a.bits * b.bits, is_unsigned};
  if (mark == "/" || mark == "%") {
    if (b.bits == 0) tokens.fail("a divisor other than 0");
    if (mark == "%") return {a.bits % b.bits};
    if (is_unsigned) return {a.bits / b.bits, true};
    return {b.as_signed() == -1 ? 0 - a.bits : a.as_signed() / b.as_signed()};
  }
  if (a.bits == b.bits) return truth(mark.ends_with('=') && mark != "!=");
  const bool is_less = is_unsigned ? a.bits < b.bits : a.as_signed() < b.as_signed();
  return truth(mark == "!=" || mark.starts_with(is_less ? '<' : '>'));
}

Number read_choice(Tokens& tokens, int depth);

Number read_unary(Tokens& tokens, int depth) {
  if (depth > kMaxDepth) tokens.fail("a simpler expression");
  const auto operand = [&] { return read_unary(tokens, depth + 1); };
  if (tokens.accept("+")) return operand();
  if (tokens.accept("-")) return apply("-", {}, operand(), tokens);
  if (tokens.accept("~")) return {~operand().bits, true};
  if (tokens.accept("!")) return truth(operand().bits == 0);
  if (tokens.accept("WARP_SZ")) return {kWarpSize};
  if (!tokens.accept("(")) {
    const bool has_suffix = tokens.peek().ends_with('U');
    const uint64_t bits = tokens.next_integer();
    return {bits, has_suffix || bits > INT64_MAX};
  }
  if (tokens.peek() == ".s64" || tokens.peek() == ".u64") {
    const bool is_unsigned = tokens.next() == ".u64";
    tokens.expect(")");
    return {operand().bits, is_unsigned};
  }
  const Number inner = read_choice(tokens, depth + 1);
  tokens.expect(")");
  return inner;
}

Number read_binary(Tokens& tokens, size_t level, int depth) {
  if (level == std::size(kLevels)) return read_unary(tokens, depth);
  Number value = read_binary(tokens, level + 1, depth);
  while (!tokens.peek().empty() && std::ranges::count(kLevels[level], tokens.peek()) > 0) {
    const std::string_view mark = tokens.next();
    value = apply(mark, value, read_binary(tokens, level + 1, depth), tokens);
  }
  return value;
}

Number read_choice(Tokens& tokens, int depth) {
  const Number condition = read_binary(tokens, 0, depth);
  if (!tokens.accept("?")) return condition;
  const Number yes = read_choice(tokens, depth + 1);
  tokens.expect(":");
  const Number no = read_choice(tokens, depth + 1);
  return {condition.bits != 0 ? yes.bits : no.bits, yes.is_unsigned || no.is_unsigned};
}

}  // namespace

bool starts_integer_expression(Tokens ahead) {
  while (ahead.accept("(") || ahead.accept("+") || ahead.accept("-") || ahead.accept("~") || ahead.accept("!"))
    continue;
  if (const auto literal = parse_literal(ahead.peek(), false)) return literal->kind == Operand::Kind::kInteger;
  return ahead.peek() == "WARP_SZ" || ahead.peek() == ".s64" || ahead.peek() == ".u64";
}

uint64_t read_integer_expression(Tokens& tokens) { return read_choice(tokens, 0).bits; }

}  // namespace warplens::ptx
