#pragma once

// Where an array's cells go on the canvas.

#include "render/views/subject.h"

namespace warplens::render {

// One array, placed.
struct MapFrame {
  Rect area;  // on whole pixels
  float ratio = 1;
  Painting painting;

  const PaintJob& job() const { return painting.job; }
  const Sheet& sheet() const { return painting.job.sheet; }
  float cell_size() const { return static_cast<float>(job().cell_pixels) / ratio; }

  // Where a column and a row of the whole sheet start, or else just outside the area in that direction.
  Point corner_at(int64_t column, int64_t row) const;
  // Of so many columns and rows from a cell on, as far as they are on its tile.
  Rect rect_of(int64_t x, int64_t y, int64_t z, int64_t columns = 1, int64_t rows = 1) const;
  Cell cell_of(uint64_t element) const;  // does not exist if its slice is not shown
  Cell cell_at(Point point) const;

  // In the 3D view.
  Point project(float x, float y, float z) const;
};

MapFrame place_map(const Rect& room, float ratio, const analysis::ArrayMap& map, Direction direction,
                   const Subject& subject, const Theme& theme);

// Pans, zooms or orbits.
void steer(Camera& camera, const MapFrame& frame, const Pointer& pointer);

}  // namespace warplens::render
