#pragma once

#include <chrono>

#include "cuda/gpu/handles.h"
#include "cuda/gpu/recorder_state.h"
#include "cuda/ptx/engine.h"

namespace warplens::gpu {

// Waits for the ranges of one launch, reports their progress, and stops them on a cancel or a timeout.
class Watch {
 public:
  using Clock = std::chrono::steady_clock;

  // `totals` holds the launch's LaunchTotals.
  Watch(const Memory& totals, const SideStream& side, const Launch& launch, RunControl& control)
      : totals_(totals), side_(side), launch_(launch), control_(control) {}

  // Until the default stream is idle.
  Stop wait();

 private:
  void look();
  void stop(Stop why);

  const Memory& totals_;
  const SideStream& side_;
  const Launch& launch_;
  RunControl& control_;
  Stop stop_ = Stop::kNo;
  uint64_t exited_ = 0;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_look_ = start_;
  Clock::time_point last_progress_ = last_look_;
};

}  // namespace warplens::gpu
