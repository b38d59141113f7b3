#pragma once

// Fills for buffers that hold indices: random(N) has whole numbers below N, and ramp(N) rises evenly from 0 to N. With
// two numbers, the first takes the place of 0. list(A,B,C) has those numbers, and the last goes on to the end.
// pick(A,B,C) has one of them at random. For formula(...) see formula_fill.h, and for text(N) and words(W) text_fill.h.

#include <string>

#include "app/scene/expression.h"
#include "cuda/trace/launch.h"
#include "cuda/trace/signature.h"

namespace warplens::app {

inline constexpr uint64_t kMaxIndexBytes = uint64_t{1} << 30;

bool names_indices(const std::string& fill);
bool draws_numbers(const std::string& fill);

// Throws Error.
// Random numbers follow from the length and from `draw`.
Fill index_fill(const std::string& fill, const DataType& type, const Shape& shape, const Variables& variables,
                uint64_t draw = 0);

}  // namespace warplens::app
