#pragma once

// Lines around sets of a map's cells.

#include "render/views/map_layout.h"

namespace warplens::render {

// Tells the inside of a finding's frame from its outside.
inline constexpr Color kFindingTint = faded(kFault, 0.3F);

// Frames the elements that findings are about. Returns the kind of the first such finding, or nothing.
std::string frame_findings(Pen& pen, const MapFrame& frame, const analysis::ArrayMap& map, const Subject& subject);

// Outlines the cells, and the idle threads, that line up with a thread's warp.
void outline_warp(Pen& pen, const MapFrame& frame, uint32_t thread);

}  // namespace warplens::render
