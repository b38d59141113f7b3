#pragma once

// The whole numbers that a file names once, as in #define N 4096 or const int n = 1 << 24, and others in their place.

#include <set>

#include "cuda/source/source.h"
#include "cuda/source/tokens.h"

namespace warplens::source {

class ConstantSwapper {
 public:
  explicit ConstantSwapper(const Constants& others) : others_(others) {}

  // `definition` is what follows #define.
  Tokens macro(TokenSpan definition);

  // Of the const and constexpr integers in preprocessed text.
  void variables(Tokens& tokens);

  // With the file's own values. A name that has several is left out.
  Constants found() const;

 private:
  std::optional<Token> swap(const std::string& name, TokenSpan value);

  const Constants& others_;
  Constants found_;
  std::set<std::string> unsure_;
};

}  // namespace warplens::source
