// Where threads meet: whether all of them came, and to the same place.

#include <algorithm>
#include <bit>

#include "cuda/cpu/check/checker.h"
#include "cuda/cpu/core.h"

namespace warplens::cpu {
namespace {

// A path that waits goes on after the step that it waits in.
uint32_t barrier_site(const Path& path) { return path.op[-1].index; }

}  // namespace

void Checker::warp_sync(const Warp& warp) {
  order_.sync(warp.core->shadow->order.warps[warp.index], warp.synced, (warp.live & ~warp.synced) == 0);
}

void Checker::outside_mask(const Warp& warp, uint32_t lanes, Location location) {
  const Party first{warp.first_thread + std::countr_zero(lanes), location, SiteKind::kBarrier};
  log_.note({.kind = Hazard::Kind::kOutsideMask,
             .now = first,
             .other = first,
             .count = static_cast<uint64_t>(std::popcount(lanes))});
}

void Checker::store_undefined(uint32_t thread, uint32_t origin, Location location) {
  log_.note({.kind = Hazard::Kind::kAbsentLane,
             .now = {thread, plan_.shuffles[origin - 1], SiteKind::kBarrier},
             .other = {thread, location, SiteKind::kStore}});
}

void Checker::barrier(BlockShadow& block, std::span<const Warp> warps) {
  const auto party = [&](uint32_t thread, uint32_t site) {
    return Party{thread, plan_.sites[site].location, SiteKind::kBarrier};
  };
  const Warp& first_warp = *std::ranges::find_if(warps, [](const Warp& warp) { return warp.live != 0; });
  const uint32_t first_lane = std::countr_zero(first_warp.live);
  const uint32_t site = barrier_site(
      *std::ranges::find_if(first_warp.paths, [&](const Path& path) { return has_lane(path.lanes, first_lane); }));
  const Party first = party(first_warp.first_thread + first_lane, site);

  Case split{.kind = Hazard::Kind::kSplitBarrier, .now = first, .count = 0}, missed = split;
  missed.kind = Hazard::Kind::kMissedBarrier;
  const auto add = [&](Case& to, const Warp& warp, uint32_t lanes, uint32_t at) {
    const uint32_t thread = warp.first_thread + std::countr_zero(lanes);
    if (lanes != 0 && (to.count == 0 || thread < to.other.thread)) to.other = party(thread, at);
    to.count += std::popcount(lanes);
  };
  const auto is_same_barrier = [&](uint32_t other) {
    const std::optional<uint64_t>& number = plan_.sites[site].open_barrier;
    return other == site || (number && number == plan_.sites[other].open_barrier);
  };
  for (const Warp& warp : warps) {
    add(missed, warp, (kAllLanes >> warp.padding) & ~warp.live, site);
    for (const Path& path : warp.paths) {
      if (!is_same_barrier(barrier_site(path))) add(split, warp, path.lanes, barrier_site(path));
    }
  }
  // Once a block is split, its later barriers are out of step too; and a thread that has exited misses them all.
  if (split.count > 0 && !std::exchange(block.is_split, true)) log_.note(split);
  missed.count -= std::exchange(block.exited, missed.count);
  if (missed.count > 0 && !block.is_split) log_.note(missed);
  order_.barrier(block.order);
}

void Checker::broken_warp_sync(const Warp& warp, const Path& waiting) {
  const auto absent = std::ranges::find_if(warp.paths, [&](const Path& path) {
    return path.state == Path::State::kAtBarrier && (path.lanes & waiting.awaited) != 0;
  });
  if (absent == warp.paths.end()) return;
  log_.note({.kind = Hazard::Kind::kSplitWarpSync,
             .now = {warp.first_thread + std::countr_zero(waiting.lanes),
                     std::bit_cast<Location>(waiting.op[-1].constant), SiteKind::kBarrier},
             .other = {warp.first_thread + std::countr_zero(absent->lanes & waiting.awaited),
                       plan_.sites[barrier_site(*absent)].location, SiteKind::kBarrier}});
}

}  // namespace warplens::cpu
