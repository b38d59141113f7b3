#include "cuda/analysis/outgrown.h"

namespace warplens::analysis {

std::set<uint32_t> outgrown_buffers(const Run& run, uint64_t limit) {
  std::set<uint32_t> regions;
  for (const Fault& fault : run.trace.faults) {
    const uint32_t region = region_of(fault.address, run.code().region_count);
    if (region == kNoRegion || !run.code().regions[region].is_argument || fault.verdict != Verdict::kOutOfBounds)
      continue;
    const int64_t element = run.trace.layout.regions[region].element_of(fault.address);
    if (element >= 0 && static_cast<uint64_t>(element) < limit) regions.insert(region);
  }
  return regions;
}

}  // namespace warplens::analysis
