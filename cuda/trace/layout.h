#pragma once

#include <vector>

#include "cuda/trace/code.h"
#include "cuda/trace/launch.h"
#include "cuda/trace/summary.h"

namespace warplens {

// Thread ids are 32 bits.
inline constexpr uint64_t kMaxThreads = uint64_t{1} << 32;
inline constexpr uint64_t kMaxBufferBytes = uint64_t{1} << 38;
inline constexpr uint64_t kMaxFrameBytes = 512 << 10;  // as on a GPU
inline constexpr uint64_t kMaxSharedBytes = 1 << 20;   // more than any card has

// Where one launch keeps its values and records. The arena holds all values first, then all records.
struct Layout {
  std::vector<RegionLayout> regions;
  uint64_t records = 0;  // where the records start
  uint64_t blocks = 0;   // a BlockRecord for each block
  uint64_t arena_bytes = 0;
  uint32_t shared_bytes = 0;  // a block, static and dynamic
  bool has_maps = true;       // the Touches of each buffer, and their surveys
};

// Maps take 24 bytes an element. Only the CPU engine runs without them.
enum class Maps : uint8_t { kKept, kLeftOut };

// Throws Error where the launch is too large to trace.
Layout plan_layout(const Code& code, const Launch& launch, Maps maps = Maps::kKept);

// Returns where the new bytes start.
uint64_t extend_arena(Layout& layout, uint64_t bytes);

// A job for each field that the buffer's pattern must write; bytes outside them are zero.
std::vector<FillJob> fill_jobs(const Region& region, const RegionLayout& layout, const Fill& fill, uint8_t* arena);

}  // namespace warplens
