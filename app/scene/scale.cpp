// Makes the file's launch, or a guessed one, smaller where it would keep the engine busy for long.

#include <algorithm>
#include <bit>
#include <cmath>

#include "app/scene/cost.h"
#include "app/scene/from_file.h"
#include "app/scene/origin.h"
#include "app/scene/resolve.h"
#include "app/scene/roles.h"
#include "cuda/trace/text.h"

namespace warplens::app {
namespace {

using analysis::Program;

// By EngineKind: what takes some seconds, and what keeps up with a slider.
constexpr Cost kLargest[] = {{1 << 25, 2e8}, {1 << 27, 2e10}};
constexpr Cost kSmall[] = {{1 << 20, 2e7}, {1 << 22, 2e8}};

constexpr int64_t kSmallestSize = 256;  // two of the largest usual tile
constexpr int64_t kSmallestSideOfVolume = 32;
constexpr int64_t kSmallestSideInTiles = 8;
constexpr int64_t kLongRow = 16;  // elements for each thread of the grid; fewer are its own share
constexpr int64_t kFewestPlanes = 4;
constexpr double kMostKept = 16, kMostKeptIfSlow = 64;
constexpr double kSlowBlock = 1e6;  // warp instructions
constexpr double kLeastGain = 0.95;
constexpr uint64_t kMostSlowBlocks = 16;
constexpr uint32_t kFewWaitingBlocks = 4;
constexpr double kStrideGain = 1.25;  // of a block's work, in a grid half as large
constexpr double kCheckWeight = 3;    // of a kernel whose threads cooperate, since it is run again to find races

// The scalars from the file that the launch's size or a loop's length follows.
Variables sizes_of(const Setup& setup, const source::HostLaunch& host) {
  std::string used;
  for (const std::string& expression : host.grid) used += expression + ' ';
  for (const auto& [name, buffer] : host.buffers) {
    for (const std::string& factor : buffer.factors) used += factor + ' ';
  }
  const std::vector<std::string> names = names_in(used);
  Variables sizes = variables_of({.arguments = setup.arguments});
  std::set<int64_t> extents;
  for (const auto& [name, size] : sizes) {
    const Role role = role_of(name);
    if (std::ranges::count(names, name) > 0 || role <= Role::kPitch || role == Role::kRepeats) extents.insert(size);
  }
  // One size may be passed under several names, as a width and a stride are.
  const Variables all = sizes;
  std::erase_if(sizes, [&](const auto& entry) {
    const bool sizes_shared = has_any(lowercase(entry.first), {"shared", "smem", "cache"});
    // In min(n, 1024), a large n does not.
    Variables doubled = all;
    doubled[entry.first] = 2 * std::min(entry.second, INT64_MAX / 2);
    const auto block = try_evaluate(host.block[0], all);
    const bool sizes_block =
        has_name(host.block[0], entry.first) && (!block || block != try_evaluate(host.block[0], doubled));
    return sizes_block || !extents.contains(entry.second) || host.derived.contains(entry.first) || sizes_shared ||
           origin_of(setup, entry.first) != Origin::kFile;
  });
  return sizes;
}

// Halves the largest sizes. Each keeps its remainder, so that tiles divide it as well or as badly as before.
bool halve(Variables& sizes, const Dim3& block, int64_t smallest) {
  int64_t largest = 0;
  for (const auto& [name, size] : sizes) largest = std::max(largest, size);
  const Variables before = sizes;
  for (auto& [name, size] : sizes) {
    if (size < 2 * smallest || 2 * size <= largest) continue;
    const auto unit = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(size)) / 2);
    int64_t half = unit + size % unit;
    for (const int64_t side : {block.x, block.y}) half -= side > 0 && size % side == 0 ? half % side : 0;
    if (half >= std::max<int64_t>(smallest, block.x)) size = half;
  }
  return sizes != before;
}

// Batches and channels, which no tile divides and which may therefore get far smaller.
bool halve_counts(Variables& sizes) {
  const Variables before = sizes;
  for (auto& [name, size] : sizes) {
    const Role role = role_of(name);
    if ((role == Role::kBatch || role == Role::kChannels) && size > kFewestPlanes) size = (size + 1) / 2;
  }
  return sizes != before;
}

// Small blocks make even a small matrix costly, and still have many tiles in half of it.
bool halve_for_small_blocks(Variables& sizes, const Setup& setup) {
  const Dim3 block = setup.block.value_or(Dim3{kWarpSize});
  return block.y > 1 && block.volume() < kWarpSize && !setup.fit.empty() &&
         halve(sizes, block, kSmallestSideInTiles * std::max(block.x, block.y));
}

