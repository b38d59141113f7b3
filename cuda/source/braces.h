#pragma once

#include "cuda/source/tokens.h"

namespace warplens::source {

// How many more { than } there are.
ptrdiff_t open_braces(TokenSpan tokens);

// The index of the { that most likely lacks its }, going by how the lines are indented. Nothing if none does.
std::optional<size_t> unclosed_brace(TokenSpan tokens);

// Whether the function whose tokens end before `end`, and which begins in `column`, seems to go on after its closing
// brace: indented code follows, and then a } that nothing has opened.
bool ends_early(TokenSpan tokens, size_t end, uint32_t column);

}  // namespace warplens::source
