#include "app/window/widgets/controls.h"

#include <imgui_internal.h>
#include <imgui_stdlib.h>

#include "app/window/widgets/areas.h"
#include "app/window/widgets/text.h"

namespace warplens::app {
namespace {

using render::Color;
using render::Font;

constexpr float kLabelWidth = 104;

}  // namespace

void apply_theme(const render::Theme& theme) {
  ImGuiStyle& style = ImGui::GetStyle();
  style.WindowBorderSize = style.ChildBorderSize = 0;
  style.ChildRounding = style.PopupRounding = 9;
  style.FrameRounding = 6;
  style.ScrollbarSize = 11;
  style.WindowPadding = {14, 10};
  style.FramePadding = {9, 5};
  style.ItemSpacing = {5, 5};
  const auto set = [&](Color color, std::initializer_list<ImGuiCol> roles) {
    for (const ImGuiCol role : roles) style.Colors[role] = ImGui::ColorConvertU32ToFloat4(color);
  };
  set(theme.text, {ImGuiCol_Text, ImGuiCol_InputTextCursor});
  set(theme.muted, {ImGuiCol_TextDisabled, ImGuiCol_ScrollbarGrabHovered, ImGuiCol_ScrollbarGrabActive});
  set(theme.window, {ImGuiCol_WindowBg});
  set(theme.paper, {ImGuiCol_ChildBg, ImGuiCol_PopupBg});
  set(theme.raised, {ImGuiCol_FrameBg, ImGuiCol_Button, ImGuiCol_Header, ImGuiCol_Separator});
  set(render::mix(theme.raised, theme.line, 150),
      {ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_ButtonHovered, ImGuiCol_HeaderHovered});
  set(theme.line, {ImGuiCol_ButtonActive, ImGuiCol_HeaderActive, ImGuiCol_Border, ImGuiCol_ScrollbarGrab});
  set(render::faded(theme.accent, 0.35F), {ImGuiCol_TextSelectedBg});
  set(render::faded(theme.window, 0.7F), {ImGuiCol_ModalWindowDimBg});
  set(0, {ImGuiCol_ScrollbarBg, ImGuiCol_NavCursor});
}

bool chip(Frame& frame, const std::string& label, bool is_on, float width) {
  if (is_on) {
    for (const ImGuiCol role : {ImGuiCol_Button, ImGuiCol_ButtonHovered, ImGuiCol_ButtonActive})
      ImGui::PushStyleColor(role, frame.theme.accent);
    ImGui::PushStyleColor(ImGuiCol_Text, render::ink_on(frame.theme.accent));
  }
  const bool is_pressed = ImGui::Button(label.c_str(), {width, 0});
  ImGui::PopStyleColor(is_on ? 4 : 0);
  name_item(frame, label);
  return is_pressed;
}

float chip_width(const std::string& label) {
  return ImGui::CalcTextSize(label.c_str(), nullptr, true).x + 2 * ImGui::GetStyle().FramePadding.x;
}

bool closing_chip(Frame& frame, const std::string& label) {
  return chip(frame, label) ||
         (ImGui::IsKeyPressed(ImGuiKey_Escape, false) && ImGui::GetCurrentContext()->OpenPopupStack.Size <= 1);
}

bool list_row(Frame& frame, const std::string& label, std::string_view aside, bool is_on) {
  ImGui::PushID(label.c_str());
  const bool is_pressed = ImGui::Selectable("##row", is_on, ImGuiSelectableFlags_NoAutoClosePopups, {0, 20});
  ImGui::PopID();
  name_item(frame, label);
  overlay(frame, *ImGui::GetWindowDrawList(), [&](render::Pen& pen) {
    Rect row = item_rect().inset(7, 0);
    row.take_left(pen.text_in(row, label, {Font::kText, 14, pen.theme.text}) + 14);
    pen.text_in(row, aside, pen.note(), render::Align::kRight);
  });
  return is_pressed;
}

void field_label(const std::string& label) {
  const float start = ImGui::GetCursorPosX();
  ImGui::AlignTextToFramePadding();
  ImGui::TextDisabled("%s", label.c_str());
  ImGui::SameLine();
  ImGui::SetCursorPosX(std::max(ImGui::GetCursorPosX(), start + kLabelWidth));
}

bool choice(Frame& frame, const std::string& label, std::span<const std::string_view> options, size_t& chosen) {
  const size_t before = chosen;
  field_label(label);
  for (size_t index = 0; index < options.size(); ++index) {
    if (index > 0) ImGui::SameLine();
    if (chip(frame, fmt::format("{}##{}", options[index], label), index == before)) chosen = index;
  }
  return chosen != before;
}

void flow(float width, float gap) {
  ImGui::SameLine(0, gap);
  if (ImGui::GetContentRegionAvail().x < width) ImGui::NewLine();
}

bool flowing_chip(Frame& frame, const std::string& label, bool is_on, float gap) {
  flow(chip_width(label), gap);
  return chip(frame, label, is_on);
}

void align_right(float width) {
  flow(width);
  ImGui::SetCursorPosX(ImGui::GetCursorPosX() + std::max(ImGui::GetContentRegionAvail().x - width, 0.0F));
}

std::optional<size_t> menu(Frame& frame, const std::string& name, const std::string& shown,
                           std::span<const std::string> options, float width) {
  std::optional<size_t> chosen;
  ImGui::SetNextItemWidth(width);
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  frame.state.places[name] = {corner.x, corner.y, ImGui::CalcItemWidth(), ImGui::GetFrameHeight()};
  if (!ImGui::BeginCombo(("##" + name).c_str(), shown.c_str(), ImGuiComboFlags_HeightLarge)) return chosen;
  for (size_t index = 0; index < options.size(); ++index) {
    if (ImGui::Selectable(fmt::format("{}##{}", options[index], index).c_str(), options[index] == shown))
      chosen = index;
    name_item(frame, options[index]);
  }
  if (ImGui::IsKeyPressed(ImGuiKey_Escape, false)) ImGui::CloseCurrentPopup();
  ImGui::EndCombo();
  return chosen;
}

bool text_field(Frame& frame, const std::string& name, std::string& text, float width, const char* placeholder,
                float size) {
  const WithFont font(frame, Font::kCode, size);
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {6, 3});
  ImGui::PushStyleColor(ImGuiCol_FrameBg, render::mix(frame.theme.paper, frame.theme.raised, 110));
  ImGui::SetNextItemWidth(width);
  ImGui::InputTextWithHint(("##" + name).c_str(), placeholder, &text, ImGuiInputTextFlags_AutoSelectAll);
  ImGui::PopStyleColor();
  ImGui::PopStyleVar();
  name_item(frame, name);
  return ImGui::IsItemDeactivatedAfterEdit();
}

