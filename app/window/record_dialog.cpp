// A sweep, a playback or a lesson's steps as a video, a PDF or a web page.

#include "app/scene/files.h"
#include "app/window/actions.h"
#include "app/window/lectures.h"
#include "app/window/panels.h"
#include "app/window/widgets/areas.h"
#include "app/window/widgets/controls.h"
#include "app/window/widgets/text.h"
#include "cuda/analysis/words.h"

namespace warplens::app {
namespace {

using Kind = Recording::Kind;

constexpr std::string_view kKinds[] = {"A slider", "Playback", "The steps"};
constexpr std::string_view kFormats[] = {"MP4", "GIF", "PDF", "HTML"}, kEndings[] = {"mp4", "gif", "pdf", "html"};
constexpr std::string_view kFormatNotes[] = {"A video for slides.", "A loop for a web page or a chat.",
                                             "A page a frame.",
                                             "One page with a slider over the frames, for any browser."};
constexpr float kWidth = 500;

void choose_slider(Frame& frame, const std::string& name) {
  const analysis::Run& run = *frame.workspace.insight->run;
  const std::vector<double> values =
      plan_sweep(name, frame.workspace.study().scene.setup, run.program->signature).values;
  Exporting& exporting = frame.state.exporting;
  exporting.slider = name;
  if (values.size() < 2) return;
  const double step = values[1] - values[0];
  const double last = std::min(values.back(), values[0] + 15 * step);
  exporting.range = {fmt::format("{:.9g}", values[0]), fmt::format("{:.9g}", last), fmt::format("{:.9g}", step)};
}

void sweep_fields(Frame& frame, const std::vector<std::string>& names) {
  Exporting& exporting = frame.state.exporting;
  if (std::ranges::count(names, exporting.slider) == 0) choose_slider(frame, presented_sliders(frame).at(0));
  field_label("Slider");
  if (const auto chosen = menu(frame, "recorded slider", exporting.slider, names, 110))
    choose_slider(frame, names[*chosen]);
  constexpr const char* kParts[] = {"from", "to", "by"};
  for (size_t part = 0; part < exporting.range.size(); ++part) {
    ImGui::SameLine(0, 9);
    ImGui::TextDisabled("%s", kParts[part]);
    ImGui::SameLine();
    plain_field(frame, kParts[part], exporting.range.at(part), 58);
  }
}

// Throws Error if there is nothing to record.
std::pair<Recording, std::string> plan(Frame& frame) {
  const Exporting& exporting = frame.state.exporting;
  const Workspace& workspace = frame.workspace;
  Recording recording{.kind = static_cast<Kind>(exporting.kind),
                      .scene = workspace.study().scene,
                      .engine = workspace.engine,
                      .style = chosen_style(frame)};
  recording.style.is_cropped = recording.style.is_transparent = false;
  if (recording.kind == Kind::kPlay) {
    return {recording, frame.view().kind == render::ViewKind::kTimeline
                           ? "The blocks, as they come and go on the SMs."
                           : "The selected block, from its first line to its last."};
  }
  if (recording.kind == Kind::kSteps) {
    if (workspace.lesson.steps.empty()) refuse("This is no lesson, so it has no steps. “Keep as a slide” makes one.");
    recording.steps = workspace.lesson.steps;
    recording.scene.title = workspace.lesson.scene.title;
    return {recording,
            fmt::format("The {} of “{}”.", analysis::counted(recording.steps.size(), "step"), recording.scene.title)};
  }
  recording.sweep =
      fmt::format("{}={}:{}:{}", exporting.slider, exporting.range[0], exporting.range[1], exporting.range[2]);
  const SweepPlan sweep =
      plan_sweep(recording.sweep, recording.scene.setup, workspace.insight->run->program->signature);
  return {recording, analysis::counted(sweep.values.size(), "frame") + ", each a launch of its own."};
}

void progress(Frame& frame, Job& job) {
  dialog_title(frame, "Recording…");
  drawing(frame, "recording progress", {kWidth, 26}, [&](render::Pen& pen, Rect area) {
    pen.text_in(area.take_right(50), analysis::percent(job.progress()), pen.body(), render::Align::kRight);
    area = area.inset(0, 9);
    pen.fill(area, pen.theme.raised, 4);
    pen.fill(area.take_left(area.w * job.progress()), pen.theme.accent, 4);
  });
  ImGui::Dummy({0, 0});
  align_right(chip_width("Go on working") + chip_width("Cancel") + 5);
  if (chip(frame, "Go on working")) frame.state.dialog = PanelState::Dialog::kNone;
  ImGui::SameLine();
  if (closing_chip(frame, "Cancel##recording")) job.cancel();
}

}  // namespace

void record_dialog(Frame& frame) {
  Exporting& exporting = frame.state.exporting;
  if (Job* job = frame.outputs.recording()) return progress(frame, *job);
  if (std::exchange(exporting.has_started, false) && !ImGui::IsWindowAppearing() && !frame.workspace.notice_is_error) {
    frame.state.dialog = PanelState::Dialog::kNone;
    return;
  }
  if (ImGui::IsWindowAppearing() && exporting.slider.empty() && frame.workspace.page == 0 &&
      is_own_lesson(frame.workspace.lesson) && !frame.workspace.lesson.steps.empty()) {
    exporting.kind = static_cast<size_t>(Kind::kSteps);
    exporting.recording_format = std::ranges::find(kEndings, "pdf") - std::begin(kEndings);
    exporting.style.has_caption = true;
  }
  dialog_title(frame, "Record this view");
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {5, 8});
  if (choice(frame, "What moves", kKinds, exporting.kind))
    exporting.style.has_caption = static_cast<Kind>(exporting.kind) == Kind::kSteps;
  std::optional<Recording> recording;
  std::string summary;
  try {
    if (frame.workspace.insight && static_cast<Kind>(exporting.kind) == Kind::kSweep)
      sweep_fields(frame, slider_names(frame.workspace.insight->run->program->signature));
    std::tie(recording, summary) = plan(frame);
  } catch (const Error& error) {
    summary = error.what();
  }
  choice(frame, "Format", kFormats, exporting.recording_format);
  page_fields(frame, static_cast<Kind>(exporting.kind) != Kind::kSteps);
  folder_field(frame);
  ImGui::PopStyleVar();
  ImGui::Dummy({kWidth, 2});
  words(frame, recording ? fmt::format("{} {}", summary, kFormatNotes[exporting.recording_format]) : summary,
        {render::Font::kText, 13.5F, recording ? frame.theme.muted : frame.theme.warning}, kWidth);
  ImGui::Dummy({0, 0});
  align_right(chip_width("Cancel") + chip_width("Record") + 5);
  if (closing_chip(frame, "Cancel##record")) frame.state.dialog = PanelState::Dialog::kNone;
  ImGui::BeginDisabled(!recording);
  const bool starts = flowing_chip(frame, "Record##record", true);
  ImGui::EndDisabled();
  if (!starts) return;
  const std::string stem = recording->kind == Kind::kSteps   ? frame.workspace.lesson.name
                           : recording->kind == Kind::kSweep ? file_stem(frame) + "-" + exporting.slider
                                                             : file_stem(frame) + "-play";
  frame.outputs.start_recording(*recording, frame.state.picture_folder, safe_file_name(stem),
                                kEndings[exporting.recording_format]);
  exporting.has_started = true;
}

}  // namespace warplens::app
