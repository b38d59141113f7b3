// Guessed sizes may be too small for the launch or the kernel's tiles, and nothing but a trial shows it.

#include <algorithm>
#include <ranges>

#include "app/scene/guess.h"
#include "app/scene/origin.h"
#include "app/scene/resolve.h"

namespace warplens::app {
namespace {

constexpr size_t kMostTried = 4;
constexpr int64_t kLongestRow = 1 << 14;

// The sizes that guards name stay as they are, so that a row of the wrong length still shows.
std::vector<std::string> free_scalars(const Setup& setup, const Signature& signature, const Usage& usage) {
  std::vector<std::string> names = integer_names(setup, signature);
  std::erase_if(names, [&](const std::string& name) {
    const auto has_it = [&](const std::string& size) { return std::ranges::count(names_in(size), name) > 0; };
    return !is_guessed_scalar(setup, name) ||
           std::ranges::any_of(usage.guards | std::views::join, has_it, &Usage::Guard::end);
  });
  return names;
}

bool is_sound(const std::optional<analysis::Run>& run) {
  return run && run->trace.ending == Ending::kFinished && run->trace.faults.empty();
}

// Nothing unless the trial is sound.
std::optional<uint64_t> stores_of(const Setup& setup, const Probe& probe) {
  const std::optional<analysis::Run> run = probe.trace_roomily(setup);
  return is_sound(run) ? std::optional(stores_in(*run)) : std::nullopt;
}

}  // namespace

void lengthen_rows(Setup& setup, const analysis::Program& program, const Usage& usage, const Probe& probe) {
  const std::vector<std::string> free = free_scalars(setup, program.signature, usage);
  if (free.empty() || has_site(program, SiteKind::kAtomic)) return;
  Setup open = setup;
  for (auto& [name, buffer] : open.buffers) {
    if (setup.guessed.contains(name) && !is_texture(name, program.signature)) buffer.shape.clear();
  }
  const std::optional<uint64_t> stores = stores_of(open, probe);
  if (!stores || !has_rival_writers(open, probe)) return;
  const Geometry geometry = geometry_of(setup);
  const Variables variables = variables_of(setup);
  std::set<int64_t> values;
  for (const std::string& name : free) {
    if (!usage.idle.contains(name) && values.size() < kMostTried) values.insert(variables.at(name));
  }
  for (const int64_t length : std::set<int64_t>{geometry.block.x, int64_t{geometry.grid.x} * geometry.block.x,
                                                int64_t{geometry.grid.y} * geometry.block.y}) {
    for (const int64_t value : values | std::views::reverse) {
      if (length <= value || length > kLongestRow) continue;
      // Sizes that were equal stay so, as the sides that matrices share must.
      Setup trial = open;
      for (const std::string& name : free) {
        if (variables.at(name) == value) trial.arguments[name] = std::to_string(length);
      }
      if (geometry_of(trial) != geometry || stores_of(trial, probe) != stores || has_rival_writers(trial, probe))
        continue;
      setup.arguments = trial.arguments;
      return;
    }
  }
}

void fill_one_tile(Setup& setup, const analysis::Program& program, const Usage& usage, const Probe& probe) {
  const auto unread_in = [&](const Setup& one) -> std::optional<ptrdiff_t> {
    const std::optional<analysis::Run> run = probe.trace_roomily(one);
    if (!is_sound(run)) return std::nullopt;
    return std::ranges::count_if(run->buffers(), [&](uint32_t region) {
      return usage.layouts.contains(program.code.regions[region].name) && end_of(*run, region) == 0;
    });
  };
  if (usage.layouts.empty() || !has_site(program, SiteKind::kLoop) || !(unread_in(setup) > 0)) return;
  for (const int64_t tile : {128, 256}) {
    Setup trial = setup;
    for (const std::string& name : integer_names(setup, program.signature)) {
      const Role role = role_of(name);
      if (is_guessed_scalar(setup, name) && role >= Role::kHeight && role <= Role::kPitch)
        trial.arguments[name] = std::to_string(round_up(variables_of(setup).at(name), tile));
    }
    if (trial.arguments == setup.arguments || unread_in(trial) != 0) continue;
    setup = trial;
    return;
  }
}

}  // namespace warplens::app
