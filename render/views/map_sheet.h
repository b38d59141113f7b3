#pragma once

#include "render/views/subject.h"

namespace warplens::render {

// The rows, slices or bands in which an array best fills so much room.
Sheet sheet_for(const analysis::ArrayMap& map, Direction direction, const Subject& subject, Point room);

}  // namespace warplens::render
