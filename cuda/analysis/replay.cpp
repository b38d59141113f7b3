#include "cuda/analysis/replay.h"

#include <algorithm>
#include <map>

namespace warplens::analysis {
namespace {

constexpr uint64_t kMostCompared = 1 << 18;  // elements of a buffer

struct Cursor {
  uint32_t rows_in_phase = 0;
  bool is_closed = true;  // the next line starts a row even if it is the same
  bool has_trip = false;
};

// Alone, a block does not see what other blocks write, and an atomic's result can differ. That malloc gives it
// other memory does not count.
bool took_other_course(const Run& run, const Replay& replay) {
  using Key = std::pair<uint32_t, Direction>;
  std::map<Key, std::vector<std::pair<uint64_t, uint32_t>>> touched;
  const uint32_t first_thread = replay.focus.block * run.geometry().block.volume();
  for_each_touch(run, replay, [&](const Touch& touch) {
    if (touch.region >= run.code().buffer_count || !run.code().regions[touch.region].is_users) return;
    const Key key{touch.region, writes_memory(touch.site.kind) ? Direction::kWrite : Direction::kRead};
    touched[key].emplace_back(run.trace.layout.regions[touch.region].element_at(touch.offset),
                              first_thread + touch.thread);
  });
  return std::ranges::any_of(touched, [&](const auto& entry) {
    const auto [low, high] = std::ranges::minmax(entry.second);
    const uint64_t first = low.first;
    const auto owners =
        read_owners(run, entry.first.first, entry.first.second, first, std::min(high.first + 1 - first, kMostCompared));
    return std::ranges::any_of(entry.second, [&](const auto& one) {
      if (one.first - first >= owners.size()) return false;
      const Owners& known = owners[one.first - first];
      return known.count == 0 || one.second < known.lowest || one.second > known.highest;
    });
  });
}

}  // namespace

uint32_t Replay::phase_of(uint32_t step) const {
  return std::ranges::upper_bound(phase_starts, step) - phase_starts.begin() - 1;
}

uint32_t Replay::last_step_of(uint32_t phase) const {
  return std::max(phase + 1 < phase_starts.size() ? phase_starts[phase + 1] : steps, 1U) - 1;
}

Replay arrange(Focus focus, const Run& run) {
  Replay replay{.focus = std::move(focus), .phase_starts = {0}};
  replay.rows.resize(warps_per_block(run.geometry().block));
  std::vector<Cursor> cursors(replay.rows.size());
  for (const Event& event : replay.focus.events) {
    std::vector<Row>& rows = replay.rows.at(event.warp);
    Cursor& cursor = cursors[event.warp];
    if (event.kind == Event::Kind::kRelease) {
      replay.phase_starts.push_back(replay.steps);
      std::ranges::fill(cursors, Cursor{});
    } else if (event.kind == Event::Kind::kLine) {
      // Fewer lanes on the same line with no split before them are inside && or a library function. And as
      // written, one side of a split starts with a lone jump that still has the condition's line.
      const bool only_jumps = run.program->build == Build::kWritten && event.index == 1 && cursor.rows_in_phase > 0 &&
                              rows.back().splits && rows.back().location == event.location;
      if (!only_jumps &&
          (cursor.is_closed || rows.back().location != event.location || (event.lanes & ~rows.back().lanes) != 0)) {
        rows.push_back({event.location, event.lanes, 0, replay.phase_starts.back() + cursor.rows_in_phase});
        cursor = {cursor.rows_in_phase + 1, false, cursor.is_closed && cursor.has_trip};
        replay.steps = std::max(replay.steps, rows.back().step + 1);
      }
      rows.back().instructions += event.index;
    } else if (event.kind == Event::Kind::kTrip) {
      cursor.is_closed = std::exchange(cursor.has_trip, true) || cursor.is_closed;
    } else if (!rows.empty() && (event.kind == Event::Kind::kSplit || event.kind == Event::Kind::kBarrier)) {
      (event.kind == Event::Kind::kSplit ? rows.back().splits : rows.back().waits) = true;
      cursor.is_closed = true;
    }
    replay.event_steps.push_back(std::max(rows.empty() ? 0 : rows.back().step, replay.phase_starts.back()));
  }
  replay.took_other_course = run.trace.ending == Ending::kFinished && took_other_course(run, replay);
  return replay;
}

void for_each_touch(const Run& run, const Replay& replay, const std::function<void(const Touch&)>& visit) {
  const Focus& focus = replay.focus;
  for (uint32_t index = 0; index < focus.events.size(); ++index) {
    const Event& event = focus.events[index];
    if (event.kind != Event::Kind::kAccess) continue;
    const LaneAddresses addresses = addresses_of(focus, event);
    for_each_lane(event.lanes & ~event.refused, [&](uint32_t lane) {
      const uint32_t region = region_of(addresses[lane], run.code().region_count);
      visit({index, replay.event_steps[index], event.warp * kWarpSize + lane, focus.sites[event.index], region,
             addresses[lane] - run.trace.layout.regions[region].address, value_of(focus, event, lane)});
    });
  }
}

}  // namespace warplens::analysis
