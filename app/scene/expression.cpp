#include "app/scene/expression.h"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "cuda/trace/error.h"

namespace warplens::app {
namespace {

constexpr int kMaxNesting = 64;
constexpr std::string_view kMarks = " +-*/%(),";

// A scalar may be named min or max too.
bool is_call(std::string_view word, std::string_view rest) {
  return (word == "min" || word == "max") && take_mark(rest, "(") != 0;
}

class Evaluator {
 public:
  Evaluator(std::string_view text, const Variables& variables) : text_(text), rest_(text), variables_(variables) {}

  int64_t whole() {
    const int64_t value = sum(0);
    if (!rest_.empty()) fail(fmt::format("\"{}\" is left over", rest_));
    return value;
  }

 private:
  [[noreturn]] void fail(std::string_view why) const { refuse("cannot work out \"{}\": {}.", text_, why); }

  char take(std::string_view marks) { return take_mark(rest_, marks); }

  int64_t apply(int64_t left, char mark, int64_t right) const {
    if ((mark == '/' || mark == '%') && right == 0) fail("it divides by zero");
    int64_t result = 0;
    bool overflows = false;
    if (mark == '+') overflows = __builtin_add_overflow(left, right, &result);
    if (mark == '-') overflows = __builtin_sub_overflow(left, right, &result);
    if (mark == '*') overflows = __builtin_mul_overflow(left, right, &result);
    if (mark == '/') result = right == -1 ? apply(0, '-', left) : left / right;
    if (mark == '%') result = right == -1 ? 0 : left % right;
    if (overflows) fail("it is too large");
    return result;
  }

  int64_t sum(int depth) {
    int64_t value = product(depth);
    while (const char mark = take("+-")) value = apply(value, mark, product(depth));
    return value;
  }

  int64_t product(int depth) {
    int64_t value = term(depth);
    while (const char mark = take("*/%")) value = apply(value, mark, term(depth));
    return value;
  }

  int64_t closed(int64_t value) {
    if (take(")") == 0) fail("a parenthesis is not closed");
    return value;
  }

  int64_t extreme(std::string_view name, int depth) {
    take("(");
    const int64_t first = sum(depth);
    if (take(",") == 0) fail(fmt::format("{} takes two numbers", name));
    const int64_t second = closed(sum(depth));
    return name == "min" ? std::min(first, second) : std::max(first, second);
  }

  int64_t term(int depth) {
    if (depth > kMaxNesting) fail("it is nested too deeply");
    if (take("-") != 0) return apply(0, '-', term(depth + 1));
    if (take("(") != 0) return closed(sum(depth + 1));
    const std::string_view word = rest_.substr(0, rest_.find_first_of(kMarks));
    rest_.remove_prefix(word.size());
    if (word.empty()) fail("a number or a name is missing");
    if (is_call(word, rest_)) return extreme(word, depth + 1);
    if (const auto found = variables_.find(word); found != variables_.end()) return found->second;
    int64_t value = 0;
    const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
    if (error == std::errc::result_out_of_range) fail("it is too large");
    if (end != word.end()) fail(fmt::format("{} is neither a whole number nor one of the kernel's integers", word));
    return value;
  }

  std::string_view text_;
  std::string_view rest_;
  const Variables& variables_;
};

}  // namespace

int64_t evaluate(std::string_view expression, const Variables& variables) {
  return Evaluator(expression, variables).whole();
}

std::optional<int64_t> try_evaluate(std::string_view expression, const Variables& variables) {
  try {
    return evaluate(expression, variables);
  } catch (const Error&) {
    return std::nullopt;
  }
}

char take_mark(std::string_view& rest, std::string_view marks) {
  while (rest.starts_with(' ')) rest.remove_prefix(1);
  if (rest.empty() || marks.find(rest[0]) == std::string_view::npos) return 0;
  const char mark = rest[0];
  rest.remove_prefix(1);
  return mark;
}

std::vector<std::string> names_in(std::string_view expression) {
  std::vector<std::string> names;
  while (!expression.empty()) {
    const std::string_view word = expression.substr(0, expression.find_first_of(kMarks));
    const bool is_name =
        !word.empty() && (word[0] < '0' || word[0] > '9') && !is_call(word, expression.substr(word.size()));
    expression.remove_prefix(std::min(word.size() + 1, expression.size()));
    if (is_name && std::ranges::count(names, word) == 0) names.emplace_back(word);
  }
  return names;
}

bool has_name(std::string_view expression, std::string_view name) {
  return std::ranges::count(names_in(expression), name) > 0;
}

std::vector<std::string> split_outside_parentheses(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  int depth = 0;
  for (const char letter : text) {
    depth += letter == '(' ? 1 : (letter == ')' ? -1 : 0);
    depth == 0 && letter == separator ? parts.emplace_back() : parts.back() += letter;
  }
  return parts;
}

std::vector<std::string> factors_of(const std::string& size) {
  const auto has_outside = [&](char mark) { return split_outside_parentheses(size, mark).size() > 1; };
  if (std::ranges::any_of(std::string_view("+-/%"), has_outside)) return {size};
  return split_outside_parentheses(size, '*');
}

std::string quotient_up(const std::string& size, const std::string& part) {
  const auto operand = [](const std::string& text) {
    return text.find_first_of(kMarks) == std::string::npos ? text : '(' + text + ')';
  };
  if (part == "1") return operand(size);
  if (const auto number = try_evaluate(part, {}); number > 0)
    return fmt::format("({}+{})/{}", size, *number - 1, *number);
  return fmt::format("({}+{}-1)/{}", size, part, operand(part));
}

}  // namespace warplens::app
