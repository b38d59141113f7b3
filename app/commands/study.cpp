#include "app/commands/study.h"

#include <fmt/ranges.h>

#include "app/commands/progress_line.h"
#include "app/project/lesson.h"
#include "app/scene/origin.h"

namespace warplens::app {
namespace {

void check_selection(const Study& studied, const render::View& view, const Options& options) {
  const analysis::Insight& insight = studied.insight;
  // How much smaller a launch is made varies with the engine and the release, so a script cannot know.
  const auto miss = [&](const std::string& words) {
    if (reduction_sentence(studied.scene.setup).empty()) refuse("{}", words);
    fmt::print(stderr, "warplens: note: {} The launch was made smaller than the file's: see --scale.\n", words);
  };
  std::vector<std::string> names;
  std::ranges::transform(insight.arrays, std::back_inserter(names), &analysis::ArrayInfo::name);
  const auto array = [&](const std::string& name) -> const analysis::ArrayInfo& {
    if (const analysis::ArrayInfo* found = insight.array_named(name)) return *found;
    refuse("the kernel has no array named {}. It has: {}.", name, fmt::join(names, ", "));
  };
  if (!options.array.empty() && !view.array.empty()) array(view.array);
  if (const auto& pin = view.selection.pin;
      !options.pin.empty() && pin->element >= element_count(array(pin->array).shape)) {
    miss(fmt::format("cannot pin element {} of {}, which has {}.", pin->element, pin->array,
                     element_count(array(pin->array).shape)));
  }
  uint64_t slices = 1;
  for (const analysis::ArrayInfo& one : insight.arrays) slices = std::max(slices, extent_of(one.shape).z);
  if (options.slice >= slices)
    miss(fmt::format("there is no slice {}: the deepest array has {}.", *options.slice, slices));
  const size_t lines = insight.run->program->sources[0].size();
  if (options.line > lines) refuse("there is no line {}: the file has {}.", *options.line, lines);
  const Geometry& geometry = insight.run->geometry();
  if (!options.select.empty() &&
      (view.selection.block >= geometry.grid.volume() || view.selection.thread >= geometry.block.volume())) {
    miss(fmt::format("cannot select {}: the launch has {} blocks of {} threads.", options.select,
                     geometry.grid.volume(), geometry.block.volume()));
  }
}

}  // namespace

Scene chosen_scene(const Options& options) {
  const Lesson lesson = open_lesson(options.input);
  if (options.lesson_step == 0U || options.lesson_step > lesson.steps.size())
    refuse("there is no step {}: {} has {}, counted from 1.", *options.lesson_step, options.input, lesson.steps.size());
  return with_options(options.lesson_step ? lesson.steps[*options.lesson_step - 1] : lesson.scene, options);
}

Study study(const Options& options, bool is_figure) {
  Scene scene = chosen_scene(options);
  if (!options.sweep.empty()) scene.sweep = options.sweep;
  if (!options.sweep.empty() && options.view.empty()) scene.view.kind = render::ViewKind::kSweep;
  Worker worker;
  ProgressLine line;
  const Waiting waiting = [&](const Progress& progress) {
    if (progress.stage == Progress::Stage::kRunning) line.show("tracing", progress.fraction);
    return Patience::kWait;
  };
  if (!options.changes.empty()) {
    const Outcome outcome = worker.demand(trace_request(scene, engine_of(options)), waiting);
    scene.setup = *outcome.setup;
    scene.compared.emplace(scene).setup = with_changes(scene.setup, outcome.program->signature, options);
  }
  const render::View& view = scene.view;
  const bool asks_about_a_block =
      view.selection.scope != render::Scope::kNone || view.step || view.resident_warps || options.latency;
  Study studied = study_scene(scene, worker, engine_of(options), waiting,
                              {is_figure, !is_figure && asks_about_a_block, options.times});
  check_selection(studied, view, options);
  if (const auto& replay = studied.insight.replay; replay && options.step >= replay->steps)
    refuse("there is no step {}: the block has {}, counted from 0.", *options.step, replay->steps);
  if (is_figure && !options.changes.empty()) {
    // The launch as it was given stands to the left.
    std::swap<SourcedSetup>(studied.scene, *studied.scene.compared);
    std::swap(studied.insight, *studied.changed);
  }
  return studied;
}

FigureStyle figure_style(const Options& options) {
  FigureStyle style{.theme = theme_of(options),
                    .is_transparent = options.transparent || options.theme == "transparent",
                    .is_cropped = options.crop,
                    .has_caption = options.caption,
                    .carries_scene = !options.no_scene};
  if (!options.size.empty()) std::tie(style.width, style.height) = parse_pixels(options.size);
  return style;
}

std::pair<int, int> parse_pixels(const std::string& text) {
  std::string sizes = text;
  std::ranges::replace(sizes, 'x', ',');
  const Dim3 size = parse_size(sizes, "--size");
  if (std::min(size.x, size.y) < kSmallestSide || std::max(size.x, size.y) > kLargestSide || size.z != 1) {
    refuse("--size takes WxH, each from {} to {} pixels, not {}.", kSmallestSide, kLargestSide, text);
  }
  return {size.x, size.y};
}

}  // namespace warplens::app