// The launch with those of its numbers shrunk that stand for sizes. Nothing if there are none, or some cannot be.
std::optional<source::HostLaunch> with_equal_sizes(source::HostLaunch host, const Variables& sizes) {
  const Variables full = variables_of({.arguments = host.arguments});
  Variables smaller = sizes;
  smaller.insert(full.begin(), full.end());
  bool has_changed = false, is_whole = true;
  const auto follow = [&](std::string& expression, const std::string& by_value) {
    const auto value = try_evaluate(by_value, smaller);
    if (!(value > 0) || value == try_evaluate(by_value, full) || value == try_evaluate(expression, smaller)) return;
    const std::vector<std::string> names = names_in(expression);
    const bool is_number = std::ranges::all_of(names, [](const auto& name) { return name.starts_with("block."); });
    if (is_number) expression = std::to_string(*value);
    has_changed |= is_number;
    is_whole &= is_number || expression.find("block.") != std::string::npos;
  };
  for (int axis = 0; axis < 3; ++axis) follow(host.grid.at(axis), host.grid_by_value.at(axis));
  const bool has_other_grid = has_changed;
  for (auto& [name, buffer] : host.buffers) {
    // A table may be as long as the data by chance.
    if (buffer.factors.size() < 2 && !has_other_grid) continue;
    is_whole &= buffer.factors.size() == buffer.factors_by_value.size();
    for (size_t at = 0; at < buffer.factors.size() && is_whole; ++at)
      follow(buffer.factors[at], buffer.factors_by_value[at]);
  }
  return has_changed && is_whole ? std::optional(std::move(host)) : std::nullopt;
}

// For the blocks of a flat launch that stand in rows, with a thread for each element of a size. Nothing for others.
std::optional<Dim3> shrunk_rows_of_blocks(const Dim3& grid, const Dim3& block, const Variables& before,
                                          const Variables& after) {
  const int64_t row = int64_t{grid.x} * block.x;
  const auto is_side = [&](const auto& size) {
    return size.second == grid.y || ceil_div<int64_t>(size.second, block.x) == grid.x;
  };
  if (row == 0 || grid.y < 2 || grid.z != 1 || block.volume() != block.x || std::ranges::any_of(before, is_side))
    return std::nullopt;
  for (const auto& [name, was] : before) {
    if (ceil_div(was, row) != grid.y) continue;
    const int64_t blocks = ceil_div<int64_t>(after.at(name), block.x), across = std::min<int64_t>(blocks, grid.x);
    return Dim3{static_cast<uint32_t>(across), static_cast<uint32_t>(ceil_div(blocks, across))};
  }
  return std::nullopt;
}

// A grid of constants that the file chose for its sizes shrinks as they do, and covers them as well or as badly.
void shrink_fixed_grid(Setup& setup, const Variables& before, const Variables& after) {
  if (!setup.grid || !setup.block || !setup.fit.empty() || origin_of(setup, "grid") != Origin::kFile) return;
  const Dim3 full = *setup.grid;
  const std::optional<Dim3> in_rows = shrunk_rows_of_blocks(full, *setup.block, before, after);
  if (in_rows) setup.grid = in_rows;
  for (int axis = 0; axis < 3 && !in_rows; ++axis) {
    const int64_t side = std::max<int64_t>((*setup.block)[axis], 1), blocks = full[axis];
    std::optional<std::pair<int64_t, int64_t>> size;  // the least that the grid does not outgrow, and what it is now
    for (const auto& [name, was] : before) {
      if (ceil_div(was, side) >= blocks && (!size || was < size->first)) size = {was, after.at(name)};
    }
    if (!size || ceil_div(size->second, side) >= blocks) continue;
    const bool covers = ceil_div(size->first, side) == blocks;
    // A block may have a row or a result of its own, however long the rows are.
    const auto has_one_each = [&](const auto& buffer) {
      return std::ranges::count(buffer.second.shape, std::to_string(blocks)) > 0;
    };
    if (blocks * side * kLongRow <= size->first && std::ranges::any_of(setup.buffers, has_one_each)) continue;
    (*setup.grid)[axis] =
        covers ? ceil_div(size->second, side) : std::max<int64_t>(blocks * size->second / size->first, 1);
  }
  if (*setup.grid != full) setup.file_launch->reduced["grid"] = value_text(setup, "grid");
}

// A buffer of constant size would dwarf the part that is used.
void open_large_buffers(Setup& setup, const Cost& budget) {
  for (auto& [name, buffer] : setup.buffers) {
    if (origin_of(setup, name) != Origin::kFile ||
        !std::ranges::all_of(buffer.shape, [](const auto& size) { return names_in(size).empty(); }))
      continue;
    if (static_cast<double>(element_count(shape_of(name, buffer, {}))) <= budget.elements) continue;
    buffer.shape.clear();
    setup.file_launch->taken.erase(name);
  }
}

