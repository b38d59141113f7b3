#include "cuda/ptx/usage.h"

#include "cuda/ptx/opcodes.h"

namespace warplens::ptx {

std::vector<RegisterUsage> register_usage(const Kernel& kernel) {
  std::vector<RegisterUsage> usage(kernel.registers.size());
  for (uint32_t index = 0; index < kernel.segments.size(); ++index) {
    const auto ends_here = [&](const std::vector<uint32_t>& list) { return !list.empty() && list.back() == index; };
    const auto read = [&](const Operand& input) {
      RegisterUsage& used = usage[input.index];
      ++used.reads;
      if (!ends_here(used.set_in) && !ends_here(used.needed_by)) used.needed_by.push_back(index);
    };
    const Segment& segment = kernel.segments[index];
    for (const Instruction& instruction : segment.code) {
      for_each_input(instruction, read);
      for_each_result(instruction, [&](const Operand& result) {
        RegisterUsage& used = usage[result.index];
        ++used.sets;
        used.setter = &instruction;
        if (!ends_here(used.set_in)) used.set_in.push_back(index);
      });
    }
    if (segment.end == Segment::End::kBranch) read(reg(segment.predicate));
  }
  return usage;
}

bool has_used_result(const Instruction& instruction, const std::vector<RegisterUsage>& usage) {
  bool is_used = false;
  for_each_result(instruction, [&](const Operand& result) { is_used = is_used || usage[result.index].reads > 0; });
  return is_used;
}

}  // namespace warplens::ptx
