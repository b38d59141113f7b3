#include "cuda/cpu/specials.h"

#include <map>

#include "cuda/cpu/core.h"
#include "cuda/cpu/lanewise.h"

namespace warplens::cpu {
namespace {

constexpr uint32_t kSharedUnitBytes = 128;  // in which shared memory is handed out, from sm_80 on

const Geometry& geometry(const Warp& warp) { return warp.core->job.launch.geometry; }

uint32_t resident_warps(const Launch& launch) {
  return launch.modeled.blocks_per_sm * warps_per_block(launch.geometry.block);
}

uint32_t thread_index(const Warp& warp, uint32_t lane, int axis) {
  const Dim3& block = geometry(warp).block;
  const uint32_t thread = warp.index * kWarpSize + lane;
  return axis == 0 && thread < block.x ? thread : unflatten(thread, block)[axis];
}

}  // namespace

Program::Special fixed_special(std::string_view name) {
  using Value = decltype(Program::Special::value);
  static const std::map<std::string_view, Value> kByLane = {
      {"%tid", thread_index},
      {"%laneid", [](const Warp&, uint32_t lane, int) { return lane; }},
      {"%lanemask_eq", [](const Warp&, uint32_t lane, int) { return 1U << lane; }},
      {"%lanemask_lt", [](const Warp&, uint32_t lane, int) { return (1U << lane) - 1; }},
      {"%lanemask_le", [](const Warp&, uint32_t lane, int) { return (2U << lane) - 1; }},
      {"%lanemask_gt", [](const Warp&, uint32_t lane, int) { return ~((2U << lane) - 1); }},
      {"%lanemask_ge", [](const Warp&, uint32_t lane, int) { return ~((1U << lane) - 1); }},
  };
  static const std::map<std::string_view, Value> kByWarp = {
      {"%ntid", [](const Warp& warp, uint32_t, int axis) { return geometry(warp).block[axis]; }},
      {"%nctaid", [](const Warp& warp, uint32_t, int axis) { return geometry(warp).grid[axis]; }},
      {"%ctaid", [](const Warp& warp, uint32_t, int axis) { return warp.core->block_index[axis]; }},
      {"%warpid", [](const Warp& warp, uint32_t, int) { return warp.index; }},
      {"%nwarpid", [](const Warp& warp, uint32_t, int) { return resident_warps(warp.core->job.launch); }},
      {"%smid", [](const Warp& warp, uint32_t, int) { return warp.core->record.sm; }},
      {"%nsmid", [](const Warp& warp, uint32_t, int) { return warp.core->job.launch.modeled.sms; }},
      {"%dynamic_smem_size", [](const Warp& warp, uint32_t, int) { return geometry(warp).shared_bytes; }},
      {"%total_smem_size",
       [](const Warp& warp, uint32_t, int) { return round_up(warp.core->job.layout.shared_bytes, kSharedUnitBytes); }},
  };
  const size_t dot = name.find('.');
  const std::string_view stem = name.substr(0, dot);
  const bool varies = kByLane.contains(stem);
  return {{}, (varies ? kByLane : kByWarp).at(stem), dot == std::string_view::npos ? 0 : name.back() - 'x', varies};
}

const Op* read_clock(const Op* op, Warp& warp) {
  std::array<uint64_t, kWarpSize> now{};
  now.fill(std::chrono::nanoseconds(Job::Clock::now().time_since_epoch()).count());
  write_active_lanes(warp, op->slots[0], now.data());
  return op + 1;
}

}  // namespace warplens::cpu
