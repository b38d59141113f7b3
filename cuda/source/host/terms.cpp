#include "cuda/source/host/terms.h"

#include <fmt/format.h>

#include <cmath>
#include <cstdlib>
#include <map>

#include "cuda/trace/text.h"

namespace warplens::source::host {
namespace {

using Kind = Node::Kind;

constexpr uint32_t kMaxNodes = 200;  // a larger term keeps only its value
constexpr uint32_t kMostSteps = 4;
constexpr long double kLargestWhole = 0x1p63L - 1;

Term make(Node node) {
  for (const Term& part : {node.left, node.right}) {
    node.nodes += part ? part->nodes : 0;
    node.varies |= part && part->varies;
    node.is_tallied |= part && part->is_tallied;
  }
  if (node.value && !(std::fabs(*node.value) <= (node.is_float ? 1e300L : kLargestWhole))) node.value.reset();
  if (node.nodes > kMaxNodes) node = {.value = node.value, .is_float = node.is_float, .varies = node.varies};
  return std::make_shared<const Node>(std::move(node));
}

bool is_integral(const Term& term) {
  if (term->value) return *term->value == std::trunc(*term->value);
  const Node& inner = *unwrapped(term);
  return !inner.is_float || (inner.symbol == '*' && is_integral(inner.left) && is_integral(inner.right));  // 1.0 * n
}

// n / 256.0, which rounding turns into a division of integers.
const Node* as_ratio(const Term& term) {
  const Node& inner = *unwrapped(term);
  return inner.is_float && inner.symbol == '/' && is_integral(inner.left) && is_integral(inner.right) ? &inner
                                                                                                      : nullptr;
}

// Of x + 1 + 1, where a variable that varies held each sum.
uint32_t steps_in(const Term& term) {
  const bool is_step = term->symbol == '+' && term->right->value == 1 && term->right->kind == Kind::kLeaf &&
                       term->left->kind == Kind::kVariable && term->left->varies;
  return is_step ? 1 + steps_in(term->left->left) : 0;
}

// Then a float's own rounding, which terms do not have, would decide.
bool is_almost(long double a, long double b) { return a != b && std::fabs(a - b) < 1e-5L * std::fabs(b); }

Term as_integer(const Term& term) {
  if (!term->is_float) return term;
  if (term->varies && term->value && is_almost(*term->value, std::round(*term->value))) return make({.varies = true});
  if (const Node* ratio = as_ratio(term)) return apply("/", as_integer(ratio->left), as_integer(ratio->right));
  const auto value = term->value ? std::optional(std::trunc(*term->value)) : std::nullopt;
  return is_integral(term) ? make({.kind = Kind::kConversion, .value = value, .left = term})
                           : make({.value = value, .varies = term->varies});
}

Term divided_up(const Term& a, const Term& b) { return apply("/", apply("-", apply("+", a, b), whole(1)), b); }

// iDivUp, cdiv, CEIL_DIV and the like, which mostly live in a file of helpers.
bool names_rounded_division(std::string_view name) {
  const std::string word = bare_name(name);
  return word == "cdiv" || has_any(word, {"divup", "ceildiv", "divceil", "divroundup"});
}

std::optional<long double> result_of(std::string_view symbol, long double a, long double b, bool is_float) {
  if (symbol == "+") return a + b;
  if (symbol == "-") return a - b;
  if (symbol == "*") return a * b;
  if ((symbol == "/" || symbol == "%") && b == 0) return std::nullopt;
  if (symbol == "/" && is_float) return a / b;
  if (is_one_of(symbol, {"<", "<=", "==", "!=", ">=", ">"})) {
    return a == b ? symbol.ends_with('=') && symbol != "!=" : symbol[0] == '!' || symbol[0] == (a < b ? '<' : '>');
  }
  if (is_float) return std::nullopt;
  const auto x = static_cast<int64_t>(a), y = static_cast<int64_t>(b);
  if (symbol == "/") return x / y;
  if (symbol == "%") return x % y;
  if (symbol == "&") return x & y;
  if (symbol == "|") return x | y;
  return symbol == "^" ? std::optional<long double>(x ^ y) : std::nullopt;
}

// Terms have no types, so in a loop over data they give up where the width or the sign of one would decide.
bool depends_on_type(std::string_view symbol, long double a, long double b, bool is_float) {
  if (is_float) return precedence(symbol) < precedence("+") && is_almost(a, b);
  return is_one_of(symbol, {"/", "%"}) && (a < 0 || b < 0 || a > INT32_MAX);
}

bool is_power_of_two(const Term& term) {
  int exponent = 0;
  return term->value >= 1 && std::frexp(term->value.value_or(0), &exponent) == 0.5L;
}

}  // namespace

Term unknown() { return make({}); }

Term random_number() { return make({.kind = Kind::kRandom, .varies = true}); }

Term drawn(const std::string& function, bool is_float) {
  return make({.kind = Kind::kCall, .is_float = is_float, .varies = true, .type = function});
}

Term whole(int64_t value) { return make({.value = value}); }

Term literal(const Token& token) {
  if (const std::optional<int64_t> value = evaluate(TokenSpan(&token, 1))) {
    return make({.value = *value, .constant = token.constant});
  }
  if (token.kind != Token::Kind::kNumber) return unknown();
  return make({.value = std::strtod(token.text.c_str(), nullptr), .is_float = true, .constant = token.constant});
}

Term size_of(const std::string& type) {
  return make({.kind = Kind::kSizeOf, .value = bytes_of_type(type), .type = type});
}

Term held(const Term& term, bool varies) {
  // A counter sheds its past, which would crowd the formulas that it stands in.
  if (varies && term->value && steps_in(term) > kMostSteps)
    return held(make({.value = term->value, .is_float = term->is_float, .varies = true}), true);
  return make(
      {.kind = Kind::kVariable, .value = term->value, .is_float = term->is_float, .varies = varies, .left = term});
}

Term unwrapped(const Term& term) {
  return term->kind == Kind::kVariable || term->kind == Kind::kConversion ? unwrapped(term->left) : term;
}

Term tallied(const Term& term) {
  Node node = *held(term, false);
  node.varies = false;
  node.is_tallied = true;
  return std::make_shared<const Node>(std::move(node));
}

bool is_float_type(std::string_view type) {
  return is_one_of(type, {"float", "double", "long double", "float_t", "double_t"});
}

bool is_integer_type(std::string_view type) {
  const std::string_view last = type.substr(type.rfind(' ') + 1);
  return is_one_of(last, {"bool", "char", "short", "int", "long", "signed", "unsigned", "uint", "uchar", "ushort",
                          "ulong", "size_t", "ptrdiff_t"}) ||
         (last.ends_with("_t") && (last.starts_with("int") || last.starts_with("uint") || last.starts_with("u_int")));
}

std::optional<uint32_t> bytes_of_type(std::string_view type) {
  static const std::map<std::string_view, uint32_t> kBytes = {{"bool", 1},
                                                              {"char", 1},
                                                              {"uchar", 1},
                                                              {"int8_t", 1},
                                                              {"uint8_t", 1},
                                                              {"short", 2},
                                                              {"ushort", 2},
                                                              {"half", 2},
                                                              {"__half", 2},
                                                              {"int16_t", 2},
                                                              {"uint16_t", 2},
                                                              {"int", 4},
                                                              {"uint", 4},
                                                              {"unsigned", 4},
                                                              {"float", 4},
                                                              {"float_t", 4},
                                                              {"double_t", 8},
                                                              {"int32_t", 4},
                                                              {"uint32_t", 4},
                                                              {"long", 8},
                                                              {"ulong", 8},
                                                              {"double", 8},
                                                              {"size_t", 8},
                                                              {"int64_t", 8},
                                                              {"uint64_t", 8},
                                                              {"cuComplex", 8},
                                                              {"cuDoubleComplex", 16},
                                                              {"__nv_bfloat16", 2},
                                                              {"nv_bfloat16", 2},
                                                              {"clock_t", 8},
                                                              {"cufftReal", 4},
                                                              {"cufftComplex", 8},
                                                              {"cuFloatComplex", 8},
                                                              {"cufftDoubleReal", 8},
                                                              {"cufftDoubleComplex", 16}};
  if (type.starts_with("u_int")) return bytes_of_type(type.substr(2));  // as BSD spells them
  if (const auto plain = kBytes.find(type); plain != kBytes.end()) return plain->second;
  if (type.ends_with('*')) return 8;
  if (type.ends_with(" int") && !type.ends_with("signed int")) type.remove_suffix(4);
  type.remove_prefix(type.rfind(' ') + 1);
  const bool is_vector = !type.empty() && type.back() >= '1' && type.back() <= '4';
  const auto found = kBytes.find(type.substr(0, type.size() - (is_vector ? 1 : 0)));
  return found == kBytes.end() ? std::nullopt
                               : std::optional<uint32_t>(found->second * (is_vector ? type.back() - '0' : 1));
}

Term converted(const Term& term, std::string_view type) {
  if (type == "bool") return apply("!=", term, whole(0));
  if (is_integer_type(type)) {
    Term number = as_integer(term);
    if (!number->varies || bytes_of_type(type).value_or(4) >= 4) return number;
    return make({.kind = Kind::kConversion, .value = number->value, .left = number, .type = std::string(type)});
  }
  if (!is_float_type(type) || term->is_float) return term;
  return make({.kind = Kind::kConversion, .value = term->value, .is_float = true, .left = term});
}

Term stored_as(const Term& term, std::string_view type) {
  Term number = converted(term, type);
  const uint32_t bytes = is_integer_type(type) ? bytes_of_type(type).value_or(8) : 8;
  if (!number->value || bytes > 4) return number;
  const int64_t span = int64_t{1} << 8 * bytes, lowest = type.starts_with('u') ? 0 : -span / 2;
  const int64_t wrapped = ((static_cast<int64_t>(*number->value) % span - lowest) % span + span) % span + lowest;
  return wrapped == number->value ? number : make({.value = wrapped, .varies = number->varies});
}

Term apply(std::string_view symbol, const Term& left, const Term& right) {
  const bool varies = left->varies || right->varies;
  if (is_one_of(symbol, {"&&", "||"})) {
    const bool decisive = symbol == "||";
    if (truth_of(left) == decisive || truth_of(right) == decisive) return make({.value = decisive, .varies = varies});
    return left->value && right->value ? make({.value = !decisive, .varies = varies}) : unknown();
  }
  if (is_one_of(symbol, {"<<", ">>"})) {
    if (!right->value) return make({.is_power_of_two = symbol == "<<" && is_power_of_two(left)});
    if (*right->value < 0 || *right->value > 62) return unknown();
    const Term power = make(
        {.value = int64_t{1} << static_cast<int>(*right->value), .varies = right->varies, .constant = right->constant});
    return left->value == 1 && symbol == "<<" ? power : apply(symbol == "<<" ? "*" : "/", left, power);
  }
  const bool is_float = left->is_float || right->is_float;
  const bool is_known =
      left->value && right->value && !(varies && depends_on_type(symbol, *left->value, *right->value, is_float));
  const auto value = is_known ? result_of(symbol, *left->value, *right->value, is_float) : std::nullopt;
  if (!is_one_of(symbol, {"+", "-", "*", "/", "%"})) return make({.value = value, .varies = varies});
  return make({.kind = Kind::kOperation,
               .value = value,
               .is_float = is_float,
               .symbol = symbol[0],
               .left = left,
               .right = right});
}

Term written_with(const Token& symbol, const Term& term) {
  if (term->kind != Kind::kOperation || symbol.constant == 0) return term;
  Node node = *term;
  node.constant = symbol.constant;
  return std::make_shared<const Node>(std::move(node));
}

Term extreme(char symbol, const Term& one, const Term& other) {
  const bool is_whole = !one->is_float && !other->is_float, varies = one->varies || other->varies;
  if (!one->value || !other->value)
    return is_whole ? make({.kind = Kind::kExtreme, .symbol = symbol, .left = one, .right = other}) : unknown();
  const bool is_first = (*one->value < *other->value) == (symbol == '<');
  const Term &taken = is_first ? one : other, &left_out = is_first ? other : one;
  if (!is_whole) return varies ? held(taken, true) : taken;
  return make({.kind = Kind::kVariable, .value = taken->value, .symbol = symbol, .left = taken, .right = left_out});
}

Term apply_function(std::string_view name, const Term& first, const Term& second) {
  const auto result = [&](long double (*function)(long double)) {
    return first->value ? make({.value = function(*first->value), .is_float = true, .varies = first->varies})
                        : unknown();
  };
  // Those that a formula has.
  static const std::map<std::string_view, long double (*)(long double)> kSmooth = {
      {"sin", sinl}, {"cos", cosl}, {"exp", expl}, {"log", logl}, {"sqrt", sqrtl}};
  if (const auto found = kSmooth.find(name.substr(0, name.size() - (name.ends_with('f') ? 1 : 0)));
      found != kSmooth.end() && !second) {
    Term number = result(found->second);
    if (!first->varies) return number;
    return make({.kind = Kind::kCall,
                 .value = number->value,
                 .is_float = true,
                 .left = first,
                 .type = std::string(found->first)});
  }
  // Which of its forms such a function takes may change from round to round.
  const auto chosen = [&](const Term& form) {
    return first->varies || (second && second->varies) ? held(form, true) : form;
  };
  if (is_one_of(name, {"ceil", "ceilf"})) {
    const Node* ratio = as_ratio(first);
    if (ratio == nullptr) return first->is_float ? result(ceill) : converted(first, "double");
    return converted(divided_up(as_integer(ratio->left), as_integer(ratio->right)), "double");
  }
  if (second && names_rounded_division(name)) return divided_up(as_integer(first), as_integer(second));
  if (is_one_of(name, {"floor", "floorf"}))
    return first->value.value_or(0) < 0 ? result(floorl) : converted(as_integer(first), "double");
  if (is_one_of(name, {"log2", "log2f"})) return result(log2l);
  if (is_one_of(name, {"round", "roundf"})) return result(roundl);
  if (name == "abs") return first->value ? chosen(first->value >= 0 ? first : apply("-", whole(0), first)) : unknown();
  if (is_one_of(name, {"fabs", "fabsf"})) return first->value >= 0 ? chosen(converted(first, "double")) : result(fabsl);
  if (!second) return nullptr;
  const bool is_least = is_one_of(name, {"min", "MIN", "__min", "fmin"});
  if (is_least || is_one_of(name, {"max", "MAX", "__max", "fmax"})) {
    const Term one = extreme(is_least ? '<' : '>', first, second);
    return name[0] == 'f' ? converted(one, "double") : one;
  }
  if (!is_one_of(name, {"pow", "powf"})) return nullptr;
  if (!second->value && is_power_of_two(first)) return make({.is_power_of_two = true});
  if (!first->value || !second->value) return unknown();
  return make(
      {.value = std::pow(*first->value, *second->value), .is_float = true, .varies = first->varies || second->varies});
}

bool is_same(const Term& a, const Term& b) {
  if (a == b) return true;
  if (a->kind != b->kind || a->value != b->value) return false;
  if (a->kind == Kind::kOperation || is_extreme(a))
    return a->symbol == b->symbol && is_same(a->left, b->left) && is_same(a->right, b->right);
  return a->kind == Kind::kLeaf && a->value && a->constant == b->constant;
}

bool is_part_of(const Term& part, const Term& whole) {
  return whole && (is_same(unwrapped(part), whole) || is_part_of(part, whole->left) || is_part_of(part, whole->right));
}

Term rounded_quotient(const Term& one, const Term& other) {
  const Term &quotient = one->symbol == '/' ? one : other, &sum = one->symbol == '/' ? other : one;
  if (quotient->symbol != '/' || quotient->is_float || sum->symbol != '+') return nullptr;
  const bool is_one_more = (is_same(sum->left, quotient) && sum->right->value == 1) ||
                           (is_same(sum->right, quotient) && sum->left->value == 1);
  return is_one_more ? divided_up(quotient->left, quotient->right) : nullptr;
}

bool is_drawn(const Term& term) { return term && term->varies && !term->value; }

std::optional<bool> truth_of(const Term& term) { return term->value ? std::optional(*term->value != 0) : std::nullopt; }

std::string random_range(const Term& term) {
  const Term& sum = unwrapped(term);
  const auto is_fixed = [](const Term& part) {
    return part->value && !part->varies && !part->is_float && std::fabs(*part->value) < INT32_MAX;
  };
  const bool is_shifted = sum->symbol == '+' && (is_fixed(sum->left) || is_fixed(sum->right));
  const Term& rest = unwrapped(is_shifted ? (is_fixed(sum->left) ? sum->right : sum->left) : sum);
  if (rest->symbol != '%' || unwrapped(rest->left)->kind != Kind::kRandom || !is_fixed(rest->right) ||
      rest->right->value <= 0)
    return "";
  const auto low = static_cast<int64_t>(is_shifted ? *(is_fixed(sum->left) ? sum->left : sum->right)->value : 0);
  const int64_t end = low + static_cast<int64_t>(*rest->right->value);
  return low == 0 ? fmt::format("random({})", end) : fmt::format("random({},{})", low, end);
}

std::string number_text(const Term& term) {
  if (!term || !term->value) return "";
  return term->is_float ? fmt::format("{}", static_cast<double>(*term->value))
                        : std::to_string(static_cast<int64_t>(*term->value));
}

Term number_from(const std::string& text) {
  char* end = nullptr;
  const long double value = std::strtold(text.c_str(), &end);
  return text.empty() || *end != '\0' ? unknown() : make({.value = value, .is_float = has_any(text, {".", "e"})});
}

}  // namespace warplens::source::host
