#include "app/window/widgets/areas.h"

#include <imgui_internal.h>

#include <cmath>

namespace warplens::app {
namespace {

void set_height(Frame& frame, const std::string& name, float height) {
  if (std::fabs(std::exchange(frame.state.heights[name], height) - height) > 1)
    frame.state.redraw_at = Workspace::Clock::now();
}

render::Pointer pointer_over_item() {
  const ImGuiIO& io = ImGui::GetIO();
  render::Pointer pointer;
  if (!ImGui::IsItemHovered() && !ImGui::IsItemActive()) return pointer;
  pointer.position = render::Point{io.MousePos.x, io.MousePos.y};
  const bool has_dragged = io.MouseDragMaxDistanceSqr[0] > io.MouseDragThreshold * io.MouseDragThreshold;
  if (ImGui::IsItemActive() && has_dragged) pointer.drag = {io.MouseDelta.x, io.MouseDelta.y};
  pointer.clicks = ImGui::IsItemDeactivated() && !has_dragged;
  pointer.double_clicks = ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left);
  pointer.wheel = io.MouseWheel;
  return pointer;
}

}  // namespace

Rect item_rect() {
  const ImVec2 corner = ImGui::GetItemRectMin(), size = ImGui::GetItemRectSize();
  return {corner.x, corner.y, size.x, size.y};
}

void name_item(Frame& frame, const std::string& name) { frame.state.places[name] = item_rect(); }

void guarded(Frame& frame, const Action& action) {
  ImGuiErrorRecoveryState before;
  ImGui::ErrorRecoveryStoreState(&before);
  if (!frame.workspace.attempt([&] { action(frame); })) ImGui::ErrorRecoveryTryToRecoverState(&before);
}

void panel(Frame& frame, const char* name, const Rect& place, const Action& draw, PanelKind kind) {
  ImGui::SetCursorScreenPos({place.x, place.y});
  const bool is_bare = kind == PanelKind::kBare;
  const ImGuiWindowFlags flags =
      (kind == PanelKind::kScrolling ? 0 : ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse) |
      (is_bare ? ImGuiWindowFlags_NoBackground : 0);
  frame.state.places[name] = place;
  if (ImGui::BeginChild(name, {std::max(place.w, 1.0F), std::max(place.h, 1.0F)},
                        is_bare ? 0 : ImGuiChildFlags_AlwaysUseWindowPadding, flags)) {
    guarded(frame, draw);
    set_height(frame, name, std::round(ImGui::GetCursorPosY()) + 6);
  }
  ImGui::EndChild();
}

float height_of(const Frame& frame, std::string_view name) {
  constexpr float kUntilKnown = 50;
  const auto known = frame.state.heights.find(name);
  return known != frame.state.heights.end() ? std::max(known->second, 1.0F) : kUntilKnown;
}

void drawing(Frame& frame, const std::string& name, ImVec2 size, const std::function<void(render::Pen&, Rect)>& draw) {
  const ImVec2 room = ImGui::GetContentRegionAvail();
  ImGui::InvisibleButton(name.c_str(), {std::max(size.x > 0 ? size.x : room.x + size.x, 40.0F),
                                        std::max(size.y > 0 ? size.y : room.y + size.y, 20.0F)});
  name_item(frame, name);
  render::ScreenCanvas canvas(*ImGui::GetWindowDrawList(), frame.fonts, frame.surfaces,
                              ImGui::IsItemHovered() ? &frame.pointed : nullptr);
  render::Pen pen(canvas, frame.theme, pointer_over_item());
  draw(pen, item_rect());
  if (pen.tooltip) frame.tooltip = pen.tooltip;
}

void growing_drawing(Frame& frame, const std::string& name, const std::function<void(render::Pen&, Rect&)>& draw) {
  drawing(frame, name, {0, height_of(frame, name)}, [&](render::Pen& pen, Rect area) {
    const float top = area.y;
    area.h = 1e5F;
    draw(pen, area);
    set_height(frame, name, std::round(area.y - top));
  });
}

void overlay(Frame& frame, ImDrawList& list, const std::function<void(render::Pen&)>& draw) {
  const bool is_hovered = ImGui::IsWindowHovered(ImGuiHoveredFlags_ChildWindows | ImGuiHoveredFlags_NoPopupHierarchy);
  render::ScreenCanvas canvas(list, frame.fonts, frame.surfaces, is_hovered ? &frame.pointed : nullptr);
  render::Pen pen(canvas, frame.theme);
  draw(pen);
}

void draw_texture(const render::Texture& texture, const Rect& area) {
  const Rect place = texture.fitted_in(area);
  ImGui::GetWindowDrawList()->AddImage(ImTextureID{texture.name()}, {place.x, place.y},
                                       {place.right(), place.bottom()});
}

}  // namespace warplens::app
