#pragma once

#include "app/scene/setup.h"
#include "app/scene/usage.h"
#include "cuda/analysis/run.h"

namespace warplens::app {

// cudaMalloc gives a matrix no shape. This is the one that the kernel's indices show, or else one of the launch's own
// numbers that multiply to the buffer's size.
Shape folded_shape(const analysis::Run& run, uint32_t region, const Setup& setup, const Usage& usage);

}  // namespace warplens::app