void take_smaller(Setup& setup, const source::HostLaunch& host, const Program& program, const Axes& axes,
                  const Variables& full_sizes, const Variables& sizes, const Cost& budget) {
  take_from_file(setup, host, program, axes, sizes);
  shrink_fixed_grid(setup, full_sizes, sizes);
  open_large_buffers(setup, budget);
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
  // A corner of a matrix is best seen in the whole. And slow blocks would not show in a trial how much they use.
  const bool has_slow_blocks = cost.instructions > kSlowBlock * static_cast<double>(full.volume());
  if (grid.y > 1 && !axes.knows_grid &&
      cost.elements <= (has_slow_blocks ? kMostKeptIfSlow : kMostKept) * budget.elements)
    return;
  for (auto& [name, buffer] : setup.buffers) {
    if (origin_of(setup, name) != Origin::kFile) continue;
    buffer.shape.clear();
    setup.file_launch->taken.erase(name);
  }
}

// In a smaller grid, each block of a grid-stride loop would do more. The instructions of its first, or 0 for a kernel
// of another kind.
double cost_of_striding_block(const Setup& setup, const Program& program, const Axes& axes, const Probe& probe) {
  const Dim3 grid = geometry_of(setup).grid, half{ceil_div(grid.x, 2U), ceil_div(grid.y, 2U), ceil_div(grid.z, 2U)};
  const double one = axes.knows_grid && grid != half ? cost_of_first_block(setup, grid, program, axes, probe) : 0;
  return std::isfinite(one) && one > 0 && cost_of_first_block(setup, half, program, axes, probe) >= kStrideGain * one
             ? one
             : 0;
}

void trace_first_blocks(Setup& setup, double blocks) {
  const auto count = static_cast<uint64_t>(std::max(blocks, 1.0));
  // Results can be compared only when all blocks have run.
  if (count >= geometry_of(setup).grid.volume() || !setup.expected.empty() || !setup.reference.empty()) return;
  setup.only_blocks = setup.file_launch->reduced[kOnlyBlocks] = count == 1 ? "0" : fmt::format("0..{}", count - 1);
}

// From trials of one block, since the whole grid would take too long.
void guess_block(Setup& setup, const Program& program, const Axes& axes, const Probe& probe) {
  Setup one = setup;
  one.grid = Dim3{};
  open_buffers(one);
  guess_geometry(one, program, axes, probe);
  setup.block = one.block;
  setup.guessed.insert("block");
}

// For a launch whose sizes can get no smaller.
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

}  // namespace

// The same on both engines, so that a file opens alike on both.
void shrink_costly_guesses(Setup& setup, const Program& program, const Axes& axes, const Probe& probe) {
  const Cost budget{kLargest[static_cast<int>(EngineKind::kCpu)].elements,
                    kSmall[static_cast<int>(EngineKind::kCpu)].instructions};
  Variables sizes = variables_of({.arguments = setup.arguments});
  std::erase_if(sizes, [&](const auto& entry) {
    return !setup.guessed.contains(entry.first) || role_of(entry.first) > Role::kPitch || entry.second <= kSmallestSize;
  });
  if (sizes.empty() || !has_site(program, SiteKind::kLoop)) return;
  const auto divided = [&](int64_t divisor) {
    Setup trial = setup;
    for (const auto& [name, size] : sizes) trial.arguments[name] = std::to_string(size / divisor);
    return trial;
  };
  const auto is_cheap = [&](int64_t divisor) {
    Setup trial = divided(divisor);
    trial.timeout_seconds = std::min(trial.timeout_seconds, 1.0);
    return cost_of(trial, program, axes, probe, budget.elements).times(budget) <= 1;
  };
  if (is_cheap(1) || !is_cheap(64)) return;
  setup = divided(is_cheap(4) ? 4 : (is_cheap(16) ? 16 : 64));
}

