#pragma once

#include "cuda/source/tokens.h"

namespace warplens::source {

// The index of the { that most likely lacks its }, going by how the lines are indented. Nothing if none does.
std::optional<size_t> unclosed_brace(TokenSpan tokens);

}  // namespace warplens::source
