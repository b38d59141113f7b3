#include "cuda/analysis/timeline.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace warplens::analysis {
namespace {

std::vector<BlockSpan> measured_spans(const std::vector<BlockRecord>& records, uint32_t first_start) {
  std::vector<BlockSpan> spans;
  for (const BlockRecord& record : records) {
    const auto since_start = [&](uint32_t ticks) { return uint64_t{ticks - first_start} << kTickShift; };
    const bool has_run = record.not_start != 0 && record.end >= ~record.not_start;
    spans.push_back(has_run ? BlockSpan{record.sm, 0, since_start(~record.not_start), since_start(record.end + 1)}
                            : BlockSpan{});
  }
  // The hardware does not name a block's slot: each gets the first that is free.
  std::vector<uint32_t> order(spans.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](uint32_t block) { return spans[block].start; });
  std::map<uint32_t, std::vector<uint64_t>> free_at;
  for (const uint32_t block : order) {
    BlockSpan& span = spans[block];
    std::vector<uint64_t>& slots = free_at[span.sm];
    span.slot = std::ranges::find_if(slots, [&](uint64_t time) { return time <= span.start + (1 << kTickShift); }) -
                slots.begin();
    slots.resize(std::max<size_t>(slots.size(), span.slot + 1));
    slots[span.slot] = span.end;
  }
  return spans;
}

}  // namespace

Timeline timeline_of(const Run& run, uint32_t toy_sms) {
  const auto records = run.block_records(run.trace.traced.first, std::min(run.trace.traced.count, kMaxTimelineBlocks));
  Timeline timeline{.is_measured = run.trace.engine == EngineKind::kGpu && toy_sms == 0};
  if (timeline.is_measured) {
    timeline.blocks = measured_spans(records, run.trace.blocks.first_start);
  } else {
    BlockScheduler scheduler({toy_sms != 0 ? toy_sms : run.card.sm_count, std::max(run.occupancy().blocks_per_sm, 1U)});
    for (const BlockRecord& record : records) timeline.blocks.push_back(scheduler.place(record.instructions));
  }
  uint64_t last_start = 0;
  for (const BlockSpan& span : timeline.blocks) {
    timeline.sms = std::max(timeline.sms, span.sm + 1);
    timeline.slots = std::max(timeline.slots, span.slot + 1);
    timeline.end = std::max(timeline.end, span.end);
    last_start = std::max(last_start, span.start);
  }
  std::map<std::pair<uint32_t, uint32_t>, uint64_t> done_at;
  for (const BlockSpan& span : timeline.blocks)
    done_at[{span.sm, span.slot}] = std::max(done_at[{span.sm, span.slot}], span.end);
  for (const auto& [slot, time] : done_at) {
    if (timeline.end > 0) timeline.tail = std::max(timeline.tail, 1 - 1.0 * std::max(time, last_start) / timeline.end);
  }
  return timeline;
}

}  // namespace warplens::analysis
