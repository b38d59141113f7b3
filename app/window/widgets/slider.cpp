#include "app/window/widgets/slider.h"

#include <imgui_internal.h>

#include <cmath>

#include "app/window/widgets/areas.h"
#include "app/window/widgets/controls.h"

namespace warplens::app {

bool slider(Frame& frame, const std::string& name, double& value, const SliderRange& range, float width,
            bool is_following) {
  constexpr float kKnob = 7;
  ImGui::InvisibleButton(name.c_str(), {std::max(width, 4 * kKnob), 23});
  ImGui::SetItemKeyOwner(ImGuiKey_MouseWheelY);
  const Rect track = frame.state.places[name] = item_rect().inset(kKnob, 0);
  const ImGuiIO& io = ImGui::GetIO();
  const double span = std::max(range.highest - range.lowest, 1e-30), before = value;
  const bool snaps = range.is_whole && io.KeyShift;
  const double step = range.is_whole ? (snaps ? kWarpSize : 1) : std::pow(10, std::floor(std::log10(span)) - 2);
  const auto settle = [&](double wanted) {
    return std::clamp(std::round(wanted / step) * step,
                      snaps && range.lowest > 0 ? std::min(step, range.highest) : range.lowest, range.highest);
  };
  if (ImGui::IsItemActive()) {
    value = settle(range.lowest +
                   span * std::pow(std::clamp((io.MousePos.x - track.x) / track.w, 0.0F, 1.0F), range.curve));
  } else if (ImGui::IsItemHovered() && io.MouseWheel != 0) {
    value = settle(value + (io.MouseWheel > 0 ? step : -step));
  }
  const auto share = static_cast<float>(std::pow(std::clamp((value - range.lowest) / span, 0.0, 1.0), 1 / range.curve));
  overlay(frame, *ImGui::GetWindowDrawList(), [&](render::Pen& pen) {
    const Rect bar = track.inset(0, track.h / 2 - 2);
    pen.fill(bar, pen.theme.raised, 2);
    pen.fill({bar.x, bar.y, share * bar.w, bar.h}, is_following ? pen.theme.line : pen.theme.accent, 2);
    pen.disc({bar.x + share * bar.w, bar.center().y}, ImGui::IsItemHovered() ? kKnob + 1 : kKnob,
             is_following ? pen.theme.muted : pen.theme.text);
  });
  return value != before;
}

void option_slider(Frame& frame, const std::string& name, std::optional<uint32_t>& option, uint32_t fallback,
                   const SliderRange& range) {
  constexpr float kTrack = 96;
  const float digits = ImGui::CalcTextSize(fmt::format("{:.0f}", range.highest).c_str()).x;
  flow(ImGui::CalcTextSize(name.c_str()).x + kTrack + digits + 12, 14);
  ImGui::AlignTextToFramePadding();
  ImGui::TextDisabled("%s", name.c_str());
  ImGui::SameLine();
  double value = option.value_or(fallback);
  if (slider(frame, name, value, range, kTrack, !option)) option = static_cast<uint32_t>(value);
  ImGui::SameLine();
  const float start = ImGui::GetCursorPosX();
  ImGui::Text("%.0f", value);
  ImGui::SameLine(start + digits);
  ImGui::Dummy({0, 0});
}

}  // namespace warplens::app
