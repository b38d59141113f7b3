// A grid that the file rounds up says how long the data is, also where the file allocates none.

#include <algorithm>
#include <ranges>

#include "app/scene/allocations.h"
#include "app/scene/guess.h"
#include "app/scene/resolve.h"

namespace warplens::app {
namespace {

// The scalar that the file's grid has a thread for each of along this axis, rounded up to whole blocks; else empty.
std::string rounded_up_side(int axis, const Setup& setup, const source::HostLaunch& host) {
  const std::string block = std::string("block.") + "xyz"[axis];
  std::vector<std::string> names = names_in(host.grid.at(axis));
  std::erase(names, block);
  if (!setup.block || (*setup.block)[axis] == 1 || names.size() != 1) return "";
  const int64_t threads = (*setup.block)[axis];
  const auto blocks_for = [&](int64_t count) {
    return try_evaluate(host.grid.at(axis), {{names[0], count}, {block, threads}});
  };
  return blocks_for(8 * threads - 1) == 8 && blocks_for(8 * threads + 1) == 9 ? names[0] : "";
}

}  // namespace

std::string rounded_up_count(const Setup& setup, const source::HostLaunch& host, const Axes& axes) {
  const std::string count = axes.dimensions() == 1 ? rounded_up_side(0, setup, host) : "";
  return !count.empty() && role_of(count) == Role::kCount ? count : "";
}

bool is_meant_for_any_size(const Setup& setup, const source::HostLaunch& host, const analysis::Program& program,
                           const Axes& axes) {
  if (!rounded_up_count(setup, host, axes).empty()) return true;
  // A kernel that works in tiles mostly relies on whole ones, however its grid is written.
  return host.takes_any_input && !uses_shared_memory(program) &&
         std::ranges::all_of(std::views::iota(0, axes.dimensions()),
                             [&](int axis) { return sizes_a_buffer(rounded_up_side(axis, setup, host), host); });
}

// Without this, the buffers of a kernel that lacks its guard would be as long as the grid, and hide that.
void size_as_grid_does(Setup& setup, const source::HostLaunch& host, const analysis::Program& program, const Axes& axes,
                       const Probe& probe) {
  const std::string count = setup.grid ? "" : rounded_up_count(setup, host, axes);
  if (count.empty() || setup.fit.size() != 1 || without_spare_thread(setup.fit[0]) != count ||
      !axes.usage.idle.contains(count) || !axes.usage.guards[0].empty())
    return;
  const auto is_open = [&](const Region& region) {
    return region.is_argument && setup.buffers[region.name].shape.empty();
  };
  if (std::ranges::none_of(program.code.regions, is_open)) return;
  const std::optional<analysis::Run> run = probe.trace_roomily(setup);
  if (!is_sound(run)) return;
  for (const uint32_t region : run->buffers()) {
    if (!is_open(program.code.regions[region]) || end_of(*run, region) != run->threads()) continue;
    setup.buffers[program.code.regions[region].name].shape = {count};
    setup.guessed.insert(program.code.regions[region].name);
  }
}

}  // namespace warplens::app
