#pragma once

// The 3D view of an array: each pixel's ray walks through the cubes until it meets one.

#include "render/paint/cell_color.h"

namespace warplens::render {

struct Hit {
  Cell cell;
  int face = 0;    // the axis that the face is across
  float edge = 0;  // the distance to the cube's nearest edge, in cubes
};

WARPLENS_SHARED Hit cast_ray(const PaintJob& job, float x, float y) {
  const Solid& solid = job.solid;
  float origin[3], enter = -INFINITY, leave = INFINITY;
  int face = 0;
  for (int axis = 0; axis < 3; ++axis) {
    origin[axis] = solid.corner[axis] + x * solid.right[axis] + y * solid.down[axis];
    const float near = -origin[axis] / solid.forward[axis];
    const float far = (static_cast<float>(solid.size[axis]) - origin[axis]) / solid.forward[axis];
    if (smaller(near, far) > enter) face = axis;
    enter = larger(enter, smaller(near, far));
    leave = smaller(leave, larger(near, far));
  }
  if (enter >= leave) return {};

  int cube[3];
  for (int axis = 0; axis < 3; ++axis) {
    const int entered = static_cast<int>(floorf(origin[axis] + enter * solid.forward[axis]));
    cube[axis] = smaller(larger(entered, 0), static_cast<int>(solid.size[axis]) - 1);
  }
  for (;;) {
    int64_t place[3];
    bool is_gap = false;
    for (int axis = 0; axis < 3; ++axis) {
      const int period = static_cast<int>(solid.period[axis]) + 1;
      is_gap = is_gap || (period > 1 && cube[axis] % period == period - 1);
      place[axis] = cube[axis] - (period > 1 ? cube[axis] / period : 0);
    }
    if (!is_gap) {
      Hit hit{job.sheet.at(place[0], place[1], job.sheet.first_slice + place[2]), face, 1};
      for (int axis = 0; axis < 3; ++axis) {
        const float within = origin[axis] + enter * solid.forward[axis] - static_cast<float>(cube[axis]);
        if (axis != face) hit.edge = smaller(hit.edge, smaller(within, 1 - within));
      }
      return hit;
    }
    enter = INFINITY;
    for (int axis = 0; axis < 3; ++axis) {
      const float wall =
          (static_cast<float>(cube[axis] + (solid.forward[axis] > 0 ? 1 : 0)) - origin[axis]) / solid.forward[axis];
      if (wall < enter) face = axis;
      enter = smaller(enter, wall);
    }
    cube[face] += solid.forward[face] > 0 ? 1 : -1;
    if (cube[face] < 0 || cube[face] >= static_cast<int>(solid.size[face])) return {};
  }
}

WARPLENS_SHARED Color shade_solid(const PaintJob& job, int x, int y) {
  const Hit hit = cast_ray(job, static_cast<float>(x) + 0.5F, static_cast<float>(y) + 0.5F);
  if (!hit.cell.exists) return job.paper;
  const Color color = look_of(job, hit.cell).color;
  const Color lit = hit.face == 1 ? mix(color, rgb(0xffffff), 36) : mix(color, rgb(0), hit.face == 0 ? 64 : 0);
  const auto size = static_cast<float>(job.cell_pixels);
  if (size < 4 * job.hairline) return lit;
  return mix(lit, job.paper, coverage(0.6F * job.hairline + 0.5F - hit.edge * size) * 3 / 4);
}

}  // namespace warplens::render
