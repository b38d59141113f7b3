#include "cuda/ptx/usage.h"

#include <algorithm>
#include <utility>

#include "cuda/ptx/graph.h"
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

std::vector<uint32_t> maybe_unset(const Kernel& kernel) {
  const Graph predecessors = reversed(control_flow(kernel));
  const std::vector<RegisterUsage> usage = register_usage(kernel);
  std::vector<uint32_t> visited_for(kernel.segments.size(), kNone);
  std::vector<uint32_t> found;
  for (uint32_t index = 0; index < usage.size(); ++index) {
    // Walks back from the reads, as far as the segments that set the register.
    std::vector<uint32_t> pending = usage[index].needed_by;
    while (!pending.empty() && visited_for[0] != index) {
      const uint32_t segment = pending.back();
      pending.pop_back();
      if (std::exchange(visited_for[segment], index) == index) continue;
      for (const uint32_t before : predecessors[segment]) {
        if (!std::ranges::binary_search(usage[index].set_in, before)) pending.push_back(before);
      }
    }
    if (visited_for[0] == index) found.push_back(index);
  }
  return found;
}

bool has_used_result(const Instruction& instruction, const std::vector<RegisterUsage>& usage) {
  bool is_used = false;
  for_each_result(instruction, [&](const Operand& result) { is_used = is_used || usage[result.index].reads > 0; });
  return is_used;
}

}  // namespace warplens::ptx
