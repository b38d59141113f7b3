#pragma once

// For a launch whose sizes can get no smaller: a part of its grid.

#include "app/scene/cost.h"

namespace warplens::app {

// Cuts the grid, or traces only its first blocks. A launch that costs more than `largest` is brought to about `small`.
void use_fewer_blocks(Setup& setup, const Cost& cost, const analysis::Program& program, const Axes& axes,
                      const Probe& probe, const Cost& largest, const Cost& small);

}  // namespace warplens::app
