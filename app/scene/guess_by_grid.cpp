// A grid that the file rounds up says how long the data is, also where the file allocates none.

#include <algorithm>

#include "app/scene/guess.h"
#include "app/scene/resolve.h"

namespace warplens::app {

std::string rounded_up_count(const Setup& setup, const source::HostLaunch& host, const Axes& axes) {
  std::vector<std::string> names = names_in(host.grid[0]);
  std::erase(names, "block.x");
  if (axes.dimensions() > 1 || axes.knows_grid || !setup.block || setup.block->x == 1 || names.size() != 1 ||
      role_of(names[0]) != Role::kCount)
    return "";
  const int64_t threads = setup.block->x;
  const auto blocks_for = [&](int64_t count) {
    return try_evaluate(host.grid[0], {{names[0], count}, {"block.x", threads}});
  };
  return blocks_for(8 * threads) == 8 && blocks_for(8 * threads + 1) == 9 ? names[0] : "";
}

// Without this, the buffers of a kernel that lacks its guard would be as long as the grid, and hide that.
void size_as_grid_does(Setup& setup, const source::HostLaunch& host, const analysis::Program& program, const Axes& axes,
                       const Probe& probe) {
  const std::string count = setup.grid ? "" : rounded_up_count(setup, host, axes);
  if (count.empty() || setup.fit != std::vector{count} || !axes.usage.idle.contains(count) ||
      !axes.usage.guards[0].empty())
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
