#include <algorithm>

#include "cuda/ptx/graph.h"
#include "cuda/ptx/passes.h"
#include "cuda/ptx/usage.h"
#include "cuda/ptx/writer.h"

namespace warplens::ptx {

void define_registers(Kernel& kernel) {
  const Graph predecessors = reversed(control_flow(kernel));
  const std::vector<RegisterUsage> usage = register_usage(kernel);
  std::vector<uint32_t> visited_for(kernel.segments.size(), kNone);
  Writer out{kernel};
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
    if (visited_for[0] == index) out.move(reg(index), integer(0));
  }
  std::vector<Instruction>& entry = kernel.segments[0].code;
  entry.insert(entry.begin(), out.listing.begin(), out.listing.end());
}

}  // namespace warplens::ptx
