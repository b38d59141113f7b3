#pragma once

// The arrays that can be shown as maps, whichever memory they are in.

#include <optional>

#include "cuda/analysis/replay.h"

namespace warplens::analysis {

struct ArrayInfo {
  std::string name;
  Space space = Space::kGlobal;
  DataType type;
  Shape shape;
  uint32_t region = 0;
  uint64_t offset = 0;  // in bytes: the arrays of a function share one region of local memory
  std::string detour;   // what the kernel was given in its place, as Detour::text() has it

  // The elements that a touch overlaps, as first and end.
  std::optional<std::pair<uint64_t, uint64_t>> overlap(const Touch& touch) const;
};

// Buffers, then shared arrays, then local ones.
std::vector<ArrayInfo> arrays_of(const Run& run);

// An array's values and owners, laid out as a launch's summary is.
struct ArrayMap {
  ArrayInfo info;
  RegionLayout layout;
  BufferTrace trace;
  std::shared_ptr<const Arena> arena;
  bool is_replayed = false;  // from one block's events, so only what it touched is known

  std::vector<Owners> owners(Direction direction, uint64_t first, uint64_t count) const;
  std::vector<uint8_t> values(uint64_t first, uint64_t count) const;
};

ArrayMap launch_map(const Run& run, const ArrayInfo& info);

// What the replayed block has done up to and including a step. A local array is that of `thread`, in the block.
ArrayMap replayed_map(const Run& run, const Replay& replay, const ArrayInfo& info, uint32_t step, uint32_t thread);

struct Range {
  uint64_t first = 0;
  uint64_t end = 0;

  bool operator==(const Range&) const = default;
};

// Sorted and merged.
std::vector<Range> as_ranges(std::vector<Range> pieces);

// The elements that these threads of the replayed block touched, up to and including a step.
std::vector<Range> touched_by(const Run& run, const Replay& replay, const ArrayInfo& info, Range threads,
                              uint32_t step);

}  // namespace warplens::analysis
