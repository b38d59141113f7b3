// Makes the file's launch, or a guessed one, smaller where it would keep the engine busy for long.

#include <algorithm>
#include <cmath>

#include "app/scene/fewer_blocks.h"
#include "app/scene/from_file.h"
#include "app/scene/origin.h"
#include "app/scene/resolve.h"
#include "app/scene/smaller_sizes.h"

namespace warplens::app {
namespace {

using analysis::Program;

constexpr double kLeastGain = 0.95;
constexpr uint32_t kFewWaitingBlocks = 4;
constexpr int64_t kFewestRows = 16;

// A row that no guard ends must still hold a block.
int64_t least_size(const std::string& name, int64_t size, const Setup& setup, const Axes& axes) {
  const auto has_such_rows = [&](const auto& entry) { return entry.second.back().side == name; };
  const bool is_unguarded_row = setup.block && setup.fit.size() > 1 && !axes.knows_grid &&
                                axes.usage.guards[0].empty() && std::ranges::any_of(axes.usage.layouts, has_such_rows);
  return is_unguarded_row ? std::min<int64_t>(size, setup.block->x) : 0;
}

struct Costed {
  Setup setup;
  Cost cost;
};

// The search for a launch that the engine can afford.
struct Shrinker {
  const Setup& given;  // without what the file gives
  const source::HostLaunch& host;
  const Program& program;
  const Axes& axes;
  const Probe& probe;
  Cost largest, small;

  Costed costed(const Setup& setup) const { return {setup, cost_of(setup, program, axes, probe, largest.elements)}; }
  bool is_too_large(const Costed& launch) const { return launch.cost.times(largest) > 1; }

  Setup shrink(const Costed& full) const {
    Costed smaller = with_smaller_sizes(full);
    if (is_too_large(smaller) && (smaller.setup.grid || !smaller.setup.fit.empty())) {
      if (!smaller.setup.block) smaller = costed(with_guessed_block(smaller.setup));
      // Fewer blocks would not make up for buffers that have room for the largest input.
      const auto snug =
          smaller.cost.elements > largest.elements ? with_snug_buffers(smaller.setup, small) : std::nullopt;
      if (snug && !is_too_large(costed(*snug))) return *snug;
      const Cost cost = smaller.cost.counts_loops ? smaller.cost : whole_cost(smaller.setup);
      const bool ends_at_full_size = full.cost.counts_loops && std::isfinite(full.cost.instructions);
      if (std::isinf(cost.instructions) && ends_at_full_size) return full.setup;  // the smaller sizes are no good to it
      use_fewer_blocks(smaller.setup, cost, program, axes, probe, largest, small);
    }
    // A few threads may be given room for the largest input.
    return with_snug_buffers(smaller.setup, largest).value_or(smaller.setup);
  }

  Cost whole_cost(const Setup& setup) const { return cost_of(setup, program, axes, probe, INFINITY); }

  Setup at_sizes(const Variables& full_sizes, const Variables& sizes) const {
    const auto taken_from = [&](const source::HostLaunch& launch) {
      Setup setup = given;
      take_from_file(setup, launch, program, axes, sizes);
      shrink_fixed_grid(setup, full_sizes, sizes);
      open_large_buffers(setup, small);
      return setup;
    };
    if (const std::optional<source::HostLaunch> shrunk = with_equal_sizes(host, sizes)) {
      Setup setup = taken_from(*shrunk);
      if (shrunk->grid != host.grid) setup.file_launch->reduced["grid"] = value_text(setup, "grid");
      // Values may be equal by chance.
      if (last_block_overruns(setup, program, axes, probe) != true) return setup;
    }
    return taken_from(host);
  }

  bool halve_once(Variables& sizes, const Setup& full, bool must) const {
    return halve(sizes, full.block.value_or(Dim3{}), smallest_size(axes, must)) ||
           (must && (halve_counts(sizes) || halve_for_small_blocks(sizes, full)));
  }

  Costed with_smaller_sizes(const Costed& full) const {
    const Variables full_sizes = sizes_of(full.setup, host);
    Variables sizes = full_sizes, reached = sizes;
    Costed best = full;
    std::vector<Costed> larger;  // those on the way whose buffers a trial can have
    while (best.cost.times(small) > 1 && halve_once(sizes, full.setup, is_too_large(best))) {
      for (int extra = 0; extra < 5 && std::isinf(best.cost.instructions); ++extra)
        halve_once(sizes, full.setup, is_too_large(best));
      const auto has_gained = [&](const Cost& cost) {
        return cost.times(small) < kLeastGain * best.cost.times(small) || std::isinf(cost.instructions) ||
               cost.counts_loops != best.cost.counts_loops;
      };
      Costed next = costed(at_sizes(full_sizes, sizes));
      // A grid whose axes are swapped does not reach all of the largest size.
      if (!has_gained(next.cost) && is_too_large(best)) {
        sizes = reached;
        if (halve_all(sizes, full.setup)) next = costed(at_sizes(full_sizes, sizes));
      }
      if (!has_gained(next.cost)) break;
      reached = sizes;
      if (best.cost.elements <= largest.elements) larger.push_back(best);
      best = std::move(next);
    }
    if (is_too_large(best)) best = with_fewer_rows(best, full_sizes, reached);
    if (best.setup.arguments == full.setup.arguments) return best;
    if (may_ignore(sizes, full.setup)) {
      const Cost cost = whole_cost(full.setup);
      if (cost.instructions == whole_cost(best.setup).instructions) return {full.setup, cost};
    }
    return without_false_overrun(best, larger);
  }

