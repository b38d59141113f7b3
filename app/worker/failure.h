#pragma once

#include <string>
#include <vector>

#include "cuda/source/source.h"

namespace warplens::app {

struct Failure {
  std::string refusal;
  std::vector<source::Diagnostic> diagnostics;  // where it has lines to mark
};

// What to tell the user of the std::exception that is being handled. `work` is "kernel" or "program".
Failure current_failure(std::string_view work);

}  // namespace warplens::app
