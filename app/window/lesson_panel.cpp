// Above the view: the page of the lesson, and the way through it.

#include "app/window/actions.h"
#include "app/window/lectures.h"
#include "app/window/panels.h"
#include "app/window/prose.h"
#include "app/window/stepping.h"
#include "app/window/widgets/areas.h"
#include "app/window/widgets/controls.h"
#include "app/window/widgets/text.h"

namespace warplens::app {
namespace {

constexpr float kTextSize = 15.5F;

// A dot a page. Returns the one that was clicked.
std::optional<size_t> draw_dots(render::Pen& pen, const Rect& area, const std::vector<LessonPage>& pages,
                                size_t shown) {
  std::optional<size_t> clicked;
  for (size_t page = 0; page < pages.size(); ++page) {
    const Rect cell = area.cell(page, pages.size(), 1);
    pen.disc(cell.center(), std::min(page == shown || pen.hovers(cell) ? 5 : 3.5F, cell.w / 2),
             page == shown ? pen.theme.accent : (page < shown ? pen.theme.muted : pen.theme.line));
    if (pen.hovers(cell)) pen.tooltip = {.title = pages[page].title};
    if (pen.clicks(cell)) clicked = page;
  }
  return clicked;
}

std::optional<std::string> next_lesson(const Lesson& lesson) {
  static const std::vector<std::string> kNames = lesson_names();
  const auto at = std::ranges::find(kNames, lesson.name);
  if (!lesson.input.starts_with(kLessonPrefix) || kNames.end() - at < 2) return std::nullopt;
  return std::string(kLessonPrefix) + *(at + 1);
}

}  // namespace

void lesson_panel(Frame& frame) {
  Workspace& workspace = frame.workspace;
  const std::vector<LessonPage> pages = pages_of(workspace.lesson);
  const size_t shown = workspace.page;
  const bool is_last = shown + 1 == pages.size();
  const bool is_editable = is_own_lesson(workspace.lesson) && shown <= workspace.lesson.steps.size();
  const std::optional<std::string> following = is_last ? next_lesson(workspace.lesson) : std::nullopt;
  const std::string onward = following ? "Next lesson##page" : (shown == 0 ? "Start##page" : "Next##page");
  constexpr float kOnwardWidth = 96;
  std::optional<size_t> wanted;
  const bool has_left = has_left_page(workspace);
  const float buttons = chip_width("Back") + kOnwardWidth + (has_left ? chip_width("Reset") + 5 : 0) +
                        (is_editable ? chip_width("Edit") + 5 : 0) + 14;
  drawing(frame, "page title", {-buttons, ImGui::GetFrameHeight()}, [&](render::Pen& pen, Rect area) {
    wanted =
        draw_dots(pen, area.take_right(std::min(16 * static_cast<float>(pages.size()), area.w * 0.4F)), pages, shown);
    pen.text_in(area, pages[shown].title, {render::Font::kBold, 17, pen.theme.text});
  });
  ImGui::SameLine(0, 9);
  if (has_left) {
    if (chip(frame, "Reset##page")) reset_page(frame);
    hint(frame, "R", "Back to the launch that this step speaks of.");
    ImGui::SameLine();
  }
  if (is_editable) {
    if (chip(frame, "Edit")) edit_slide(frame);
    ImGui::SameLine();
  }
  ImGui::BeginDisabled(shown == 0);
  if (chip(frame, "Back##page")) wanted = shown - 1;
  ImGui::EndDisabled();
  ImGui::SameLine();
  ImGui::BeginDisabled(is_last && !following);
  const bool goes_on = chip(frame, onward, true, kOnwardWidth);
  hint(frame, "Right or Page Down");
  ImGui::EndDisabled();

  float height = 0;  // of the longest page, so that the picture stays put
  overlay(frame, *ImGui::GetWindowDrawList(), [&](render::Pen& pen) {
    for (const LessonPage& page : pages)
      height =
          std::max(height, draw_prose(pen, {0, 0, ImGui::GetContentRegionAvail().x, 0}, page.text, kTextSize, false));
  });
  if (height > 0) page_text(frame, {0, height}, pages[shown].text, kTextSize);

  if (goes_on && following) return open_in_window(frame, *following);
  if (goes_on || wanted) turn_to_page(frame, wanted.value_or(shown + 1));
}

}  // namespace warplens::app
