#include "cuda/cpu/access.h"

#include <atomic>
#include <bit>
#include <cstring>
#include <span>

#include "cuda/cpu/core.h"
#include "cuda/cpu/wide.h"

namespace warplens::cpu {
namespace {

void refuse_lane(const Op* op, Warp& warp, uint32_t lane, uint64_t address, uint32_t region, Verdict verdict) {
  Core& core = *warp.core;
  core.record_fault(op->index, verdict, warp.first_thread + lane, address);
  if (core.job.purpose != Purpose::kTrace || region >= core.job.code.buffer_count || verdict != Verdict::kOutOfBounds)
    return;
  const RegionLayout& layout = core.job.layout.regions[region];
  if (const int64_t slot = layout.margin_slot(layout.element_of(address)); slot >= 0) {
    std::atomic_ref(core.job.arena[layout.margins + slot]).store(1, std::memory_order_relaxed);
  }
}

// Lanes of one request that reach one region, all in bounds.
struct Group {
  uint32_t region;
  const RegionLayout& layout;
  LanePattern& pattern;
  uint64_t first;  // the first lane's offset in the region

  uint64_t offset(uint32_t lane) const { return first + pattern.distances[lane]; }
};

void note_touches(Warp& warp, const Group& group, uint32_t bytes, Direction direction) {
  const RegionLayout& layout = group.layout;
  TouchPages& pages = warp.core->pages;
  for (const LanePattern::Run run : std::span(group.pattern.runs).first(group.pattern.run_count)) {
    const uint32_t thread = warp.first_thread + run.first, length = run.length;
    const uint64_t first = layout.element_at(group.offset(run.first)), at = first % kPageElements;
    if (run.advances && bytes == layout.element_bytes && at + length <= kPageElements) {
      const Touches page = pages.page_of(group.region, direction, first);
#ifndef __clang__
#pragma GCC ivdep
#endif
      for (uint32_t index = 0; index < length; ++index) touch(page, at + index, thread + index);
      continue;
    }
    for (uint32_t index = 0; index < (run.advances ? length : 1); ++index) {
      const uint64_t offset = group.offset(run.first + index), last = layout.element_at(offset + bytes - 1);
      for (uint64_t element = layout.element_at(offset); element <= last; ++element) {
        touch(pages.page_of(group.region, direction, element), element % kPageElements, thread + index,
              run.advances ? 1 : length);
      }
    }
  }
}

[[gnu::noinline]] void note_watched(const Op* op, Warp& warp, const Group& group, uint32_t bytes) {
  const uint64_t element = warp.core->job.launch.watched->element;
  Recording& recording = warp.core->recording;
  for_each_lane(group.pattern.lanes, [&](uint32_t lane) {
    const uint64_t offset = group.offset(lane);
    if (element < group.layout.element_at(offset) || element > group.layout.element_at(offset + bytes - 1)) return;
    if (recording.watched_count++ < kMaxWatchRecords)
      recording.watched.push_back({warp.first_thread + lane, op->index});
  });
}

void note_group(const Op* op, Warp& warp, const Site& site, const Group& group) {
  warp.core->recording.traffic[op->index].in[static_cast<int>(group.layout.space)].regions |= uint64_t{1}
                                                                                              << group.region % 64;
  if (!group.layout.is_buffer()) return;
  warp.core->record.has_work = 1;
  if (!warp.core->job.layout.has_maps) return;
  for (const Direction direction : {Direction::kRead, Direction::kWrite}) {
    if (goes(site.kind, direction)) note_touches(warp, group, site.bytes, direction);
  }
  const std::optional<ElementRef>& watched = warp.core->job.launch.watched;
  if (watched && watched->region == group.region) note_watched(op, warp, group, site.bytes);
}

// `first` is the first lane's offset within the space: the arena, the block's shared memory or a frame.
void count_request(const Op* op, Warp& warp, const Site& site, Space space, LanePattern& pattern, uint64_t first) {
  Traffic& traffic = warp.core->recording.traffic[op->index].in[static_cast<int>(space)];
  ++traffic.requests;
  traffic.bytes += (space == Space::kLocal ? std::popcount(pattern.lanes) : pattern.distinct) * site.bytes;
  if (space == Space::kConstant) traffic.passes += pattern.distinct;
  if (space == Space::kGlobal) traffic.passes += pattern.sectors_from(first);
  if (space == Space::kShared)
    traffic.passes += pattern.wavefronts_from(first, site.bytes, site.kind == SiteKind::kLoad);
}

uint8_t* memory_of(const Warp& warp, const RegionLayout& layout) {
  return layout.is_buffer() ? warp.core->job.arena
                            : (layout.space == Space::kLocal ? warp.frames : warp.core->shared.data());
}

// For a request that has a refused lane, or reaches several regions.
[[gnu::noinline]] void check_each_lane(const Op* op, Warp& warp, Access& access) {
  const Job& job = warp.core->job;
  const Site& site = job.code.sites[op->index];
  LaneAddresses offsets{};
  std::array<uint32_t, kWarpSize> regions{};
  uint32_t lanes_in[kSpaces] = {};
  for_each_lane(warp.active, [&](uint32_t lane) {
    const uint64_t address = access.addresses[lane] =
        canonical_address(warp.lanes<uint64_t>(op->slots[0])[lane] + op->constant);
    const uint32_t region = regions[lane] = region_of(address, job.code.region_count);
    const Verdict verdict = region == kNoRegion
                                ? Verdict::kOutOfBounds
                                : judge_access(job.layout.regions[region], address, site.bytes, site.kind);
    if (verdict != Verdict::kAllowed) return refuse_lane(op, warp, lane, address, region, verdict);
    const RegionLayout& layout = job.layout.regions[region];
    offsets[lane] = layout.values + (address - layout.address);
    access.bytes[lane] =
        memory_of(warp, layout) + offsets[lane] + (layout.space == Space::kLocal ? lane * job.code.frame_bytes : 0);
    access.allowed |= 1U << lane;
    lanes_in[static_cast<int>(layout.space)] |= 1U << lane;
  });
  if (job.purpose != Purpose::kTrace) return;
  LanePattern pattern;
  for (uint32_t left = access.allowed; left != 0; left &= ~pattern.lanes) {
    const uint32_t first = std::countr_zero(left), region = regions[first];
    uint32_t lanes = 0;
    for_each_lane(left, [&](uint32_t lane) { lanes |= regions[lane] == region ? 1U << lane : 0; });
    pattern.learn(offsets.data(), lanes, site.bytes);
    note_group(op, warp, site,
               {region, job.layout.regions[region], pattern, offsets[first] - job.layout.regions[region].values});
  }
  for (int space = 0; space < kSpaces; ++space) {
    if (lanes_in[space] == 0) continue;
    pattern.learn(offsets.data(), lanes_in[space], site.bytes);
    count_request(op, warp, site, static_cast<Space>(space), pattern, offsets[std::countr_zero(lanes_in[space])]);
  }
}

void check(const Op* op, Warp& warp, Access& access) {
  Core& core = *warp.core;
  const Job& job = core.job;
  const Site& site = job.code.sites[op->index];
  const auto* bases = warp.lanes<uint64_t>(op->slots[0]);
  if (core.patterns[op->index] == nullptr) core.patterns[op->index] = std::make_unique<LanePattern>();
  LanePattern& pattern = *core.patterns[op->index];
  if (!pattern.matches(bases, warp.active)) pattern.learn(bases, warp.active, site.bytes);

  const uint64_t address = canonical_address(bases[pattern.runs[0].first] + op->constant);
  const uint32_t region = region_of(address, job.code.region_count);
  if (region == kNoRegion || !pattern.is_aligned) return check_each_lane(op, warp, access);
  const RegionLayout& layout = job.layout.regions[region];
  const uint64_t first = address - layout.address;
  if (judge_access(layout, address, site.bytes, site.kind) != Verdict::kAllowed ||
      0 - static_cast<uint64_t>(pattern.lowest) > first ||
      static_cast<uint64_t>(pattern.highest) > layout.bytes - site.bytes - first) {
    return check_each_lane(op, warp, access);
  }

  uint8_t* const memory = memory_of(warp, layout) + layout.values + first;
  const uint32_t stride = layout.space == Space::kLocal ? job.code.frame_bytes : 0;
  for (uint32_t lane = 0; lane < kWarpSize; ++lane)
    access.bytes[lane] = memory + static_cast<int64_t>(pattern.distances[lane]) + lane * stride;
  access.allowed = warp.active;
  access.is_contiguous = pattern.is_contiguous() && layout.space != Space::kLocal;
  if (job.purpose != Purpose::kTrace) {
    for (uint32_t lane = 0; lane < kWarpSize; ++lane) access.addresses[lane] = address + pattern.distances[lane];
    return;
  }
  note_group(op, warp, site, {region, layout, pattern, first});
  count_request(op, warp, site, layout.space, pattern, layout.values + first);
}

}  // namespace

void check_access(const Op* op, Warp& warp, Access& access) { run_widest<check>(op, warp, access); }

void place_in_frame(const Op* op, Warp& warp, Access& access) {
  const Code& code = warp.core->job.code;
  uint8_t* const first = warp.frames + *code.sites[op->index].frame_offset;
  for (uint32_t lane = 0; lane < kWarpSize; ++lane) access.bytes[lane] = first + lane * code.frame_bytes;
  access.allowed = warp.active;
}

void log_access(const Op* op, Warp& warp, const Access& access) {
  Core& core = *warp.core;
  const Site& site = core.job.code.sites[op->index];
  const Event event{Event::Kind::kAccess, uint8_t(warp.index), site.location,
                    warp.active,          op->index,           warp.active & ~access.allowed};
  if (core.log(event) == nullptr) return;
  std::vector<uint64_t>& words = core.focus.words;
  for_each_lane(warp.active, [&](uint32_t lane) { words.push_back(access.addresses[lane]); });
  for_each_lane(warp.active, [&](uint32_t lane) {
    const size_t at = words.size();
    words.resize(at + value_words(site.bytes));
    if (has_lane(access.allowed, lane)) std::memcpy(&words[at], access.bytes[lane], site.bytes);
  });
}

}  // namespace warplens::cpu
