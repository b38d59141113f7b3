// The whole screen as a live slide: a title, a few words, the view and the chosen sliders.

#include "app/window/editor.h"
#include "app/window/keys.h"
#include "app/window/panels.h"
#include "app/window/prose.h"
#include "app/window/stepping.h"
#include "app/window/widgets/areas.h"
#include "app/window/widgets/controls.h"
#include "app/window/widgets/text.h"
#include "cuda/analysis/words.h"
#include "render/views/code_lines.h"
#include "render/views/views.h"

namespace warplens::app {
namespace {

using namespace std::chrono_literals;
using render::Font;

constexpr float kMargin = 22, kTitleHeight = 42, kRowHeight = 30, kTextSize = 17, kCodeSize = 13.5F, kSmallestCode = 10;
constexpr size_t kUsualSliders = 3, kSlidersInARow = 4;

LessonPage shown_page(const Workspace& workspace) {
  const std::vector<LessonPage> pages = pages_of(workspace.lesson);
  if (!pages.empty()) return pages.at(workspace.page);
  return {workspace.scene.title.empty() ? workspace.document.name() : workspace.scene.title, workspace.scene.about};
}

void draw_title(render::Pen& pen, Rect row, const Workspace& workspace, bool shows_launch) {
  const std::string title = shown_page(workspace).title;
  render::Style style{Font::kBold, 25, pen.theme.text};
  if (shows_launch && workspace.insight && !workspace.pinned) {
    const analysis::Run& run = *workspace.insight->run;
    const std::string launch = analysis::launch_text(run.program->signature.kernel, run.geometry());
    render::Style code{Font::kCode, 18, pen.theme.muted};
    const float needed = pen.canvas.text_width(title, style) + pen.canvas.text_width(launch, code);
    const float shrunk = std::clamp((row.w - 44) / needed, 0.72F, 1.0F);
    style.size *= shrunk;
    code.size *= shrunk;
    row.take_right(pen.text_in(Rect(row).take_right(row.w * 0.55F), launch, code, render::Align::kRight) + 20);
  }
  pen.text_in(row, title, style);
}

void slider_menu(Frame& frame) {
  if (flowing_chip(frame, "Sliders")) ImGui::OpenPopup("sliders");
  if (!frame.workspace.program || !begin_menu("sliders", 190)) return;
  const std::vector<std::string> shown = presented_sliders(frame);
  for (const std::string& name : slider_names(frame.workspace.program->signature)) {
    const bool is_shown = std::ranges::count(shown, name) > 0;
    if (!list_row(frame, name + " ", is_shown ? "shown" : "", is_shown)) continue;
    std::vector<std::string>& chosen = frame.workspace.scene.sliders = shown;
    if (std::erase(chosen, name) == 0) chosen.push_back(name);
  }
  ImGui::EndPopup();
}

void tools(Frame& frame) {
  const Presenting& presenting = frame.state.presenting;
  const std::pair<std::string_view, bool> buttons[] = {{"Source", presenting.shows_source || frame.view().shows_source},
                                                       {"Compare", frame.workspace.pinned.has_value()},
                                                       {"Spotlight", presenting.has_spotlight}};
  const WithFont font(frame, Font::kText, 12.5F);
  ImGui::Dummy({0, 0});
  for (const auto& [name, is_on] : buttons) {
    const KeyCommand& command = command_named(name);
    if (flowing_chip(frame, fmt::format("{}  {}", name, key_text(command)), is_on)) command.run(frame);
  }
  slider_menu(frame);
  if (flowing_chip(frame, "Keys  F1")) command_named("Keys").run(frame);
  if (flowing_chip(frame, "Leave  Esc")) command_named("Present").run(frame);
}

// At the start, and then whenever the pointer goes to the top.
bool wants_tools(Frame& frame, const Rect& title) {
  const Workspace::Clock::time_point until = frame.state.presenting.since + 4s;
  if (Workspace::Clock::now() < until) frame.state.redraw_at = until;
  return Workspace::Clock::now() < until || ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup) ||
         (ImGui::IsMousePosValid() && ImGui::GetMousePos().y < title.bottom() && !has_pointer_rested(frame, 4s));
}

void bottom_rows(Frame& frame, Rect& area) {
  const Workspace& workspace = frame.workspace;
  const std::vector<std::string> names = presented_sliders(frame);
  const size_t rows = std::max<size_t>(ceil_div(names.size(), kSlidersInARow), 1),
               columns = ceil_div(names.size(), rows);
  Rect strip = area.take_bottom(kRowHeight * static_cast<float>(rows));
  const Rect corner = strip.take_right(78).take_bottom(kRowHeight);
  overlay(frame, *ImGui::GetWindowDrawList(), [&](render::Pen& pen) {
    const size_t pages = pages_of(workspace.lesson).size();
    const std::string text =
        workspace.progress() ? "Tracing…" : (pages > 0 ? fmt::format("{} / {}", workspace.page + 1, pages) : "");
    pen.text_in(corner, text, pen.note(), render::Align::kRight);
  });
  strip.w = std::min(strip.w, 460 * static_cast<float>(columns));
  for (size_t index = 0; index < names.size(); ++index) {
    const Rect cell = strip.cell(index, columns, rows).inset(0, 3);
    ImGui::SetCursorScreenPos({cell.x, cell.y});
    launch_slider(frame, names[index], cell.w - 22);
  }
  area.take_bottom(4);
}

void source_side(Frame& frame, Rect& area) {
  const float most = area.w * (frame.workspace.pinned ? 0.4F : 0.48F);
  float size = kCodeSize;
  while (size > kSmallestCode && editor_width_for_kernel(frame, size) > most) size -= 0.5F;
  const float width = std::min(editor_width_for_kernel(frame, size), most);
  panel(
      frame, "source panel", area.take_left(std::max(width, 200.0F)),
      [&](Frame& inner) { source_editor(inner, ImGui::GetContentRegionAvail().y, size); }, PanelKind::kBare);
  area.take_left(16);
}

}  // namespace

