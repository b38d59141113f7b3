#include "cuda/analysis/arrays.h"

#include <algorithm>
#include <cstring>

namespace warplens::analysis {
namespace {

void add_local_arrays(std::vector<ArrayInfo>& arrays, const Run& run, uint32_t region) {
  const Region& frame = run.code().regions[region];
  for (const FrameArray& array : run.program->frame_arrays) {
    if (array.variable.symbol != frame.symbol) continue;
    arrays.push_back(
        {array.variable.name, Space::kLocal, array.variable.type, array.variable.shape, region, array.offset});
  }
  // The optimizer lays a frame out anew, and does not say how.
  const uint64_t words = run.trace.layout.regions[region].bytes / 4;
  if (run.program->build == Build::kOptimized && words > 0) {
    arrays.push_back({"frame", Space::kLocal, {"word", 4, {{"", 0, Scalar::kU32}}}, {words}, region});
  }
}

void note_touch(const ArrayMap& map, TouchSurvey& survey, Direction direction, uint64_t element, uint32_t thread) {
  const Touches touches = map.layout.touches_in(map.arena->data(), direction);
  const bool was_crowded = touches.count[element] > 0 && touches.lowest(element) != touches.highest[element];
  survey.accesses += 1;
  survey.touched += touches.count[element]++ == 0 ? 1 : 0;
  survey.max_count = larger(survey.max_count, touches.count[element]);
  survey.off_grid = survey.off_ids = true;
  touches.not_lowest[element] = larger(touches.not_lowest[element], ~thread);
  touches.highest[element] = larger(touches.highest[element], thread);
  survey.crowded += !was_crowded && touches.lowest(element) != touches.highest[element] ? 1 : 0;
}

}  // namespace

std::optional<std::pair<uint64_t, uint64_t>> ArrayInfo::overlap(const Touch& touch) const {
  const uint64_t bytes = element_count(shape) * type.bytes;
  if (touch.region != region || touch.offset < offset || touch.offset - offset + touch.site.bytes > bytes)
    return std::nullopt;
  return std::pair((touch.offset - offset) / type.bytes,
                   (touch.offset - offset + touch.site.bytes - 1) / type.bytes + 1);
}

std::vector<ArrayInfo> arrays_of(const Run& run) {
  std::vector<ArrayInfo> arrays;
  const std::vector<Region>& regions = run.code().regions;
  for (uint32_t index = 0; index < regions.size(); ++index) {
    const Region& region = regions[index];
    if (!region.is_users || region.space == Space::kLocal) continue;
    const Detour* detour = run.detour_of(index);
    arrays.push_back({region.name, region.space, region.type, run.shape_of(index), index, 0,
                      detour != nullptr ? detour->text() : ""});
  }
  for (uint32_t index = 0; index < regions.size(); ++index) {
    if (regions[index].space == Space::kLocal) add_local_arrays(arrays, run, index);
  }
  return arrays;
}

std::vector<Owners> ArrayMap::owners(Direction direction, uint64_t first, uint64_t count) const {
  return read_owners(*arena, layout, trace.survey, direction, first, count);
}

std::vector<uint8_t> ArrayMap::values(uint64_t first, uint64_t count) const {
  return arena->read_array<uint8_t>(layout.values + first * layout.element_bytes, count * layout.element_bytes);
}

ArrayMap launch_map(const Run& run, const ArrayInfo& info) {
  return {info, run.trace.layout.regions[info.region], run.trace.buffers.at(info.region), run.arena};
}

ArrayMap replayed_map(const Run& run, const Replay& replay, const ArrayInfo& info, uint32_t step, uint32_t thread) {
  ArrayMap map{.info = info, .trace = {info.shape}, .is_replayed = true};
  RegionLayout& layout = map.layout;
  layout.elements = element_count(info.shape);
  layout.element_bytes = info.type.bytes;
  layout.touches = round_up<uint64_t>(layout.elements * layout.element_bytes + 1, 8);
  layout.plane_bytes = layout.elements * sizeof(uint32_t);
  map.arena = make_host_arena(layout.touches + 6 * layout.plane_bytes);

  BufferSurvey& survey = map.trace.survey;
  const uint32_t first_thread = replay.focus.block * run.geometry().block.volume();
  for_each_touch(run, replay, [&](const Touch& touch) {
    const auto elements = info.overlap(touch);
    if (!elements || touch.step > step || (info.space == Space::kLocal && touch.thread != thread)) return;
    std::memcpy(map.arena->data() + touch.offset - info.offset, touch.value, touch.site.bytes);
    for (uint64_t element = elements->first; element < elements->second; ++element) {
      if (reads_memory(touch.site.kind))
        note_touch(map, survey.reads, Direction::kRead, element, first_thread + touch.thread);
      if (writes_memory(touch.site.kind))
        note_touch(map, survey.writes, Direction::kWrite, element, first_thread + touch.thread);
      if (info.type.fields.empty()) continue;
      const Field& field = info.type.fields[0];
      const double value = load_number(map.arena->data() + element * info.type.bytes + field.offset, field.scalar);
      if (std::isfinite(value)) survey.merge({.lowest_value = value, .highest_value = value});
    }
  });
  return map;
}

std::vector<Range> as_ranges(std::vector<Range> pieces) {
  std::ranges::sort(pieces, {}, &Range::first);
  std::vector<Range> ranges;
  for (const Range& piece : pieces) {
    if (ranges.empty() || piece.first > ranges.back().end) ranges.push_back(piece);
    ranges.back().end = std::max(ranges.back().end, piece.end);
  }
  return ranges;
}

std::vector<Range> touched_by(const Run& run, const Replay& replay, const ArrayInfo& info, Range threads,
                              uint32_t step) {
  std::vector<Range> pieces;
  for_each_touch(run, replay, [&](const Touch& touch) {
    if (touch.thread < threads.first || touch.thread >= threads.end || touch.step > step) return;
    if (const auto elements = info.overlap(touch)) pieces.push_back({elements->first, elements->second});
  });
  return as_ranges(std::move(pieces));
}

}  // namespace warplens::analysis
