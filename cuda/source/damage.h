#pragma once

// What slides, blogs and word processors do to code, each with its line and its cure.

#include <string_view>
#include <vector>

#include "cuda/source/slice.h"
#include "cuda/source/source.h"

namespace warplens::source {

// The compiler's errors, with those that come from damage reworded and put first. `text` is the input's.
std::vector<Diagnostic> with_cures(const Program& program, std::string_view text, std::vector<Diagnostic> diagnostics);

// Why a file that seems to have a kernel has none.
std::vector<Diagnostic> lost_kernels(const Program& program, std::string_view text);

// Warnings about launches that have lost what stood between their brackets, and device code that a } ends too soon.
std::vector<Diagnostic> unseen_damage(const Program& program);

}  // namespace warplens::source
