#pragma once

#include "render/views/subject.h"

namespace warplens::render {

// Far out, blocks are thinner than a pixel and their hues would blend to gray. This is PaintJob::hue_shift for a job
// that is placed.
Dim3 hue_shift_for(const PaintJob& job, const analysis::ArrayMap& map, Direction direction, float ratio);

}  // namespace warplens::render
