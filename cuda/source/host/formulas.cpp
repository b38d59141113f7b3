#include "cuda/source/host/formulas.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace warplens::source::host {
namespace {

using Kind = Node::Kind;
using NameOf = std::function<std::string(const Term&)>;

constexpr long double kUsualCount = 1 << 20;  // of an array whose length is not known

bool is_constant(const Term& term) { return !term->varies && term->value; }

Term with_parts(const Term& term, Term left, Term right) {
  Node node = *term;
  node.left = std::move(left);
  node.right = std::move(right);
  return std::make_shared<const Node>(std::move(node));
}

class Generalizer {
 public:
  Generalizer(const Term& index, const Term& count) : count_(count->value.value_or(kUsualCount)) {
    if (!index) return;
    const Term any = drawn("i", false);
    counters_.emplace_back(index, any);
    const Term sum = unwrapped(index);
    if (sum->symbol != '+') return;
    add_rows(sum->left, sum->right, any);
    add_rows(sum->right, sum->left, any);
  }

  // A variable that changes is not looked into, since a branch that was not taken yet may set it.
  Term general(const Term& term) const {
    for (const auto& [counter, formula] : counters_) {
      if (counter == term) return formula;
    }
    if (!term->varies) return term->value ? term : nullptr;
    if (term->kind == Kind::kRandom || (term->kind == Kind::kCall && !term->left)) return term;
    const bool widens = term->kind == Kind::kConversion && term->is_float;
    if (term->kind != Kind::kOperation && term->kind != Kind::kCall && !widens) return nullptr;
    const Term left = general(term->left), right = term->right ? general(term->right) : nullptr;
    if (!left || (term->right && !right)) return nullptr;
    // Terms have no types, and here the width or the sign of one would decide.
    const bool divides = !term->is_float && (term->symbol == '/' || term->symbol == '%');
    if (divides && !(is_small(left) && is_small(right))) return nullptr;
    return with_parts(term, left, right);
  }

 private:
  // Of the index row * width + column.
  void add_rows(const Term& start, const Term& column, const Term& index) {
    if (start->symbol != '*' || column->kind != Kind::kVariable || !column->varies) return;
    const Term &row = start->left->varies ? start->left : start->right,
               &width = start->left->varies ? start->right : start->left;
    if (row->kind != Kind::kVariable || !row->varies || row == column || !is_constant(width) ||
        !(column->value >= 0 && column->value < width->value))
      return;
    counters_.emplace_back(row, apply("/", index, width));
    counters_.emplace_back(column, apply("%", index, width));
  }

  struct Span {
    long double low, high;
  };

  // Of a formula for whole numbers. What it divides, and by what, is not negative.
  Span span_of(const Term& formula) const {
    if (!formula->varies) return {formula->value.value_or(0), formula->value.value_or(0)};
    if (formula->kind != Kind::kOperation) return {0, formula->kind == Kind::kRandom ? INT32_MAX : count_ - 1};
    const Span a = span_of(formula->left), b = span_of(formula->right);
    if (formula->symbol == '+') return {a.low + b.low, a.high + b.high};
    if (formula->symbol == '-') return {a.low - b.high, a.high - b.low};
    if (formula->symbol == '/') return {0, std::floor(a.high / std::max(b.low, 1.0L))};
    if (formula->symbol == '%') return {0, std::min(a.high, b.high - 1)};
    const auto [low, high] = std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
    return {low, high};
  }

  bool is_small(const Term& formula) const {
    const Span span = span_of(formula);
    return span.low >= 0 && span.high <= INT32_MAX;
  }

  long double count_;
  std::vector<std::pair<Term, Term>> counters_;  // and the formula for each
};

class Writer {
 public:
  explicit Writer(NameOf name_of) : name_of_(std::move(name_of)) {}

  // In parentheses, unless it binds as tightly as `least`.
  std::string text(const Term& term, int least = 0) const {
    if (!term->varies) {
      if (std::string name = name_for(term); !name.empty()) return name;
      if (!follows_name(term)) return number(term);
    }
    if (term->kind == Kind::kRandom) return "rand()";
    if (term->kind == Kind::kCall)
      return term->type == "i" ? "i" : fmt::format("{}({})", term->type, term->left ? converted_text(term->left) : "");
    if (term->kind == Kind::kConversion) return fmt::format("float({})", text(term->left));
    if (term->kind == Kind::kVariable) return text(term->left, least);
    const int binding = precedence(std::string_view(&term->symbol, 1));
    const std::string whole = text(term->left, binding) + term->symbol + text(term->right, binding + 1);
    return binding < least ? '(' + whole + ')' : whole;
  }

  // Where it would become a float anyway.
  std::string converted_text(const Term& term) const {
    return text(term->kind == Kind::kConversion && term->varies ? term->left : term);
  }

 private:
  std::string name_for(const Term& term) const {
    const std::string name = name_of_ && !term->is_float ? name_of_(term) : "";
    return name == "i" ? "" : name;
  }

  bool follows_name(const Term& term) const {
    if (!term || !term->value || (term->kind == Kind::kConversion && !term->is_float)) return false;
    return !name_for(term).empty() || follows_name(term->left) || follows_name(term->right);
  }

  static std::string number(const Term& term) {
    const std::string digits = number_text(term);
    return term->is_float && digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
  }

  NameOf name_of_;
};

}  // namespace

Term formula_of(const Term& number, const Term& index, const Term& count, std::string_view type) {
  // The array's own type cuts a number short as well.
  Term wide = number;
  while (wide->kind == Kind::kConversion && is_integer_type(wide->type) && is_integer_type(type) &&
         bytes_of_type(wide->type) == bytes_of_type(type))
    wide = wide->left;
  return number->varies ? Generalizer(index, count).general(wide) : nullptr;
}

bool is_distribution(std::string_view type) {
  return is_one_of(type, {"uniform_int_distribution", "uniform_real_distribution", "normal_distribution"});
}

Term drawn_from(std::string_view distribution, const Term& first, const Term& second) {
  const bool is_whole = distribution == "uniform_int_distribution", is_normal = distribution == "normal_distribution";
  const Term low = first ? first : whole(0), high = second ? second : whole(is_whole ? INT32_MAX - 1 : 1);
  Term width = is_normal || low->value == 0 ? high : apply("-", high, low);
  if (is_whole) width = low->value == 1 ? high : apply("+", width, whole(1));
  if (is_whole && !(width->value > 0 && width->value < INT32_MAX)) return unknown();
  const Term above =
      is_whole ? apply("%", random_number(), width) : apply("*", width, drawn(is_normal ? "normal" : "uniform", true));
  return low->value == 0 ? above : apply("+", low, above);
}

std::string formula_text(const Term& formula, const NameOf& name_of) {
  return fmt::format("formula({})", Writer(name_of).converted_text(formula));
}

}  // namespace warplens::source::host
