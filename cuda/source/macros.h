#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "cuda/source/tokens.h"

namespace warplens::source {

struct Macro {
  bool takes_arguments = false;
  bool is_variadic = false;  // the last parameter takes all that remain
  std::vector<std::string> parameters;
  Tokens body;
};

using Macros = std::unordered_map<std::string, Macro>;

// Thrown where the text cannot be preprocessed at all.
struct PreprocessError {
  Place place;
  std::string message;
};

// For Token::constant. Two macros may have the same.
inline uint16_t constant_id(const std::string& macro) { return std::hash<std::string>()(macro) | 1; }

// `definition` is what follows #define.
void define(Macros& macros, TokenSpan definition);

// A use with the wrong number of arguments stays as it is. Throws PreprocessError where the result has no bound.
Tokens expand(const Macros& macros, TokenSpan tokens);

// `made` counts towards that bound over several calls.
Tokens expand(const Macros& macros, TokenSpan tokens, size_t& made);

}  // namespace warplens::source
