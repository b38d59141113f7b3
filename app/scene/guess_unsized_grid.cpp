// The grid of a kernel that has no size: only its buffers and its rows can say how many blocks it wants.

#include <algorithm>
#include <ranges>

#include "app/scene/guess.h"
#include "app/scene/origin.h"
#include "app/scene/resolve.h"
#include "app/scene/rows.h"
#include "cuda/analysis/outgrown.h"

namespace warplens::app {
namespace {

using analysis::Program;
using analysis::Run;

constexpr double kMostInstructions = 1e7, kMostCovering = 1e8;  // of warps

// A kernel whose rows have a constant length may need fewer blocks than were guessed.
void separate_blocks(Setup& setup, const Program& program, const Probe& probe) {
  if (setup.grid->y == 1 || has_site(program, SiteKind::kAtomic) || !has_rival_writers(setup, probe)) return;
  for (const Dim3& grid : {Dim3{2, 2}, Dim3{}}) {
    Setup trial = setup;
    trial.grid = grid;
    if (has_rival_writers(trial, probe)) continue;
    setup.grid = grid;
    return;
  }
}

// In threads: where a guard stops a very wide launch, or else the length of rows that are left unfinished. 0 if
// neither.
uint64_t constant_width(const Setup& setup, const Run& run, const Probe& probe) {
  const std::vector<uint32_t> buffers = run.buffers();
  const auto gapped = std::ranges::find_if(buffers, [&](uint32_t region) {
    const TouchSurvey& writes = run.trace.buffers[region].survey.writes;
    return writes.touched < writes.end;
  });
  if (gapped == buffers.end()) return 0;
  const uint64_t row = row_length(run, *gapped, 0);
  Setup wide = setup;
  wide.grid = Dim3{static_cast<uint32_t>(ceil_div<uint64_t>(kWidestRow + 1, setup.block->x))};
  const std::optional<Run> other = probe.trace_roomily(wide);
  const uint64_t reach = other ? reach_of_writers(*other)[0] : 0;
  return reach > 0 && reach <= kWidestRow ? reach : (row <= kWidestRow ? row : 0);
}

// Or more, to fill those rows: a square of them, as far as that is cheap.
void fill_rows(Setup& setup, const Probe& probe) {
  const std::optional<Run> run = setup.grid->y > 1 && setup.grid->z == 1 ? probe.trace_roomily(setup) : std::nullopt;
  if (!run || run->trace.ending != Ending::kFinished) return;
  const double blocks = kMostInstructions * static_cast<double>(setup.grid->volume()) / instructions_in(*run);
  const uint64_t width = constant_width(setup, *run, probe);
  const auto across = static_cast<uint32_t>(ceil_div<uint64_t>(width, setup.block->x));
  if (across <= setup.grid->x || blocks < 2.0 * across) return;
  Setup trial = setup;
  trial.grid =
      Dim3{across, static_cast<uint32_t>(std::min<double>(ceil_div<uint64_t>(width, setup.block->y), blocks / across))};
  if (!has_rival_writers(trial, probe)) setup.grid = trial.grid;
}

// How far each buffer is used, by region. Empty unless the trial ended without a fault.
std::map<uint32_t, uint64_t> ends_in(const std::optional<Run>& run) {
  std::map<uint32_t, uint64_t> ends;
  if (!is_sound(run)) return ends;
  for (const uint32_t region : run->buffers()) ends[region] = end_of(*run, region);
  return ends;
}

// A flat kernel with no size has as many blocks as the file's buffers have room for, as far as that is cheap.
void cover_buffers(Setup& setup, const Axes& axes, const Probe& probe) {
  if (!setup.file_launch || axes.dimensions() > 1 || axes.knows_grid || !axes.block[0]) return;
  const auto is_large = [&](const auto& buffer) {
    return origin_of(setup, buffer.first) == Origin::kFile && !buffer.second.shape.empty() &&
           element_count(shape_of(buffer.first, buffer.second, variables_of(setup))) >
               setup.grid->x * setup.block->volume();
  };
  if (std::ranges::none_of(setup.buffers, is_large)) return;
  Setup halved = setup;
  halved.grid->x /= 2;
  std::map<uint32_t, uint64_t> half = ends_in(probe.trace_roomily(halved));
  const std::optional<Run> run = probe.trace_roomily(setup);
  uint64_t blocks = UINT32_MAX;
  for (const auto& [region, end] : ends_in(run)) {
    if (end <= half[region] || origin_of(setup, run->code().regions[region].name) != Origin::kFile) continue;
    const uint64_t room = run->trace.layout.regions[region].elements - end;
    blocks = std::min(blocks, setup.grid->x + room * (setup.grid->x / 2) / (end - half[region]));
  }
  if (blocks < UINT32_MAX && instructions_in(*run) * static_cast<double>(blocks) < kMostCovering * setup.grid->x)
    setup.grid = Dim3{static_cast<uint32_t>(blocks)};
}

// Or fewer, where the file has room for the results of no more.
void keep_within_buffers(Setup& setup, const Probe& probe) {
  const auto is_of_file = [&](const std::string& name) { return origin_of(setup, name) == Origin::kFile; };
  if (!setup.file_launch || setup.grid->volume() != setup.grid->x ||
      std::ranges::none_of(setup.buffers | std::views::keys, is_of_file))
    return;
  std::set<uint32_t> overrun;
  for (Setup trial = setup; trial.grid->x > 0; --trial.grid->x) {
    const std::optional<Run> run = probe.trace_roomily(trial);
    if (!run) return;
    std::set<uint32_t> outgrown = analysis::outgrown_buffers(*run, UINT64_MAX);
    std::erase_if(outgrown, [&](uint32_t region) { return !is_of_file(run->code().regions[region].name); });
    overrun.insert(outgrown.begin(), outgrown.end());
    if (!outgrown.empty()) continue;
    // Where these leave a part out, the block that is missing has a fault to show.
    const auto is_filled = [&](uint32_t region) {
      return end_of(*run, region) == run->trace.layout.regions[region].elements;
    };
    if (std::ranges::all_of(overrun, is_filled)) setup.grid = trial.grid;
    return;
  }
}

}  // namespace

void settle_unsized_grid(Setup& setup, const Program& program, const Axes& axes, const Probe& probe) {
  separate_blocks(setup, program, probe);
  fill_rows(setup, probe);
  keep_within_buffers(setup, probe);
  cover_buffers(setup, axes, probe);
}

}  // namespace warplens::app
