#pragma once

#include <string>

#include "cuda/ptx/call_graph.h"
#include "cuda/ptx/inlining/parameters.h"

namespace warplens::ptx {

// Rewrites a call of a function that the driver would provide: printf, assert, malloc and free. Refuses any other.
void call_library(Writer& out, const std::string& name, const Call& call, ParameterValues& values);

}  // namespace warplens::ptx
