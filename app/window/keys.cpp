#include "app/window/keys.h"

#include <imgui.h>
#include <imgui_internal.h>

#include <algorithm>

#include "app/window/actions.h"
#include "app/window/lectures.h"
#include "app/window/panels.h"
#include "app/window/stepping.h"
#include "app/window/widgets/areas.h"
#include "app/window/widgets/controls.h"
#include "app/window/widgets/text.h"

namespace warplens::app {
namespace {

using enum KeyCommand::When;
using Dialog = PanelState::Dialog;
using Picture = PanelState::Picture;

constexpr ImGuiKeyChord kCtrl = ImGuiMod_Ctrl, kShift = ImGuiMod_Shift;

// In the editor it is pressed from habit, which should not leave a scene behind each time.
void save(Frame& frame) {
  const Document& document = frame.workspace.document;
  if (document.is_edited()) return save_source(frame);
  frame.state.is_typing ? frame.workspace.notify(document.name() + " has no edits to save.") : save_scene(frame);
}

void quit(Frame& frame) {
  leave_source(frame, [](Frame& later) { later.state.wants_to_close = true; });
}

void toggle_presenting(Frame& frame) {
  frame.state.presenting = {.is_on = !frame.state.presenting.is_on, .since = Workspace::Clock::now()};
  frame.state.revealed_line.reset();
  frame.state.is_typing = false;
  ImGui::ClearActiveID();
}

// It stays on through the steps, and a step may ask for it.
void toggle_source(Frame& frame) {
  bool& stays = frame.state.presenting.shows_source;
  stays = frame.view().shows_source = !stays && !frame.view().shows_source;
}

void toggle_theme(Frame& frame) {
  prefer(frame, [is_light = !frame.preferences.is_light](Preferences& chosen) { chosen.is_light = is_light; });
}

// 0 goes back to the usual size.
void resize_text(Frame& frame, int direction) {
  const auto which = frame.state.presenting.is_on ? &Preferences::presenter_scale : &Preferences::text_scale;
  const double scale =
      direction == 0 ? 1
                     : std::clamp(std::round(10 * frame.preferences.*which + direction) / 10, kLeastScale, kMostScale);
  prefer(frame, [&](Preferences& chosen) { chosen.*which = scale; });
}

// Undoes one thing at a time, the most passing first.
void escape(Frame& frame) {
  Presenting& presenting = frame.state.presenting;
  if (frame.program.progress()) return frame.program.stop();
  if (frame.workspace.progress()) return frame.workspace.cancel();
  if (std::exchange(presenting.is_blank, false) || std::exchange(presenting.has_spotlight, false)) return;
  if (presenting.is_on) return toggle_presenting(frame);
  frame.view().selection = {};
  frame.view().step.reset();
  frame.workspace.is_playing = false;
}

void turn_view(Frame& frame, size_t by) {
  frame.view().kind =
      static_cast<render::ViewKind>((static_cast<size_t>(frame.view().kind) + by) % render::kViewNames.size());
}

const std::vector<KeyCommand>& commands() {
  // clang-format off
  static const std::vector<KeyCommand> kAll = {
      {"Files", "Lessons", {kCtrl | ImGuiKey_L}, kAlways, [](Frame& frame) { frame.state.dialog = Dialog::kLessons; }},
      {"Files", "Open…", {kCtrl | ImGuiKey_O}, kAlways, browse_to_open},
      {"Files", "New kernel", {kCtrl | ImGuiKey_N}, kAlways, new_kernel},
      {"Files", "Paste as a new kernel", {kCtrl | ImGuiKey_V}, kNotTyping, paste_kernel},
      {"Files", "Save the edits, or else the scene", {kCtrl | ImGuiKey_S}, kAlways, save},
      {"Files", "Save the scene", {kCtrl | kShift | ImGuiKey_S}, kAlways, save_scene},
      {"Files", "Quit", {kCtrl | ImGuiKey_Q}, kAlways, quit},
      {"Pictures", "Save a picture", {ImGuiKey_F12}, kAlways, [](Frame& frame) { frame.state.wanted_picture = Picture::kView; }},
      {"Pictures", "Save the whole window", {kShift | ImGuiKey_F12}, kAlways, [](Frame& frame) { frame.state.wanted_picture = Picture::kWindow; }},
      {"Pictures", "Copy the picture", {kCtrl | ImGuiKey_C}, kNotTyping, copy_figure},
      {"Pictures", "Export…", {kCtrl | ImGuiKey_E}, kAlways, [](Frame& frame) { frame.state.dialog = Dialog::kExport; }},
      {"Pictures", "Record…", {kCtrl | ImGuiKey_R}, kAlways, [](Frame& frame) { frame.state.dialog = Dialog::kRecord; }},
      {"Pictures", "Keep as a slide…", {kCtrl | ImGuiKey_K}, kAlways, keep_slide},
      {"The launch", "Undo", {kCtrl | ImGuiKey_Z}, kNotTyping, [](Frame& frame) { frame.workspace.history.undo(frame.setup()); }, true},
      {"The launch", "Redo", {kCtrl | ImGuiKey_Y, kCtrl | kShift | ImGuiKey_Z}, kNotTyping, [](Frame& frame) { frame.workspace.history.redo(frame.setup()); }, true},
      {"The launch", "Compare", {ImGuiKey_C}, kNotTyping, [](Frame& frame) { frame.workspace.toggle_comparison(); }},
      {"The launch", "Play or pause", {ImGuiKey_Space}, kNotTyping, [](Frame& frame) { toggle_play(frame.workspace); }},
      {"The launch", "Next line", {ImGuiKey_DownArrow}, kNotTyping, [](Frame& frame) { step_by_line(frame.workspace, 1); }, true},
      {"The launch", "Previous line", {ImGuiKey_UpArrow}, kNotTyping, [](Frame& frame) { step_by_line(frame.workspace, -1); }, true},
      {"The launch", "Cancel, leave or deselect", {ImGuiKey_Escape}, kNotTyping, escape},
      {"Presenting", "Present", {ImGuiKey_F5, kShift | ImGuiKey_F5}, kAlways, toggle_presenting},
      {"Presenting", "Next step", {ImGuiKey_RightArrow, ImGuiKey_PageDown}, kNotTyping, [](Frame& frame) { advance(frame, 1); }, true},
      {"Presenting", "Previous step", {ImGuiKey_LeftArrow, ImGuiKey_PageUp}, kNotTyping, [](Frame& frame) { advance(frame, -1); }, true},
      {"Presenting", "Reset the step", {ImGuiKey_R}, kNotTyping, reset_page},
      {"Presenting", "Source", {ImGuiKey_S}, kPresenting, toggle_source},
      {"Presenting", "Spotlight", {ImGuiKey_L}, kNotTyping, [](Frame& frame) { frame.state.presenting.has_spotlight ^= true; }},
      {"Presenting", "Blank the screen", {ImGuiKey_B, ImGuiKey_Period}, kPresenting, [](Frame& frame) { frame.state.presenting.is_blank ^= true; }},
      {"Looks", "Next view", {ImGuiKey_V}, kNotTyping, [](Frame& frame) { turn_view(frame, 1); }},
      {"Looks", "Previous view", {kShift | ImGuiKey_V}, kNotTyping, [](Frame& frame) { turn_view(frame, render::kViewNames.size() - 1); }},
      {"Looks", "Light or dark", {ImGuiKey_T}, kNotTyping, toggle_theme},
      {"Looks", "Larger text", {kCtrl | ImGuiKey_Equal, kCtrl | kShift | ImGuiKey_Equal, kCtrl | ImGuiKey_KeypadAdd}, kAlways, [](Frame& frame) { resize_text(frame, 1); }},
      {"Looks", "Smaller text", {kCtrl | ImGuiKey_Minus, kCtrl | ImGuiKey_KeypadSubtract}, kAlways, [](Frame& frame) { resize_text(frame, -1); }},
      {"Looks", "Usual text", {kCtrl | ImGuiKey_0}, kAlways, [](Frame& frame) { resize_text(frame, 0); }},
      {"Looks", "Keys", {ImGuiKey_F1}, kAlways, [](Frame& frame) { frame.state.dialog = Dialog::kKeys; }},
  };
  // clang-format on
  return kAll;
}

std::string chord_text(ImGuiKeyChord chord) {
  static const std::map<std::string_view, std::string_view> kPlainer = {
      {"LeftArrow", "Left"}, {"RightArrow", "Right"},   {"UpArrow", "Up"}, {"DownArrow", "Down"}, {"Escape", "Esc"},
      {"PageUp", "Page Up"}, {"PageDown", "Page Down"}, {"Equal", "+"},    {"Minus", "−"}};
  const std::string_view name = ImGui::GetKeyName(static_cast<ImGuiKey>(chord & ~ImGuiMod_Mask_));
  return fmt::format("{}{}{}", (chord & kCtrl) != 0 ? "Ctrl+" : "", (chord & kShift) != 0 ? "Shift+" : "",
                     kPlainer.contains(name) ? kPlainer.at(name) : name);
}

void draw_key_row(render::Pen& pen, Rect row, std::string_view name, std::span<const std::string> keys) {
  for (size_t index = keys.size(); index-- > 0;) {
    const render::Style style{render::Font::kText, 12.5F, pen.theme.text};
    const Rect cap = row.take_right(pen.canvas.text_width(keys[index], style) + 14).inset(0, 2);
    pen.fill(cap, pen.theme.raised, 5);
    pen.text_in(cap, keys[index], style, render::Align::kCenter);
    row.take_right(4);
  }
  pen.text_in(row, name, {render::Font::kText, 14, pen.theme.text});
}

void draw_sheet(render::Pen& pen, const Rect& area) {
  constexpr float kRow = 24;
  constexpr std::pair<std::string_view, std::string_view> kMouse[] = {{"Step a slider by one", "Wheel"},
                                                                      {"Snap it to 32", "Shift"},
                                                                      {"Zoom a map", "Wheel"},
                                                                      {"Pan or orbit", "Drag"},
                                                                      {"Fit it again", "Double click"}};
  std::string_view group;
  size_t groups = 0;
  Rect column;
  const auto start = [&](std::string_view name) {
    if (groups++ % 2 == 0) column = area.cell(groups / 2, 3, 1, 30);
    column.take_top(groups % 2 == 0 ? 10 : 0);
    pen.section(column, group = name);
  };
  for (const KeyCommand& command : commands()) {
    if (command.group != group) start(command.group);
    std::vector keys{key_text(command)};
    if (command.name.ends_with(" step") && command.keys.size() > 1) keys.push_back(chord_text(command.keys.at(1)));
    draw_key_row(pen, column.take_top(kRow), command.name, keys);
  }
  start("The mouse");
  for (const auto& [name, gesture] : kMouse)
    draw_key_row(pen, column.take_top(kRow), name, std::array{std::string(gesture)});
}

}  // namespace

const KeyCommand& command_named(std::string_view name) {
  const auto found = std::ranges::find(commands(), name, &KeyCommand::name);
  if (found == commands().end()) refuse("there is no command named {}.", name);
  return *found;
}

std::string key_text(const KeyCommand& command) { return chord_text(command.keys.at(0)); }

void obey_keys(Frame& frame) {
  const ImGuiIO& io = ImGui::GetIO();
  const bool has_dialog = ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup);
  for (const KeyCommand& command : commands()) {
    if (command.when != kAlways && (io.WantTextInput || ImGui::IsAnyItemActive())) continue;
    if (command.when == kPresenting && !frame.state.presenting.is_on) continue;
    for (const ImGuiKeyChord chord : command.keys) {
      const auto key = static_cast<ImGuiKey>(chord & ~ImGuiMod_Mask_);
      if (io.KeyMods == (chord & ImGuiMod_Mask_) && ImGui::IsKeyPressed(key, command.repeats) &&
          (!has_dialog || key == ImGuiKey_F12))
        guarded(frame, command.run);
    }
  }
}

void keys_dialog(Frame& frame) {
  dialog_title(frame, "Keys");
  align_right(chip_width("Close"));
  if (closing_chip(frame, "Close")) frame.state.dialog = Dialog::kNone;
  drawing(frame, "keys", {940, 396}, draw_sheet);
}

}  // namespace warplens::app
