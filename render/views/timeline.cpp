// Blocks on SMs against time, over the map that they fill.

#include "cuda/analysis/timeline.h"

#include <fmt/format.h>

#include "cuda/analysis/words.h"
#include "render/views/maps.h"
#include "render/views/views.h"

namespace warplens::render {
namespace {

using analysis::Timeline;

std::string time_text(const Timeline& timeline, uint64_t time) {
  return timeline.is_measured ? analysis::duration(static_cast<double>(time) * 1e-9)
                              : analysis::counted(time, "warp instruction");
}

analysis::Headline headline_of(const Timeline& timeline, const Subject& subject) {
  const uint32_t sms = subject.view.toy_sms.value_or(subject.run.card.sm_count);
  const uint64_t blocks = subject.geometry.grid.volume();
  if (subject.run.is_partial()) {
    return {analysis::grouped(timeline.blocks.size()),
            fmt::format("of {} are shown, alone on the card.", analysis::counted(blocks, "block"))};
  }
  if (blocks < sms) {
    return {fmt::format("{} of {}", blocks, sms),
            fmt::format("SMs get a block. Use more blocks{}.",
                        subject.view.toy_sms ? "" : ", or look at a toy card with few SMs")};
  }
  if (!timeline.is_measured && timeline.blocks.back().start == 0) {
    return {"1 wave", "All blocks fit on the card at once, so none waits for a slot."};
  }
  if (blocks > timeline.blocks.size()) {
    return {analysis::grouped(timeline.blocks.size()),
            fmt::format("of {} are shown: the first ones.", analysis::counted(blocks, "block"))};
  }
  return {analysis::percent(timeline.tail),
          "of the time is the tail, in which no block is left to fill a free slot. More waves shrink it."};
}

void draw_blocks(Pen& pen, Rect area, const Timeline& timeline, uint64_t now, const Subject& subject) {
  // The hardware spreads a few blocks over SMs that are far apart, so only the SMs in use get a row.
  std::vector<uint32_t> row_of(timeline.sms), sms;
  for (const BlockSpan& span : timeline.blocks) row_of[span.sm] = 1;
  for (uint32_t sm = 0; sm < timeline.sms; ++sm) {
    if (std::exchange(row_of[sm], sms.size()) != 0) sms.push_back(sm);
  }
  const Rect names = area.take_left(52);
  const float row = std::min(area.h / static_cast<float>(sms.size()), 48.0F * static_cast<float>(timeline.slots) + 4);
  const float gap = row > 8 ? 3 : 0, slot = (row - gap) / static_cast<float>(timeline.slots);
  const auto every = static_cast<size_t>(std::ceil(14 / row));
  for (size_t index = 0; index < sms.size(); ++index) {
    const float top = area.y + row * static_cast<float>(index);
    pen.fill({area.x, top, area.w, row - gap}, mix(pen.theme.paper, pen.theme.raised, 150));
    if (index % every == 0) pen.text({names.x, top + row / 2}, fmt::format("SM {}", sms[index]), pen.tick());
  }
  const auto x_of = [&](uint64_t time) {
    return area.x + area.w * static_cast<float>(1.0 * time / std::max<uint64_t>(timeline.end, 1));
  };
  // Blocks too thin to see are drawn once for each spot.
  const auto spots_across = static_cast<size_t>(area.w / 3) + 2;
  std::vector<bool> is_drawn(spots_across * (static_cast<size_t>(area.h) + 2));
  for (uint32_t index = 0; index < timeline.blocks.size(); ++index) {
    const auto block = static_cast<uint32_t>(subject.run.trace.traced.first + index);
    const BlockSpan& span = timeline.blocks[index];
    Rect box{x_of(span.start),
             area.y + row * static_cast<float>(row_of[span.sm]) + slot * static_cast<float>(span.slot),
             x_of(span.end) - x_of(span.start), slot};
    const size_t spot = static_cast<size_t>(box.y - area.y) * spots_across + static_cast<size_t>((box.x - area.x) / 3);
    if ((box.w < 3 || box.h < 1) && is_drawn[spot]) continue;
    is_drawn[spot] = true;
    box = {box.x, box.y, box.w > 6 ? box.w - 1 : std::min(std::max(box.w, 3.0F), area.right() - box.x),
           std::max(box.h - (box.h > 4 ? 1 : 0), 1.0F)};
    const Color color =
        span.start <= now ? subject.block_color(block) : mix(pen.theme.paper, subject.block_color(block), 60);
    pen.fill(box, color, box.h > 8 ? 2 : 0);
    if (box.h >= 10)
      pen.label(box, analysis::index_text(block, subject.geometry.grid), color, box.h > 24 && box.w > 44 ? 15 : 10);
    if (subject.view.selection.scope != Scope::kNone && block == subject.selected.block) pen.highlight(box);
    if (!pen.hovers(box)) continue;
    pen.tooltip = {.title = "block " + analysis::index_text(block, subject.geometry.grid),
                   .aside = fmt::format("SM {}", span.sm),
                   .lines = {"runs for " + time_text(timeline, span.end - span.start)}};
    if (pen.pointer.clicks) subject.select(Scope::kBlock, block, 0);
  }
  const float bottom = area.y + row * static_cast<float>(sms.size());
  if (now < timeline.end) pen.line({x_of(now), area.y - 3}, {x_of(now), bottom + 3}, pen.theme.text, 2);
  pen.text({area.x, bottom + 10}, "0", pen.tick());
  pen.text({area.right(), bottom + 10}, time_text(timeline, timeline.end), pen.tick(), Align::kRight);
}

}  // namespace

void draw_timeline(Pen& pen, Rect area, const Subject& subject) {
  const View& view = subject.view;
  const Timeline timeline = analysis::timeline_of(subject.run, view.toy_sms.value_or(0));
  const auto now = static_cast<uint64_t>(static_cast<double>(timeline.end) * view.moment);
  pen.banner(area, headline_of(timeline, subject));
  area = area.inset(0, 6);
  if (const analysis::ArrayInfo* buffer = main_buffer(subject); buffer != nullptr && area.w > 560) {
    std::vector<analysis::Range> finished;
    for (uint64_t index = 0; view.moment < 1 && index < timeline.blocks.size(); ++index) {
      const uint64_t block = subject.run.trace.traced.first + index;
      if (timeline.blocks[index].end <= now) finished.push_back({block, block + 1});
    }
    draw_map_of_blocks(pen, area.take_right(area.w * 0.38F), subject, *buffer,
                       view.moment < 1 ? std::optional(analysis::as_ranges(finished)) : std::nullopt);
    area.take_right(20);
  }
  const std::string card =
      view.toy_sms ? "a toy card of " + analysis::counted(*view.toy_sms, "SM") : "the " + subject.run.card.title;
  pen.section(area, "Each SM's blocks",
              timeline.is_measured ? "measured, with the recorder slowing each block" : "modeled, on " + card);
  area.take_bottom(20);
  draw_blocks(pen, area, timeline, now, subject);
}

}  // namespace warplens::render
