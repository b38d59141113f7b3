#pragma once

#include <vector>

#include "cuda/runtime/wire.h"

namespace warplens::app {

// A sentence for each likely cause of a crash in host code.
std::vector<std::string> causes_of(const wire::Crash& crash);

}  // namespace warplens::app
