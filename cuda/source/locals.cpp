#include "cuda/source/locals.h"

namespace warplens::source {
namespace {

// Where the statement or the parameter begins that has the token `at`.
size_t start_of(TokenSpan tokens, const Declaration& function, size_t at) {
  const bool is_parameter = at < closing(tokens, function.parameter_list);
  int depth = 0;
  for (; at > function.parameter_list; --at) {
    const std::string& text = tokens[at - 1].text;
    if (text == ")" || (is_parameter && text == ">")) ++depth;
    if ((text == "(" || (is_parameter && text == "<")) && --depth < 0) break;
    if (is_one_of(text, {";", "{", "}"}) || (is_parameter && depth == 0 && text == ",")) break;
  }
  return at;
}

// "float*" for the `float a = 0, *` that stands before a name. Empty if that is no declaration.
Tokens type_in(TokenSpan head) {
  size_t end = 0;
  while (end < head.size() && (head[end].is_word() || is_one_of(head[end].text, {"::", "<"})))
    end = head[end] == "<" ? closing(head, end) + 1 : end + 1;
  if (end == 0 || end > head.size() || is_one_of(head[0].text, {"return", "else", "case", "new", "delete"})) return {};
  size_t marks = head.size();
  while (marks > end && is_one_of(head[marks - 1].text, {"*", "&", "&&", "const", "__restrict__"})) --marks;
  const bool is_first = marks == end;
  if (!is_first && head[marks - 1] != ",") return {};
  // Then the last word was the first variable's name.
  if (!is_first && !is_one_of(head[end].text, {"*", "&"})) --end;
  Tokens type(head.begin(), head.begin() + end);
  if (type.empty() || type.back() == "::") return {};
  std::ranges::copy_if(head.subspan(marks), std::back_inserter(type),
                       [](const Token& mark) { return !mark.text.starts_with('&'); });
  std::erase_if(type, [](const Token& word) { return is_one_of(word.text, {"static", "register"}); });
  return type;
}

}  // namespace

std::optional<LocalName> local_name(TokenSpan tokens, const Declaration& function, const std::string& name,
                                    size_t before) {
  if (function.parameter_list == 0) return std::nullopt;
  size_t at = function.parameter_list;
  while (at < before && (tokens[at] != name || is_one_of(tokens[at - 1].text, {".", "->", "::"}))) ++at;
  if (at >= before) return std::nullopt;
  LocalName local{at, type_in(tokens_in(tokens, {start_of(tokens, function, at), at}))};
  if (local.type.empty()) return std::nullopt;
  local.is_array = text_at(tokens, at + 1) == "[";
  if (text_at(tokens, at + 1) != "=") return local;
  size_t end = at + 2;
  while (end < before && tokens[end] != ";") ++end;
  const std::vector<Tokens> values = split_list(tokens_in(tokens, {at + 2, end}));
  if (!values.empty()) local.initializer = values[0];
  return local;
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
