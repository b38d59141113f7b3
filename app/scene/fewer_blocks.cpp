#include "app/scene/fewer_blocks.h"

#include <algorithm>
#include <cmath>

#include "app/scene/origin.h"
#include "app/scene/resolve.h"
#include "cuda/trace/text.h"

namespace warplens::app {
namespace {

using analysis::Program;

constexpr double kMostKept = 16, kMostKeptIfSlow = 64;
constexpr double kSlowBlock = 1e6;  // warp instructions
constexpr uint64_t kMostSlowBlocks = 16;
constexpr double kStrideGain = 1.05;  // of a block's work in a grid half as large; most may be its setup

// A count that was guessed as the threads of the whole grid becomes those of what is left.
void shrink_guessed_counts(Setup& setup, const Dim3& full) {
  if (full.volume() != full.x) return;
  for (auto& [name, value] : setup.arguments) {
    if (is_guessed_scalar(setup, name) && value == std::to_string(uint64_t{full.x} * setup.block->x))
      value = std::to_string(uint64_t{setup.grid->x} * setup.block->x);
  }
}

// Where the sizes are constants, only the first blocks are launched. Buffers that are too large are then guessed.
void cut_grid(Setup& setup, const Axes& axes, Cost cost, const Cost& largest, const Cost& budget) {
  const Dim3 full = geometry_of(setup).grid;
  // The blocks that do nothing go first.
  Dim3 grid = axes.knows_grid ? full : cost.busy;
  if (grid != full) cost.instructions -= cost.of_idle_blocks;
  const bool is_enough = cost.times(largest) <= 1;
  double excess = is_enough ? 1 : cost.times(budget);
  // A kernel that takes its matrix's size from the grid may count on a square one.
  while (axes.knows_grid && grid.z == 1 && excess > 1 && grid.x >= 4 && grid.y >= 4) {
    grid = {grid.x / 2, grid.y / 2, grid.z};
    excess /= 4;
  }
  for (int axis = 2; axis >= 0; --axis) {
    while (excess > 1 && grid[axis] >= 4) {
      grid[axis] /= 2;
      excess /= 2;
    }
  }
  if (grid == full) return;
  setup.grid = grid;
  setup.guessed.erase("grid");
  setup.file_launch->reduced["grid"] = value_text(setup, "grid");
  if (is_enough) return;
  shrink_guessed_counts(setup, full);
  // A corner of a matrix is best seen in the whole. And slow blocks would not show in a trial how much they use.
  const bool has_slow_blocks = cost.instructions > kSlowBlock * static_cast<double>(full.volume());
  if (grid.y > 1 && !axes.knows_grid &&
      cost.elements <= (has_slow_blocks ? kMostKeptIfSlow : kMostKept) * budget.elements)
    return;
  for (auto& [name, buffer] : setup.buffers) {
    if (origin_of(setup, name) != Origin::kFile) continue;
    const bool has_row_for_each =
        full.volume() == full.x && buffer.shape.size() == 2 && buffer.shape[0] == std::to_string(full.x);
    if (has_row_for_each) {
      buffer.shape[0] = "grid.x";
      setup.guessed.insert(name);
    } else {
      buffer.shape.clear();
    }
    setup.file_launch->taken.erase(name);
  }
}

// In a smaller grid, each block of a grid-stride loop would do more. The instructions of its first, or 0 for a kernel
// of another kind.
double cost_of_striding_block(const Setup& setup, const Program& program, const Axes& axes, const Probe& probe) {
  const Dim3 grid = geometry_of(setup).grid, half{ceil_div(grid.x, 2U), ceil_div(grid.y, 2U), ceil_div(grid.z, 2U)};
  const double one = axes.knows_grid && grid != half ? cost_of_block(0, setup, grid, program, axes, probe) : 0;
  return std::isfinite(one) && one > 0 && cost_of_block(0, setup, half, program, axes, probe) >= kStrideGain * one ? one
                                                                                                                   : 0;
}

void trace_first_blocks(Setup& setup, double blocks) {
  const auto count = static_cast<uint64_t>(std::max(blocks, 1.0));
  // Results can be compared only when all blocks have run.
  if (count >= geometry_of(setup).grid.volume() || !setup.expected.empty() || !setup.reference.empty()) return;
  setup.only_blocks = setup.file_launch->reduced[kOnlyBlocks] = count == 1 ? "0" : fmt::format("0..{}", count - 1);
}

}  // namespace

void use_fewer_blocks(Setup& setup, const Cost& cost, const Program& program, const Axes& axes, const Probe& probe,
                      const Cost& largest, const Cost& small) {
  if (std::isinf(cost.instructions) && !axes.may_wait) {
    // One shows whether a block ever ends.
    if (geometry_of(setup).grid.volume() > kMostSlowBlocks) trace_first_blocks(setup, 1);
  } else if (const double one = cost_of_striding_block(setup, program, axes, probe); one > 0) {
    const auto blocks = static_cast<double>(geometry_of(setup).grid.volume());
    if (one * blocks > largest.instructions) trace_first_blocks(setup, small.instructions / one);
  } else if (std::isfinite(cost.instructions) && cost.fixed < cost.instructions / 2) {
    cut_grid(setup, axes, cost, largest, small);
  }
}

}  // namespace warplens::app
