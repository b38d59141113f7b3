#include "cuda/trace/recording.h"

#include <algorithm>

#include "cuda/trace/printing.h"

namespace warplens {
namespace {

template <class T>
void append_up_to(std::vector<T>& into, const std::vector<T>& more, size_t limit) {
  into.insert(into.end(), more.begin(), more.begin() + std::min(more.size(), limit - into.size()));
}

BufferSurveyJob survey_job(const Recording& recording, const Code& code, const Launch& launch,
                           const RegionLayout& layout, uint32_t region, uint8_t* arena) {
  const auto touches = [&](Direction direction) {
    return may_have_touched(recording, code, region, direction) ? layout.touches_in(arena, direction) : Touches{};
  };
  BufferSurveyJob job{.reads = touches(Direction::kRead),
                      .writes = touches(Direction::kWrite),
                      .count = layout.elements,
                      .element_bytes = layout.element_bytes,
                      .extent = extent_of(launch.buffers[region].shape),
                      .geometry = launch.geometry};
  if (const auto& fields = code.regions[region].type.fields; !fields.empty()) {
    job.values = arena + layout.values + fields[0].offset;
    job.scalar = fields[0].scalar;
  }
  return job;
}

void measure_margins(BufferTrace& buffer, const RegionLayout& layout, const Arena& arena) {
  const auto marks = arena.read_array<uint8_t>(layout.margins, 2 * kMargin);
  for (uint32_t distance = 1; distance <= kMargin; ++distance) {
    if (marks[kMargin - distance] != 0) buffer.refused_before = distance;
    if (marks[kMargin + distance - 1] != 0) buffer.refused_after = distance;
  }
}

// The engines do not count these: each runs whenever its segment does.
void count_fixed_frame_accesses(Trace& trace, const Code& code) {
  for (size_t index = 0; index < code.sites.size(); ++index) {
    const Site& site = code.sites[index];
    if (!site.frame_offset) continue;
    const SegmentCounts& counts = trace.segments[site.segment];
    trace.traffic[index][static_cast<size_t>(Space::kLocal)] = {
        .requests = counts.executions, .bytes = (kWarpSize * counts.executions - counts.idle_lanes) * site.bytes};
  }
}

}  // namespace

void add_counts(SegmentCounts& into, const SegmentCounts& other) {
  into.executions += other.executions;
  into.idle_lanes += other.idle_lanes;
  into.padding_lanes += other.padding_lanes;
  into.divergent += other.divergent;
}

void add_counts(Traffic& into, const Traffic& other) {
  into.requests += other.requests;
  into.passes += other.passes;
  into.bytes += other.bytes;
  into.regions |= other.regions;
}

void add_counts(SiteTraffic& into, const SiteTraffic& other) {
  for (int space = 0; space < kSpaces; ++space) add_counts(into.in[space], other.in[space]);
}

Recording::Recording(const Code& code)
    : segments(code.segments.size()), traffic(code.sites.size()), faults(code.sites.size() * kRefusals) {}

void Recording::merge(const Recording& other) {
  for (size_t segment = 0; segment < segments.size(); ++segment) add_counts(segments[segment], other.segments[segment]);
  for (size_t site = 0; site < traffic.size(); ++site) add_counts(traffic[site], other.traffic[site]);
  for (size_t index = 0; index < faults.size(); ++index) {
    FaultRecord& mine = faults[index];
    const FaultRecord& theirs = other.faults[index];
    const uint64_t count = mine.count + theirs.count;
    if (mine.count == 0 || theirs.not_thread > mine.not_thread) mine = theirs;
    mine.count = count;
  }
  append_up_to(prints, other.prints, kMaxPrintRecords);
  append_up_to(watched, other.watched, kMaxWatchRecords);
  print_calls += other.print_calls;
  watched_count += other.watched_count;
}

bool may_have_touched(const Recording& recording, const Code& code, uint32_t region, Direction direction) {
  const auto space = static_cast<size_t>(code.regions[region].space);
  for (size_t site = 0; site < code.sites.size(); ++site) {
    if (goes(code.sites[site].kind, direction) && recording.traffic[site].in[space].may_reach(region)) return true;
  }
  return false;
}

Trace finish_trace(Recording recording, const Code& code, const Launch& launch, const Layout& layout,
                   const Arena& arena, const Surveyor& survey) {
  Trace trace{.geometry = launch.geometry, .traced = launch.traced(), .layout = layout};
  for (uint32_t index = 0; index < recording.faults.size(); ++index) {
    const FaultRecord& record = recording.faults[index];
    if (record.count == 0) continue;
    trace.faults.push_back(
        {index / kRefusals, static_cast<Verdict>(index % kRefusals), record.count, ~record.not_thread, record.address});
  }
  for (uint32_t region = 0; region < code.buffer_count; ++region) {
    BufferTrace& buffer = trace.buffers.emplace_back();
    buffer.shape = launch.buffers[region].shape;
    if (layout.has_maps)
      buffer.survey = survey.buffer(survey_job(recording, code, launch, layout.regions[region], region, arena.data()));
    if (!trace.faults.empty()) measure_margins(buffer, layout.regions[region], arena);
  }
  trace.blocks = survey.blocks(
      {reinterpret_cast<const BlockRecord*>(arena.data() + layout.blocks) + trace.traced.first, trace.traced.count});
  trace.segments = std::move(recording.segments);
  for (const SiteTraffic& site : recording.traffic) trace.traffic.push_back(std::to_array(site.in));
  count_fixed_frame_accesses(trace, code);
  trace.output =
      format_output(std::move(recording.prints), recording.print_calls, code, layout, launch.geometry, arena);
  trace.watched = std::move(recording.watched);
  std::ranges::sort(trace.watched);
  trace.watched_count = recording.watched_count;
  return trace;
}

}  // namespace warplens
