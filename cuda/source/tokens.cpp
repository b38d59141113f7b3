#include "cuda/source/tokens.h"

#include "cuda/source/encoding.h"

namespace warplens::source {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_word_part(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' || (c & 0x80) != 0;
}

// What slides and web pages put for a space: no-break, typographic and ideographic spaces, and those of no width.
size_t odd_space_length(std::string_view text) {
  if (text.empty() || (text[0] & 0x80) == 0) return 0;
  if (text.starts_with("\u00A0") || text.starts_with("\u00AD")) return 2;
  const std::string_view three = text.substr(0, 3);
  const bool is_space = (three.size() == 3 && three >= "\u2000" && three <= "\u200F") ||
                        is_one_of(three, {"\u2028", "\u2029", "\u202F", "\u205F", "\u2060", "\u3000", "\uFEFF"});
  return is_space ? 3 : 0;
}

// A web page may put a soft hyphen or a space of no width inside a long word, which still looks like one.
std::string with_whole_words(std::string text) {
  const auto is_plain = [](char c) { return is_word_part(c) && (c & 0x80) == 0; };
  for (const std::string_view unseen : {"\u00AD", "\u200B", "\u2060"}) {
    if (text.find(unseen) == std::string::npos) continue;
    std::string whole;
    for (std::string_view rest = text; !rest.empty(); rest.remove_prefix(1)) {
      if (rest.starts_with(unseen) && rest.size() > unseen.size() && !whole.empty() && is_plain(whole.back()) &&
          is_plain(rest[unseen.size()]))
        rest.remove_prefix(unseen.size());
      whole += rest[0];
    }
    text = std::move(whole);
  }
  return text;
}

// Each of these measures what stands at the start of `text`.

size_t line_length(std::string_view text) {
  size_t end = text.find('\n');
  while (end != std::string_view::npos && end > 0 && text[end - 1] == '\\') end = text.find('\n', end + 1);
  return std::min(end, text.size());
}

size_t gap_length(std::string_view text) {
  if (text[0] == ' ' || text[0] == '\t' || text[0] == '\f' || text[0] == '\v' || text[0] == '\n') return 1;
  if (text[0] == '\x1A') return 1;  // ends a file of DOS
  if (const size_t length = odd_space_length(text)) return length;
  if (text.starts_with("//")) return line_length(text);
  if (text.starts_with("/*")) return std::min(text.find("*/", 2), text.size() - 2) + 2;
  if (text[0] != '\\') return 0;
  size_t end = 1;
  while (end < text.size() && (text[end] == ' ' || text[end] == '\t' || odd_space_length(text.substr(end)) > 0))
    end += std::max<size_t>(odd_space_length(text.substr(end)), 1);
  return text.substr(end).starts_with('\n') ? end + 1 : 0;
}

size_t quoted_length(std::string_view text) {
  for (size_t i = 1; i < text.size() && text[i] != '\n'; ++i) {
    if (text[i] == text[0]) return i + 1;
    if (text[i] == '\\') ++i;
  }
  return 1;
}

size_t raw_string_length(std::string_view text) {
  const size_t open = text.find('(');
  if (open > 17) return 1;
  const std::string ending = ")" + std::string(text.substr(1, open - 1)) + '"';
  const size_t end = text.find(ending, open);
  return end == std::string_view::npos ? 1 : end + ending.size();
}

size_t number_length(std::string_view text) {
  size_t i = 1;
  for (; i < text.size(); ++i) {
    const bool is_exponent_sign =
        (text[i] == '+' || text[i] == '-') && is_one_of(text.substr(i - 1, 1), {"e", "E", "p", "P"});
    const bool is_separator = text[i] == '\'' && i + 1 < text.size() && is_word_part(text[i + 1]);
    if (odd_space_length(text.substr(i)) > 0) break;
    if (!is_word_part(text[i]) && text[i] != '.' && !is_exponent_sign && !is_separator) break;
  }
  return i;
}

std::pair<Token::Kind, size_t> measure(std::string_view text) {
  using enum Token::Kind;
  if (is_digit(text[0]) || (text[0] == '.' && text.size() > 1 && is_digit(text[1]))) {
    return {kNumber, number_length(text)};
  }
  size_t word = 0;
  while (word < text.size() && is_word_part(text[word]) && odd_space_length(text.substr(word)) == 0) ++word;
  const std::string_view prefix = text.substr(0, word);
  const std::string_view rest = text.substr(word);
  if (rest.starts_with('"') && is_one_of(prefix, {"R", "LR", "uR", "UR", "u8R"})) {
    return {kQuoted, word + raw_string_length(rest)};
  }
  if ((rest.starts_with('"') || rest.starts_with('\'')) && is_one_of(prefix, {"", "L", "u", "U", "u8"})) {
    return {kQuoted, word + quoted_length(rest)};
  }
  if (word > 0) return {kWord, word};
  if (is_one_of(text.substr(0, 3), {"<<<", ">>>", "<<=", ">>=", "...", "<=>", "->*"})) {
    return {kSymbol, 3};
  }
  const bool is_pair = is_one_of(text.substr(0, 2), {"::", "##", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=",
                                                     "&&", "||", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", ".*"});
  return {kSymbol, is_pair ? 2 : 1};
}

size_t closing_angle(TokenSpan tokens, size_t open) {
  size_t depth = 1;
  for (size_t i = open + 1; i < tokens.size(); ++i) {
    const std::string& text = tokens[i].text;
    if (is_one_of(text, {";", "{", "}", ")", "]"})) break;
    if (text == "(" || text == "[") {
      i = closing(tokens, i);
    } else if (text == "<" && tokens[i - 1].is_word()) {
      ++depth;
    } else if (is_one_of(text, {">", ">>", ">>>"})) {
      if (text.size() >= depth) return i;
      depth -= text.size();
    }
  }
  return tokens.size();
}

}  // namespace

Tokens tokenize(std::string_view bytes, uint32_t file) {
  const std::string text = with_whole_words(decode_text(bytes));
  Tokens tokens;
  Token next{.place = {.file = file}, .starts_line = true};
  for (std::string_view rest = text; !rest.empty();) {
    size_t length = gap_length(rest);
    if (length > 0) {
      next.follows_space = true;
      next.starts_line |= rest[0] == '\n';
    } else {
      std::tie(next.kind, length) = measure(rest);
      tokens.push_back(next);
      tokens.back().text = rest.substr(0, length);
      next.starts_line = next.follows_space = false;
    }
    for (const char c : rest.substr(0, length)) {
      next.place.line += c == '\n' ? 1 : 0;
      next.place.column = c == '\n' ? 0 : next.place.column + 1;
    }
    rest.remove_prefix(length);
  }
  return tokens;
}

std::string with_plain_spaces(std::string_view original) {
  const std::string whole = with_whole_words(std::string(original));
  std::string plain;
  for (std::string_view text = whole; !text.empty();) {
    const size_t length = odd_space_length(text);
    plain += length > 0 ? ' ' : text[0];
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return plain;
}

std::string spell(TokenSpan tokens) {
  std::string text;
  for (const Token& token : tokens) {
    if (!text.empty() && is_word_part(text.back()) && is_word_part(token.text[0])) text += ' ';
    text += token.text;
  }
  return text;
}

std::string_view text_at(TokenSpan tokens, size_t index) {
  return index < tokens.size() ? std::string_view(tokens[index].text) : std::string_view();
}

bool contains(TokenSpan tokens, std::string_view text) {
  return std::ranges::any_of(tokens, [&](const Token& token) { return token == text; });
}

size_t closing(TokenSpan tokens, size_t open) {
  const std::string& opener = tokens[open].text;
  if (opener == "<") return closing_angle(tokens, open);
  const std::string_view closer = opener == "(" ? ")" : (opener == "[" ? "]" : "}");
  size_t depth = 0;
  for (size_t i = open; i < tokens.size(); ++i) {
    if (tokens[i] == opener) ++depth;
    if (tokens[i] == closer && --depth == 0) return i;
  }
  return tokens.size();
}

std::vector<Tokens> split_list(TokenSpan tokens) {
  std::vector<Tokens> items;
  size_t begin = 0;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (is_one_of(tokens[i].text, {"(", "[", "{", "<"})) {
      if (const size_t close = closing(tokens, i); close < tokens.size()) i = close;
    } else if (tokens[i] == ",") {
      items.emplace_back(tokens.begin() + begin, tokens.begin() + i);
      begin = i + 1;
    }
  }
  if (begin < tokens.size()) items.emplace_back(tokens.begin() + begin, tokens.end());
  return items;
}

std::vector<Tokens> list_at(TokenSpan tokens, size_t open) {
  const size_t close = closing(tokens, open);
  if (close == tokens.size()) return {};
  Tokens inner(tokens.begin() + open + 1, tokens.begin() + close);
  // In a<b<c>> the last token closes both lists.
  if (tokens[close].text.size() > 1) inner.push_back({.text = tokens[close].text.substr(1)});
  return split_list(inner);
}

}  // namespace warplens::source
