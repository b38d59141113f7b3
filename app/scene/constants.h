#pragma once

// The values of a kernel's macros and constants, read from its text.

#include "app/scene/setup.h"
#include "cuda/analysis/run.h"

namespace warplens::app {

// Of a number, or of a name that is defined through numbers; else 0.
uint64_t value_of(const std::string& word, const Setup& setup, const analysis::Program& program, int depth = 0);

}  // namespace warplens::app
