#pragma once

#include <set>

#include "cuda/analysis/run.h"

namespace warplens::analysis {

// The arguments that were accessed past their end, but below element `limit`.
std::set<uint32_t> outgrown_buffers(const Run& run, uint64_t limit);

}  // namespace warplens::analysis
