#include "cuda/trace/ascii_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace warplens {
namespace {

// Each byte of a letter is this, and two hexadecimal digits.
constexpr std::string_view kMark = "_WlU";

// In UTF-8, the order of bytes is that of code points.
constexpr std::pair<std::string_view, std::string_view> kLetters[] = {
    {"$", "$"},           {"\u00B2", "\u00B3"}, {"\u00B5", "\u00B5"}, {"\u00C0", "\u00D6"},
    {"\u00D8", "\u00F6"}, {"\u00F8", "\u024F"}, {"\u0386", "\u07FF"}, {"\u0800", "\u1FFF"},
    {"\u2080", "\u209C"}, {"\u2102", "\u2138"}, {"\u3041", "\uD7A3"}};

// In bytes; 0 unless the text starts with such a letter.
size_t letter_length(std::string_view text) {
  for (const auto& [first, last] : kLetters) {
    const std::string_view letter = text.substr(0, first.size());
    if (letter.size() == first.size() && letter >= first && letter <= last) return letter.size();
  }
  return 0;
}

}  // namespace

std::string with_ascii_names(std::string_view code) {
  std::string text;
  while (!code.empty()) {
    const size_t length = letter_length(code);
    for (const char byte : code.substr(0, length)) text += fmt::format("{}{:02x}", kMark, static_cast<uint8_t>(byte));
    if (length == 0) text += code[0];
    code.remove_prefix(std::max<size_t>(length, 1));
  }
  return text;
}

std::string with_users_names(std::string_view text) {
  std::string plain;
  for (size_t at = text.find(kMark); at != std::string_view::npos; at = text.find(kMark)) {
    const std::string digits(text.substr(at + kMark.size(), 2));
    uint8_t byte = 0;
    const bool is_byte =
        std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16).ptr == digits.data() + 2;
    plain += text.substr(0, at + (is_byte ? 0 : kMark.size()));
    if (is_byte) plain += static_cast<char>(byte);
    text.remove_prefix(at + kMark.size() + (is_byte ? 2 : 0));
  }
  return plain + std::string(text);
}

}  // namespace warplens
