#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warplens::source {

struct Place {
  uint32_t file = 0;    // 0 is the input
  uint32_t line = 1;    // from 1
  uint32_t column = 0;  // in bytes, from 0
};

struct Token {
  enum class Kind : uint8_t { kWord, kNumber, kQuoted, kSymbol, kPragma };

  Kind kind = Kind::kSymbol;
  std::string text;
  Place place;  // for a token that a macro made: where the macro was used
  bool starts_line = false;
  bool follows_space = false;
  bool from_macro = false;
  bool never_expands = false;  // a macro's name, met inside that macro
  uint16_t constant = 0;       // tells apart the macros without arguments that made a number; 0 if none did

  bool is_word() const { return kind == Kind::kWord; }
  bool operator==(std::string_view other) const { return text == other; }
};

using Tokens = std::vector<Token>;
using TokenSpan = std::span<const Token>;

inline bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
}

// Takes what decode_text does. Never fails: what is malformed is left for the compiler to name.
Tokens tokenize(std::string_view bytes, uint32_t file = 0);

// UTF-8 text with a space for each no-break space and the like.
std::string with_plain_spaces(std::string_view original);

// With a space only between words: "reduce<unsigned int,256>".
std::string spell(TokenSpan tokens);

// The text of a token, or "" outside the span.
std::string_view text_at(TokenSpan tokens, size_t index);

bool contains(TokenSpan tokens, std::string_view text);

// The index of the token that closes the (, [, { or < at `open`, or tokens.size().
size_t closing(TokenSpan tokens, size_t open);

// The items of an argument or parameter list.
std::vector<Tokens> split_list(TokenSpan tokens);

// The items between the bracket at `open` and the one that closes it.
std::vector<Tokens> list_at(TokenSpan tokens, size_t open);

// Of a binary operator, from 1 for ||; 0 for any other text.
int precedence(std::string_view symbol);

// The value of an integer expression, as #if works it out. Nothing where it holds a name or is malformed.
std::optional<int64_t> evaluate(TokenSpan tokens);

}  // namespace warplens::source
