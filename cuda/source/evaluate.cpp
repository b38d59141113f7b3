#include <cstdlib>
#include <utility>

#include "cuda/source/tokens.h"

namespace warplens::source {
namespace {

constexpr int kMaxNesting = 200;

struct Number {
  uint64_t bits = 0;
  bool is_unsigned = false;

  int64_t with_sign() const { return static_cast<int64_t>(bits); }
};

// Overflow wraps, and division by zero gives 0: either may stand on the side of && that is not taken.
template <class T>
uint64_t calculate(std::string_view symbol, T a, T b) {
  const auto bits_a = static_cast<uint64_t>(a);
  const auto bits_b = static_cast<uint64_t>(b);
  if (symbol == "||" || symbol == "or") return a != 0 || b != 0;
  if (symbol == "&&" || symbol == "and") return a != 0 && b != 0;
  if (symbol == "|") return a | b;
  if (symbol == "^") return a ^ b;
  if (symbol == "&") return a & b;
  if (symbol == "==") return a == b;
  if (symbol == "!=") return a != b;
  if (symbol == "<") return a < b;
  if (symbol == ">") return a > b;
  if (symbol == "<=") return a <= b;
  if (symbol == ">=") return a >= b;
  if (symbol == "<<") return bits_a << (b & 63);
  if (symbol == ">>") return a >> (b & 63);
  if (symbol == "+") return bits_a + bits_b;
  if (symbol == "-") return bits_a - bits_b;
  if (symbol == "*") return bits_a * bits_b;
  if (b == 0) return 0;
  if (std::cmp_equal(b, -1)) return symbol == "/" ? -bits_a : 0;
  return symbol == "/" ? a / b : a % b;
}

// One unsigned operand makes the other so, except in a shift. A truth value is signed.
Number apply(std::string_view symbol, Number a, Number b) {
  const bool is_unsigned = a.is_unsigned || (b.is_unsigned && !is_one_of(symbol, {"<<", ">>"}));
  return {is_unsigned ? calculate(symbol, a.bits, b.bits) : calculate(symbol, a.with_sign(), b.with_sign()),
          is_unsigned && is_one_of(symbol, {"|", "^", "&", "<<", ">>", "+", "-", "*", "/", "%"})};
}

class Evaluator {
 public:
  explicit Evaluator(TokenSpan tokens) : tokens_(tokens) {}

  std::optional<int64_t> run() {
    const int64_t value = conditional(0).with_sign();
    return failed_ || next_ != tokens_.size() ? std::nullopt : std::optional(value);
  }

 private:
  bool accept(std::string_view text) {
    if (text_at(tokens_, next_) != text) return false;
    ++next_;
    return true;
  }

  Number conditional(int depth) {
    const Number condition = binary(1, depth);
    if (failed_ || !accept("?")) return condition;
    const Number if_true = conditional(depth + 1);
    failed_ |= !accept(":");
    const Number if_false = conditional(depth + 1);
    return {condition.bits != 0 ? if_true.bits : if_false.bits, if_true.is_unsigned || if_false.is_unsigned};
  }

  Number binary(int lowest, int depth) {
    Number value = unary(depth);
    while (!failed_ && precedence(text_at(tokens_, next_)) >= lowest) {
      const std::string& symbol = tokens_[next_++].text;
      value = apply(symbol, value, binary(precedence(symbol) + 1, depth));
    }
    return value;
  }

  Number unary(int depth) {
    failed_ |= depth > kMaxNesting || next_ == tokens_.size();
    if (failed_) return {};
    if (accept("!") || accept("not")) return apply("==", unary(depth + 1), {});
    if (accept("-")) return apply("-", {}, unary(depth + 1));
    if (accept("+")) return unary(depth + 1);
    if (accept("~")) return apply("^", unary(depth + 1), {UINT64_MAX});
    if (!accept("(")) return literal(tokens_[next_++]);
    const Number value = conditional(depth + 1);
    failed_ |= !accept(")");
    return value;
  }

  Number literal(const Token& token) {
    if (token == "true" || token == "false") return {token == "true"};
    if (token.text.size() == 3 && token.text[0] == '\'') return {static_cast<uint64_t>(token.text[1])};
    std::string digits = token.text;
    std::erase(digits, '\'');
    const bool is_binary = digits.starts_with("0b") || digits.starts_with("0B");
    char* suffix = nullptr;
    const uint64_t value = std::strtoull(digits.c_str() + (is_binary ? 2 : 0), &suffix, is_binary ? 2 : 0);
    failed_ |= token.kind != Token::Kind::kNumber ||
               std::string_view(suffix).find_first_not_of("uUlL") != std::string_view::npos;
    return {value, value > INT64_MAX || std::string_view(suffix).find_first_of("uU") != std::string_view::npos};
  }

  TokenSpan tokens_;
  size_t next_ = 0;
  bool failed_ = false;
};

}  // namespace

int precedence(std::string_view symbol) {
  static const std::vector<std::vector<std::string_view>> kLevels = {
      {"||", "or"}, {"&&", "and"},          {"|"},        {"^"},      {"&"},
      {"==", "!="}, {"<", ">", "<=", ">="}, {"<<", ">>"}, {"+", "-"}, {"*", "/", "%"}};
  for (size_t level = 0; level < kLevels.size(); ++level) {
    if (std::ranges::count(kLevels[level], symbol) > 0) return static_cast<int>(level) + 1;
  }
  return 0;
}

std::optional<int64_t> evaluate(TokenSpan tokens) { return Evaluator(tokens).run(); }

}  // namespace warplens::source
