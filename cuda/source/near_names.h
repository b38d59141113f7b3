#pragma once

#include <string>
#include <string_view>

#include "cuda/source/tokens.h"

namespace warplens::source {

// The one name that stands before the first `word` among the tokens, and that a slip of the keys turns into it: in its
// capitals, or in one letter of at least four. Empty if there is none, or several.
std::string near_name(std::string_view word, TokenSpan tokens);

}  // namespace warplens::source
