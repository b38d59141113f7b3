#pragma once

#include <array>
#include <string>
#include <vector>

#include "cuda/trace/check.h"
#include "cuda/trace/layout.h"
#include "cuda/trace/summary.h"
#include "cuda/trace/survey.h"

namespace warplens {

enum class EngineKind : uint8_t { kCpu, kGpu };

enum class Ending : uint8_t { kFinished, kCancelled, kTimedOut };

struct Fault {
  uint32_t site = 0;
  Verdict verdict = Verdict::kOutOfBounds;  // for an access
  uint64_t count = 0;
  uint32_t thread = 0;  // the lowest
  uint64_t address = 0;
};

struct BufferTrace {
  Shape shape;
  BufferSurvey survey;
  uint32_t refused_before = 0;  // how far the marks in the margins reach, in elements
  uint32_t refused_after = 0;
};

// The small part of a launch's record. What is kept per element and per block lies in the arena, as `layout` says;
// a buffer's Touches there are valid only if its survey counts an access in that direction.
struct Trace {
  EngineKind engine = EngineKind::kCpu;
  Ending ending = Ending::kFinished;
  Geometry geometry;
  BlockRange traced;  // all of the grid, unless only some blocks were chosen
  Layout layout;
  std::vector<BufferTrace> buffers;
  std::vector<SegmentCounts> segments;
  std::vector<std::array<Traffic, kSpaces>> traffic;  // of each site, by space
  std::vector<Fault> faults;
  BlockSurvey blocks;
  std::string output;
  std::vector<WatchRecord> watched;  // sorted
  uint64_t watched_count = 0;        // more than watched.size() where the log was cut
  Check check;
  std::vector<Comparison> comparisons;
  double seconds = 0;  // with the checks
  double check_seconds = 0;
  double kernel_seconds = 0;  // of the traced launch alone, without filling, clearing and surveying
};

}  // namespace warplens
