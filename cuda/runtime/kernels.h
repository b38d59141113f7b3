#pragma once

#include <vector>

#include "cuda/runtime/context.h"

namespace warplens::runtime {

// A launch with copies of its arguments.
struct KernelCall {
  const void* function = nullptr;
  dim3 grid, block;
  size_t shared_bytes = 0;
  std::vector<std::string> arguments;
  bool is_cooperative = false;
};

KernelCall kernel_call(const void* function, dim3 grid, dim3 block, size_t shared_bytes, void** arguments);

const char* symbol_of(const KernelCall& wanted);

// Throws if the card would refuse its sizes.
void check_sizes(const KernelCall& wanted);

void launch(const KernelCall& wanted, cudaStream_t stream);

}  // namespace warplens::runtime
