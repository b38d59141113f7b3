#pragma once
// The integer expressions that inline assembly may have in place of a number.

#include "cuda/ptx/parser/tokens.h"

namespace warplens::ptx {

bool starts_integer_expression(Tokens ahead);

// Reads as far as the expression goes. It has C's operators, on signed and unsigned numbers of 64 bits that wrap.
uint64_t read_integer_expression(Tokens& tokens);

}  // namespace warplens::ptx
