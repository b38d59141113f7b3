#include "app/scene/smaller_sizes.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <set>

#include "app/scene/origin.h"
#include "app/scene/resolve.h"
#include "app/scene/roles.h"
#include "cuda/hardware/card.h"
#include "cuda/trace/text.h"

namespace warplens::app {
namespace {

constexpr int64_t kSmallestSideOfVolume = 32;
constexpr int64_t kSmallestSideInTiles = 8;
constexpr int64_t kLongRow = 16;  // elements for each thread of the grid; fewer are its own share
constexpr int64_t kFewestPlanes = 4;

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

// With its remainder. The size itself, if that would be too small.
int64_t half_of(int64_t size, const Dim3& block, int64_t smallest) {
  if (size < 2 * smallest) return size;
  const auto unit = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(size)) / 2);
  int64_t half = unit + size % unit;
  for (const int64_t side : {block.x, block.y}) {
    if (side == 0 || size % side != 0) continue;
    // A block of 20 may load the halo of a tile of 16.
    const int64_t both = block.y > 1 ? std::lcm(side, std::gcd(size, std::bit_floor<uint64_t>(side))) : side;
    half -= half % (half >= both ? both : side);
  }
  return half >= std::max<int64_t>(smallest, block.x) ? half : size;
}

}  // namespace

int64_t smallest_size(const Axes& axes, bool must) {
  return axes.dimensions() == 3 ? kSmallestSideOfVolume : kSmallestSize / (must ? 2 : 1);
}

bool has_impossible_grid(const Setup& setup) {
  if (!setup.block || (!setup.grid && setup.fit.empty())) return false;
  try {
    const Dim3 grid = geometry_of(setup).grid, most = hardware::default_card().max_grid;
    return grid.y > most.y || grid.z > most.z;
  } catch (const Error&) {
    return false;  // it follows a scalar that is still to be guessed
  }
}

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

bool halve(Variables& sizes, const Dim3& block, int64_t smallest) {
  std::set<int64_t> values;
  for (const auto& [name, size] : sizes) values.insert(size);
  if (values.empty()) return false;
  const int64_t least = *values.begin(), largest = *values.rbegin();
  // A square would hide a mix-up of its sides, so the shorter one goes along, even to half the usual size.
  const int64_t half = half_of(largest, block, smallest);
  const bool would_be_square = values.size() == 2 && half == least;
  const int64_t shortest = std::min(smallest, kSmallestSize / 2);
  const Variables before = sizes;
  for (auto& [name, size] : sizes) {
    if (2 * size > largest || would_be_square) size = half_of(size, block, would_be_square ? shortest : smallest);
    // Remainders may leave the shorter side the longer one, but a wide picture should stay wide.
    if (values.size() == 2 && before.at(name) == least && size > half) size = half_of(size, block, shortest);
  }
  return sizes != before;
}

bool halve_all(Variables& sizes, const Setup& setup) {
  const Variables before = sizes;
  for (auto& [name, size] : sizes) size = half_of(size, setup.block.value_or(Dim3{}), kSmallestSize / 2);
  return sizes != before;
}

bool halve_counts(Variables& sizes) {
  const Variables before = sizes;
  for (auto& [name, size] : sizes) {
    const Role role = role_of(name);
    if ((role == Role::kBatch || role == Role::kChannels) && size > kFewestPlanes) size = (size + 1) / 2;
  }
  return sizes != before;
}

bool halve_for_small_blocks(Variables& sizes, const Setup& setup) {
  const Dim3 block = setup.block.value_or(Dim3{kWarpSize});
  return block.y > 1 && block.volume() < kWarpSize && !setup.fit.empty() &&
         halve(sizes, block, kSmallestSideInTiles * std::max(block.x, block.y));
}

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

}  // namespace warplens::app
