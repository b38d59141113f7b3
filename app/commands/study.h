#pragma once

#include "app/commands/commands.h"
#include "app/project/figure.h"
#include "app/project/study.h"

namespace warplens::app {

// The input, or the step of it that was asked for, under the options.
Scene chosen_scene(const Options& options);

// A report needs a replay only for a selection; a figure also for its view.
Study study(const Options& options, bool is_figure);

// WxH. Throws Error.
std::pair<int, int> parse_pixels(const std::string& text);

FigureStyle figure_style(const Options& options);

}  // namespace warplens::app
