#pragma once

// A line of source with its colors and its heat, for the source view and the window's editor.

#include "cuda/analysis/counts.h"
#include "cuda/analysis/findings.h"
#include "render/canvas/pen.h"

namespace warplens::render {

std::string with_tabs_spaced(std::string_view text);  // four spaces each

// The bytes from `first` to `end` of a line, which starts in a block comment or not.
void draw_code(Pen& pen, Point left_middle, std::string_view line, size_t first, size_t end, float size,
               bool in_comment);

// Carries a block comment over a line.
void skip_code(std::string_view line, bool& in_comment);

// The share of lanes in use on a line that ran, with the rest of its counts on hover.
void draw_heat(Pen& pen, const Rect& gutter, const analysis::Counts& counts);

// The first that names a line; null if none does.
const analysis::Finding* finding_at(const std::vector<analysis::Finding>& found, Location location);
Color color_of(const analysis::Finding& finding, const Theme& theme);

}  // namespace warplens::render
