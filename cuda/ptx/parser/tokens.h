#pragma once

#include <optional>
#include <string_view>

#include "cuda/ptx/instruction.h"

namespace warplens::ptx {

// PTX text as words (names, directives and numbers, dots included), quoted strings and punctuation.
class Tokens {
 public:
  explicit Tokens(std::string_view text);

  std::string_view peek() const { return current_; }  // empty at the end
  std::string_view next();
  bool accept(std::string_view token);
  void expect(std::string_view token);
  uint64_t next_integer();
  bool at_line_start() const { return at_line_start_; }

  // Consumes through the next such token, and returns the text before it.
  std::string_view skip_past(std::string_view token);
  void skip_line();

  [[noreturn]] void fail(std::string_view expected) const;

 private:
  void skip_blanks();

  std::string_view text_;
  std::string_view current_;
  size_t at_ = 0;
  bool at_line_start_ = true;
};

std::optional<Operand> parse_literal(std::string_view word, bool negative);

}  // namespace warplens::ptx
