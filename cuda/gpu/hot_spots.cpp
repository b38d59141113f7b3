#include "cuda/gpu/hot_spots.h"

#include <algorithm>
#include <numeric>

#include "cuda/ptx/graph.h"

namespace warplens::gpu {
namespace {

std::vector<uint32_t> loop_depths(const ptx::Kernel& kernel) {
  const ptx::Graph flow = ptx::control_flow(kernel);
  const ptx::Graph backwards = ptx::reversed(flow);
  const std::vector<uint32_t> rank = ptx::postorder_ranks(flow, 0);
  std::vector<uint32_t> depths(flow.size());
  for (uint32_t head = 0; head < flow.size(); ++head) {
    if (kernel.segments[head].loop_site == ptx::kNone) continue;
    std::vector<uint32_t> latches = backwards[head];
    std::erase_if(latches, [&](uint32_t from) { return rank[from] >= rank[head]; });
    ++depths[head];
    for (const uint32_t node : ptx::reachable(backwards, latches, head)) ++depths[node];
  }
  return depths;
}

}  // namespace

HotSpots hot_spots(const ptx::Kernel& kernel) {
  const std::vector<uint32_t> depths = loop_depths(kernel);
  const std::vector<Site>& sites = kernel.code.sites;
  HotSpots hot{.segments = std::vector<uint32_t>(depths.size())};
  std::iota(hot.segments.begin(), hot.segments.end(), 0);
  for (uint32_t site = 0; site < sites.size(); ++site) {
    if (is_access(sites[site].kind) && !sites[site].frame_offset) hot.sites.push_back(site);
  }
  std::ranges::stable_sort(hot.segments, std::greater(), [&](uint32_t segment) { return depths[segment]; });
  std::ranges::stable_sort(hot.sites, std::greater(), [&](uint32_t site) { return depths[sites[site].segment]; });
  for (std::vector<uint32_t>* list : {&hot.sites, &hot.segments})
    list->resize(std::min<size_t>(list->size(), kWarpSize));
  hot.sites_in_loops = std::ranges::count_if(hot.sites, [&](uint32_t site) { return depths[sites[site].segment] > 0; });
  return hot;
}

}  // namespace warplens::gpu
