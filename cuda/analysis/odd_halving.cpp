// A reduction that halves its block reaches every element only if the block is a power of two.

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "cuda/analysis/describe.h"
#include "cuda/analysis/index_advice.h"
#include "cuda/trace/text.h"

namespace warplens::analysis {

std::vector<Finding> odd_halving(const Run& run) {
  const uint32_t block = run.geometry().block.x;
  if (std::has_single_bit(block) || std::ranges::count(run.code().sites, SiteKind::kBarrier, &Site::kind) == 0)
    return {};
  std::string text = kernel_text(run);
  std::erase_if(text, [](char c) { return c == ' ' || c == '\t'; });
  const size_t start = std::min(text.find("=blockDim.x/2;"), text.find("=blockDim.x>>1;"));
  // One that asks whether a count is odd, or rounds it up, has thought of this.
  if (start == std::string::npos || !has_any(text.substr(start), {"/=2", ">>=1"}) ||
      has_any(text, {"%2", "&1", "+1)/2", "+1)>>1"}))
    return {};
  uint32_t odd = block;
  while (odd % 2 == 0) odd /= 2;
  Location location = run.program->first;
  location.line += std::ranges::count(text.substr(0, start), '\n');
  return {{.kind = "odd-halving",
           .location = location,
           .count = 1,
           .message = fmt::format("Halving a block of {} comes to {}, which is odd, so a reduction leaves its last "
                                  "element out. Make the block a power of two.",
                                  block, odd)}};
}

}  // namespace warplens::analysis
