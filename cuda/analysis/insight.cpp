#include "cuda/analysis/insight.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "cuda/analysis/words.h"

namespace warplens::analysis {
namespace {

constexpr uint64_t kBlocksAtOnce = 2048, kMostReads = 64;

// The first of a warp that diverged. After the grid's start, its end is searched: that is where guards split.
uint32_t divergent_thread(const Run& run) {
  const BlockRange& traced = run.trace.traced;
  const uint64_t pieces = ceil_div(traced.count, kBlocksAtOnce);
  for (uint64_t read = 0; run.trace.blocks.divergent_warps > 0 && read < std::min(pieces, kMostReads); ++read) {
    uint64_t block = traced.first + (pieces - read) % pieces * kBlocksAtOnce;
    for (const BlockRecord& record : run.block_records(block, std::min(kBlocksAtOnce, traced.end() - block))) {
      if (record.divergent_warps != 0)
        return block * run.geometry().block.volume() + std::countr_zero(record.divergent_warps) * kWarpSize;
      ++block;
    }
  }
  return traced.first * run.geometry().block.volume();
}

std::string whole(double number) { return grouped(static_cast<uint64_t>(number)); }

}  // namespace

Insight::Insight(std::shared_ptr<const Run> traced)
    : run(std::move(traced)),
      counts(tally(*run)),
      found(findings(*run)),
      hints(analysis::hints(*run, counts)),
      arrays(arrays_of(*run)),
      notable_thread(found.empty() ? divergent_thread(*run) : found[0].thread) {}

const ArrayInfo* Insight::array_named(std::string_view name) const {
  const auto named = std::ranges::find(arrays, name, &ArrayInfo::name);
  if (named == arrays.end()) return nullptr;
  const uint32_t owner = run->map_of(named->region);
  return owner == named->region ? &*named : &*std::ranges::find(arrays, owner, &ArrayInfo::region);
}

std::vector<Difference> differences(const Insight& before, const Insight& after) {
  std::vector<Difference> all;
  const auto compare = [&](const char* name, std::string (*text)(double), auto measure) {
    const auto first = static_cast<double>(measure(before)), second = static_cast<double>(measure(after));
    if (first == 0 && second == 0) return;
    const std::string ratio = first == 0 ? "new" : fmt::format("×{:.3g}", second / first);
    all.push_back({name, text(first), text(second), first == second ? "" : ratio});
  };
  if (before.timing && after.timing && !before.timing->is_too_short() && !after.timing->is_too_short()) {
    compare("time, optimized", duration, [](const Insight& one) { return one.timing->median; });
  }
  compare("threads", whole, [](const Insight& one) { return one.run->threads(); });
  compare("occupancy", percent, [](const Insight& one) { return one.run->occupancy().fraction; });
  // The counts of some blocks say nothing about two whole launches.
  if (before.run->is_partial() || after.run->is_partial()) return all;
  compare("divergent warps", whole, [](const Insight& one) { return one.run->trace.blocks.divergent_warps; });
  compare("warp instructions", whole, [](const Insight& one) { return one.counts.totals.instructions; });
  compare("lane efficiency", percent, [](const Insight& one) { return one.counts.totals.lane_efficiency(); });
  compare("global sectors", whole, [](const Insight& one) { return one.counts.totals.of(Space::kGlobal).passes; });
  compare("shared wavefronts", whole, [](const Insight& one) { return one.counts.totals.of(Space::kShared).passes; });
  return all;
}

}  // namespace warplens::analysis
