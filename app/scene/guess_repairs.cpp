// Guessed sizes may not suit the launch or the kernel's tiles, and nothing but a trial shows it.

#include <algorithm>
#include <ranges>

#include "app/scene/guess.h"
#include "app/scene/origin.h"
#include "app/scene/resolve.h"
#include "cuda/trace/text.h"

namespace warplens::app {
namespace {

constexpr size_t kMostTried = 4;
constexpr int64_t kLongestRow = 1 << 14;

std::vector<std::string> free_scalars(const Setup& setup, const Signature& signature, const Usage& usage) {
  std::vector<std::string> names = integer_names(setup, signature);
  std::erase_if(names, [&](const std::string& name) {
    const auto has_it = [&](const std::string& size) { return has_name(size, name); };
    return !is_guessed_scalar(setup, name) ||
           std::ranges::any_of(usage.guards | std::views::join, has_it, &Usage::Guard::end);
  });
  return names;
}

// A size that an index runs along stays as it is, so that a row of the wrong length still shows.
bool is_extent(const std::string& name, const Usage& usage) {
  const auto has_it = [&](const std::string& size) { return has_name(size, name); };
  return std::ranges::any_of(usage.layouts | std::views::values | std::views::join, has_it, &Usage::Dimension::extent);
}

// "m." for m.width; empty for a plain scalar.
std::string struct_of(const std::string& name) { return name.substr(0, name.rfind('.') + 1); }

// Nothing unless the trial is sound.
std::optional<uint64_t> stores_of(const Setup& setup, const Probe& probe) {
  const std::optional<analysis::Run> run = probe.trace_roomily(setup);
  return is_sound(run) ? std::optional(stores_in(*run)) : std::nullopt;
}

// The elements that a sound trial does not write, though it writes some behind them.
std::optional<uint64_t> gaps_in(const Setup& setup, const Probe& probe) {
  const std::optional<analysis::Run> run = probe.trace_roomily(setup);
  if (!is_sound(run)) return std::nullopt;
  uint64_t gaps = 0;
  for (const uint32_t region : run->buffers()) {
    const TouchSurvey& writes = run->trace.buffers[region].survey.writes;
    gaps += writes.end - writes.touched;
  }
  return gaps;
}

}  // namespace

void shorten_rows(Setup& setup, const analysis::Program& program, const Usage& usage, const Probe& probe) {
  const Geometry geometry = geometry_of(setup);
  const Variables variables = variables_of(setup);
  std::vector<std::string> free = free_scalars(setup, program.signature, usage);
  std::erase_if(free, [&](const std::string& name) {
    const Role role = role_of(name);
    return variables.at(name) <= geometry.block.x || !is_size(role) || role == Role::kPitch ||
           usage.idle.contains(name) || is_extent(name, usage);
  });
  free.resize(std::min(free.size(), kMostTried));
  if (free.empty() || geometry.block.y > 1) return;
  const Setup open = without_guessed_shapes(setup, program.signature);
  if (gaps_in(open, probe).value_or(0) == 0) return;
  const std::optional<uint64_t> stores = stores_of(open, probe);
  for (const std::string& name : free) {
    Setup trial = open;
    trial.arguments[name] = std::to_string(geometry.block.x);
    // The grid may have followed that size by chance.
    if (geometry_of(trial) != geometry) trial.grid = geometry.grid;
    if (trial.grid != open.grid && !setup.guessed.contains("grid")) continue;
    if (gaps_in(trial, probe) != 0 || stores_of(trial, probe) != stores || has_rival_writers(trial, probe)) continue;
    if (trial.grid != open.grid) trial.fit.clear();
    setup = trial;
    return;
  }
}

void lengthen_rows(Setup& setup, const analysis::Program& program, const Usage& usage, const Probe& probe) {
  std::vector<std::string> free = free_scalars(setup, program.signature, usage);
  std::erase_if(free, [&](const std::string& name) { return is_extent(name, usage); });
  if (free.empty() || has_site(program, SiteKind::kAtomic)) return;
  const Setup open = without_guessed_shapes(setup, program.signature);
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
      // Sizes that were equal stay so, as the sides that matrices share must, and a height that only its struct has.
      const auto is_longer = [&](const std::string& name) {
        return variables.at(name) == value && !usage.idle.contains(name);
      };
      Setup trial = open;
      for (const std::string& name : free) {
        const auto is_kin = [&](const std::string& other) {
          return is_longer(other) && struct_of(other) == struct_of(name);
        };
        if (variables.at(name) == value && std::ranges::any_of(free, is_kin))
          trial.arguments[name] = std::to_string(length);
      }
      if (geometry_of(trial) != geometry || stores_of(trial, probe) != stores || has_rival_writers(trial, probe))
        continue;
      setup.arguments = trial.arguments;
      return;
    }
  }
}