bool plain_field(Frame& frame, const std::string& name, std::string& text, float width, const char* placeholder) {
  ImGui::SetNextItemWidth(width);
  ImGui::InputTextWithHint(("##" + name).c_str(), placeholder, &text, ImGuiInputTextFlags_AutoSelectAll);
  name_item(frame, name);
  frame.fonts.notice(text);
  return ImGui::IsItemDeactivatedAfterEdit();
}

bool prompt_field(Frame& frame, const std::string& name, std::string& text, float width, const char* placeholder,
                  bool is_wanted) {
  ImGuiStorage& kept = *ImGui::GetStateStorage();
  int& last_frame = *kept.GetIntRef(ImGui::GetID(name.c_str()), -1);
  const bool is_newly_wanted =
      is_wanted && std::exchange(last_frame, ImGui::GetFrameCount()) != ImGui::GetFrameCount() - 1;
  if (is_newly_wanted && !ImGui::IsAnyItemActive()) ImGui::SetKeyboardFocusHere();
  ImGui::SetNextItemWidth(width);
  const bool is_entered =
      ImGui::InputTextWithHint(("##" + name).c_str(), placeholder, &text, ImGuiInputTextFlags_EnterReturnsTrue);
  name_item(frame, name);
  frame.fonts.notice(text);
  if (is_entered) ImGui::SetKeyboardFocusHere(-1);
  return is_entered;
}

bool begin_menu(const char* name, float width) {
  const Rect button = item_rect();
  ImGui::SetNextWindowPos({std::min(button.x, ImGui::GetIO().DisplaySize.x - width - 8), button.bottom() + 4});
  ImGui::SetNextWindowSizeConstraints({width, 0}, {width, ImGui::GetIO().DisplaySize.y - button.bottom() - 12});
  if (!ImGui::BeginPopup(name, ImGuiWindowFlags_NoMove)) return false;
  if (ImGui::IsKeyPressed(ImGuiKey_Escape, false)) ImGui::CloseCurrentPopup();
  return true;
}

}  // namespace warplens::app