  // With a block for each row, there may be fewer rows than a block has threads, though no row gets shorter than that.
  Costed with_fewer_rows(const Costed& launch, const Variables& full_sizes, Variables sizes) const {
    const auto rows = sizes.find(host.grid[0]);
    if (rows == sizes.end() || axes.dimensions() > 1 || axes.knows_grid) return launch;
    const auto is_row = [&](const auto& entry) { return has_name(entry.second.back().side, rows->first); };
    if (std::ranges::any_of(axes.usage.layouts, is_row)) return launch;
    Costed fewer = launch;
    while (fewer.cost.times(small) > 1 && rows->second >= 2 * kFewestRows) {
      rows->second /= 2;
      fewer = costed(at_sizes(full_sizes, sizes));
    }
    return !is_too_large(fewer) && last_block_overruns(fewer.setup, program, axes, probe) == false ? fewer : launch;
  }

  // A kernel may spell a size as a constant that it is also passed, or take its tiles in groups. Smaller buffers would
  // then accuse it. `larger` has the largest first.
  Costed without_false_overrun(const Costed& smallest, const std::vector<Costed>& larger) const {
    const auto overruns = [&](const Costed& one) { return last_block_overruns(one.setup, program, axes, probe); };
    if (larger.empty() || overruns(smallest) != true || overruns(larger[0]) == true) return smallest;
    const auto sound =
        std::find_if(larger.rbegin(), larger.rend(), [&](const Costed& one) { return overruns(one) == false; });
    return sound == larger.rend() ? smallest : *sound;
  }

  // A scalar may be named like a size and still change nothing.
  bool may_ignore(const Variables& sizes, const Setup& setup) const {
    const auto has_named_size = [](const auto& buffer) {
      return std::ranges::any_of(buffer.second.shape, [](const std::string& size) { return !names_in(size).empty(); });
    };
    const auto is_idle = [&](const auto& size) { return axes.usage.idle.contains(size.first); };
    return setup.grid && (std::ranges::none_of(setup.buffers, has_named_size) || std::ranges::all_of(sizes, is_idle));
  }

  // From trials of one block, since the whole grid would take too long.
  Setup with_guessed_block(Setup setup) const {
    Setup one = setup;
    one.grid = Dim3{};
    open_buffers(one);
    guess_geometry(one, program, axes, probe);
    setup.block = one.block;
    setup.guessed.insert("block");
    return setup;
  }

  // Nothing unless there are buffers over the budget, of which the launch uses only the start.
  std::optional<Setup> with_snug_buffers(const Setup& setup, const Cost& budget) const {
    Setup snug = setup;
    open_large_buffers(snug, budget);
    return snug.buffers != setup.buffers && fits_trial(snug, program, axes, probe) ? std::optional(snug) : std::nullopt;
  }
};

}  // namespace

// The same on both engines, so that a file opens alike on both.
void shrink_costly_guesses(Setup& setup, const Program& program, const Axes& axes, const Probe& probe) {
  const Budget on_cpu = budget_of(program, EngineKind::kCpu, Scale::kAuto);
  const Cost budget{on_cpu.largest.elements, on_cpu.small.instructions};
  Variables sizes = variables_of({.arguments = setup.arguments});
  // One thread has no tiles to fill.
  const bool is_serial = setup.grid == Dim3{} && setup.block == Dim3{};
  std::erase_if(sizes, [&](const auto& entry) {
    return !setup.guessed.contains(entry.first) || role_of(entry.first) > Role::kPitch ||
           entry.second <= (is_serial ? kWarpSize : kSmallestSize);
  });
  if (sizes.empty() || !has_site(program, SiteKind::kLoop)) return;
  const auto divided = [&](int64_t divisor) {
    Setup trial = setup;
    for (const auto& [name, size] : sizes)
      trial.arguments[name] = std::to_string(std::max(size / divisor, least_size(name, size, setup, axes)));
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
  if (has_impossible_grid(setup)) return;
  const Budget budget = budget_of(program, engine, setup.scale);
  const Shrinker shrinker{given, host, program, axes, probe, budget.largest, budget.small};
  Costed full = shrinker.costed(setup);
  if (!shrinker.is_too_large(full)) return;
  // Such a grid only fills the card, and cannot be traced in part.
  if (waits_for_grid(program) && setup.grid && setup.fit.empty() && setup.grid->x > kFewWaitingBlocks) {
    source::HostLaunch few = host;
    few.grid[0] = std::to_string(kFewWaitingBlocks);
    take_at_scale(setup = given, few, program, axes, probe, engine);
    setup.file_launch->reduced["grid"] = value_text(setup, "grid");
    return;
  }
  shrink_costly_guesses(setup, program, axes, probe);
  if (setup.arguments != full.setup.arguments) full = shrinker.costed(setup);
  if (shrinker.is_too_large(full)) setup = shrinker.shrink(full);
}

}  // namespace warplens::app