// A lone block that takes its elements unguarded, as a scan of two for each thread does, is told how many they are.
void count_one_block(Setup& setup, const analysis::Program& program, const Axes& axes, const Probe& probe) {
  std::vector<std::string> counts = integer_names(setup, program.signature);
  std::erase_if(counts, [](const std::string& name) { return !is_size(role_of(name)); });
  if (axes.has_grid() || axes.dimensions() > 1 || !uses_shared_memory(program) || counts.size() != 1 ||
      !is_guessed_scalar(setup, counts[0]) || role_of(counts[0]) != Role::kCount)
    return;
  const auto longest_in = [&](const Setup& one) {
    const std::optional<analysis::Run> run = probe.trace_roomily(one);
    uint64_t end = 0;
    for (const uint32_t region : is_sound(run) ? run->buffers() : std::vector<uint32_t>())
      end = std::max(end, end_of(*run, region));
    return end;
  };
  const uint64_t end = longest_in(setup), threads = setup.block->x;
  Setup trial = setup;
  trial.arguments[counts[0]] = std::to_string(end);
  if ((end == threads || end == 2 * threads) && trial.arguments != setup.arguments && longest_in(trial) == end)
    setup = trial;
}

void fill_one_tile(Setup& setup, const analysis::Program& program, const Usage& usage, const Probe& probe) {
  const auto unread_in = [&](const Setup& one) -> std::optional<ptrdiff_t> {
    const std::optional<analysis::Run> run = probe.trace_roomily(one);
    if (!is_sound(run)) return std::nullopt;
    return std::ranges::count_if(run->buffers(), [&](uint32_t region) {
      return usage.layouts.contains(program.code.regions[region].name) && end_of(*run, region) == 0;
    });
  };
  if (usage.layouts.empty() || !has_site(program, SiteKind::kLoop)) return;
  std::vector<std::string> sides = free_scalars(setup, program.signature, usage);
  std::erase_if(sides, [&](const std::string& name) { return !is_size(role_of(name)) || usage.idle.contains(name); });
  sides.resize(std::min(sides.size(), kMostTried));
  if (sides.empty() || unread_in(setup).value_or(0) == 0) return;
  const Variables variables = variables_of(setup);
  for (const int64_t tile : {128, 256}) {
    for (const std::string& name : sides) {
      Setup trial = setup;
      trial.arguments[name] = std::to_string(round_up(variables.at(name), tile));
      if (trial.arguments == setup.arguments || unread_in(trial) != 0) continue;
      setup = trial;
      return;
    }
  }
}

// A stencil that is told where its rows start leaves the first one to its halo.
void raise_starts(Setup& setup, const analysis::Program& program, const Probe& probe) {
  const auto is_end = [](const Argument& one) { return is_integer(one) && has_any(lowercase(one.name), {"end"}); };
  if (std::ranges::none_of(program.signature.arguments, is_end)) return;
  Setup trial = setup;
  for (auto& [name, value] : trial.arguments) {
    if (value == "0" && is_guessed_scalar(setup, name) && has_any(lowercase(name), {"start", "begin"})) value = "1";
  }
  if (trial.arguments == setup.arguments ||
      is_sound(probe.trace_roomily(without_guessed_shapes(setup, program.signature))))
    return;
  if (is_sound(probe.trace_roomily(without_guessed_shapes(trial, program.signature)))) setup = trial;
}

}  // namespace warplens::app
