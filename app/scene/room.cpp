// Room for MAX elements limits the n that a program reads.

#include <algorithm>
#include <bit>
#include <ranges>

#include "app/scene/cost.h"
#include "app/scene/from_file.h"
#include "app/scene/layouts.h"
#include "app/scene/resolve.h"

namespace warplens::app {
namespace {

using Expressions = std::vector<std::string>;

constexpr int64_t kLeastRoom = 3;  // less is rather a mistake, such as the size of a pointer
constexpr int64_t kLargestValue = 1 << 26;

// The largest value that all of these may have at once; 0 if there is none.
int64_t most_for(const Expressions& names, const std::string& reach, int64_t room, Variables variables) {
  const auto fits = [&](int64_t value) {
    for (const std::string& name : names) variables[name] = value;
    return try_evaluate(reach, variables).value_or(INT64_MAX) <= room;
  };
  const auto values = std::views::iota(int64_t{1}, kLargestValue);
  const auto end = std::ranges::partition_point(values, fits);
  return end == values.end() ? 0 : *end - 1;
}

// The most that the scalars and the block's side may be, of those that are not known.
Variables limits_of(const source::HostLaunch& host, const Usage& usage) {
  const Variables known = variables_of({.arguments = host.arguments});
  Variables limits;
  for (const auto& [buffer, reaches] : usage.reaches) {
    if (!host.buffers.contains(buffer)) continue;
    const int64_t room = try_evaluate(product_of(host.buffers.at(buffer).factors), known).value_or(0);
    if (room < kLeastRoom) continue;
    for (const std::string& one : reaches) {
      const std::string& reach = one == "block.x" && !host.block[0].empty() ? host.block[0] : one;
      Expressions open = names_in(reach);
      std::erase_if(open, [&](const std::string& name) { return known.contains(name); });
      const int64_t most = open.empty() ? 0 : most_for(open, reach, room, known);
      for (const std::string& name : most > 1 ? open : Expressions())
        limits[name] = std::min(limits.try_emplace(name, most).first->second, most);
    }
  }
  return limits;
}

}  // namespace

// The guards do not tell which accesses are made, so a limit counts only where it ends an overrun.
void take_within_room(Setup& setup, const source::HostLaunch& host, const analysis::Program& program, const Axes& axes,
                      const Probe& probe, EngineKind engine) {
  const Setup given = setup;
  take_at_scale(setup, host, program, axes, probe, engine);
  const Variables limits = limits_of(host, axes.usage);
  if (limits.empty() || last_block_overruns(setup, program, axes, probe) != true) return;
  // A tree needs a power of two, and the blocks of a guessed grid share the room.
  for (const int64_t divisor : {0, 1, 4}) {
    source::HostLaunch limited = host;
    for (const auto& [name, most] : limits) {
      const int64_t value = divisor == 0 ? most : static_cast<int64_t>(std::bit_floor<uint64_t>(most)) / divisor;
      limited.limits[name].most = std::min(limited.limits[name].most, value);
    }
    Setup within = given;
    take_at_scale(within, limited, program, axes, probe, engine);
    if (last_block_overruns(within, program, axes, probe) != false) continue;
    setup = std::move(within);
    return;
  }
}

}  // namespace warplens::app
