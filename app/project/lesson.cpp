#include "app/project/lesson.h"

#include <fmt/ranges.h>

#include <strings.h>

#include <algorithm>
#include <cstdlib>
#include <ranges>

#include "app/project/png_scene.h"
#include "app/scene/files.h"
#include "app/scene/folders.h"
#include "cuda/trace/embedded.h"
#include "cuda/trace/error.h"

namespace warplens {
std::span<const EmbeddedFile> lesson_files();
}

namespace warplens::app {
namespace {

namespace fs = std::filesystem;

// A lesson's file is NAME.toml, or NN-NAME.toml where NN is its place in the course.
std::string lesson_of(const fs::path& file) {
  const std::string stem = file.stem();
  const size_t digits = stem.find_first_not_of("0123456789");
  return digits > 0 && digits != std::string::npos && stem[digits] == '-' ? stem.substr(digits + 1) : stem;
}

const EmbeddedFile* built_in(std::string_view lesson, std::string_view extension) {
  for (const EmbeddedFile& file : lesson_files()) {
    if (file.name.ends_with(extension) && lesson_of(file.name) == lesson) return &file;
  }
  return nullptr;
}

std::vector<fs::path> scene_files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code no_folder;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, no_folder)) {
    if (entry.path().extension() == ".toml") files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

[[noreturn]] void refuse_lesson(std::string_view name) {
  refuse("there is no lesson named {}. There are: {}.", name, fmt::join(lesson_names(), ", "));
}

Lesson named_lesson(const std::string& name, const std::string& input) {
  if (const EmbeddedFile* file = built_in(name, ".toml")) return parse_lesson(file->bytes, input, "");
  for (const fs::path& folder : lesson_folders()) {
    for (const fs::path& file : scene_files_in(folder)) {
      if (lesson_of(file) == name) return open_lesson(file);
    }
  }
  refuse_lesson(name);
}

}  // namespace

std::vector<std::string> lesson_names() {
  std::vector<std::string> names;
  for (const EmbeddedFile& file : lesson_files()) {
    if (file.name.ends_with(".toml")) names.push_back(lesson_of(file.name));
  }
  return names;
}

void load_source(SourcedSetup& sourced, const std::string& source) {
  source::Input& input = sourced.setup.input;
  sourced.lesson = source.starts_with(kLessonPrefix) ? source.substr(kLessonPrefix.size()) : "";
  input.path = sourced.lesson.empty() ? source : sourced.lesson + ".cu";
  if (sourced.is_edited) return;
  const EmbeddedFile* file = built_in(sourced.lesson, ".cu");
  if (!sourced.lesson.empty() && file == nullptr) refuse_lesson(sourced.lesson);
  input.text = file != nullptr ? std::string(file->bytes) : read_file(source, source::kMaxSourceBytes);
}

Lesson open_lesson(const std::string& input) {
  const bool is_named = input.starts_with(kLessonPrefix);
  const std::string name = is_named ? input.substr(kLessonPrefix.size()) : lesson_of(input);
  const std::string extension = fs::path(input).extension();
  Lesson lesson;
  if (is_named) {
    lesson = named_lesson(name, input);
  } else if (strcasecmp(extension.c_str(), ".toml") == 0) {
    lesson = parse_lesson(read_file(input), input, fs::path(input).parent_path());
  } else if (strcasecmp(extension.c_str(), ".png") == 0) {
    lesson.scene = scene_in_png(read_file(input), input);
  } else {
    load_source(lesson.scene, input);
    lesson.scene.lacks_color = true;
  }
  lesson.name = name;
  lesson.input = input;
  return lesson;
}

std::vector<fs::path> lesson_folders() {
  std::vector<fs::path> folders{data_folder() / "lessons"};
  const char* listed = std::getenv("WARPLENS_LESSONS");
  const std::string more = listed != nullptr ? listed : "";
  for (const auto folder : std::views::split(more, ':')) {
    if (!folder.empty()) folders.emplace_back(folder.begin(), folder.end());
  }
  return folders;
}

Course course_in(const fs::path& folder) {
  Course course;
  for (const fs::path& file : scene_files_in(folder)) {
    try {
      Lesson& lesson = course.lessons.emplace_back(open_lesson(file));
      if (lesson.chapter.empty()) lesson.chapter = fs::weakly_canonical(file).parent_path().filename();
      if (lesson.scene.title.empty()) lesson.scene.title = lesson.name;
    } catch (const Error& error) {
      course.refusals.emplace_back(error.what());
    }
  }
  return course;
}

Course whole_course(const std::vector<fs::path>& more) {
  Course course;
  for (const std::string& name : lesson_names())
    course.lessons.push_back(open_lesson(std::string(kLessonPrefix) + name));
  std::vector<fs::path> folders = lesson_folders();
  for (const fs::path& folder : more) {
    if (std::ranges::count(folders, folder) == 0) folders.push_back(folder);
  }
  for (const fs::path& folder : folders) {
    const Course own = course_in(folder);
    for (const Lesson& lesson : own.lessons) {
      const auto last = std::ranges::find(course.lessons | std::views::reverse, lesson.chapter, &Lesson::chapter);
      course.lessons.insert(last == course.lessons.rend() ? course.lessons.end() : last.base(), lesson);
    }
    course.refusals.insert(course.refusals.end(), own.refusals.begin(), own.refusals.end());
  }
  return course;
}

}  // namespace warplens::app
