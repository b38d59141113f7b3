#pragma once

#include "cuda/analysis/run.h"
#include "cuda/trace/scheduler.h"

namespace warplens::analysis {

inline constexpr uint64_t kMaxTimelineBlocks = 1 << 18;

// When and where the first of the traced blocks ran.
struct Timeline {
  bool is_measured = false;  // in nanoseconds, with the recorder running; else modeled, in warp instructions
  std::vector<BlockSpan> blocks;
  uint32_t sms = 0;    // the highest in use, plus one
  uint32_t slots = 0;  // likewise
  uint64_t end = 0;

  // The share of the time, at the end, in which some slot has finished its last block.
  double tail = 0;
};

// Measured if the launch ran on a GPU, unless a toy card with so many SMs is asked for.
Timeline timeline_of(const Run& run, uint32_t toy_sms);

}  // namespace warplens::analysis
