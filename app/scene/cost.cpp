#include "app/scene/cost.h"

#include <cmath>

#include "app/scene/layouts.h"
#include "app/scene/origin.h"
#include "app/scene/resolve.h"
#include "app/scene/roles.h"

namespace warplens::app {
namespace {

using analysis::Program;

constexpr uint64_t kTrialElements = 1 << 16;
constexpr double kTrialSeconds = 3;

// Infinite if a block does not finish in time.
double instructions_of(Setup trial, Dim3 grid, const Probe& probe) {
  trial.grid = grid;
  trial.timeout_seconds = std::min(trial.timeout_seconds, kTrialSeconds);
  const std::optional<analysis::Run> run = probe.trace(trial);
  if (!run) return 0;
  return run->trace.ending == Ending::kTimedOut ? INFINITY : instructions_in(*run);
}

// Completes the launch without running anything.
void make_trial(Setup& setup, const Program& program, const Axes& axes) {
  guess_plain_contents(setup, program, axes.usage);
  guess_geometry(setup, program, axes, Probe(program, [](const Setup&) { return std::nullopt; }));
  setup.shared = std::to_string(geometry_of(setup).shared_bytes);
}

// Not one whose shape the user gave, which may be that of a data file.
bool is_own(const Setup& setup, const std::string& buffer) {
  return !setup.buffers.contains(buffer) || setup.buffers.at(buffer).shape.empty() ||
         origin_of(setup, buffer) != Origin::kGiven;
}

void give_trial_size(Setup& setup, const Argument& buffer) {
  if (!is_own(setup, buffer.name)) return;
  std::vector<std::string>& shape = setup.buffers[buffer.name].shape = {std::to_string(kTrialElements)};
  if (buffer.texture) shape.assign(buffer.texture->dimensions, "32");
}

// The blocks that the guards let through, where the grid is far larger than they ask for. Otherwise all.
double busy_blocks(const Dim3& grid, const Usage& usage, const Variables& variables) {
  double busy = 1;
  for (int axis = 0; axis < 3; ++axis) {
    int64_t needed = 0;
    for (const Usage::Guard& guard : usage.guards.at(axis)) {
      const auto end = try_evaluate(guard.end, variables), step = try_evaluate(guard.step, variables);
      if (end > 0 && step > 0) needed = std::max(needed, ceil_div(*end, *step));
    }
    busy *= static_cast<double>(needed > 0 && needed <= grid[axis] / 2 ? needed : grid[axis]);
  }
  return busy;
}

}  // namespace

double cost_of_first_block(Setup setup, const Program& program, const Axes& axes, const Probe& probe) {
  make_trial(setup, program, axes);
  const Dim3 grid = geometry_of(setup).grid;
  for (const Argument& argument : program.signature.arguments) {
    if (argument.is_buffer) give_trial_size(setup, argument);
  }
  setup.only_blocks = "0";
  return instructions_of(setup, grid, probe);
}

Cost cost_of(Setup setup, const Program& program, const Axes& axes, const Probe& probe, const Cost& budget) {
  make_trial(setup, program, axes);
  const Variables variables = variables_of(setup);
  const Geometry geometry = geometry_of(setup);
  const auto blocks = static_cast<double>(variables.at("blocks"));
  uint64_t likely_size = axes.knows_grid ? 0 : variables.at("threads");
  for (const std::string& name : integer_names(setup, program.signature)) {
    if (role_of(name) == Role::kCount) likely_size = std::max<uint64_t>(likely_size, variables.at(name));
  }
  Cost cost;
  for (const Argument& argument : program.signature.arguments) {
    if (!argument.is_buffer || !is_own(setup, argument.name)) continue;
    const BufferChoice& buffer = setup.buffers[argument.name];
    const auto layout = axes.usage.layouts.find(argument.name);
    const uint64_t guarded = layout == axes.usage.layouts.end() ? 0 : guarded_count(layout->second, variables);
    cost.elements +=
        static_cast<double>(buffer.shape.empty() ? (guarded > 0 ? guarded : likely_size)
                                                 : element_count(shape_of(argument.name, buffer, variables)));
    give_trial_size(setup, argument);
  }
  for (const SegmentInfo& segment : program.code.segments) cost.instructions += segment.instructions();
  cost.instructions *= blocks * warps_per_block(geometry.block);
  const bool has_loops = has_site(program, SiteKind::kLoop);
  cost.counts_loops = !has_loops || cost.elements <= budget.elements;
  if (!has_loops || !cost.counts_loops) return cost;

  const double one = instructions_of(setup, {}, probe);
  const bool may_follow_grid =
      axes.knows_grid && blocks > 1 && std::isfinite(one) && one * blocks * blocks > budget.instructions;
  double each = may_follow_grid ? std::max(instructions_of(setup, {2, 1, 1}, probe) - one, 0.0) : one;
  // Each block may loop over a tile for every block, as in an n-body kernel.
  if (each > 2 * one && geometry.grid.y == 1) each = one + (each - one) / 2 * (blocks - 1);
  cost.fixed = std::isfinite(one) ? std::max(one - each, 0.0) : one;
  cost.instructions = cost.fixed + each * blocks;
  if (const double busy = busy_blocks(geometry.grid, axes.usage, variables); busy < blocks && std::isfinite(one)) {
    Setup last = setup;
    last.only_blocks = "blocks-1";
    if (const double idle = instructions_of(last, geometry.grid, probe); idle > 0)
      cost.instructions = cost.fixed + each * busy + std::min(idle, each) * (blocks - busy);
  }
  // A loop over the tiles of a row may count them by gridDim.
  const double row = one * geometry.grid.x;
  if (axes.knows_grid && geometry.grid.x > 2 && geometry.grid.y > 1 && cost.instructions <= budget.instructions &&
      row <= budget.instructions) {
    const double measured = instructions_of(setup, {geometry.grid.x, 1, 1}, probe);
    if (measured > 2 * row) cost.instructions = measured * blocks / geometry.grid.x;
  }
  return cost;
}

}  // namespace warplens::app
