#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "app/scene/setup.h"
#include "render/view.h"

namespace warplens::app {

inline constexpr int kSceneFormat = 2;
inline constexpr std::string_view kLessonPrefix = "lesson:";

// The parts of the window beside the view.
enum class Panel : uint8_t { kLaunch, kSource, kReplay, kOccupancy, kDivergence, kMemory, kTime, kFindings };
inline constexpr std::array<std::string_view, 8> kPanelNames = {"launch",     "source", "replay", "occupancy",
                                                                "divergence", "memory", "time",   "findings"};

// A launch, with where its source's text comes from.
struct SourcedSetup {
  std::string lesson;      // its name, if the source is a lesson's
  bool is_edited = false;  // the source's text differs from the file's, and is kept in the scene
  Setup setup;

  bool operator==(const SourcedSetup&) const = default;
};

// All that makes a picture.
struct Scene : SourcedSetup {
  std::string title;
  std::string about;  // with the marks that prose.h describes
  render::View view;
  bool lacks_color = false;              // a bare source has none, until the window has seen its launch
  std::optional<SourcedSetup> compared;  // stands to the left
  std::string sweep;                     // for the sweep view, as plan_sweep takes it
  std::vector<std::string> sliders;      // those to present, by slider_names; empty for the usual ones
  std::vector<Panel> panels;             // empty for all

  bool shows(Panel panel) const;
  bool operator==(const Scene&) const = default;
};

// A .cu file, a .toml scene, a .png that carries one, or lesson:NAME. Throws Error.
Scene open_input(const std::string& input);

// Paths in a scene are relative to `folder`; with an empty one they are written whole. `name` is for messages.
Scene parse_scene(std::string_view text, const std::string& name, const std::filesystem::path& folder);
std::string format_scene(const Scene& scene, const std::filesystem::path& folder);

// The same scene, to be stored with all that it has taken from the file's launch.
Scene with_pinned_launch(Scene scene);

// Reads the source that a scene names: a path, or lesson:NAME.
void load_source(SourcedSetup& sourced, const std::string& source);

// Of the built-in lessons, in course order.
std::vector<std::string> lesson_names();

// The position of a word among the choices. Throws Error, listing them.
size_t choice_of(std::string_view word, std::span<const std::string_view> choices, std::string_view what);

}  // namespace warplens::app
