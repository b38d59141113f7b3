// The commands that write pictures.

#include "app/commands/progress_line.h"
#include "app/commands/study.h"
#include "app/project/lesson.h"
#include "app/project/recording.h"
#include "app/scene/files.h"

namespace warplens::app {

int figure_command(const Options& options) {
  const render::FileFormat format = figure_format(options.output);
  const FigureStyle style = figure_style(options);
  write_file(options.output, export_figure(study(options, true), format, style));
  return 0;
}

int record_command(const Options& options) {
  Recording recording{.engine = engine_of(options), .style = figure_style(options), .fps = options.fps};
  if (options.steps) {
    recording.kind = Recording::Kind::kSteps;
    for (const Scene& step : open_lesson(options.input).steps) recording.steps.push_back(with_options(step, options));
  } else {
    recording.kind = options.play ? Recording::Kind::kPlay : Recording::Kind::kSweep;
    recording.sweep = options.sweep;
  }
  recording.scene = chosen_scene(options);
  ProgressLine line;
  record(recording, options.output, [&](float fraction) {
    line.show("recording", fraction);
    return true;
  });
  return 0;
}

}  // namespace warplens::app
