#pragma once

// How much work a launch would be, from trials of a few blocks with small buffers.

#include <algorithm>

#include "app/scene/guess.h"

namespace warplens::app {

struct Cost {
  double elements = 0;
  double instructions = 0;   // of warps
  double fixed = 0;          // those of them that fewer blocks would run too, as in a grid-stride loop
  bool counts_loops = true;  // they are not measured where the buffers alone are too large

  double times(const Cost& budget) const {
    return std::max(elements / budget.elements, instructions / budget.instructions);
  }
};

// Loops are not measured where the buffers alone are over the budget.
Cost cost_of(Setup setup, const analysis::Program& program, const Axes& axes, const Probe& probe, const Cost& budget);

// Its warp instructions within the whole grid. Infinite if it does not finish in time, and 0 if it cannot run.
double cost_of_first_block(Setup setup, const analysis::Program& program, const Axes& axes, const Probe& probe);

}  // namespace warplens::app
