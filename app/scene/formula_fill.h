#pragma once

// The fill formula(...), which works out each number from its index `i`. docs/scenes.md has the language.

#include <string_view>

#include "app/scene/expression.h"
#include "cuda/trace/launch.h"
#include "cuda/trace/signature.h"

namespace warplens::app {

// Throws Error.
Fill formula_fill(std::string_view formula, const DataType& type, uint64_t count, const Variables& variables,
                  uint64_t seed);

}  // namespace warplens::app
