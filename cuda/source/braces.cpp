#include "cuda/source/braces.h"

namespace warplens::source {

ptrdiff_t open_braces(TokenSpan tokens) {
  return std::ranges::count(tokens, "{", &Token::text) - std::ranges::count(tokens, "}", &Token::text);
}

std::optional<size_t> unclosed_brace(TokenSpan tokens) {
  struct Open {
    size_t at = 0;
    uint32_t indent = 0;  // of the line on which its statement begins
  };
  std::vector<Open> open;
  std::optional<size_t> passed_over;
  uint32_t indent = 0;
  int parentheses = 0;
  for (size_t at = 0; at < tokens.size(); ++at) {
    const Token& token = tokens[at];
    if (token.starts_line && parentheses == 0) indent = token.place.column;
    parentheses += token == "(" ? 1 : (token == ")" ? -1 : 0);
    if (token == "{") open.push_back({at, indent});
    if (token != "}" || open.empty()) continue;
    if (!passed_over && token.starts_line && indent < open.back().indent) passed_over = open.back().at;
    open.pop_back();
  }
  if (open.empty()) return std::nullopt;
  return passed_over.value_or(open.back().at);
}

bool ends_early(TokenSpan tokens, size_t end, uint32_t column) {
  if (end >= tokens.size() || is_one_of(tokens[end].text, {"}", ";"}) || tokens[end].place.column <= column ||
      open_braces(tokens) >= 0)
    return false;
  for (size_t at = end; at < tokens.size() && !is_one_of(tokens[at].text, {"__global__", "__device__", "main"}); ++at) {
    if (tokens[at] == "}") return true;
    if (tokens[at] == "{") at = closing(tokens, at);
  }
  return false;
}

}  // namespace warplens::source
