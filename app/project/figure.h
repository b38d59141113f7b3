#pragma once

#include "app/project/study.h"
#include "render/canvas/export.h"
#include "render/canvas/theme.h"

namespace warplens::app {

inline constexpr int kSmallestSide = 64, kLargestSide = 16384;  // of a figure, in pixels

struct FigureStyle {
  int width = 1920;  // in pixels, before cropping
  int height = 1080;
  render::Theme theme = render::kDark;
  bool is_transparent = false;
  bool is_cropped = false;
  bool has_caption = false;   // the scene's `about`
  bool carries_scene = true;  // a PNG
  bool is_bare = false;       // the view alone, as for a thumbnail
};

// By the file's ending. Throws Error.
render::FileFormat figure_format(const std::filesystem::path& file);

render::Page page_of(const FigureStyle& style, render::FileFormat format);

// The study must outlive the drawing.
render::Drawing figure_of(const Study& study, const FigureStyle& style);

// The scene's view as a slide: the bytes of a file. Any thread may call it.
std::string export_figure(const Study& study, render::FileFormat format, const FigureStyle& style);

}  // namespace warplens::app
