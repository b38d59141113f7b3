#pragma once

// The damage that shows in the tokens alone.

#include "cuda/source/tokens.h"

namespace warplens::source {

// The words for it, with its cure; empty if there is none.
std::string damage_at(TokenSpan tokens, size_t at);

// Only what may keep a launch from being read.
std::string host_damage_at(TokenSpan tokens, size_t at);

// Of dim3 block = (16, 16) and <<<(4, 4), 32>>>, which compile and are never meant.
std::string lost_dim3_at(TokenSpan tokens, size_t at);

// Whether this line and the next both begin with a number, the second one higher.
bool is_numbered(TokenSpan tokens, size_t at);

}  // namespace warplens::source
