#pragma once

// Launches from a kernel. A map shows one grid, so their operands are worked out and the grids are left unstarted.

#include <map>
#include <string_view>

#include "cuda/source/outline.h"

namespace warplens::source {

// Stands for the kernel's name; what is between <<< and >>> becomes its arguments.
inline constexpr std::string_view kSkippedLaunch = "__warplens_skip_launch";

// That function, and the runtime's calls for device code.
extern const char* const kDeviceRuntime;

// What to write in place of some of the range's tokens, so that its launches become calls of that function.
std::map<size_t, std::string_view> without_launches(TokenSpan tokens, Range range);

}  // namespace warplens::source
