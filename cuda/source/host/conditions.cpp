// What must hold for a launch to be reached, where that is asked of numbers that are not known.

#include <cmath>

#include "cuda/source/host/reader.h"

namespace warplens::source::host {
namespace {

constexpr long double kLargestLimit = 0x1p40L;

// For `!(a < b)` and for `b < a`.
std::string_view negated(std::string_view symbol) {
  static const std::map<std::string_view, std::string_view> kOpposites = {{"<", ">="}, {"<=", ">"},  {">", "<="},
                                                                          {">=", "<"}, {"==", "!="}, {"!=", "=="}};
  return kOpposites.at(symbol);
}

std::string mirrored(std::string symbol) {
  if (symbol[0] == '<' || symbol[0] == '>') symbol[0] = symbol[0] == '<' ? '>' : '<';
  return symbol;
}

Condition condition_of(const Term& term, std::string_view symbol, int64_t number) {
  const Term inner = unwrapped(term);
  if (inner->symbol == '%' && inner->right->value >= 1 && inner->right->value < kLargestLimit && symbol == "==" &&
      number == 0)
    return {unwrapped(inner->left), {.multiple = static_cast<int64_t>(inner->right->value.value_or(1))}};
  Limits limits;
  if (is_one_of(symbol, {"<", "<=", "=="})) limits.most = symbol == "<" ? number - 1 : number;
  if (is_one_of(symbol, {">", ">=", "=="})) limits.least = symbol == ">" ? number + 1 : number;
  return {inner, limits};
}

}  // namespace

std::optional<size_t> Reader::weakest_operator(Range range) const {
  std::optional<size_t> weakest;
  for (const size_t first = range.begin; range.begin < range.end;) {
    const size_t at = range.begin;
    if (peek(range) == "?" || peek(range) == "," || is_assignment(peek(range))) return std::nullopt;
    const int level = at == first ? 0 : precedence(peek(range));
    if (level > 0 && (!weakest || level <= precedence(tokens_[*weakest].text))) weakest = at;
    take_brackets(range);
    if (range.begin == at) ++range.begin;
  }
  return weakest;
}

// Tests for a null pointer or a plain limit, and the ends of loops, leave a size as free as it was.
void Reader::note_question(std::string_view symbol, const Term& left, const Term& right) {
  const auto is_open = [](const Term& term) { return !term->value && !term->is_float && !term->varies; };
  const bool is_random = unwrapped(left)->kind == Node::Kind::kRandom || unwrapped(left)->kind == Node::Kind::kCall;
  questions_.has_rounded |= is_one_of(symbol, {"%", "&", "|"}) && !left->value && !is_random;
  const bool is_equality = is_one_of(symbol, {"==", "!="});
  if (!is_equality && !is_one_of(symbol, {"<", "<=", ">", ">="})) return;
  for (const auto& [one, other] : {std::pair(left, right), std::pair(right, left)}) {
    if (is_open(one) && (is_open(other) || (is_equality && other->value > 1))) questions_.compared.push_back(one);
  }
}

void Reader::assume(Range question, bool holds) {
  const Step step(*this);
  const std::optional<size_t> at = weakest_operator(question);
  if (!at) {
    const bool is_negated = accept(question, "!");
    const bool has_brackets = peek(question) == "(";
    const Range inside = take_brackets(question);
    if (has_brackets && question.begin == question.end) assume(inside, holds != is_negated);
    return;
  }
  const Range left{question.begin, *at}, right{*at + 1, question.end};
  const std::string& symbol = tokens_[*at].text;
  if (holds ? is_one_of(symbol, {"&&", "and"}) : is_one_of(symbol, {"||", "or"})) {
    assume(left, holds);
    assume(right, holds);
  }
  const auto term_of = [&](Range side) {
    return number_of(unless_passed_over(true, [&] { return expression(side); }));
  };
  if (symbol == "%" && !holds) frames_.back().conditions.push_back(condition_of(term_of(question), "==", 0));
  if (symbol == "&" && !holds) {
    const std::string number = spell(tokens_in(tokens_, left));
    if (spell(tokens_in(tokens_, right)) == '(' + number + "-1)")
      frames_.back().conditions.push_back({unwrapped(term_of(left)), {.is_power_of_two = true}});
  }
  // As in (n & (n - 1)) == 0.
  if (is_one_of(symbol, {"==", "!="}) && holds == (symbol == "==") && peek(left) == "(" &&
      spell(tokens_in(tokens_, right)) == "0")
    assume(left, false);
  if (!is_one_of(symbol, {"<", "<=", ">", ">=", "==", "!="})) return;
  Term open = term_of(left), known = term_of(right);
  std::string relation(holds ? symbol : negated(symbol));
  if (open->value) std::swap(open, known), relation = mirrored(relation);
  if (relation == "==" && !open->value && !known->value && !open->varies && !known->varies)
    frames_.back().conditions.push_back({.number = unwrapped(open), .equal = unwrapped(known)});
  if (open->value || !known->value || known->is_float || known->varies || std::fabs(*known->value) > kLargestLimit)
    return;
  frames_.back().conditions.push_back(condition_of(open, relation, static_cast<int64_t>(*known->value)));
}

Reader::Flow Reader::open_choice(Range question, Range taken, Range other) {
  std::array<bool, 2> leaves{};
  const auto branch = [&](Range code, bool holds) {
    assume(question, holds);
    const Flow flow = statement(code);
    leaves.at(holds ? 0 : 1) = flow == Flow::kReturn || has_exited_;
    return flow;
  };
  any_of({[&] { return branch(taken, true); }, [&] { return branch(other, false); }});
  if (leaves[0] != leaves[1]) assume(question, leaves[1]);
  return Flow::kNext;
}

// The count varies, since the program may be given more.
void Reader::give_arguments(Range question, bool is_refused_if) {
  constexpr int kMostArguments = 16;
  Value* count = find("argc");
  for (int given = 2; count != nullptr && given <= kMostArguments; ++given) {
    store_.assign(count, {.number = whole(given)}, true);
    if (truth_of(number_of(unless_passed_over(true, [&] { return expression(question); }))) != is_refused_if) return;
  }
  if (count != nullptr) store_.forget(count);
}

}  // namespace warplens::source::host
