#include "cuda/analysis/explain.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "cuda/analysis/counts.h"
#include "cuda/analysis/words.h"

namespace warplens::analysis {
namespace {

constexpr size_t kMostLinesNamed = 3, kMostBlocksNamed = 4, kMostRunsNamed = 4, kMostInputsNamed = 5;

std::string_view verb(Direction direction) { return direction == Direction::kRead ? "read" : "written"; }

// One assignment of a struct may take an access for each member.
std::string times(uint64_t count, const DataType& type, bool is_most = false) {
  const std::string most = is_most ? "up to " : "";
  if (count > 1 && type.fields.size() > 1) return fmt::format("in {}{} accesses", most, grouped(count));
  return most + (count == 1 ? "once" : (count == 2 ? "twice" : counted(count, "time")));
}

std::string on_lines(const Run& run, uint32_t region, Direction direction) {
  const std::vector<Location> lines = lines_touching(run, region, direction);
  if (lines.empty() || lines.size() > kMostLinesNamed) return "";
  std::string text = " on " + line_text(run.code(), lines[0]);
  for (size_t index = 1; index < lines.size(); ++index) text += fmt::format(" or {}", lines[index].line);
  return text;
}

std::string index_formula(const Geometry& geometry, uint32_t thread, int dimensions) {
  const ThreadPlace place = place_of(thread, geometry);
  const Dim3 block = unflatten(place.block, geometry.grid), within = unflatten(place.thread, geometry.block);
  std::vector<std::string> parts;
  parts.reserve(dimensions);
  for (int axis = 0; axis < dimensions; ++axis) {
    parts.push_back(fmt::format("{} = {}*{} + {}", dimensions == 1 ? 'i' : "xyz"[axis], block[axis],
                                geometry.block[axis], within[axis]));
  }
  return fmt::format("{}", fmt::join(parts, "   "));
}

void explain_owners(std::vector<std::string>& lines, const Run& run, const ArrayMap& map, Direction direction,
                    const Owners& owners) {
  const Geometry& geometry = run.geometry();
  const std::string what =
      fmt::format("{}{}{}", verb(direction), owners.count == 1 ? "" : " " + times(owners.count, map.info.type),
                  on_lines(run, map.info.region, direction));
  if (owners.lowest != owners.highest) {
    lines.push_back(what + " by several threads,");
    lines.push_back("from " + thread_text(owners.lowest, geometry));
    lines.push_back("to " + thread_text(owners.highest, geometry));
    return;
  }
  const ThreadPlace place = place_of(owners.lowest, geometry);
  lines.push_back(fmt::format("{} by thread {}", what, index_text(place.thread, geometry.block)));
  lines.push_back(
      fmt::format("of block {}: warp {}, lane {}", index_text(place.block, geometry.grid), place.warp(), place.lane()));
}

// "0-15, 32", or in a block of more dimensions "(0,0)-(15,0)".
std::string runs_text(const std::set<uint32_t>& threads, const Dim3& block) {
  std::vector<Range> pieces;
  pieces.reserve(threads.size());
  for (const uint32_t thread : threads) pieces.push_back({thread, thread + 1});
  std::vector<std::string> parts;
  for (const Range& run : as_ranges(pieces)) {
    if (parts.size() == kMostRunsNamed)
      return fmt::format("{} … {}", fmt::join(parts, ", "), index_text(*threads.rbegin(), block));
    parts.push_back(index_text(run.first, block) +
                    (run.end - run.first == 1 ? "" : "–" + index_text(run.end - 1, block)));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace

std::string array_caption(const ArrayMap& map, Direction direction) {
  if (!map.info.detour.empty()) return map.info.detour;
  const TouchSurvey& survey = map.trace.survey.of(direction);
  const uint64_t elements = map.layout.elements;
  std::string what = fmt::format("{} {}", map.is_replayed ? "not yet" : "never", verb(direction));
  if (survey.touched > 0) {
    const bool is_even = survey.accesses == survey.touched * survey.max_count;
    what = fmt::format("{} {} {}",
                       survey.touched == elements ? "each element"
                                                  : fmt::format("{} of {}", grouped(survey.touched), grouped(elements)),
                       verb(direction), times(survey.max_count, map.info.type, !is_even));
  }
  const std::string space = map.info.space == Space::kGlobal ? "" : fmt::format("{} ", name_of(map.info.space));
  return fmt::format("{}{} {} · {}", space, map.info.type.name, shape_text(map.info.shape), what);
}

Explanation explain_element(const Run& run, const ArrayMap& map, Direction direction, uint64_t element) {
  if (!map.info.detour.empty()) return {fmt::format("{} is {}", map.info.name, map.info.detour)};
  Explanation explanation{element_text(map.info.name, map.info.shape, static_cast<int64_t>(element))};
  if (map.info.shape.size() > 1) explanation.aside = "element " + grouped(element);
  const Direction other = direction == Direction::kRead ? Direction::kWrite : Direction::kRead;
  const Owners owners = map.owners(direction, element, 1)[0], others = map.owners(other, element, 1)[0];
  if (!map.info.type.fields.empty() && (!map.is_replayed || owners.count + others.count > 0)) {
    explanation.title += " = " + value_text(map.values(element, 1).data(), map.info.type);
  }
  if (const Comparison* comparison = map.is_replayed ? nullptr : run.comparison_of(map.info.region);
      comparison != nullptr && run.arena->read_array<uint8_t>(comparison->marks + element, 1)[0] != 0) {
    const auto wanted =
        run.arena->read_array<uint8_t>(comparison->expected + element * map.info.type.bytes, map.info.type.bytes);
    explanation.lines.push_back(
        fmt::format("should be {}, by {}", value_text(wanted.data(), map.info.type), comparison->source));
  }
  if (owners.count == 0) explanation.lines.push_back(fmt::format("not {} by any thread", verb(direction)));
  if (owners.count > 0) explain_owners(explanation.lines, run, map, direction, owners);
  if (others.count > 0) explain_owners(explanation.lines, run, map, other, others);
  if (owners.count > 0 && !map.trace.survey.of(direction).off_grid) {
    explanation.formula = index_formula(run.geometry(), owners.lowest, std::min<int>(map.info.shape.size(), 3));
  }
  return explanation;
}

Explanation explain_thread(const Geometry& geometry, uint32_t thread) {
  const ThreadPlace place = place_of(thread, geometry);
  return {thread_text(thread, geometry),
          "id " + grouped(thread),
          {fmt::format("number {} in its block: warp {}, lane {}", place.thread, place.warp(), place.lane())},
          index_formula(geometry, thread, dimensions_used(geometry))};
}

std::optional<Visits> visits_to(const Run& run, const Replay* replay, const ArrayInfo& array, uint64_t element) {
  Visits visits;
  if (array.region < run.code().buffer_count) {
    if (run.watched != ElementRef{array.region, element}) return std::nullopt;
    for (const WatchRecord& record : run.trace.watched) {
      visits.all.push_back({record.thread, run.code().sites[record.site].kind, run.code().sites[record.site].location});
    }
    visits.is_cut = run.trace.watched_count > visits.all.size();
    return visits;
  }
  if (replay == nullptr) return std::nullopt;
  const uint32_t first_thread = replay->focus.block * run.geometry().block.volume();
  for_each_touch(run, *replay, [&](const Touch& touch) {
    const auto overlap = array.overlap(touch);
    if (!overlap || element < overlap->first || element >= overlap->second) return;
    visits.all.push_back({first_thread + touch.thread, touch.site.kind, touch.site.location});
  });
  std::ranges::stable_sort(visits.all, {}, &Visit::thread);
  visits.is_cut = replay->focus.is_cut;
  return visits;
}

std::vector<Input> inputs_of(const Run& run, const Replay& replay, const ArrayInfo& array, uint64_t element) {
  const auto writes = [&](const Touch& touch) { return writes_memory(touch.site.kind) && array.overlap(touch); };
  const auto writes_it = [&](const Touch& touch) {
    return writes(touch) && array.overlap(touch)->first <= element && element < array.overlap(touch)->second;
  };
  std::optional<uint32_t> writer;
  for_each_touch(run, replay, [&](const Touch& touch) { writer = writes_it(touch) ? touch.thread : writer; });
  const std::vector<ArrayInfo> arrays = arrays_of(run);
  std::vector<Input> inputs, since_last_write;
  for_each_touch(run, replay, [&](const Touch& touch) {
    if (touch.thread != writer) return;
    if (writes_it(touch)) std::ranges::move(since_last_write, std::back_inserter(inputs));
    if (writes(touch)) since_last_write.clear();
    for (const ArrayInfo& from :
         touch.site.kind == SiteKind::kLoad ? std::span(arrays) : std::span<const ArrayInfo>{}) {
      const auto overlap = from.overlap(touch);
      if (!overlap || from.type.fields.empty()) continue;
      const uint64_t within = (touch.offset - from.offset) % from.type.bytes;
      if (const auto field = std::ranges::find(from.type.fields, within, &Field::offset);
          touch.site.bytes % from.type.bytes != 0) {
        if (field == from.type.fields.end() || bytes_of(field->scalar) > touch.site.bytes) continue;
        since_last_write.push_back(
            {from.name, overlap->first,
             element_text(from.name, from.shape, static_cast<int64_t>(overlap->first)) + "." + field->name,
             number_text(touch.value, field->scalar), touch.site.location});
        continue;
      }
      if (within != 0) continue;
      for (uint64_t read = overlap->first; read < overlap->second; ++read) {
        since_last_write.push_back({from.name, read, element_text(from.name, from.shape, static_cast<int64_t>(read)),
                                    value_text(touch.value + (read - overlap->first) * from.type.bytes, from.type),
                                    touch.site.location});
      }
    }
  });
  return inputs;
}

std::vector<std::string> describe_inputs(const Run& run, const std::vector<Input>& inputs) {
  std::map<std::pair<Location, std::string>, std::vector<std::string>> groups;
  for (const Input& input : inputs) groups[{input.location, input.array}].push_back(input.name + " = " + input.value);
  std::vector<std::string> lines;
  for (auto& [key, reads] : groups) {
    lines.push_back(fmt::format("{} {} on {}:", lines.empty() ? "Before writing it, its thread read" : "And",
                                counted(reads.size(), "value"), line_text(run.code(), key.first)));
    if (reads.size() > kMostInputsNamed) reads.erase(reads.begin() + kMostInputsNamed - 1, reads.end() - 1)[-1] = "…";
    lines.push_back(fmt::format("  {}", fmt::join(reads, ", ")));
  }
  return lines;
}

std::vector<std::string> describe_visits(const Run& run, const Visits& visits) {
  const Geometry& geometry = run.geometry();
  std::map<std::pair<Location, SiteKind>, std::map<uint32_t, std::set<uint32_t>>> groups;
  for (const Visit& visit : visits.all) {
    const ThreadPlace place = place_of(visit.thread, geometry);
    groups[{visit.location, visit.kind}][place.block].insert(place.thread);
  }
  std::vector<std::string> lines;
  for (const auto& [key, blocks] : groups) {
    uint64_t threads = 0;
    for (const auto& entry : blocks) threads += entry.second.size();
    const std::string_view did =
        key.second == SiteKind::kLoad ? "Read" : (key.second == SiteKind::kStore ? "Written" : "Updated atomically");
    lines.push_back(fmt::format("{} on {} by {}{}:", did, line_text(run.code(), key.first),
                                visits.is_cut ? "at least " : "", counted(threads, "thread")));
    size_t named = 0;
    for (const auto& [block, members] : blocks) {
      if (named++ == kMostBlocksNamed) {
        lines.push_back("  and " + counted(blocks.size() - kMostBlocksNamed, "more block"));
        break;
      }
      lines.push_back(
          fmt::format("  block {}: {}", index_text(block, geometry.grid), runs_text(members, geometry.block)));
    }
  }
  if (lines.empty()) lines.emplace_back("No thread touched it.");
  return lines;
}

}  // namespace warplens::analysis