std::vector<std::string> presented_sliders(const Frame& frame) {
  if (!frame.workspace.program) return {};
  const std::vector<std::string> all = slider_names(frame.workspace.program->signature);
  std::vector<std::string> names = frame.workspace.scene.sliders;
  std::erase_if(names, [&](const std::string& name) { return std::ranges::count(all, name) == 0; });
  if (!names.empty()) return names;
  const Dim3 block = frame.setup().block.value_or(Dim3{});
  names = {"block.x"};
  if (block.y > 1 || block.z > 1) names.emplace_back("block.y");
  if (block.z > 1) names.emplace_back("block.z");
  for (size_t index = slider_names({}).size(); index < all.size() && names.size() < kUsualSliders; ++index)
    names.push_back(all[index]);
  return names;
}

void present(Frame& frame, Rect screen) {
  const Workspace& workspace = frame.workspace;
  Rect area = screen.inset(kMargin, 8);
  Rect title = area.take_top(kTitleHeight);
  const bool has_tools = wants_tools(frame, title);
  if (has_tools) panel(frame, "tools", title.take_right(476).inset(0, 8), tools, PanelKind::kBare);
  const std::string text = shown_page(workspace).text;
  float text_height = 0;
  overlay(frame, *ImGui::GetWindowDrawList(), [&](render::Pen& pen) {
    draw_title(pen, title, workspace, !has_tools);
    text_height = std::min(draw_prose(pen, area, text, kTextSize, false), area.h * 0.4F);
  });
  if (text_height > 0) {
    ImGui::SetCursorScreenPos({area.x, area.y});
    page_text(frame, {area.w, text_height}, text, kTextSize);
    area.take_top(text_height + 6);
  }
  if (workspace.insight && !workspace.insight->found.empty()) {
    const analysis::Finding& finding = workspace.insight->found[0];
    overlay(frame, *ImGui::GetWindowDrawList(), [&](render::Pen& pen) {
      pen.paragraph(area, fmt::format("Line {}: {}", finding.location.line, finding.message),
                    colored(pen.body(), color_of(finding, pen.theme)));
    });
    area.take_top(6);
  }
  bottom_rows(frame, area);
  if (frame.state.presenting.shows_source) {
    source_side(frame, area);
  } else if (frame.view().shows_source && workspace.insight) {
    overlay(frame, *ImGui::GetWindowDrawList(),
            [&](render::Pen& pen) { draw_listing(pen, area, {*workspace.insight, frame.view()}); });
  }
  ImGui::SetCursorScreenPos({area.x, area.y});
  view_drawing(frame, {area.w, std::max(area.h, 1.0F)});
  if (has_pointer_rested(frame, 4s)) ImGui::SetMouseCursor(ImGuiMouseCursor_None);
}

}  // namespace warplens::app
