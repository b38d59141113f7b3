#include "render/views/subject.h"

#include <fmt/format.h>

#include "cuda/analysis/words.h"

namespace warplens::render {
namespace {

std::optional<uint32_t> owner_of_pin(const analysis::Insight& insight, const View& view) {
  const analysis::ArrayInfo* array = view.selection.pin ? insight.array_named(view.selection.pin->array) : nullptr;
  if (array == nullptr || array->region >= insight.run->code().buffer_count) return std::nullopt;
  const analysis::ArrayMap map = launch_map(*insight.run, *array);
  if (view.selection.pin->element >= map.layout.elements) return std::nullopt;
  const analysis::Owners owners =
      map.owners(shown_direction(view, map.trace.survey), view.selection.pin->element, 1)[0];
  return owners.count > 0 ? std::optional(owners.lowest) : std::nullopt;
}

ThreadPlace selected_place(const analysis::Insight& insight, const View& view) {
  const Geometry& geometry = insight.run->geometry();
  if (const auto owner = owner_of_pin(insight, view)) return place_of(*owner, geometry);
  const Selection& selection = view.selection;
  // A block at the edge is notable for its divergence, and no fair sample of the work.
  if (selection.scope == Scope::kNone && view.kind == ViewKind::kLatency)
    return {static_cast<uint32_t>(insight.run->trace.traced.first), 0};
  if (selection.scope == Scope::kNone) return place_of(insight.notable_thread, geometry);
  return {static_cast<uint32_t>(std::min<uint64_t>(selection.block, geometry.grid.volume() - 1)),
          static_cast<uint32_t>(std::min<uint64_t>(selection.thread, geometry.block.volume() - 1))};
}

}  // namespace

Subject::Subject(const analysis::Insight& known, View& chosen)
    : insight(known),
      run(*known.run),
      geometry(run.geometry()),
      view(chosen),
      selected(selected_place(known, chosen)),
      replay(known.replay_of(selected.block)) {}

analysis::Range Subject::selected_threads() const {
  if (view.selection.scope == Scope::kThread) return {selected.thread, selected.thread + 1};
  if (view.selection.scope == Scope::kWarp) return {selected.warp() * kWarpSize, (selected.warp() + 1) * kWarpSize};
  return {0, geometry.block.volume()};
}

uint32_t Subject::step() const {
  const uint32_t last = replay != nullptr && replay->steps > 0 ? replay->steps - 1 : 0;
  return std::min(view.step.value_or(last), last);
}

std::optional<Location> Subject::stepped_line() const {
  if (replay == nullptr) return std::nullopt;
  const std::vector<analysis::Row>& rows = replay->rows[selected.warp()];
  const auto after = std::ranges::upper_bound(rows, step(), {}, &analysis::Row::step);
  return after == rows.begin() ? std::nullopt : std::optional(std::prev(after)->location);
}

uint32_t Subject::resident_warps() const {
  const uint64_t blocks = std::clamp<uint64_t>(run.occupancy().blocks_per_sm, 1,
                                               ceil_div<uint64_t>(geometry.grid.volume(), run.card.sm_count));
  return view.resident_warps.value_or(blocks * warps_per_block(geometry.block));
}

void Subject::select(Scope scope, uint32_t block, uint32_t thread) const {
  view.selection = {.scope = scope, .block = block, .thread = thread, .line = view.selection.line};
}

void Subject::select_line(Location line) const {
  view.selection.line = line;
  view.request.reset();
}

std::string Subject::selected_warp_text() const {
  return fmt::format("warp {} of block {}", selected.warp(), analysis::index_text(selected.block, geometry.grid));
}

std::string Subject::selection_text() const {
  if (view.selection.scope == Scope::kBlock) return "block " + analysis::index_text(selected.block, geometry.grid);
  return view.selection.scope == Scope::kWarp ? selected_warp_text() : analysis::thread_text(selected_id(), geometry);
}

const analysis::Replay* Subject::replay_or_excuse(Pen& pen, const Rect& area) const {
  if (replay != nullptr) return replay;
  pen.message(area, insight.replay_refusal.empty() ? "Replaying the block…"
                                                   : "The block cannot be replayed: " + insight.replay_refusal);
  return nullptr;
}

std::string Subject::replay_caveat() const {
  if (replay == nullptr) return "";
  if (!run.trace.traced.contains(selected.block)) return "This block is not among the traced ones, and ran alone.";
  if (replay->took_other_course) return "Replayed alone, this block took another course than in the launch.";
  return replay->focus.is_cut ? fmt::format("Cut after {}.", analysis::counted(replay->focus.events.size(), "event"))
                              : "";
}

std::string build_text(Build build) { return build == Build::kWritten ? "as written" : "optimized"; }

std::string_view access_text(SiteKind kind) {
  return kind == SiteKind::kLoad ? "load" : (kind == SiteKind::kStore ? "store" : "atomic");
}

Direction shown_direction(const View& view, const BufferSurvey& survey) {
  return view.direction.value_or(survey.writes.accesses > 0 || survey.reads.accesses == 0 ? Direction::kWrite
                                                                                          : Direction::kRead);
}

}  // namespace warplens::render
