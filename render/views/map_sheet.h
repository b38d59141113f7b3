#pragma once

#include "render/views/subject.h"

namespace warplens::render {

// The rows, slices or bands in which an array best fills so much room.
Sheet sheet_for(const analysis::ArrayMap& map, Direction direction, const Subject& subject, Point room);

// Whether even bands of it may be hairlines. Then it is wrapped like an array of one dimension.
bool is_thin(const Shape& shape);

}  // namespace warplens::render
