#pragma once

// What the compiler and the assembler print.

#include <string_view>
#include <vector>

#include "cuda/source/preprocess.h"
#include "cuda/source/source.h"

namespace warplens::source {

// A message about a library header is given the user's line that instantiated it, where the log names one.
std::vector<Diagnostic> read_diagnostics(std::string_view log, const std::vector<File>& files);

// From the report of `ptxas -v`. The architecture is left 0.
Resources read_resources(std::string_view log, std::string_view entry);

// X for a message that begins `identifier "X" is undefined`; else empty.
std::string undefined_name(std::string_view message);

bool is_syntax_error(const Diagnostic& diagnostic);

}  // namespace warplens::source
