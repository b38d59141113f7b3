// The bottom of the window: the selected warp's lanes against time, and the controls that step its block.

#include "app/window/panels.h"
#include "app/window/stepping.h"
#include "app/window/widgets/areas.h"
#include "app/window/widgets/controls.h"
#include "app/window/widgets/slider.h"
#include "app/window/widgets/text.h"
#include "render/views/views.h"

namespace warplens::app {
namespace {

using render::Scope;

void step_by_barrier(Workspace& workspace, const analysis::Replay& replay, uint32_t step, int direction) {
  const uint32_t phase = replay.phase_of(step);
  const uint32_t ahead =
      step < replay.last_step_of(phase) ? replay.last_step_of(phase) : replay.last_step_of(phase + 1);
  workspace.scene.view.step = direction > 0 ? ahead : (phase == 0 ? 0 : replay.last_step_of(phase - 1));
  workspace.is_playing = false;
}

// Where the row is short, the scrub bar needs the room more.
const char* scope_label() { return ImGui::GetWindowWidth() < 620 ? "" : "Light up"; }

float scope_width() {
  return chip_width("thread") + chip_width("warp") + chip_width("block") + ImGui::CalcTextSize(scope_label()).x + 15;
}

void transport(Frame& frame, const render::Subject& subject) {
  Workspace& workspace = frame.workspace;
  render::View& view = frame.view();
  const analysis::Replay* replay = subject.replay;
  const bool is_playing = workspace.is_playing && view.kind != render::ViewKind::kTimeline;
  ImGui::BeginDisabled(replay == nullptr);
  if (chip(frame, "Back")) step_by_line(workspace, -1);
  if (flowing_chip(frame, is_playing ? "Pause" : "Play", is_playing)) {
    if (view.kind == render::ViewKind::kTimeline) view.kind = render::ViewKind::kMap;
    toggle_play(workspace);
  }
  if (flowing_chip(frame, "Step")) step_by_line(workspace, 1);
  if (replay != nullptr && replay->phase_starts.size() > 1) {
    if (flowing_chip(frame, "‹ Barrier")) step_by_barrier(workspace, *replay, subject.step(), -1);
    if (flowing_chip(frame, "Barrier ›")) step_by_barrier(workspace, *replay, view.step ? subject.step() : 0, 1);
  }
  constexpr float kShortestScrub = 50;
  flow(kShortestScrub + 5 + chip_width("End"));
  const uint32_t steps = replay != nullptr ? std::max(replay->steps, 1U) : 1;
  double step = subject.step();
  const float room = ImGui::GetContentRegionAvail().x - chip_width("End") - scope_width() - 20;
  if (slider(frame, "scrub", step, {0, steps - 1.0}, std::max(room, kShortestScrub), !view.step))
    view.step = static_cast<uint32_t>(step);
  hint(frame, fmt::format("step {} of {}", subject.step() + 1, steps));
  ImGui::SameLine();
  if (chip(frame, "End", !view.step)) std::tie(view.step, workspace.is_playing) = std::pair(std::nullopt, false);
  hint(frame, "The whole launch, finished");
  ImGui::EndDisabled();
}

void scope_chips(Frame& frame, const render::Subject& subject) {
  render::Selection& selection = frame.view().selection;
  align_right(scope_width());
  ImGui::TextDisabled("%s", scope_label());
  for (const Scope scope : {Scope::kThread, Scope::kWarp, Scope::kBlock}) {
    const std::string name(render::kScopeNames.at(static_cast<size_t>(scope)));
    ImGui::SameLine();
    const bool is_pressed = chip(frame, name + "##scope", selection.scope == scope);
    hint(frame, "Lights up all that the selected " + name + " touched");
    if (is_pressed)
      selection = {selection.scope == scope ? Scope::kNone : scope, subject.selected.block, subject.selected.thread,
                   selection.pin, selection.line};
  }
}

}  // namespace

void replay_panel(Frame& frame) {
  if (!frame.workspace.insight) return;
  const render::Subject subject(*frame.workspace.insight, frame.view());
  transport(frame, subject);
  scope_chips(frame, subject);
  drawing(frame, "lanes", {0, 0}, [&](render::Pen& pen, Rect area) {
    if (frame.view().kind == render::ViewKind::kWarps) return draw_locals(pen, area, subject);
    draw_locals(pen, area.take_right(area.w * 0.27F), subject);
    area.take_right(16);
    pen.section(area, subject.selected_warp_text(),
                subject.replay_caveat().empty() ? "instructions" : subject.replay_caveat());
    draw_lanes(pen, area, subject);
  });
}

}  // namespace warplens::app
