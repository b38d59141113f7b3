#pragma once

// How much work a launch would be, from trials of a few blocks with small buffers.

#include <algorithm>

#include "app/scene/guess.h"

namespace warplens::app {

struct Cost {
  double elements = 0;
  double instructions = 0;    // of warps
  double fixed = 0;           // those of them that fewer blocks would run too, as from a queue of work
  bool counts_loops = true;   // they are not measured where the buffers alone are too large
  Dim3 busy;                  // the part of the grid that touches a buffer
  double of_idle_blocks = 0;  // the instructions of the rest

  double times(const Cost& budget) const {
    return std::max(elements / budget.elements, instructions / budget.instructions);
  }
};

// A launch over the first is made smaller, to about the second.
struct Budget {
  Cost largest, small;
};

Budget budget_of(const analysis::Program& program, EngineKind engine, Scale scale);

// Whether it is in an array of the kernel's own, which no launch can make larger.
bool is_in_own_array(const Fault& fault, const Code& code);

// Whether it has such a fault. The buffers are small ones, so this is quick at any size.
bool first_block_breaks_limits(Setup setup, const analysis::Program& program, const Axes& axes, const Probe& probe);

std::optional<analysis::Run> whole_trial(Setup setup, const analysis::Program& program, const Axes& axes,
                                         const Probe& probe);

// Loops are not measured where the buffers alone have more than `most_elements`.
Cost cost_of(Setup setup, const analysis::Program& program, const Axes& axes, const Probe& probe, double most_elements);

// Whether the launch's last block goes outside an array. Nothing if that cannot be tried.
std::optional<bool> last_block_overruns(Setup setup, const analysis::Program& program, const Axes& axes,
                                        const Probe& probe);

// Its warp instructions within this grid. Infinite if it does not finish in time, and 0 if it cannot run.
double cost_of_block(uint64_t block, Setup setup, const Dim3& grid, const analysis::Program& program, const Axes& axes,
                     const Probe& probe);

// Whether a launch of few threads ends without a fault, though the buffers that have no shape get only a trial's room.
bool fits_trial(Setup setup, const analysis::Program& program, const Axes& axes, const Probe& probe);

}  // namespace warplens::app
