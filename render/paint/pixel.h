#pragma once

// The color of a map's pixel. The paint kernel and the CPU both run this code, so they give the same picture.

#include "render/paint/solid.h"

namespace warplens::render {

WARPLENS_SHARED Color paint_pixel(const PaintJob& job, int x, int y) {
  if (job.solid.is_shown) return shade_solid(job, x, y);
  if (job.cell_pixels < 1) return shade_many(job, x, y);
  const double column = cell_coordinate(job, job.left, x), row = cell_coordinate(job, job.top, y);
  const Cell cell = job.sheet.locate(static_cast<int64_t>(floor(column)), static_cast<int64_t>(floor(row)));
  return shade_cell(job, bordered_look_of(job, cell), within_cell(job, column), within_cell(job, row), x, y);
}

}  // namespace warplens::render
