#pragma once

// What slides, blogs and word processors do to code, each with its line and its cure.

#include <string_view>
#include <vector>

#include "cuda/source/slice.h"
#include "cuda/source/source.h"

namespace warplens::source {

// The compiler's errors, with those that come from damage reworded and put first. `text` is the input's.
std::vector<Diagnostic> with_cures(const Program& program, std::string_view text, std::vector<Diagnostic> diagnostics);

// The damage on the lines that the log of a whole program's build names.
std::vector<Diagnostic> cures_for(const Input& input, std::string_view log);

// Why a file that seems to have a kernel has none.
std::vector<Diagnostic> lost_kernels(const Program& program, std::string_view text);

// Warnings about damaged launches, odd characters in code that is not compiled, and device code that a } ends too soon.
std::vector<Diagnostic> unseen_damage(const Program& program);

}  // namespace warplens::source
