// Where the panels go.

#include "app/window/actions.h"
#include "app/window/panels.h"
#include "app/window/stepping.h"
#include "app/window/widgets/areas.h"
#include "app/window/widgets/controls.h"
#include "app/window/widgets/text.h"

namespace warplens::app {
namespace {

constexpr float kGap = 8, kTopBar = 44, kStatusBar = 28;
constexpr float kNarrowestSide = 220, kLowestPanel = 90;

void bar(Frame& frame, const char* name, const Rect& place, void (*draw)(Frame&)) {
  ImGui::PushStyleColor(ImGuiCol_Button, frame.preferences.is_light ? frame.theme.paper : frame.theme.raised);
  panel(frame, name, place, draw, PanelKind::kBare);
  ImGui::PopStyleColor();
}

// `toward` is the direction in which dragging makes the size grow.
void splitter(const char* name, const Rect& gap, float& size, float shown, ImVec2 toward) {
  ImGui::SetCursorScreenPos({gap.x, gap.y});
  ImGui::InvisibleButton(name, {std::max(gap.w, 1.0F), std::max(gap.h, 1.0F)});
  if (ImGui::IsItemHovered() || ImGui::IsItemActive())
    ImGui::SetMouseCursor(toward.x != 0 ? ImGuiMouseCursor_ResizeEW : ImGuiMouseCursor_ResizeNS);
  const ImVec2 moved = ImGui::GetIO().MouseDelta;
  if (ImGui::IsItemActive()) size = shown + moved.x * toward.x + moved.y * toward.y;
}

// At the top of the area, as high as its contents, up to a share of it.
void top_panel(Frame& frame, const char* name, Rect& area, float share, void (*draw)(Frame&)) {
  panel(frame, name, area.take_top(std::min(height_of(frame, name), area.h * share)), draw, PanelKind::kScrolling);
  area.take_top(kGap);
}

float side_width(float wanted, float most) { return std::round(std::max(std::min(wanted, most), kNarrowestSide)); }

// Edits are never out of sight.
bool shows_source(const Frame& frame) {
  return frame.shows(Panel::kSource) || frame.workspace.document.could_lose_edits();
}

bool has_large_source(const Frame& frame) { return frame.state.has_large_source && shows_source(frame); }

// Until the user says otherwise, a file of theirs gets more room than a lesson, whose lines are short.
float left_width(const Frame& frame, float room, bool is_crowded) {
  const float chosen = frame.state.left_width, most = room * (is_crowded ? 0.52F : 0.6F);
  if (has_large_source(frame)) return side_width(room / 2, most);
  if (chosen != PanelState().left_width) return side_width(chosen, most);
  if (frame.workspace.scene.lesson.empty())
    return side_width(std::max(is_crowded ? 0 : chosen, room * 0.34F), room * 0.45F);
  return side_width(chosen, room * (is_crowded ? 0.3F : 0.45F));
}

float source_height(const Frame& frame) {
  constexpr float kLine = 16, kAround = 108;
  const auto lines = static_cast<float>(std::ranges::count(frame.workspace.document.text, '\n'));
  return shows_source(frame) ? (kLine * lines + kAround) * (frame.state.shows_ptx ? 2.0F : 1.0F) : 0;
}

// A lesson with a short source and few readouts has them all on one side, which leaves the view more room.
bool fits_one_side(const Frame& frame, float height) {
  constexpr std::pair<Panel, float> kUsualHeights[] = {{Panel::kLaunch, 200},
                                                       {Panel::kOccupancy, 230},
                                                       {Panel::kDivergence, 170},
                                                       {Panel::kMemory, 110},
                                                       {Panel::kFindings, 220}};
  constexpr float kTimeHeight = 170;
  float needed = source_height(frame) + 50 + (shows_time(frame) ? kTimeHeight : 0);
  for (const auto& [part, usual] : kUsualHeights) needed += frame.shows(part) ? usual : 0;
  return !frame.state.shows_all_panels && !frame.workspace.scene.panels.empty() && needed <= height;
}

void left_side(Frame& frame, Rect area, bool has_readouts) {
  if (!shows_source(frame) && !has_readouts)
    return panel(frame, "launch panel", area, launch_panel, PanelKind::kScrolling);
  const float launch_share = frame.program.is_open() ? 0.48F : 0.64F;
  if (frame.shows(Panel::kLaunch))
    top_panel(frame, "launch panel", area, has_large_source(frame) ? 0.25F : launch_share, launch_panel);
  if (!has_readouts) return panel(frame, "source panel", area, source_panel);
  if (shows_source(frame)) {
    // The source gives way to the readouts, which hold the lesson's numbers.
    const float readouts = std::max(std::min(height_of(frame, "readout panel") + kGap, area.h / 2), kLowestPanel);
    panel(frame, "source panel", area.take_top(std::min(source_height(frame), area.h - readouts)), source_panel);
    area.take_top(kGap);
  }
  panel(frame, "readout panel", area, readout_panel, PanelKind::kScrolling);
}

void recovery_panel(Frame& frame) {
  const Scene& scene = frame.keeper.offer()->scene;
  ImGui::AlignTextToFramePadding();
  words(frame,
        fmt::format("A window that did not close had unsaved edits to {}.",
                    std::filesystem::path(scene.setup.input.path).filename().string()),
        {render::Font::kText, 14, frame.theme.warning});
  if (flowing_chip(frame, "Bring them back", true, 16)) {
    leave_source(frame, [](Frame& later) {
      later.keeper.restore();
      forget_source(later);
    });
  } else if (flowing_chip(frame, "Discard them##recovered")) {
    frame.keeper.discard();
  } else if (flowing_chip(frame, "Ask next time")) {
    frame.keeper.put_off();
  }
}

}  // namespace

void lay_out(Frame& frame, Rect screen) {
  PanelState& state = frame.state;
  Rect area = screen.inset(kGap, 0);
  bar(frame, "top", area.take_top(kTopBar).inset(0, kGap), top_bar);
  const Rect status = area.take_bottom(kStatusBar);
  if (frame.keeper.offer() != nullptr) top_panel(frame, "recovery", area, 0.2F, recovery_panel);
  if (frame.program.is_open()) top_panel(frame, "program panel", area, 0.3F, program_panel);
  const bool is_narrow = area.w < 1400;
  const bool has_left = frame.shows(Panel::kLaunch) || shows_source(frame), has_any = has_readouts(frame);
  const bool has_right = has_any && !(has_left && fits_one_side(frame, area.h));
  if (has_left) {
    const float width = left_width(frame, area.w, is_narrow && has_right);
    left_side(frame, area.take_left(width), has_any && !has_right);
    splitter("left", area.take_left(kGap), state.left_width, width, {1, 0});
  }
  if (has_right) {
    const float width = side_width(state.right_width, screen.w * (is_narrow ? 0.21F : 0.3F));
    panel(frame, "readout panel", area.take_right(width), readout_panel, PanelKind::kScrolling);
    splitter("right", area.take_right(kGap), state.right_width, width, {-1, 0});
  }
  if (frame.shows(Panel::kReplay)) {
    const bool is_brief = frame.view().kind == render::ViewKind::kWarps;  // that view has the lanes already
    const float height = std::round(
        std::max(std::min(is_brief ? 130 : state.bottom_height, area.h * (area.h < 750 ? 0.24F : 0.6F)), kLowestPanel));
    panel(frame, "replay panel", area.take_bottom(height), replay_panel);
    splitter("bottom", area.take_bottom(kGap), state.bottom_height, height, {0, -1});
  }
  if (!pages_of(frame.workspace.lesson).empty()) top_panel(frame, "lesson panel", area, 0.35F, lesson_panel);
  panel(frame, "view panel", area, view_panel);
  bar(frame, "status bar", status.inset(0, 3), status_bar);
}

}  // namespace warplens::app
