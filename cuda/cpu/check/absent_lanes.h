#pragma once

// A shuffle that reads a lane that takes no part gets an undefined value. Correct kernels do that and then drop the
// value, so it is followed through the registers, and counts only once it is stored.

#include "cuda/cpu/check/plan.h"

namespace warplens::cpu {

// The kernel with a second register, its origin, beside each that a shuffle feeds. An origin is 0, or else 1 more than
// the place in the plan's `shuffles` of the one that left the value undefined.
ptx::Kernel follow_absent_lanes(ptx::Kernel kernel, CheckPlan& plan);

}  // namespace warplens::cpu
