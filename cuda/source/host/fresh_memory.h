#pragma once

// A forgotten cudaMemset. The reader may miss a store, so this goes by the text alone and claims only what is plain.

#include <set>

#include "cuda/source/slice.h"

namespace warplens::source::host {

// The arguments of the launch whose <<< is token `at` that nothing can have written: local pointers that its function
// has so far only declared and given to cudaMalloc. None in a function that copies nothing before the launch, since
// that is a sketch, or only times its kernel.
std::set<size_t> unwritten_arguments(const Program& program, size_t at);

}  // namespace warplens::source::host
