#include "app/window/lectures.h"

#include <imgui.h>
#include <imgui_stdlib.h>

#include "app/project/lasting.h"
#include "app/project/prose.h"
#include "app/project/toml_text.h"
#include "app/scene/files.h"
#include "app/window/actions.h"
#include "app/window/stepping.h"
#include "app/window/widgets/areas.h"
#include "app/window/widgets/controls.h"
#include "app/window/widgets/text.h"
#include "cuda/analysis/words.h"
#include "cuda/source/encoding.h"

namespace warplens::app {
namespace {

namespace fs = std::filesystem;

constexpr float kFieldWidth = 520;
constexpr std::string_view kNewLecture = "A new lecture", kChapter = "Your lectures";

Scene slide_of(const Frame& frame) {
  const fs::path lecture = frame.state.slide.lecture;
  Scene slide = lasting(with_pinned_launch(frame.workspace.study().scene),
                        lecture.empty() ? frame.folders.lectures : lecture.parent_path());
  slide.title = frame.state.slide.title;
  slide.about = frame.state.slide.text;
  return slide;
}

// Starts from the file as it is now, so that what was changed there stays.
Lesson change_lecture(const std::string& path, const std::function<void(Lesson&)>& change) {
  Lesson lecture = open_lesson(path);
  if (has_comments(source::decode_text(read_file(path))))
    refuse("{} has comments, which saving it from here would lose. Change it in a text editor.", path);
  change(lecture);
  write_file(path, format_lesson(lecture, fs::path(path).parent_path()));
  return lecture;
}

void show_lecture(Frame& frame, Lesson lecture, size_t page) {
  frame.workspace.lesson = std::move(lecture);
  frame.workspace.page = std::min(page, frame.workspace.lesson.steps.size());
  frame.state.dialog = PanelState::Dialog::kNone;
}

// A slide holds the edits that its picture was made with.
void note_kept(Frame& frame, const Scene& slide) {
  Document& document = frame.workspace.document;
  if (slide.setup.input.text == document.text) document.note_saved_in_scene();
}

void add_slide(Frame& frame) {
  SlideForm& form = frame.state.slide;
  const Scene slide = slide_of(frame);
  if (form.lecture.empty()) {
    if (form.new_name.empty()) refuse("give the lecture a name.");
    Lesson lecture{.chapter = std::string(kChapter), .scene = slide};
    std::tie(lecture.scene.title, lecture.scene.about) = std::pair(form.new_name, "");
    const fs::path& folder = frame.folders.lectures;
    std::error_code ignored;  // writing the file names the trouble
    fs::create_directories(folder, ignored);
    form.lecture = write_new_file(folder, safe_file_name(form.new_name), "toml", format_lesson(lecture, folder));
  }
  const bool is_open = form.lecture == frame.workspace.lesson.input;
  size_t place = 0;
  const Lesson lecture = change_lecture(form.lecture, [&](Lesson& changed) {
    place = is_open && frame.workspace.page > 0 ? std::min(frame.workspace.page, changed.steps.size())
                                                : changed.steps.size();
    changed.steps.insert(changed.steps.begin() + static_cast<ptrdiff_t>(place), slide);
  });
  note_kept(frame, slide);
  if (is_open) show_lecture(frame, lecture, place + 1);
  frame.state.dialog = PanelState::Dialog::kNone;
  frame.workspace.notify(
      fmt::format("Slide {} of “{}”. The lecture is under Lessons.", place + 1, lecture.scene.title));
}

// `change` gets the steps and the place of the one that is shown, and returns the place to show next.
void change_shown_step(Frame& frame, const std::function<size_t(std::vector<Scene>&, size_t)>& change) {
  const Lesson& shown = frame.workspace.lesson;
  size_t place = frame.workspace.page - 1;
  const Lesson lecture = change_lecture(shown.input, [&](Lesson& changed) {
    if (changed.steps.size() != shown.steps.size() || changed.steps[place].title != shown.steps[place].title)
      refuse("{} has changed on disk. Open it again first.", shown.input);
    place = change(changed.steps, place);
  });
  show_lecture(frame, lecture, place + 1);
  if (!pages_of(frame.workspace.lesson).empty()) turn_to_page(frame, frame.workspace.page);
}

void save_slide(Frame& frame, bool is_opening) {
  const SlideForm form = frame.state.slide;
  const std::optional<Scene> shown = frame.workspace.insight ? std::optional(slide_of(frame)) : std::nullopt;
  const auto save = [&](Scene& slide) {
    if (shown) slide = *shown;
    std::tie(slide.title, slide.about) = std::tie(form.title, form.text);
  };
  if (is_opening) {
    show_lecture(frame, change_lecture(form.lecture, [&](Lesson& changed) { save(changed.scene); }), 0);
    if (shown) note_kept(frame, *shown);
    reset_page(frame);
  } else {
    change_shown_step(frame, [&](std::vector<Scene>& steps, size_t place) {
      save(steps[place]);
      return place;
    });
  }
  if (!shown) frame.workspace.notify("There is no picture, so only the title and the explanation are saved.");
}

void lecture_fields(Frame& frame, SlideForm& form) {
  std::vector<std::string> titles;
  std::string shown(kNewLecture);
  for (const auto& [path, title] : form.lectures) {
    titles.push_back(title);
    if (path == form.lecture) shown = title;
  }
  titles.emplace_back(kNewLecture);
  field_label("Lecture");
  if (const auto chosen = menu(frame, "lecture", shown, titles, form.lecture.empty() ? 170 : kFieldWidth))
    form.lecture = *chosen < form.lectures.size() ? form.lectures[*chosen].first : "";
  if (!form.lecture.empty()) return;
  ImGui::SameLine();
  plain_field(frame, "lecture name", form.new_name, kFieldWidth - 175, "Its name");
}

void editing_buttons(Frame& frame) {
  const auto move = [&](int by) {
    change_shown_step(frame, [by](std::vector<Scene>& steps, size_t place) {
      const size_t other = place + by < steps.size() ? place + by : place;
      std::swap(steps[place], steps[other]);
      return other;
    });
  };
  if (flowing_chip(frame, "Move earlier")) return move(-1);
  if (flowing_chip(frame, "Move later")) return move(1);
  bool& is_sure = frame.state.slide.is_about_to_delete;
  if (!flowing_chip(frame, is_sure ? "Delete for good?" : "Delete") || !std::exchange(is_sure, true)) return;
  change_shown_step(frame, [](std::vector<Scene>& steps, size_t place) {
    steps.erase(steps.begin() + static_cast<ptrdiff_t>(place));
    return place;
  });
}

}  // namespace

bool is_own_lesson(const Lesson& lesson) { return lesson.input.ends_with(".toml"); }

void keep_slide(Frame& frame) {
  const Scene scene = frame.workspace.study().scene;
  SlideForm form{.title = scene.title.empty() ? scene.setup.kernel : scene.title, .text = without_claims(scene.about)};
  const Lesson& open = frame.workspace.lesson;
  std::vector<Lesson> known = course_in(frame.folders.lectures).lessons;
  const bool is_in_lecture = std::ranges::count(known, open.input, &Lesson::input) > 0;
  if (!is_in_lecture && is_own_lesson(open) && !open.steps.empty()) known.push_back(open);
  for (const Lesson& lecture : known) {
    form.lectures.emplace_back(
        lecture.input, fmt::format("{} ({})", lecture.scene.title, analysis::counted(lecture.steps.size(), "slide")));
    if (lecture.input == (is_in_lecture ? open.input : frame.state.slide.lecture)) form.lecture = lecture.input;
  }
  frame.state.slide = form;
  frame.state.dialog = PanelState::Dialog::kSlide;
}

void edit_slide(Frame& frame) {
  const Scene& step = *pages_of(frame.workspace.lesson).at(frame.workspace.page).scene;
  frame.state.slide = {
      .is_new = false, .title = step.title, .text = step.about, .lecture = frame.workspace.lesson.input};
  frame.state.dialog = PanelState::Dialog::kSlide;
}

void slide_dialog(Frame& frame) {
  SlideForm& form = frame.state.slide;
  const bool is_opening = !form.is_new && frame.workspace.page == 0;
  dialog_title(frame, form.is_new ? "Keep this picture as a slide"
                                  : (is_opening ? "The lecture's name and opening"
                                                : fmt::format("Slide {}", frame.workspace.page)));
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {5, 8});
  field_label("Title");
  if (ImGui::IsWindowAppearing()) ImGui::SetKeyboardFocusHere();
  plain_field(frame, "slide title", form.title, kFieldWidth);
  const bool is_entered = (ImGui::IsItemDeactivated() && ImGui::IsKeyPressed(ImGuiKey_Enter, false)) ||
                          ImGui::IsKeyChordPressed(ImGuiMod_Ctrl | ImGuiKey_Enter);
  field_label("Explanation");
  ImGui::InputTextMultiline("##text", &form.text, {kFieldWidth, 84}, ImGuiInputTextFlags_WordWrap);
  name_item(frame, "slide text");
  size_t has_source = frame.view().shows_source ? 1 : 0;
  if (choice(frame, "Source", std::array<std::string_view, 2>{"Without", "With"}, has_source))
    frame.view().shows_source = has_source == 1;
  if (form.is_new) lecture_fields(frame, form);
  ImGui::PopStyleVar();
  field_label("");
  note(frame, "A slide keeps the launch and the view as they are now, and stays live when you present it.",
       kFieldWidth);
  ImGui::Dummy({0, 4});
  ImGui::Dummy({0, 0});
  if (!form.is_new && !is_opening) editing_buttons(frame);
  const std::string verb = form.is_new ? "Add the slide" : "Save the slide";
  align_right(chip_width("Cancel") + chip_width(verb) + 5);
  if (closing_chip(frame, "Cancel##slide")) frame.state.dialog = PanelState::Dialog::kNone;
  if (!flowing_chip(frame, verb, true) && !is_entered) return;
  form.is_new ? add_slide(frame) : save_slide(frame, is_opening);
}

}  // namespace warplens::app
