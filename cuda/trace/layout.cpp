#include "cuda/trace/layout.h"

#include <algorithm>
#include <bit>
#include <span>

#include "cuda/trace/error.h"

namespace warplens {
namespace {

constexpr uint64_t kBufferAlignment = 256;  // as cudaMalloc gives

uint64_t take(uint64_t& end, uint64_t bytes, uint64_t alignment) {
  const uint64_t start = round_up(end, alignment);
  end = start + bytes;
  return start;
}

void check_threads(const Geometry& geometry) {
  const double threads = 1.0 * geometry.grid.x * geometry.grid.y * geometry.grid.z * geometry.block.volume();
  if (threads > kMaxThreads) {
    refuse("{:.0f} threads are more than the {} that a trace can tell apart. Use a smaller grid.", threads,
           kMaxThreads);
  }
}

// The optimizer may have dropped an array, so the card's limits do not cover the code as written.
void check_block_memory(const Code& code, const Layout& layout) {
  uint64_t frame = 0, shared = 0;
  for (size_t index = code.buffer_count; index < layout.regions.size(); ++index) {
    const RegionLayout& region = layout.regions[index];
    uint64_t& end = region.space == Space::kLocal ? frame : shared;
    end = std::max(end, region.values + region.bytes);
  }
  if (frame > kMaxFrameBytes)
    refuse("{} bytes of local memory a thread are over the limit of {}.", frame, kMaxFrameBytes);
  if (shared > kMaxSharedBytes)
    refuse("{} bytes of shared memory a block are over the limit of {}.", shared, kMaxSharedBytes);
}

RegionLayout size_region(const Code& code, const Launch& launch, uint32_t index) {
  const Region& region = code.regions[index];
  RegionLayout layout{.address = region_address(index, region.space, code.region_count), .space = region.space};
  layout.element_bytes = std::max(region.type.bytes, 1U);
  layout.element_shift =
      static_cast<int8_t>(std::has_single_bit(layout.element_bytes) ? std::countr_zero(layout.element_bytes) : -1);
  if (layout.is_buffer()) {
    layout.elements = element_count(launch.buffers.at(index).shape);
  } else if (region.shape.empty()) {
    layout.elements = launch.geometry.shared_bytes / layout.element_bytes;
    layout.bytes = launch.geometry.shared_bytes;
    return layout;
  } else {
    layout.elements = element_count(region.shape);
  }
  if (layout.elements > kMaxBufferBytes / layout.element_bytes) {
    refuse("{} is larger than the limit of {} GiB a buffer.", region.name, kMaxBufferBytes >> 30);
  }
  layout.bytes = layout.elements * layout.element_bytes;
  return layout;
}

}  // namespace

Layout plan_layout(const Code& code, const Launch& launch, Maps maps) {
  check_threads(launch.geometry);
  Layout layout{.has_maps = maps == Maps::kKept};
  uint64_t arena = 0;
  for (uint32_t index = 0; index < code.regions.size(); ++index) {
    RegionLayout& placed = layout.regions.emplace_back(size_region(code, launch, index));
    placed.values = placed.is_buffer() ? take(arena, placed.bytes, kBufferAlignment) : code.regions[index].offset;
    if (placed.is_buffer()) placed.bytes -= launch.buffers[index].missing_bytes;
  }
  check_block_memory(code, layout);
  layout.records = take(arena, 0, kBufferAlignment);
  for (RegionLayout& placed : std::span(layout.regions).first(code.buffer_count)) {
    if (layout.has_maps) placed.plane_bytes = round_up(placed.elements * sizeof(uint32_t), kBufferAlignment);
    placed.touches = take(arena, 6 * placed.plane_bytes, kBufferAlignment);
    placed.margins = take(arena, 2 * kMargin, kBufferAlignment);
  }
  layout.blocks = take(arena, launch.geometry.grid.volume() * sizeof(BlockRecord), kBufferAlignment);
  layout.arena_bytes = round_up(arena, kBufferAlignment);
  layout.shared_bytes = round_up(code.static_shared_bytes + launch.geometry.shared_bytes, 4U);
  return layout;
}

uint64_t extend_arena(Layout& layout, uint64_t bytes) {
  return take(layout.arena_bytes, round_up(bytes, kBufferAlignment), kBufferAlignment);
}

std::vector<FillJob> fill_jobs(const Region& region, const RegionLayout& layout, const Fill& fill, uint8_t* arena) {
  std::vector<FillJob> jobs;
  if (!fill.bytes->empty() || (fill.pattern.kind == Pattern::Kind::kNumber && fill.pattern.number == 0)) return jobs;
  for (const Field& field : region.type.fields) {
    jobs.push_back({arena + layout.values + field.offset, layout.elements, layout.element_bytes,
                    static_cast<uint32_t>(jobs.size()), field.scalar, fill.pattern});
  }
  return jobs;
}

}  // namespace warplens
