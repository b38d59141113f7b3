#pragma once

// Kernels that are passed a pointer to a function. Host code cannot take a device function's address, so it copies one
// out of a __device__ variable. The functions in such variables are therefore all that it can pass.

#include "cuda/source/dwarf.h"
#include "cuda/source/slice.h"
#include "cuda/trace/signature.h"

namespace warplens::source {

// The device variables whose initializers name a device function.
Selection variables_with_functions(const Program& program);

// Gives each pointer to a function among a parameter's `parts` those of its type that the variables in `ptx` hold.
void offer_functions(std::vector<Argument>& parts, uint64_t type, const dwarf::Entries& entries, std::string_view ptx);

}  // namespace warplens::source
