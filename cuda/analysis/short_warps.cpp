// A tensor core's operands are spread over all 32 lanes.

#include <fmt/format.h>

#include <algorithm>

#include "cuda/analysis/describe.h"

namespace warplens::analysis {

// Only the first such line, since the rest follow from it.
std::vector<Finding> short_warp_findings(const Run& run) {
  const std::vector<Site>& sites = run.code().sites;
  const auto site = std::ranges::find_if(sites, [&](const Site& one) {
    return one.origin == Origin::kMatrix && one.kind == SiteKind::kLoad &&
           run.trace.segments[one.segment].idle_lanes > 0;
  });
  if (site == sites.end()) return {};
  const SegmentCounts& counts = run.trace.segments[site->segment];
  return {{.kind = "barrier-divergence",
           .location = site->location,
           .count = counts.idle_lanes,
           .message = fmt::format("A tensor core's load needs all 32 lanes of a warp, and some are not here. {}",
                                  counts.idle_lanes == counts.padding_lanes
                                      ? "Make the block a multiple of 32 threads."
                                      : "Choose the tile, and guard it, by the warp: threadIdx.x / warpSize.")}};
}

}  // namespace warplens::analysis
