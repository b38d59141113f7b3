#include "cuda/source/constants.h"

namespace warplens::source {
namespace {

bool is_part_of_type(const Token& token) {
  return is_one_of(token.text, {"const", "constexpr", "static", "auto", "int", "unsigned", "long", "uint", "std",
                                "::", "size_t", "int32_t", "uint32_t", "int64_t", "uint64_t"});
}

// So that the expressions that have it keep their type.
std::string suffix_of(TokenSpan value) {
  std::string longest;
  for (const Token& token : value) {
    const std::string suffix = token.text.substr(token.text.find_last_not_of("uUlL") + 1);
    if (suffix.size() > longest.size()) longest = suffix;
  }
  return longest;
}

}  // namespace

std::optional<Token> ConstantSwapper::swap(const std::string& name, TokenSpan value) {
  const std::optional<int64_t> number = std::ranges::any_of(value, &Token::from_macro) ? std::nullopt : evaluate(value);
  if (!number || found_.try_emplace(name, *number).first->second != *number) unsure_.insert(name);
  if (!number || !others_.contains(name)) return std::nullopt;
  return Token{Token::Kind::kNumber, std::to_string(others_.at(name)) + suffix_of(value), value[0].place, false, true};
}

Tokens ConstantSwapper::macro(TokenSpan definition) {
  // One number in place of a bare 1 << 20 would mend N * sizeof(float).
  const bool is_whole = definition.size() == 2 || (text_at(definition, 1) == "(" && definition[1].follows_space &&
                                                   closing(definition, 1) + 1 == definition.size());
  const auto other = is_whole ? swap(definition[0].text, definition.subspan(1)) : std::nullopt;
  return other ? Tokens{definition[0], *other} : Tokens(definition.begin(), definition.end());
}

void ConstantSwapper::variables(Tokens& tokens) {
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (!is_one_of(tokens[at].text, {"const", "constexpr"})) continue;
    while (at < tokens.size() && is_part_of_type(tokens[at])) ++at;
    for (bool has_more = true; has_more && is_one_of(text_at(tokens, at + 1), {"=", "{"}) && tokens[at].is_word();) {
      const bool has_braces = tokens[at + 1] == "{";
      const auto first = tokens.begin() + static_cast<ptrdiff_t>(at) + 2;
      const auto last =
          std::find_if(first, tokens.end(), [](const Token& one) { return is_one_of(one.text, {",", ";", "}"}); });
      const std::optional<Token> other = swap(tokens[at].text, {first, last});
      if (!other && (last == tokens.end() || first == last)) break;
      at += 2 + (other ? 1 : last - first) + (has_braces ? 1 : 0);
      if (other) *(tokens.erase(first + 1, last) - 1) = *other;
      has_more = text_at(tokens, at) == ",";
      at += has_more ? 1 : 0;
    }
    --at;
  }
}

Constants ConstantSwapper::found() const {
  Constants sure = found_;
  for (const std::string& name : unsure_) sure.erase(name);
  return sure;
}

}  // namespace warplens::source
