#pragma once

// What is drawn over and around a painted map.

#include "render/views/map_layout.h"

namespace warplens::render {

void draw_axes(Pen& pen, const MapFrame& frame, const Shape& shape);

bool has_cell_labels(const MapFrame& frame);

// Ids or values in the cells if they fit; else blockIdx on the blocks, if those are boxes.
void draw_labels(Pen& pen, const MapFrame& frame, const analysis::ArrayMap& map, Direction direction,
                 const Subject& subject);

// What the maps of one view have in them, for their common legend.
struct LegendFacts {
  PaintJob job;
  bool has_untouched = false;
  bool has_only_read = false;  // among those, in a map of the writes
  bool has_crowded = false;
  bool has_refused = false;
  bool has_wrong = false;
  std::string framed;
  bool has_labels = false;
  bool scales_differ = false;
  uint64_t smallest_group = UINT64_MAX, largest_group = 1;  // of blocks that share a hue
  uint64_t ghosts = 0;

  void add(const MapFrame& frame, const analysis::ArrayMap& map, Direction direction, bool is_first);
};

void draw_legend(Pen& pen, Rect row, const LegendFacts& facts, const Subject& subject);

}  // namespace warplens::render
