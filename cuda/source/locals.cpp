#include "cuda/source/locals.h"

namespace warplens::source {
namespace {

constexpr size_t kFurthestBack = 20'000;  // tokens

// The bracket that the one at `close` closes, or `first`.
size_t opening(TokenSpan tokens, size_t first, size_t close) {
  const std::string_view opener = tokens[close] == ")" ? "(" : "{";
  for (size_t at = close, depth = 0; at > first; --at) {
    if (tokens[at].text == tokens[close].text) ++depth;
    if (tokens[at] == opener && --depth == 0) return at;
  }
  return first;
}

// Where the statement begins that has the token `at`, or else what is inside its round brackets.
size_t start_of(TokenSpan tokens, size_t first, size_t at) {
  for (; at > first && !is_one_of(tokens[at - 1].text, {";", "{", "}", "("}); --at) {
    if (tokens[at - 1] == ")") at = opening(tokens, first, at - 1) + 1;
  }
  return at;
}

bool opens_parameters(TokenSpan tokens, size_t open) {
  return !is_one_of(text_at(tokens, open - 1), {"for", "if", "while", "switch"}) &&
         is_one_of(text_at(tokens, closing(tokens, open) + 1),
                   {"{", ":", "->", "const", "mutable", "noexcept", "override"});
}

bool is_mark(const Token& token) {
  return is_one_of(token.text, {"*", "&", "&&", "const", "__restrict__", "__restrict"});
}

// "float*" for the `float a = 0, *` that stands before a name. Empty if that is no declaration.
Tokens type_in(TokenSpan head) {
  size_t end = 0;
  while (end < head.size() && (head[end].is_word() || is_one_of(head[end].text, {"::", "<"})))
    end = head[end] == "<" ? closing(head, end) + 1 : end + 1;
  if (end == 0 || end > head.size() ||
      is_one_of(head[0].text, {"return", "else", "do", "case", "goto", "throw", "new", "delete"}))
    return {};
  size_t marks = head.size();
  while (marks > end && is_mark(head[marks - 1])) --marks;
  const bool is_first = marks == end;
  if (!is_first && head[marks - 1] != ",") return {};
  // Then the last word was the first variable's name.
  if (!is_first && !is_one_of(head[end].text, {"*", "&"})) --end;
  Tokens type(head.begin(), head.begin() + end);
  if (type.empty() || type.back() == "::") return {};
  std::ranges::copy_if(head.subspan(marks), std::back_inserter(type),
                       [](const Token& mark) { return !mark.text.starts_with('&'); });
  std::erase_if(type, [](const Token& word) { return is_one_of(word.text, {"static", "register"}); });
  return std::ranges::all_of(type, is_mark) ? Tokens() : type;
}

std::optional<LocalName> declared_at(TokenSpan tokens, size_t first, size_t at) {
  if (!tokens[at].is_word() || names_member(tokens, at) ||
      !is_one_of(text_at(tokens, at + 1), {"=", ";", ",", ")", "(", "[", "{", ":"}))
    return std::nullopt;
  const size_t start = start_of(tokens, first, at);
  const bool is_bracketed = start > first && tokens[start - 1] == "(";
  const bool is_parameter = is_bracketed && opens_parameters(tokens, start - 1);
  if (is_bracketed && !is_parameter && text_at(tokens, start - 2) != "for") return std::nullopt;
  Tokens head(tokens.begin() + start, tokens.begin() + at);
  if (head.empty() || (is_parameter && head.back() == ",")) return std::nullopt;
  LocalName local{at, type_in(is_parameter ? split_list(head).back() : head)};
  if (local.type.empty()) return std::nullopt;
  local.is_array = tokens[at + 1] == "[";
  if (is_parameter && local.is_array && text_at(tokens, closing(tokens, at + 1) + 1) != "[") {
    local.type.push_back({.text = "*"});
    local.is_array = false;
  }
  if (is_parameter || tokens[at + 1] != "=") return local;
  size_t end = at + 2;
  while (end < tokens.size() && tokens[end] != ";") ++end;
  const std::vector<Tokens> values = split_list(tokens_in(tokens, {at + 2, end}));
  if (!values.empty()) local.initializer = values[0];
  return local;
}

}  // namespace

std::optional<LocalName> local_name(TokenSpan tokens, const Declaration& function, const std::string& name,
                                    size_t before) {
  tokens = tokens.first(function.range.end);
  const size_t first = std::max(function.range.begin, before - std::min(before, kFurthestBack));
  // What round brackets declare is in reach only in the statement or the body that follows them.
  bool has_left_statement = false;
  for (size_t at = std::min(before, tokens.size()); at-- > first;) {
    const Token& token = tokens[at];
    if (token == "}" || (token == ")" && has_left_statement)) at = opening(tokens, first, at);
    if (token == "{" || token == "}") has_left_statement = token == "}";
    // Those of a for loop's head part no statements.
    if (token == ";" && !has_left_statement) {
      size_t start = at + 1;
      for (int part = 0; part < 2 && start > first && tokens[start - 1] == ";"; ++part)
        start = start_of(tokens, first, start - 1);
      const bool is_in_head = start > first && tokens[start - 1] == "(";
      has_left_statement = !is_in_head;
    }
    if (token != name || at == function.name) continue;
    if (std::optional<LocalName> local = declared_at(tokens, first, at)) return local;
  }
  return std::nullopt;
}

Tokens element_of(TokenSpan type) {
  const size_t open = std::ranges::find(type, "<", &Token::text) - type.begin();
  const std::vector<Tokens> list = open < type.size() ? list_at(type, open) : std::vector<Tokens>();
  return list.empty() ? Tokens() : list[0];
}

Tokens pointed_type(TokenSpan tokens, const Declaration& function, TokenSpan expression, size_t before) {
  for (size_t at = 0; at < expression.size(); ++at) {
    const bool is_container = (text_at(expression, at + 1) == "." && text_at(expression, at + 2) == "data") ||
                              (text_at(expression, at - 1) == "&" && text_at(expression, at + 1) == "[");
    if (is_container)
      return element_of(local_name(tokens, function, expression[at].text, before).value_or(LocalName{}).type);
  }
  return {};
}

}  // namespace warplens::source
