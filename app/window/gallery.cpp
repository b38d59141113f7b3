// The lessons by chapter, each with a picture of its kernel at work.

#include <imgui.h>
#include <imgui_stdlib.h>

#include <sstream>

#include "app/project/prose.h"
#include "app/window/actions.h"
#include "app/window/panels.h"
#include "app/window/widgets/areas.h"
#include "app/window/widgets/controls.h"
#include "app/window/widgets/text.h"
#include "cuda/analysis/words.h"
#include "cuda/trace/text.h"

namespace warplens::app {
namespace {

using render::Font;

constexpr float kCardWidth = 236, kCardGap = 12, kCaptionHeight = 48;

bool has_every_word(const std::string& text, const std::string& search) {
  std::istringstream wanted(lowercase(search));
  for (std::string word; wanted >> word;) {
    if (text.find(word) == std::string::npos) return false;
  }
  return true;
}

// A lecture's opening may be only its title, so its first slide stands for it.
const Scene& cover_of(const Lesson& lesson) {
  return lesson.scene.about.empty() && !lesson.steps.empty() ? lesson.steps[0] : lesson.scene;
}

Gallery load_gallery(const Frame& frame) {
  std::vector<std::filesystem::path> folders{frame.folders.lectures};
  folders.insert(folders.end(), frame.preferences.lesson_folders.begin(), frame.preferences.lesson_folders.end());
  Gallery gallery{whole_course(folders)};
  for (const Lesson& lesson : gallery.course.lessons) {
    std::string words = fmt::format("{} {} {} {}", lesson.name, lesson.chapter, lesson.scene.title, lesson.scene.about);
    for (const Scene& step : lesson.steps) words += fmt::format(" {} {}", step.title, plain_text(step.about));
    gallery.entries.push_back({Thumbnails::key_of(cover_of(lesson)), lowercase(words)});
  }
  return gallery;
}

void add_folder(Frame& frame, const std::string& path) {
  const std::string folder = std::filesystem::canonical(path);
  if (const Course found = course_in(folder); found.lessons.empty())
    refuse("This folder has no lessons, which are .toml scenes. {}", found.refusals.empty() ? "" : found.refusals[0]);
  prefer(frame, [&](Preferences& chosen) {
    std::erase(chosen.lesson_folders, folder);
    chosen.lesson_folders.push_back(folder);
  });
  frame.state.gallery.reset();
}

// Returns whether it was clicked.
bool card(Frame& frame, const Lesson& lesson, const std::string& key, size_t number, float width) {
  const float picture_height = std::round(width * 9 / 16);
  bool is_clicked = false;
  ImGui::PushID(static_cast<int>(number));
  drawing(frame, lesson.scene.title, {width, picture_height + kCaptionHeight}, [&](render::Pen& pen, Rect area) {
    if (!ImGui::IsItemVisible()) return;
    const bool is_open = lesson.input == frame.workspace.lesson.input, is_hovered = pen.hovers(area);
    is_clicked = pen.clicks(area);
    const Rect picture = area.take_top(picture_height).inset(1);
    pen.fill(picture, pen.theme.paper, 8);
    const Thumbnails::Picture* made = frame.thumbnails.find(key, cover_of(lesson), frame.preferences.is_light);
    if (made != nullptr && made->texture) {
      draw_texture(*made->texture, picture.inset(5));
      frame.state.places["picture of " + lesson.name] = picture;
    } else {
      pen.message(picture, made != nullptr ? "Does not run" : "Tracing…");
    }
    pen.outline(picture, is_open || is_hovered ? pen.theme.accent : pen.theme.line, is_open || is_hovered ? 2 : 1, 8);
    area.take_top(5);
    pen.text_in(Rect(area.take_left(24)).take_top(19), std::to_string(number), {Font::kBold, 13, pen.theme.muted});
    pen.paragraph(area, lesson.scene.title, {Font::kText, 14.5F, is_hovered ? pen.theme.accent : pen.theme.text});
    if (is_hovered && has_pointer_rested(frame, std::chrono::milliseconds(400))) {
      pen.tooltip = {
          .title = lesson.scene.title,
          .aside = lesson.steps.empty() ? "" : analysis::counted(lesson.steps.size(), "step"),
          .lines = short_lines(made != nullptr && !made->texture ? made->refusal : plain_text(lesson.scene.about))};
    }
  });
  ImGui::PopID();
  return is_clicked;
}

// Returns the input of the lesson that was chosen.
std::optional<std::string> shelves(Frame& frame, const Gallery& gallery, const std::string& jump_to, bool takes_first) {
  const float room = ImGui::GetContentRegionAvail().x - 6;
  const int columns = std::max(static_cast<int>((room + kCardGap) / (kCardWidth + kCardGap)), 1);
  const float width = std::floor((room + kCardGap) / static_cast<float>(columns) - kCardGap);
  std::optional<std::string> chosen, chapter;
  int placed = 0;
  for (size_t index = 0; index < gallery.entries.size(); ++index) {
    const Lesson& lesson = gallery.course.lessons[index];
    if (!has_every_word(gallery.entries[index].words, gallery.search)) continue;
    if (takes_first) return lesson.input;
    if (std::exchange(chapter, lesson.chapter) != lesson.chapter) {
      words(frame, lesson.chapter, {Font::kBold, 16, frame.theme.text});
      if (!jump_to.empty() && lesson.chapter == jump_to) ImGui::SetScrollHereY(0);
      placed = 0;
    }
    if (placed++ % columns != 0) ImGui::SameLine(0, kCardGap);
    if (card(frame, lesson, gallery.entries[index].thumbnail, index + 1, width)) chosen = lesson.input;
  }
  if (!chapter) note(frame, "No lesson mentions that.");
  return chosen;
}

void own_folders(Frame& frame, const Gallery& gallery) {
  for (const std::string& refusal : gallery.course.refusals)
    words(frame, refusal, {Font::kText, 13.5F, frame.theme.warning});
  for (const std::string& folder : std::vector(frame.preferences.lesson_folders)) {
    if (chip(frame, "Stop listing##" + folder)) {
      prefer(frame, [&](Preferences& chosen) { std::erase(chosen.lesson_folders, folder); });
      return frame.state.gallery.reset();
    }
    ImGui::SameLine();
    note(frame, folder);
  }
}

}  // namespace

void lessons_dialog(Frame& frame) {
  if (!frame.state.gallery) frame.state.gallery = load_gallery(frame);
  Gallery& gallery = *frame.state.gallery;
  const ImVec2 screen = ImGui::GetIO().DisplaySize, size{std::min(screen.x - 90, 1500.0F), screen.y - 120};
  dialog_title(frame, "Lessons");
  ImGui::SameLine(0, 16);
  ImGui::SetNextItemWidth(170);
  if (ImGui::IsWindowAppearing()) ImGui::SetKeyboardFocusHere();
  const bool takes_first =
      ImGui::InputTextWithHint("##search", "Search", &gallery.search, ImGuiInputTextFlags_EnterReturnsTrue);
  name_item(frame, "search");
  std::string jump_to, previous;
  for (const Lesson& lesson : gallery.course.lessons) {
    if (std::exchange(previous, lesson.chapter) != lesson.chapter &&
        flowing_chip(frame, lesson.chapter + "##chapter")) {
      jump_to = lesson.chapter;
      gallery.search.clear();
    }
  }
  align_right(chip_width("Add a folder…") + chip_width("Close") + 5);
  if (chip(frame, "Add a folder…")) {
    frame.state.browsing = {.title = "A folder of your own lessons",
                            .wanted = Browsing::Wanted::kFolder,
                            .endings = {".toml"},
                            .path = (std::filesystem::absolute(frame.state.picture_folder) / "").lexically_normal(),
                            .use = add_folder};
  }
  ImGui::SameLine();
  if (closing_chip(frame, "Close")) frame.state.dialog = PanelState::Dialog::kNone;
  ImGui::BeginChild("shelves", size);
  const std::optional<std::string> chosen = shelves(frame, gallery, jump_to, takes_first);
  own_folders(frame, gallery);
  ImGui::EndChild();
  if (chosen) open_in_window(frame, *chosen);
}

}  // namespace warplens::app
