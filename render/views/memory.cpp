// One request: lines from the lanes to the sectors or banks that serve them.

#include <fmt/format.h>

#include <map>
#include <set>

#include "cuda/analysis/requests.h"
#include "cuda/analysis/words.h"
#include "cuda/trace/text.h"
#include "render/views/views.h"

namespace warplens::render {
namespace {

using analysis::MemoryRequest;

constexpr size_t kMostRequests = 2000;
constexpr float kLaneHeight = 22;

// The chosen one; else the latest at this step; else the most wasteful, on the selected line if that has any.
size_t shown_request(const std::vector<MemoryRequest>& requests, const Subject& subject) {
  const View& view = subject.view;
  if (view.request && !view.step) return std::min<size_t>(*view.request, requests.size() - 1);
  const auto rank = [&](const MemoryRequest& one) {
    const int64_t recency = view.step && one.step <= subject.step() ? one.step : -1;
    return std::tuple(recency, view.request == static_cast<uint32_t>(&one - requests.data()),
                      view.selection.line == one.site.location, one.waste());
  };
  return std::ranges::max_element(requests, {}, rank) - requests.begin();
}

void draw_list(Pen& pen, Rect area, const std::vector<MemoryRequest>& requests, size_t shown, const Subject& subject) {
  pen.section(area, "Its requests",
              requests.size() == kMostRequests ? "the first " + analysis::grouped(kMostRequests)
                                               : std::to_string(requests.size()));
  const size_t room = std::min(requests.size(), static_cast<size_t>(area.h / 21));
  const size_t first = std::min(shown - std::min(shown, room / 2), requests.size() - room);
  if (pen.hovers(area) && pen.pointer.wheel != 0)
    subject.view.request = pen.pointer.wheel < 0 ? shown + 1 : shown - std::min<size_t>(shown, 1);
  for (size_t index = first; index < first + room; ++index) {
    const MemoryRequest& request = requests[index];
    Rect row = area.take_top(21);
    if (index == shown) pen.fill(row.inset(-4, 0), pen.theme.raised, 4);
    if (pen.clicks(row)) {
      subject.select_line(request.site.location);
      subject.view.request = index;
      if (subject.view.step) subject.view.step = request.step;
    }
    pen.text_in(row.take_left(26), std::to_string(request.site.location.line), pen.tick());
    pen.text_in(row.take_right(24), std::to_string(request.passes),
                colored(pen.code(), request.waste() >= 2 ? pen.theme.warning : pen.theme.muted), Align::kRight);
    pen.text_in(row,
                fmt::format("{} {}", access_text(request.site.kind), subject.run.code().regions[request.region].name),
                pen.code());
  }
}

// Draws the lanes and their lines. `target` gives where a lane's line ends, and `color` its color.
template <class Target, class ColorOf>
void draw_lane_lines(Pen& pen, const Rect& lanes, const MemoryRequest& request, const Subject& subject, Target target,
                     ColorOf color) {
  const RegionLayout& layout = subject.run.trace.layout.regions[request.region];
  for (uint32_t lane = 0; lane < kWarpSize; ++lane) {
    const Rect cell = lanes.cell(lane, kWarpSize, 1).inset(1, 0);
    if (!has_lane(request.lanes, lane)) {
      pen.outline(cell.inset(0.5F), pen.theme.line, 1, 3);
      continue;
    }
    const bool stands_out =
        pen.hovers(cell) || (subject.view.selection.scope == Scope::kThread && lane == subject.selected.lane());
    pen.line({cell.center().x, cell.bottom()}, target(lane), stands_out ? pen.theme.text : faded(color(lane), 0.85F),
             stands_out ? 2.5F : 1.4F);
    pen.fill(cell, color(lane), 3);
    pen.label(cell, std::to_string(lane), color(lane), std::min(cell.w * 0.72F, 12.0F));
    if (!pen.hovers(cell)) continue;
    const auto element = static_cast<int64_t>(layout.element_at(request.offsets[lane] - layout.values));
    pen.tooltip = analysis::explain_thread(subject.geometry, subject.selected_id() - subject.selected.lane() + lane);
    pen.tooltip->formula = analysis::element_text(subject.run.code().regions[request.region].name,
                                                  subject.run.shape_of(request.region), element);
    if (pen.pointer.clicks)
      subject.select(Scope::kThread, subject.selected.block, subject.selected.warp() * kWarpSize + lane);
  }
}

void draw_sectors(Pen& pen, Rect area, const MemoryRequest& request, const Subject& subject) {
  std::map<uint64_t, size_t> sectors;  // to their places in the row
  for_each_lane(request.lanes, [&](uint32_t lane) { sectors[request.offsets[lane] / kSectorBytes]; });
  size_t count = 0;
  for (auto& entry : sectors) entry.second = count++;
  const Rect lanes = area.take_top(kLaneHeight);
  area.h = std::min(area.h, 340.0F);
  pen.text_in(area.take_bottom(20),
              request.space == Space::kConstant
                  ? "constant memory serves one address a pass"
                  : (area.w < 420 ? "32-byte sectors; gray is not used"
                                  : "32-byte sectors, by their first byte; gray bytes are moved and not used"),
              pen.note(), Align::kCenter);
  const Rect names = area.take_bottom(18);
  const Rect row = area.take_bottom(std::min(area.h / 4, 52.0F))
                       .inset(count < 4 ? area.w * static_cast<float>(4 - count) / 8 : 0, 0);
  const auto box_of = [&](uint64_t sector) { return row.cell(sectors.at(sector), count, 1, count > 8 ? 3 : 8); };
  const auto bytes_of = [&](uint32_t lane) {
    const Rect box = box_of(request.offsets[lane] / kSectorBytes);
    return Rect{box.x + box.w * static_cast<float>(request.offsets[lane] % kSectorBytes) / kSectorBytes, box.y,
                box.w * static_cast<float>(request.site.bytes) / kSectorBytes, box.h};
  };
  const auto color_of = [&](uint32_t lane) { return hue(sectors.at(request.offsets[lane] / kSectorBytes)); };
  const auto first_byte = [&](uint64_t sector) {
    return std::to_string(
        static_cast<int64_t>(sector * kSectorBytes - subject.run.trace.layout.regions[request.region].values));
  };
  const float widest = count == 0 ? 0 : pen.canvas.text_width(first_byte(sectors.rbegin()->first), pen.tick());
  const size_t every =
      std::bit_ceil(static_cast<size_t>(std::ceil((widest + 10) * static_cast<float>(count) / std::max(row.w, 1.0F))));
  for (const auto& [sector, place] : sectors) {
    const Rect box = box_of(sector);
    pen.fill(box, pen.theme.line, 2);
    if (place % every == 0) pen.text({box.x, names.center().y}, first_byte(sector), pen.tick());
  }
  for_each_lane(request.lanes, [&](uint32_t lane) {
    pen.fill(bytes_of(lane).inset(bytes_of(lane).w > 5 ? 0.5F : 0, 0), color_of(lane));
  });
  draw_lane_lines(
      pen, lanes, request, subject, [&](uint32_t lane) { return Point{bytes_of(lane).center().x, row.y}; }, color_of);
}

void draw_banks(Pen& pen, Rect area, const MemoryRequest& request, const Subject& subject) {
  const Wavefronts passes =
      wavefronts(request.offsets, request.lanes, request.site.bytes, request.site.kind == SiteKind::kLoad);
  const Rect lanes = area.take_top(kLaneHeight);
  const float rows_height = std::min((area.h - 42) * 0.72F, 34.0F * static_cast<float>(passes.count));
  area.take_top(std::min(area.h - 42 - rows_height, 220.0F));
  const Rect names = area.take_top(18);
  area.h = rows_height;
  pen.text_in({area.x, area.bottom() + 4, area.w, 20}, "32 banks of 4-byte words; each row is one pass", pen.note(),
              Align::kCenter);
  const auto color_of = [&](uint32_t lane) { return hue(passes.of_lane.at(lane)); };
  const auto word_of = [&](uint32_t lane) { return request.offsets[lane] / kBankBytes; };
  for (uint32_t bank = 0; bank < kBanks; ++bank) {
    const Rect name = names.cell(bank, kBanks, 1);
    if (name.w >= 16 || bank % 4 == 0) pen.text(name.center(), std::to_string(bank), pen.tick(), Align::kCenter);
    pen.fill(area.cell(bank, kBanks, 1).inset(1, 0), pen.theme.raised, 2);
  }
  std::set<std::pair<uint32_t, uint64_t>> drawn;
  for_each_lane(request.lanes, [&](uint32_t lane) {
    for (uint64_t word = word_of(lane); word < word_of(lane) + ceil_div(request.site.bytes, kBankBytes); ++word) {
      if (!drawn.emplace(passes.of_lane.at(lane), word).second) continue;
      const Rect cell =
          area.cell(passes.of_lane.at(lane) * kBanks + word % kBanks, kBanks, passes.count).inset(1, 0.5F);
      pen.fill(cell, color_of(lane), 2);
      const std::string text = std::to_string(word);
      pen.label(cell, text, color_of(lane),
                std::clamp((cell.w - 1.5F) / (0.6F * static_cast<float>(text.size())), 7.5F, 12.0F));
    }
  });
  draw_lane_lines(
      pen, lanes, request, subject,
      [&](uint32_t lane) { return Point{names.cell(word_of(lane) % kBanks, kBanks, 1).center().x, names.y}; },
      color_of);
}

// The spaces that the launch uses, taken from the bottom.
void draw_traffic(Pen& pen, Rect& area, const Subject& subject) {
  constexpr std::string_view kPasses[] = {"sector", "pass", "", "wavefront"};
  const analysis::Counts& totals = subject.insight.counts.totals;
  std::vector spaces{Space::kGlobal, Space::kShared, Space::kConstant, Space::kLocal};
  std::erase_if(spaces, [&](Space space) { return totals.of(space).requests == 0; });
  const bool is_wide = area.w > 250 * static_cast<float>(spaces.size());
  const Rect row = area.take_bottom(is_wide ? 50 : 68);
  area.take_bottom(6);
  for (size_t index = 0; index < spaces.size(); ++index) {
    Rect box = row.cell(index, spaces.size(), 1, 8);
    pen.fill(box, pen.theme.raised, 6);
    box = box.inset(10, 3);
    const Traffic traffic = totals.of(spaces[index]);
    pen.section(box, fmt::format("{}{}", analysis::name_of(spaces[index]), is_wide ? ", whole launch" : ""),
                analysis::byte_size(traffic.bytes));
    std::string text = analysis::counted(traffic.requests, "request");
    if (traffic.passes > 0)
      text += (is_wide ? ", " : "\n") + analysis::counted(traffic.passes, kPasses[static_cast<int>(spaces[index])]);
    pen.paragraph(box, text, {Font::kText, 13.5F, pen.theme.text});
  }
}

}  // namespace

void draw_memory(Pen& pen, Rect area, const Subject& subject) {
  // A comparison has the totals below it.
  if (subject.beside == nullptr) draw_traffic(pen, area, subject);
  if (!subject.replay_caveat().empty()) pen.text_in(area.take_bottom(22), subject.replay_caveat(), pen.note());
  if (!subject.run.card.memory_note.empty()) {
    Rect note = area.take_bottom(40);
    pen.paragraph(note, analysis::memory_caveat(subject.run), colored(pen.note(), pen.theme.warning));
  }
  const analysis::Replay* replay = subject.replay_or_excuse(pen, area);
  if (replay == nullptr) return;
  const std::vector<MemoryRequest> requests =
      analysis::requests_of(subject.run, *replay, subject.selected.warp(), kMostRequests);
  if (requests.empty())
    return pen.message(area, fmt::format("No array is reached by {}.", subject.selected_warp_text()));
  const size_t shown = shown_request(requests, subject);
  const MemoryRequest& request = requests[shown];
  analysis::Headline headline = analysis::request_headline(request);
  if (const size_t stop = headline.sentence.find(". "); area.w < 400 && stop != std::string::npos)
    headline.sentence.resize(stop + 1);
  Rect top = area.take_top(area.w > 640 ? 46 : (area.w < 300 ? 80 : 68));
  pen.banner(top, headline);
  if (area.w > 640) {
    draw_list(pen, area.take_left(150), requests, shown, subject);
    area.take_left(22);
  }
  pen.section(area, subject.selected_warp_text(),
              fmt::format("{} {} of {} on {}", analysis::name_of(request.space), access_text(request.site.kind),
                          subject.run.code().regions[request.region].name,
                          analysis::line_text(subject.run.code(), request.site.location)));
  pen.text_in(area.take_top(22), trimmed(subject.run.program->text_of(request.site.location)), pen.code());
  area.take_top(6);
  (request.space == Space::kShared ? draw_banks : draw_sectors)(pen, area, request, subject);
}

}  // namespace warplens::render
