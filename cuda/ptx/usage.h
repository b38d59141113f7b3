#pragma once

#include <vector>

#include "cuda/ptx/kernel.h"

namespace warplens::ptx {

struct RegisterUsage {
  uint32_t sets = 0;
  uint32_t reads = 0;
  const Instruction* setter = nullptr;  // the last one
  std::vector<uint32_t> set_in;         // segments
  std::vector<uint32_t> needed_by;      // the segments that read it before they set it
};

std::vector<RegisterUsage> register_usage(const Kernel& kernel);

// The registers that can be read before they are set.
std::vector<uint32_t> maybe_unset(const Kernel& kernel);

bool has_used_result(const Instruction& instruction, const std::vector<RegisterUsage>& usage);

}  // namespace warplens::ptx
