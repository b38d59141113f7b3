// A block may take a tile or a row of a matrix, and not an element a thread. Then the grid counts those.

#include <algorithm>

#include "app/scene/guess.h"
#include "app/scene/resolve.h"
#include "app/scene/roles.h"

namespace warplens::app {
namespace {

// The sides of the matrices in a trial. A few rows of one length are no multiple of the other.
constexpr uint64_t kTall = 3 * 128, kWide = 5 * 128;
constexpr int64_t kWidestHalo = 16;  // of both sides together

// How much of which side each block takes along an axis of the grid.
struct Share {
  uint64_t side = 0;
  uint64_t elements = 0;
};

bool is_side(const std::string& name) {
  const Role role = role_of(name);
  return role == Role::kHeight || (role >= Role::kWidth && role <= Role::kPitch);
}

// How far the first blocks reach in the buffer where they reach furthest; 0 if that is not known.
uint64_t reach_of(Setup trial, Dim3 grid, bool counts_reads, const Probe& probe) {
  trial.grid = grid;
  const std::optional<analysis::Run> run = probe.trace_roomily(trial);
  if (!run || run->trace.ending != Ending::kFinished) return 0;
  uint64_t end = 0;
  for (const uint32_t region : run->buffers()) {
    const BufferSurvey& survey = run->trace.buffers[region].survey;
    end = std::max({end, survey.writes.end, counts_reads ? survey.reads.end : 0});
  }
  return end;
}

uint64_t writes_of(const Setup& trial, const Probe& probe) {
  const std::optional<analysis::Run> run = probe.trace_roomily(trial);
  uint64_t writes = 0;
  for (uint32_t region = 0; run && region < run->code().buffer_count; ++region)
    writes += run->trace.buffers[region].survey.writes.accesses;
  return writes;
}

// A row for a block, a warp or a thread.
std::vector<Share> shares_of_rows(const Setup& trial, const Probe& probe) {
  const uint64_t first = reach_of(trial, {}, true, probe), threads = trial.block->volume();
  for (const uint64_t rows : {uint64_t{1}, threads / kWarpSize, threads}) {
    if (rows > 0 && first == rows * kWide && reach_of(trial, {2, 1, 1}, true, probe) == 2 * first)
      return {{kTall, rows}};
  }
  return {};
}

// An open block becomes the tile where the kernel steps by constants of its own, as in blockIdx.x * 32 + threadIdx.x.
std::vector<Share> shares_of_tiles(Setup& trial, bool is_square, bool is_block_open, const Probe& probe) {
  const uint64_t first = reach_of(trial, {}, false, probe);
  if (first == 0) return {};
  // A later trial may fail where the first did not.
  const uint64_t x = std::max(reach_of(trial, {2, 1, 1}, false, probe), first) - first,
                 y = std::max(reach_of(trial, {1, 2, 1}, false, probe), first) - first;
  const auto [columns, down] = std::minmax(x, y);
  for (const uint64_t row : {kWide, kTall}) {
    if (columns == 0 || columns >= row || down % row != 0) continue;
    if (first != down - row + columns) {
      if (!is_block_open || down == 0 || columns * (down / row) > kLargestBlock) continue;
      trial.block = Dim3{static_cast<uint32_t>(columns), static_cast<uint32_t>(down / row), 1};
      if (x > y) std::swap(trial.block->x, trial.block->y);
      return shares_of_tiles(trial, is_square, false, probe);
    }
    const Share along{row, columns}, across{is_square ? row : kWide + kTall - row, down / row};
    return x < y ? std::vector{along, across} : std::vector{across, along};
  }
  return {};
}

// Sizes that differed still do, so that a trace can tell them apart.
void round_to_tiles(Setup& setup, const std::vector<std::string>& names, int64_t tile) {
  std::map<int64_t, std::vector<std::string>> guessed;
  std::set<int64_t> others;
  for (const auto& [name, size] : variables_of({.arguments = setup.arguments})) {
    if (setup.guessed.contains(name) && std::ranges::count(names, name) > 0) {
      guessed[size].push_back(name);
    } else {
      others.insert(size);
    }
  }
  int64_t rounded = tile;
  for (const auto& [size, equals] : guessed) {
    rounded = std::max(round_up(size, tile), rounded + tile);
    while (others.contains(rounded)) rounded += tile;
    for (const std::string& name : equals) setup.arguments[name] = std::to_string(rounded);
  }
}

}  // namespace

void fit_to_tiles(Setup& setup, const analysis::Program& program, const Axes& axes, const Probe& probe) {
  if (axes.knows_grid || !axes.block[0] || axes.block[2] || !setup.block) return;
  std::vector<std::string> names = integer_names(setup, program.signature);
  std::erase_if(names, std::not_fn(is_side));
  const auto trial_side = [&](const std::string& name) {
    return role_of(name) == Role::kHeight && names.size() > 1 ? kTall : kWide;
  };
  const auto name_of = [&](uint64_t side) {
    return std::ranges::find_if(
        names, [&](const std::string& name) { return trial_side(name) == side && role_of(name) != Role::kPitch; });
  };
  const bool is_square = name_of(kTall) == names.end();
  if (name_of(kWide) == names.end() || (is_square && !axes.block[1])) return;
  Setup trial = setup;
  for (const std::string& name : names) trial.arguments[name] = std::to_string(trial_side(name));
  open_buffers(trial);
  const std::vector<Share> shares = axes.block[1]
                                        ? shares_of_tiles(trial, is_square, setup.guessed.contains("block"), probe)
                                        : shares_of_rows(trial, probe);

  std::vector<std::string> fit;
  uint64_t tile = 1;
  bool is_usual = true;
  if (!shares.empty()) is_usual = std::exchange(setup.block, trial.block) == trial.block;
  for (int axis = 0; axis < std::ssize(shares); ++axis) {
    const auto [side, elements] = shares[axis];
    const std::string& name = *name_of(side);
    const std::string blocks = quotient_up(name, std::to_string(elements));
    fit.push_back(elements == (*setup.block)[axis] ? name : fmt::format("{}*block.{}", blocks, "xy"[axis]));
    is_usual &= fit.back() == name;
    tile = std::max(tile, elements);
  }
  // With no guard, only this trial shows which axis runs along which side.
  if (is_usual && std::ranges::is_permutation(fit, setup.fit)) setup.fit = fit;
  if (is_usual) return;
  setup.fit = fit;
  round_to_tiles(setup, names, static_cast<int64_t>(tile));
}

// As in a reduction whose threads each add two elements as they load.
void fit_to_flat_tile(Setup& setup, const Axes& axes) {
  const auto tells_more = [&](const Usage::Guard& guard) {
    return !guard.step.empty() || has_name(guard.end, setup.fit[0]);
  };
  if (axes.knows_grid || axes.dimensions() > 1 || setup.fit.size() != 1 || !setup.arguments.contains(setup.fit[0]) ||
      role_of(setup.fit[0]) != Role::kCount || std::ranges::any_of(axes.usage.guards[0], tells_more))
    return;
  const Variables variables = variables_of(setup);
  const int64_t tile = try_evaluate(axes.usage.tile, variables).value_or(0);
  if (tile <= setup.block->x) return;
  const std::string size = setup.fit[0];
  if (setup.guessed.contains(size))
    setup.arguments[size] = std::to_string(std::max(round_up(variables.at(size), tile), 4 * tile));
  setup.fit[0] = quotient_up(size, axes.usage.tile) + "*block.x";
}

// Where the threads at a block's edge only load, more blocks write more, up to where a guard stops them.
void allow_for_halos(Setup& setup, const Axes& axes, const Probe& probe) {
  const auto is_scalar = [&](const std::string& size) { return setup.arguments.contains(size); };
  if (axes.knows_grid || setup.fit.empty() || !std::ranges::all_of(setup.fit, is_scalar)) return;
  const int64_t side = setup.block->x;
  const auto with_step = [&](int64_t step, bool along_all) {
    Setup trial = setup;
    for (int axis = 0; axis < std::ssize(setup.fit); ++axis) {
      if ((*setup.block)[axis] == side || (along_all && (*setup.block)[axis] == 1))
        trial.fit[axis] = fmt::format("{}*block.{}", quotient_up(setup.fit[axis], std::to_string(step)), "xyz"[axis]);
    }
    return trial;
  };
  if (side < 8) return;
  const uint64_t all = writes_of(with_step(side / 2, false), probe);
  if (all <= writes_of(setup, probe) || all != writes_of(with_step(side / 4, false), probe)) return;
  for (int64_t step = side - 2; step >= std::max(side / 2, side - kWidestHalo); step -= 2) {
    if (writes_of(with_step(step, false), probe) != all) continue;
    setup = with_step(step, writes_of(with_step(step, true), probe) == all);
    return;
  }
}

}  // namespace warplens::app