void take_at_scale(Setup& setup, const source::HostLaunch& host, const Program& program, const Axes& axes,
                   const Probe& probe, EngineKind engine) {
  const Setup given = setup;
  take_from_file(setup, host, program, axes, {});
  if (setup.scale == Scale::kFull || given.grid || !given.fit.empty() || !given.only_blocks.empty()) return;
  const Cost& small = kSmall[static_cast<int>(engine)];
  Cost largest = kLargest[static_cast<int>(engine)];
  const bool is_checked = uses_shared_memory(program) || has_site(program, SiteKind::kBarrier);
  if (engine == EngineKind::kCpu && is_checked) largest.instructions /= kCheckWeight;
  if (setup.scale == Scale::kSmall) largest = small;
  Cost cost = cost_of(setup, program, axes, probe, largest.elements);
  if (cost.times(largest) <= 1) return;
  // Such a grid only fills the card, and cannot be traced in part.
  if (waits_for_grid(program) && setup.grid && setup.fit.empty() && setup.grid->x > kFewWaitingBlocks) {
    source::HostLaunch few = host;
    few.grid[0] = std::to_string(kFewWaitingBlocks);
    take_at_scale(setup = given, few, program, axes, probe, engine);
    setup.file_launch->reduced["grid"] = value_text(setup, "grid");
    return;
  }
  const auto unshrunk = setup.arguments;
  shrink_costly_guesses(setup, program, axes, probe);
  if (setup.arguments != unshrunk) cost = cost_of(setup, program, axes, probe, largest.elements);
  if (cost.times(largest) <= 1) return;

  const Cost full_cost = cost;
  Setup smaller = setup;
  const Variables full_sizes = sizes_of(setup, host);
  Variables sizes = full_sizes;
  const auto retake = [&] {
    if (const std::optional<source::HostLaunch> shrunk = with_equal_sizes(host, sizes)) {
      take_smaller(smaller = given, *shrunk, program, axes, full_sizes, sizes, small);
      if (shrunk->grid != host.grid) smaller.file_launch->reduced["grid"] = value_text(smaller, "grid");
      // Values may be equal by chance.
      if (last_block_overruns(smaller, program, axes, probe) != true) return;
    }
    take_smaller(smaller = given, host, program, axes, full_sizes, sizes, small);
  };
  const auto halved = [&] {
    const int64_t smallest = cost.times(largest) > 1 ? kSmallestSize / 2 : kSmallestSize;
    return halve(sizes, setup.block.value_or(Dim3{}), axes.dimensions() == 3 ? kSmallestSideOfVolume : smallest) ||
           (cost.times(largest) > 1 && (halve_counts(sizes) || halve_for_small_blocks(sizes, setup)));
  };
  while (cost.times(small) > 1 && halved()) {
    for (int extra = 0; extra < 5 && std::isinf(cost.instructions); ++extra) halved();
    const Setup last = smaller;
    retake();
    const Cost before = std::exchange(cost, cost_of(smaller, program, axes, probe, largest.elements));
    if (cost.times(small) < kLeastGain * before.times(small) || std::isinf(cost.instructions) ||
        cost.counts_loops != before.counts_loops)
      continue;
    std::tie(smaller, cost) = std::tie(last, before);
    break;
  }
  // A scalar may be named like a size and still change nothing.
  const auto has_named_size = [](const auto& buffer) {
    return std::ranges::any_of(buffer.second.shape, [](const std::string& size) { return !names_in(size).empty(); });
  };
  const auto is_idle = [&](const auto& size) { return axes.usage.idle.contains(size.first); };
  if (smaller.arguments != setup.arguments && setup.grid &&
      (std::ranges::none_of(setup.buffers, has_named_size) || std::ranges::all_of(sizes, is_idle))) {
    const Cost before = cost_of(setup, program, axes, probe, INFINITY);
    if (before.instructions == cost_of(smaller, program, axes, probe, INFINITY).instructions)
      std::tie(smaller, cost) = std::tie(setup, before);
  }
  // A kernel may spell a size as a constant that it is also passed. Smaller buffers would then accuse it.
  if (smaller.arguments != setup.arguments && full_cost.elements <= largest.elements &&
      last_block_overruns(smaller, program, axes, probe) == true &&
      last_block_overruns(setup, program, axes, probe) == false)
    std::tie(smaller, cost) = std::tie(setup, full_cost);
  if (cost.times(largest) > 1 && (smaller.grid || !smaller.fit.empty())) {
    if (!smaller.block) {
      guess_block(smaller, program, axes, probe);
      cost = cost_of(smaller, program, axes, probe, largest.elements);
    }
    // Fewer blocks would not make up for buffers that have room for the largest input.
    Setup snug = smaller;
    open_large_buffers(snug, small);
    if (cost.elements > largest.elements && snug.buffers != smaller.buffers && fits_trial(snug, program, axes, probe) &&
        cost_of(snug, program, axes, probe, largest.elements).times(largest) <= 1) {
      setup = snug;
      return;
    }
    if (!cost.counts_loops) cost = cost_of(smaller, program, axes, probe, INFINITY);
    const bool ends_at_full_size = full_cost.counts_loops && std::isfinite(full_cost.instructions);
    if (std::isinf(cost.instructions) && ends_at_full_size) return;  // the smaller sizes are no good to it
    use_fewer_blocks(smaller, cost, program, axes, probe, largest, small);
  }
  setup = smaller;
  // A few threads may be given room for the largest input.
  open_large_buffers(smaller, largest);
  if (smaller.buffers != setup.buffers && fits_trial(smaller, program, axes, probe)) setup = smaller;
}

}  // namespace warplens::app
