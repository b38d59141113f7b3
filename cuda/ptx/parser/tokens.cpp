#include "cuda/ptx/parser/tokens.h"

#include <algorithm>
#include <bit>
#include <cctype>
#include <charconv>

#include "cuda/trace/error.h"

namespace warplens::ptx {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_word_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '$' || letter == '%' ||
         letter == '.';
}

// "1.5e", as against "0x1e".
bool awaits_exponent(std::string_view word) {
  return word.size() > 1 && (word.ends_with('e') || word.ends_with('E')) &&
         word.find_first_not_of("0123456789.") == word.size() - 1;
}

size_t token_length(std::string_view text) {
  size_t length = 0;
  if (text.starts_with('"')) {
    for (length = 1; length < text.size() && text[length] != '"';) length += text[length] == '\\' ? 2 : 1;
    return length + 1;
  }
  while (length < text.size()) {
    const char letter = text[length];
    if (letter == ':' && text.substr(length).starts_with("::")) {
      length += 2;
    } else if (is_word_letter(letter) ||
               ((letter == '-' || letter == '+') && awaits_exponent(text.substr(0, length)))) {
      ++length;
    } else {
      break;
    }
  }
  if (length > 0) return length;
  constexpr std::string_view kPairs[] = {"<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};
  return std::ranges::count(kPairs, text.substr(0, 2)) > 0 ? 2 : 1;
}

std::optional<uint64_t> parse_digits(std::string_view digits, int base) {
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  return error == std::errc() && end == digits.end() ? std::optional(value) : std::nullopt;
}

}  // namespace

Tokens::Tokens(std::string_view text) : text_(text) { next(); }

void Tokens::skip_blanks() {
  at_line_start_ = false;
  while (at_ < text_.size()) {
    const std::string_view rest = text_.substr(at_);
    if (rest.starts_with("//")) {
      at_ = std::min(text_.find('\n', at_), text_.size());
    } else if (rest.starts_with("/*")) {
      at_ = std::min(text_.find("*/", at_ + 2), text_.size() - 2) + 2;
    } else if (std::isspace(static_cast<unsigned char>(rest[0])) != 0 || rest[0] == '\0') {
      at_line_start_ = at_line_start_ || rest[0] == '\n';
      ++at_;
    } else {
      return;
    }
  }
}

std::string_view Tokens::next() {
  const std::string_view taken = current_;
  skip_blanks();
  current_ = text_.substr(at_, token_length(text_.substr(at_)));
  at_ += current_.size();
  return taken;
}

bool Tokens::accept(std::string_view token) {
  if (current_ != token) return false;
  next();
  return true;
}

void Tokens::expect(std::string_view token) {
  if (!accept(token)) fail(token);
}

uint64_t Tokens::next_integer() {
  const auto literal = parse_literal(current_, false);
  if (!literal || literal->kind != Operand::Kind::kInteger) fail("an integer");
  next();
  return literal->bits;
}

std::string_view Tokens::skip_past(std::string_view token) {
  const std::string_view first = current_;
  while (!current_.empty() && current_ != token) next();
  return {first.begin(), next().begin()};
}

void Tokens::skip_line() {
  while (!current_.empty() && !at_line_start_) next();
}

void Tokens::fail(std::string_view expected) const {
  const auto line = std::count(text_.begin(), current_.begin(), '\n') + 1;
  refuse("cannot read line {} of the PTX: expected {} and found \"{}\".", line, expected, current_);
}

std::optional<Operand> parse_literal(std::string_view word, bool negative) {
  const size_t first_digit = word.starts_with('.') ? 1 : 0;
  if (word.size() <= first_digit || !is_digit(word[first_digit])) return std::nullopt;
  const char marker = word.size() > 2 && word[0] == '0' ? static_cast<char>(std::tolower(word[1])) : '\0';
  const auto floating = [&](Operand::Kind kind, std::optional<uint64_t> bits, int sign) -> std::optional<Operand> {
    if (!bits) return std::nullopt;
    return Operand{.kind = kind, .bits = *bits ^ (uint64_t{negative} << sign)};
  };
  if (marker == 'f') return floating(Operand::Kind::kFloat, parse_digits(word.substr(2), 16), 31);
  if (marker == 'd') return floating(Operand::Kind::kDouble, parse_digits(word.substr(2), 16), 63);
  if (marker != 'x' && word.find_first_of(".eE") != std::string_view::npos) {
    double value = 0;
    if (std::from_chars(word.begin(), word.end(), value).ptr != word.end()) return std::nullopt;
    return floating(Operand::Kind::kDouble, std::bit_cast<uint64_t>(value), 63);
  }
  if (word.ends_with('U')) word.remove_suffix(1);
  const auto bits = marker == 'x' || marker == 'b' ? parse_digits(word.substr(2), marker == 'x' ? 16 : 2)
                                                   : parse_digits(word, word[0] == '0' ? 8 : 10);
  if (!bits) return std::nullopt;
  return integer(negative ? 0 - *bits : *bits);
}

}  // namespace warplens::ptx
