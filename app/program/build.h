#pragma once

// From a program's sources to an executable that is linked to our runtime, and the PTX of its kernels.

#include <atomic>

#include "app/program/record.h"
#include "app/program/toolkit.h"

namespace warplens::app {

// The device code of one source file, or of all together where they call each other's.
struct BuiltModule {
  uint32_t source = 0;
  std::string written;  // with its debug information
  std::string optimized;
  std::string assembler_report;
};

struct BuiltProgram {
  Toolkit toolkit;
  std::filesystem::path folder;  // where nvcc ran, which relative names in the PTX start from
  std::filesystem::path executable;
  std::vector<BuiltModule> modules;
  uint32_t assembled_for = 0;
  std::vector<std::string> notices;
};

struct BuildError : Error {
  using Error::Error;
  std::vector<source::Diagnostic> diagnostics;
};

// Works in `scratch`, and adds to the request the files and constants that its sources lack. Throws BuildError or
// Error, also when it is cancelled.
BuiltProgram build_program(ProgramRequest& request, const hardware::Card& card, const std::filesystem::path& scratch,
                           const std::atomic<bool>& cancel);

}  // namespace warplens::app
