#include "cuda/ptx/passes.h"
#include "cuda/ptx/usage.h"
#include "cuda/ptx/writer.h"

namespace warplens::ptx {

void define_registers(Kernel& kernel) {
  Writer out{kernel};
  for (const uint32_t index : maybe_unset(kernel)) out.move(reg(index), integer(0));
  std::vector<Instruction>& entry = kernel.segments[0].code;
  entry.insert(entry.begin(), out.listing.begin(), out.listing.end());
}

}  // namespace warplens::ptx
