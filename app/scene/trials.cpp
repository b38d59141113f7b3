#include "app/scene/trials.h"

#include <algorithm>
#include <cmath>

#include "app/scene/resolve.h"

namespace warplens::app {
namespace {

constexpr uint64_t kMostInspected = 1 << 18;
constexpr uint64_t kSmallestTrial = 1 << 15, kLargestTrial = 1 << 24;
constexpr double kTrialSeconds = 1;

Direction main_direction(const analysis::Run& run, uint32_t region) {
  return run.trace.buffers[region].survey.writes.accesses > 0 ? Direction::kWrite : Direction::kRead;
}

// How often an element and the one below it belong to different blocks, if rows are this long.
uint64_t seams(const std::vector<analysis::Owners>& owners, uint64_t row, const Geometry& geometry) {
  uint64_t count = 0;
  for (uint64_t at = row; at < owners.size(); ++at) {
    count += place_of(owners[at].lowest, geometry).block != place_of(owners[at - row].lowest, geometry).block ? 1 : 0;
  }
  return count;
}

}  // namespace

std::set<uint32_t> outgrown_buffers(const analysis::Run& run, uint64_t limit) {
  std::set<uint32_t> regions;
  for (const Fault& fault : run.trace.faults) {
    const uint32_t region = region_of(fault.address, run.code().region_count);
    if (region == kNoRegion || !run.code().regions[region].is_argument || fault.verdict != Verdict::kOutOfBounds)
      continue;
    const int64_t element = run.trace.layout.regions[region].element_of(fault.address);
    if (element >= 0 && static_cast<uint64_t>(element) < limit) regions.insert(region);
  }
  return regions;
}

std::optional<analysis::Run> Probe::trace(const Setup& setup) const {
  last_.reset();  // so that its memory serves this one
  return tracer_(setup);
}

std::optional<analysis::Run> Probe::trace_roomily(Setup setup) const {
  setup.timeout_seconds = std::min(setup.timeout_seconds, kTrialSeconds);
  setup.guessed.clear();
  setup.file_launch.reset();
  std::erase_if(setup.buffers, [](const auto& entry) { return entry.second == BufferChoice{}; });
  if (!last_ || last_->first != setup) last_.emplace(setup, grow(setup));
  return last_->second;
}

std::optional<analysis::Run> Probe::grow(Setup setup) const {
  std::map<uint32_t, uint64_t> sizes;
  const uint64_t first_size = std::max<uint64_t>(kSmallestTrial, variables_of(setup).at("threads"));
  const Code& code = program_.code;
  for (uint32_t region = 0; region < code.buffer_count; ++region) {
    if (code.regions[region].is_argument && setup.buffers[code.regions[region].name].shape.empty())
      sizes[region] = first_size;
  }
  for (;;) {
    for (const auto& [region, size] : sizes) setup.buffers[code.regions[region].name].shape = {std::to_string(size)};
    std::optional<analysis::Run> run = trace(setup);
    if (!run) return run;
    const uint64_t limit = std::max(kLargestTrial, 64 * first_size);
    std::set<uint32_t> overrun = outgrown_buffers(*run, limit);
    std::erase_if(overrun, [&](uint32_t region) { return !sizes.contains(region) || sizes[region] >= limit; });
    if (overrun.empty()) return run;
    for (const uint32_t region : overrun) sizes[region] *= 8;
  }
}

std::vector<analysis::Owners> leading_owners(const analysis::Run& run, uint32_t region) {
  const Direction direction = main_direction(run, region);
  const uint64_t end = run.trace.buffers[region].survey.of(direction).end;
  return analysis::read_owners(run, region, direction, 0, std::min(end, kMostInspected));
}

uint64_t row_length(const analysis::Run& run, uint32_t region, uint64_t count) {
  const std::vector<analysis::Owners> owners = leading_owners(run, region);
  const Geometry& geometry = run.geometry();
  // A row begins where the blocks start over.
  std::vector<uint64_t> starts;
  Dim3 last;
  for (uint64_t at = 0; at < owners.size() && starts.size() < 3; ++at) {
    if (owners[at].count == 0) continue;
    const Dim3 block = unflatten(place_of(owners[at].lowest, geometry).block, geometry.grid);
    if (starts.empty() || block.x < last.x || block.y < last.y) starts.push_back(at);
    last = block;
  }
  const uint64_t size = count != 0 ? count : run.trace.buffers[region].survey.of(main_direction(run, region)).end;
  const auto side = static_cast<uint64_t>(std::llround(std::sqrt(size)));
  const uint64_t traced = starts.size() > 1 ? starts.back() - starts[starts.size() - 2] : 0;
  const bool is_square = side * side == size;
  for (const uint64_t row :
       {traced, is_square ? side : 0, count != 0 ? uint64_t{geometry.grid.x} * geometry.block.x : 0}) {
    if (row > 3 && count % row == 0 && row != count) return row;
  }
  return 0;
}

void orient(std::vector<std::string>& shape, const analysis::Run& run, uint32_t region, const Variables& variables) {
  const std::vector<analysis::Owners> owners = leading_owners(run, region);
  const auto seams_with = [&](const std::string& row) {
    return seams(owners, evaluate(row, variables), run.geometry());
  };
  // Where a block takes whole rows, the shorter row always has fewer seams, and proves nothing.
  const auto row = static_cast<uint64_t>(evaluate(shape[1], variables));
  const auto block_at = [&](uint64_t at) { return place_of(owners[at].lowest, run.geometry()).block; };
  bool has_whole_rows = owners.size() > row;
  for (uint64_t at = 0; at < owners.size() && has_whole_rows; ++at)
    has_whole_rows = block_at(at) == block_at(at - at % row);
  if (!has_whole_rows && dimensions_used(run.geometry()) > 1 && 3 * seams_with(shape[0]) < 2 * seams_with(shape[1]))
    std::swap(shape[0], shape[1]);
}

}  // namespace warplens::app
