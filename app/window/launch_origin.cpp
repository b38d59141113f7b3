// How the launch stands to the one in the file's host code, and what had to be guessed.

#include <fmt/ranges.h>

#include "app/scene/origin.h"
#include "app/window/actions.h"
#include "app/window/panels.h"
#include "app/window/widgets/areas.h"
#include "app/window/widgets/controls.h"
#include "app/window/widgets/text.h"

namespace warplens::app {
namespace {

using render::Font;

constexpr double kSlowSeconds = 0.5;

void offer(Frame& frame, const std::string& label, Scale scale) {
  if (!flowing_chip(frame, label)) return;
  Setup setup = frame.setup();
  use_file_launch(setup, scale);
  frame.workspace.change_launch(setup);
}

void file_launch(Frame& frame) {
  const Workspace& workspace = frame.workspace;
  const Setup& setup = frame.setup();
  const FileLaunch& launch = *setup.file_launch;
  const std::string name = std::filesystem::path(launch.file).filename();
  const std::string place = name == std::filesystem::path(setup.input.path).filename() ? "Line " : name + ':';
  words(frame, fmt::format("{}{} launches {}", place, launch.line, launch.text), {Font::kText, 13, frame.theme.muted});
  name_item(frame, "file launch");
  hint(frame, "In the file", file_launch_sentence(setup));
  const std::string reduction = reduction_sentence(setup);
  if (!reduction.empty()) {
    words(frame, "Shown smaller, to be quick.", {Font::kText, 13, frame.theme.warning});
    hint(frame, "Smaller than in the file", reduction);
    offer(frame, "Full size", Scale::kFull);
  } else if (setup.scale == Scale::kFull || workspace.is_cancelled() ||
             (!workspace.insight && !workspace.answer.refusal.empty()) ||
             (workspace.insight && workspace.insight->run->trace.seconds > kSlowSeconds)) {
    offer(frame, "Smaller", Scale::kSmall);
  }
  if (departs_from_file(setup)) offer(frame, "Back to the file's launch", setup.scale);
}

void unchecked_bounds(Frame& frame, const std::vector<std::string>& buffers) {
  words(frame, "Bounds not checked", {Font::kText, 13, frame.theme.warning});
  hint(frame, "Sizes are guessed",
       fmt::format("Nothing gives the size of {}, so an access past the end is not reported.",
                   fmt::join(buffers, ", ")));
  if (flowing_chip(frame, "Confirm sizes", false, 9)) confirm_sizes(frame.setup());
  hint(frame, "Takes the sizes below as right", "Or type the real ones there.");
  if (frame.program.may_start() && flowing_chip(frame, "Run program##sizes")) frame.program.start();
}

}  // namespace

void launch_origin(Frame& frame) {
  // The height stays during a drag, so that the slider does not move from under the pointer.
  constexpr const char* kName = "launch origin";
  const float top = ImGui::GetCursorPosY();
  const bool is_frozen = frame.workspace.is_held && frame.state.heights.contains(kName);
  const WithFont font(frame, Font::kText, 13);
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {7, 2});
  if (frame.setup().file_launch) {
    ImGui::AlignTextToFramePadding();
    file_launch(frame);
  }
  const render::Style caution{Font::kText, 13, frame.theme.warning};
  if (const std::string macros = guessed_macros_sentence(frame.setup()); !macros.empty()) {
    words(frame, macros, caution);
    hint(frame, "Constants are guessed", "To change one, write its #define at the top of the file.");
  }
  if (frame.workspace.insight && frame.workspace.insight->run->program->launches_kernels) {
    words(frame, std::string(kChildGridsSentence), caution);
    hint(frame, "A map shows one grid", "Choose the launched kernel to see its threads.");
  }
  if (const std::vector<std::string> buffers = guessed_sizes(frame.setup()); !buffers.empty()) {
    ImGui::AlignTextToFramePadding();
    unchecked_bounds(frame, buffers);
  }
  ImGui::PopStyleVar();
  if (!is_frozen) frame.state.heights[kName] = ImGui::GetCursorPosY() - top;
  ImGui::SetCursorPosY(top + frame.state.heights[kName]);
}

}  // namespace warplens::app
