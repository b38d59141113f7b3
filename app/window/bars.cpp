// The bars above and below the panels.

#include "app/project/prose.h"
#include "app/window/actions.h"
#include "app/window/keys.h"
#include "app/window/panels.h"
#include "app/window/stepping.h"
#include "app/window/widgets/areas.h"
#include "app/window/widgets/controls.h"
#include "app/window/widgets/text.h"
#include "cuda/analysis/words.h"

namespace warplens::app {
namespace {

using render::Font;

std::string path_text(const Frame& frame) {
  const render::MapSurfaces& surfaces = frame.surfaces;
  if (surfaces.paintings() == 0) return "";
  if (surfaces.path() == render::PaintPath::kInterop) return " · interop";
  if (surfaces.path() == render::PaintPath::kCpu) return " · painted on the CPU";
  return " · copied through the host" + (surfaces.forces_copy ? "" : ": " + surfaces.why_no_interop());
}

std::string progress_text(const Progress& progress) {
  if (progress.stage == Progress::Stage::kRunning) return "Tracing: " + analysis::percent(progress.fraction);
  return progress.stage == Progress::Stage::kStopping ? "Stopping…" : "Working…";
}

// The button runs the command of that name.
void command_chip(Frame& frame, const std::string& label, std::string_view name, const std::string& text,
                  bool is_on = false) {
  const KeyCommand& command = command_named(name);
  ImGui::SameLine();
  if (chip(frame, label, is_on)) guarded(frame, command.run);
  hint(frame, key_text(command), text);
}

void file_menu(Frame& frame) {
  ImGui::SameLine();
  if (chip(frame, "File")) ImGui::OpenPopup("file");
  if (!begin_menu("file", 360)) return;
  Action chosen;
  const auto row = [&](const std::string& label, const std::string& aside, Action action) {
    if (list_row(frame, label, aside)) chosen = std::move(action);
  };
  const auto command_row = [&](const std::string& name) {
    row(name, key_text(command_named(name)), command_named(name).run);
  };
  for (const char* name : {"Open…", "New kernel", "Paste as a new kernel"}) command_row(name);
  ImGui::Separator();
  row("Save the source as…", "", [](Frame& later) { save_source_as(later); });
  row("Save the scene as…", "", save_scene_as);
  for (const char* name : {"Save a picture", "Copy the picture"}) command_row(name);
  if (!frame.preferences.recent.empty()) ImGui::Separator();
  for (const std::filesystem::path path : frame.preferences.recent) {
    ImGui::PushID(path.c_str());
    row(path.filename(), path.parent_path().filename(), [path](Frame& later) { open_in_window(later, path); });
    hint(frame, path);
    ImGui::PopID();
  }
  if (chosen) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
  if (chosen) guarded(frame, chosen);
}

void draw_title(render::Pen& pen, Rect area, const Workspace& workspace) {
  area.take_left(8);
  area.take_left(pen.text_in(area, "Warplens", {Font::kBold, 19, pen.theme.text}) + 18);
  const bool is_lesson = !pages_of(workspace.lesson).empty();
  const std::string& title = is_lesson ? workspace.lesson.scene.title : workspace.scene.title;
  const std::string name = title.empty() ? workspace.document.name() : title;
  const std::string about = is_lesson ? workspace.lesson.chapter : plain_text(workspace.scene.about);
  area.take_left(pen.text_in(area, name + (workspace.document.could_lose_edits() ? " (edited)" : ""), pen.body()) + 14);
  pen.text_in(area, about, {Font::kText, 13.5F, pen.theme.muted});
  if (pen.hovers(area) && !about.empty() && !is_lesson) pen.tooltip = {.title = name, .lines = short_lines(about)};
}

}  // namespace

std::string status_text(const Frame& frame) {
  const Workspace& workspace = frame.workspace;
  if (!workspace.insight) return "";
  const Trace& trace = workspace.insight->run->trace;
  const std::string& why = workspace.answer.why_no_gpu;
  const std::string engine = trace.engine == EngineKind::kGpu
                                 ? fmt::format("GPU engine ({})", workspace.answer.device)
                                 : "CPU engine" + (why.empty() ? "" : fmt::format(" ({})", why));
  return fmt::format("{}{} · traced in {}", engine, path_text(frame), analysis::duration(trace.seconds));
}

void top_bar(Frame& frame) {
  constexpr float kBetweenGroups = 6;
  Workspace& workspace = frame.workspace;
  float buttons = 3 * (kBetweenGroups + 5);
  for (const char* label : {"Lessons", "File", "Undo", "Redo", "Compare", "Export", "Record", "Keep slide", "Present"})
    buttons += chip_width(label) + 5;
  const auto gap = [] {
    ImGui::SameLine();
    ImGui::Dummy({kBetweenGroups, 0});
  };
  drawing(frame, "title", {-buttons, ImGui::GetFrameHeight()},
          [&](render::Pen& pen, Rect area) { draw_title(pen, area, workspace); });
  command_chip(frame, "Lessons", "Lessons", "The course, and your own lectures.");
  file_menu(frame);
  gap();
  for (const auto& [name, is_possible] :
       {std::pair{"Undo", workspace.history.can_undo()}, {"Redo", workspace.history.can_redo()}}) {
    ImGui::BeginDisabled(!is_possible);
    command_chip(frame, name, name, "A change to the launch.");
    ImGui::EndDisabled();
  }
  command_chip(frame, "Compare", "Compare", "Pins this launch. Then change something, and see both side by side.",
               workspace.pinned.has_value());
  gap();
  command_chip(frame, "Export", "Export…", "The view as PNG, SVG or PDF. F12 saves a PNG at once.");
  command_chip(frame, "Record", "Record…",
               "A moving slider, a playback or a lesson's steps, as a video, a PDF or a web page.");
  command_chip(frame, "Keep slide", "Keep as a slide…", "Adds this picture to a lecture of your own.");
  gap();
  command_chip(frame, "Present", "Present", "Full screen, in large type.", true);
}

void status_bar(Frame& frame) {
  Workspace& workspace = frame.workspace;
  const WithFont font(frame, Font::kText, 12.5F);
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {8, 3});
  struct Button {
    std::string label;
    bool is_on;
    Action run;
  };
  std::vector<Button> buttons;
  const std::optional<Progress> progress = workspace.progress();
  if (progress) buttons.push_back({"Cancel", false, [&](Frame&) { workspace.cancel(); }});
  if (!progress && workspace.is_cancelled())
    buttons.push_back({"Run again", true, [&](Frame&) { workspace.run_again(); }});
  if (const Job* job = frame.outputs.recording())
    buttons.push_back(
        {"Recording: " + analysis::percent(job->progress()) + "###recording", true, command_named("Record…").run});
  const bool uses_cpu = workspace.engine == EngineChoice::kCpu, has_gpu = !workspace.answer.device.empty();
  if (has_gpu || uses_cpu)
    buttons.push_back({"Use the CPU engine", uses_cpu,
                       [&](Frame&) { workspace.engine = uses_cpu ? EngineChoice::kAuto : EngineChoice::kCpu; }});
  if (has_gpu)
    buttons.push_back(
        {"Force the copy path", frame.surfaces.forces_copy, [](Frame& later) { later.surfaces.forces_copy ^= true; }});
  if (!workspace.scene.panels.empty())
    buttons.push_back(
        {"All panels", frame.state.shows_all_panels, [](Frame& later) { later.state.shows_all_panels ^= true; }});
  buttons.push_back({frame.preferences.is_light ? "Dark" : "Light", false, command_named("Light or dark").run});
  buttons.push_back({"Keys", false, command_named("Keys").run});
  float width = 0;
  for (const Button& button : buttons) width += chip_width(button.label) + 5;
  drawing(frame, "status", {-width, ImGui::GetFrameHeight()}, [&](render::Pen& pen, Rect area) {
    area = area.inset(8, 0);
    if (progress)
      area.take_right(
          pen.text_in(area, progress_text(*progress), colored(pen.note(), pen.theme.accent), render::Align::kRight) +
          20);
    pen.text_in(area, status_text(frame), pen.note());
  });
  for (const Button& button : buttons) {
    ImGui::SameLine();
    if (chip(frame, button.label, button.is_on)) button.run(frame);
  }
  ImGui::PopStyleVar();
}

}  // namespace warplens::app
