#pragma once

// What a whole program asked of the device, in order.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cuda/trace/geometry.h"

namespace warplens {

enum class MemoryKind : uint8_t { kDevice, kPinned, kManaged, kVariable, kArray };

struct ProgramAllocation {
  std::string name;  // of its variable, or of the first parameter that pointed to it; else empty
  MemoryKind kind = MemoryKind::kDevice;
  uint64_t bytes = 0;
};

struct ProgramStep {
  enum class Kind : uint8_t {
    kAllocate,
    kFree,
    kCopyToDevice,
    kCopyToHost,
    kCopyOnDevice,
    kSet,
    kLaunch,
    kWait,
    kFailure,  // a call that returned an error, or a launch that never started
    kLibrary,  // a result of cuBLAS or cuRAND
  };
  Kind kind = Kind::kWait;
  std::string name;  // of the runtime's function, or of the kernel
  uint64_t bytes = 0;
  std::optional<uint32_t> allocation;  // in ProgramLog::allocations
  uint32_t stream = 0;                 // numbered in the order of their creation; 0 is the default stream
  Geometry geometry;
  uint64_t launch = 0;             // counted from 0
  std::optional<uint64_t> parent;  // the launch whose kernel made this one
  std::string error;               // the failure's cause, or the launch's first finding that is an error
};

// Past this many steps, only the first few that have an error are kept.
inline constexpr size_t kMaxProgramSteps = 100'000;

struct ProgramLog {
  std::vector<ProgramAllocation> allocations;
  std::vector<ProgramStep> steps;
  uint64_t steps_left_out = 0;
  uint64_t launches = 0;
  uint64_t bytes_to_device = 0;
  uint64_t bytes_to_host = 0;
};

// The step of the first launch with an error, or else of the first launch.
inline std::optional<size_t> opening_step(const ProgramLog& log) {
  std::optional<size_t> first;
  for (size_t step = 0; step < log.steps.size(); ++step) {
    if (log.steps[step].kind != ProgramStep::Kind::kLaunch) continue;
    if (!log.steps[step].error.empty()) return step;
    if (!first) first = step;
  }
  return first;
}

}  // namespace warplens
