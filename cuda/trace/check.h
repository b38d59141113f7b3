#pragma once

// What the checks that follow a trace have found. docs/findings.md has their rules.

#include <cstdint>
#include <string>
#include <vector>

#include "cuda/trace/code.h"

namespace warplens {

struct ElementSpan {
  uint64_t first = 0;
  uint64_t end = 0;

  bool operator==(const ElementSpan&) const = default;
};

inline constexpr size_t kMaxSpans = 1024;  // that one finding lists

// Elements come in rising order.
inline void add_element(std::vector<ElementSpan>& spans, uint64_t element) {
  if (!spans.empty() && spans.back().end == element) {
    ++spans.back().end;
  } else if (spans.size() < kMaxSpans) {
    spans.push_back({element, element + 1});
  }
}

// One thread at one line.
struct Party {
  uint32_t thread = 0;
  Location location;
  SiteKind did = SiteKind::kLoad;
};

// Something that a shadow of memory, or a barrier, has shown: one case of it, and how often it came up.
struct Hazard {
  enum class Kind : uint8_t {
    kRace,           // count: elements
    kSameValueRace,  // both threads write the same value
    kMarkRace,       // one writes the buffer's only mark, and the other asks whether it holds some value
    kVolatileRace,   // both accesses are volatile
    kEarlyRead,      // of what the second's cp.async may not have brought yet; count: reads
    kUnwrittenRead,  // count: reads
    kAbsentLane,     // the second stores what the first's shuffle took from a lane that had no part; count: stores
    kSplitBarrier,   // the two wait at different barriers; count: threads that are not at the first's
    kMissedBarrier,  // the second has exited; count: such threads
    kSplitWarpSync,  // the first waits for the second, which waits elsewhere; count: warps
    kOutsideMask,    // a thread calls a *_sync with a mask that lacks its lane; count: such calls
  };
  Kind kind = Kind::kRace;
  Party first;
  Party second;
  bool is_update = false;  // a thread of the race read the element and wrote it back
  uint64_t count = 0;
  uint32_t region = kNoRegion;
  uint64_t element = 0;               // in a frame, the byte
  std::vector<ElementSpan> elements;  // all that it came up at, in any block
};

// Of races, unwritten reads and barriers.
struct Check {
  enum class Reach : uint8_t { kNotAsked, kWhole, kPart, kNone };
  Reach reach = Reach::kNotAsked;
  bool was_rerun = false;  // on the CPU engine; otherwise the summary ruled everything out
  uint64_t blocks = 0;     // that were checked to their end
  std::string why_not_whole;
  std::vector<Hazard> hazards;
};

// One buffer against what it should hold. Offsets are in the launch's arena, beside the summary.
struct Comparison {
  uint32_t region = 0;
  std::string source;     // the file, or the reference kernel
  uint64_t expected = 0;  // the values, laid out as the buffer is
  uint64_t marks = 0;     // a byte an element: 1 where it is wrong
  uint64_t wrong = 0;
  std::vector<ElementSpan> elements;  // the first of the wrong ones
  double tolerance = 0;
  double largest_error = 0;  // among the wrong ones
};

}  // namespace warplens
