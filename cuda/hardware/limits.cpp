#include "cuda/hardware/limits.h"

#include <fmt/format.h>

#include "cuda/hardware/allocation.h"

namespace warplens::hardware {
namespace {

using Refusal = std::optional<std::string>;

constexpr std::string_view kAxes = "xyz";

std::string over_limit(std::string_view what, const Card& card, uint32_t limit) {
  return fmt::format("{} is over the {}'s limit of {}.", what, card.title, limit);
}

Refusal zero_refusal(std::string_view name, const Dim3& size) {
  for (int axis = 0; axis < 3; ++axis) {
    if (size[axis] == 0) return fmt::format("{}.{} is 0: every dimension must be at least 1.", name, kAxes[axis]);
  }
  return std::nullopt;
}

Refusal threads_refusal(const Card& card, const Dim3& grid, const Dim3& block) {
  // Three 32-bit factors can overflow Dim3::volume.
  const __uint128_t threads = __uint128_t{block.x} * block.y * block.z;
  if (threads <= card.max_threads_per_block) return std::nullopt;
  const bool looks_swapped = grid.volume() <= card.max_threads_per_block && grid.volume() % kWarpSize == 0 &&
                             (threads % kWarpSize != 0 || threads > 4 * card.max_threads_per_block);
  return over_limit(fmt::format("{} threads a block ({} × {} × {})", threads, block.x, block.y, block.z), card,
                    card.max_threads_per_block) +
         (looks_swapped ? " Are the two swapped? A launch is <<<blocks, threads>>>." : "");
}

Refusal dimension_refusal(const Card& card, std::string_view name, const Dim3& size, const Dim3& limit) {
  for (int axis = 0; axis < 3; ++axis) {
    if (size[axis] > limit[axis]) {
      return over_limit(fmt::format("{}.{} = {}", name, kAxes[axis], size[axis]), card, limit[axis]);
    }
  }
  return std::nullopt;
}

Refusal shared_refusal(const Card& card, uint32_t static_bytes, uint32_t dynamic_bytes) {
  const uint64_t bytes = uint64_t{static_bytes} + dynamic_bytes;
  if (bytes <= card.shared_per_block_optin) return std::nullopt;
  std::string what = fmt::format("{} bytes of shared memory a block", bytes);
  if (static_bytes != 0 && dynamic_bytes != 0) {
    what += fmt::format(" ({} static + {} dynamic)", static_bytes, dynamic_bytes);
  }
  return over_limit(what, card, card.shared_per_block_optin);
}

Refusal registers_refusal(const Card& card, const Dim3& block, uint32_t registers) {
  if (registers > card.max_registers_per_thread) {
    return over_limit(fmt::format("{} registers a thread", registers), card, card.max_registers_per_thread);
  }
  const uint32_t counted = registers_to_launch(card, warps_per_block(block), registers);
  if (counted <= card.max_registers_per_block) return std::nullopt;
  const std::string_view rounding = counted == block.volume() * registers ? "" : ", rounded up to allocation units";
  return over_limit(
      fmt::format("{} registers a block ({} threads × {} registers{})", counted, block.volume(), registers, rounding),
      card, card.max_registers_per_block);
}

}  // namespace

std::optional<std::string> launch_refusal(const Card& card, const Geometry& geometry, const Resources& resources) {
  if (Refusal refusal = zero_refusal("grid", geometry.grid)) return refusal;
  if (Refusal refusal = zero_refusal("block", geometry.block)) return refusal;
  if (Refusal refusal = threads_refusal(card, geometry.grid, geometry.block)) return refusal;
  if (Refusal refusal = dimension_refusal(card, "block", geometry.block, card.max_block)) return refusal;
  if (Refusal refusal = dimension_refusal(card, "grid", geometry.grid, card.max_grid)) return refusal;
  if (Refusal refusal = shared_refusal(card, resources.static_shared_bytes, geometry.shared_bytes)) return refusal;
  return registers_refusal(card, geometry.block, resources.registers);
}

}  // namespace warplens::hardware
