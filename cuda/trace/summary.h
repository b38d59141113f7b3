#pragma once

// The records that both engines keep of a launch. All start as zeros, and none depends on the order of the threads.

#include <cstdint>

#include "cuda/trace/address.h"
#include "cuda/trace/code.h"

namespace warplens {

enum class Direction : uint8_t { kRead, kWrite };

WARPLENS_SHARED bool goes(SiteKind kind, Direction direction) {
  return direction == Direction::kRead ? reads_memory(kind) : writes_memory(kind);
}

// Counts stop here, far enough below 2^32 that additions in flight cannot wrap.
inline constexpr uint32_t kCountLimit = 0xf0000000U;

// Who read, or who wrote, each element of a buffer.
struct Touches {
  uint32_t* count = nullptr;
  uint32_t* not_lowest = nullptr;  // the complement of the lowest thread id, so that it too grows from zero
  uint32_t* highest = nullptr;

  WARPLENS_SHARED uint32_t lowest(uint64_t element) const { return ~not_lowest[element]; }
};

// Refused accesses are marked for this many elements before and after a buffer.
inline constexpr int64_t kMargin = 4096;

// Where a region is, and its records. Offsets are in the arena; for local and shared regions, `values` is in the
// thread's frame or the block's shared memory.
struct RegionLayout {
  uint64_t address = 0;
  uint64_t bytes = 0;
  uint64_t elements = 0;
  uint64_t values = 0;
  uint64_t touches = 0;  // six planes: Touches for reads, then for writes
  uint64_t plane_bytes = 0;
  uint64_t margins = 0;  // a byte an element: kMargin before, then kMargin after
  uint32_t element_bytes = 1;
  int8_t element_shift = 0;  // log2 of element_bytes, or -1
  Space space = Space::kGlobal;

  WARPLENS_SHARED bool is_buffer() const { return space == Space::kGlobal || space == Space::kConstant; }

  WARPLENS_SHARED uint64_t touches_offset(Direction direction) const {
    return touches + (direction == Direction::kWrite ? 3 * plane_bytes : 0);
  }

  WARPLENS_SHARED Touches touches_in(uint8_t* arena, Direction direction) const {
    auto* first = reinterpret_cast<uint32_t*>(arena + touches_offset(direction));
    return {first, first + plane_bytes / 4, first + plane_bytes / 2};
  }

  WARPLENS_SHARED uint64_t element_at(uint64_t offset) const {
    return element_shift >= 0 ? offset >> element_shift : offset / element_bytes;
  }

  // Also for an address outside the region: negative before it.
  WARPLENS_SHARED int64_t element_of(uint64_t canonical) const {
    const auto offset = static_cast<int64_t>(canonical - address);
    return (offset < 0 ? offset - (element_bytes - 1) : offset) / element_bytes;
  }

  // The place in `margins` of an element outside the region, or -1.
  WARPLENS_SHARED int64_t margin_slot(int64_t element) const {
    if (element < 0) return element >= -kMargin ? kMargin + element : -1;
    const int64_t past = element - static_cast<int64_t>(elements);
    return past >= 0 && past < kMargin ? kMargin + past : -1;
  }
};

enum class Verdict : uint8_t { kOutOfBounds, kMisaligned, kForbidden, kAllowed };
inline constexpr int kRefusals = 3;

// `bytes` is a power of two. Forbidden: writing constant memory, or an atomic on local memory.
WARPLENS_SHARED Verdict judge_access(const RegionLayout& region, uint64_t canonical, uint32_t bytes, SiteKind kind) {
  const uint64_t offset = canonical - region.address;
  if (offset >= region.bytes) return Verdict::kOutOfBounds;
  if (((region.values + offset) & (bytes - 1)) != 0) return Verdict::kMisaligned;
  if (bytes > region.bytes - offset) return Verdict::kOutOfBounds;
  if (region.space == Space::kConstant && kind != SiteKind::kLoad) return Verdict::kForbidden;
  if (region.space == Space::kLocal && kind == SiteKind::kAtomic) return Verdict::kForbidden;
  return Verdict::kAllowed;
}

struct SegmentCounts {
  uint64_t executions = 0;     // by a warp
  uint64_t idle_lanes = 0;     // summed over the executions, padding included
  uint64_t padding_lanes = 0;  // lanes that hold no thread
  uint64_t divergent = 0;      // executions in which the closing branch went both ways
};

// What one site asked of one memory space.
struct Traffic {
  uint64_t requests = 0;
  uint64_t passes = 0;   // global: sectors; shared: wavefronts; constant: distinct addresses; local: none counted
  uint64_t bytes = 0;    // distinct bytes in each request, summed
  uint64_t regions = 0;  // bit (region % 64) for each region reached

  bool may_reach(uint32_t region) const { return (regions >> region % 64 & 1) != 0; }
};

struct SiteTraffic {
  Traffic in[kSpaces];
};

// What went wrong at a site: how often, and the first case of the lowest thread.
struct FaultRecord {
  uint64_t count = 0;
  uint64_t address = 0;  // for an assert, of its text
  uint32_t not_thread = 0;
  uint32_t lock = 0;
};

struct BlockRecord {
  uint32_t sm = 0;
  uint32_t divergent_warps = 0;  // a bit for each warp that split at a counted branch
  uint32_t not_start = 0;        // GPU only, in ticks since the launch; complemented like Touches::not_lowest
  uint32_t end = 0;
  uint64_t instructions = 0;  // issued by its warps
  uint32_t has_work = 0;      // whether it reached a buffer
};

inline constexpr int kTickShift = 5;  // a tick is 32 ns, the step of %globaltimer

// One access to the watched element.
struct WatchRecord {
  uint32_t thread = 0;
  uint32_t site = 0;

  auto operator<=>(const WatchRecord&) const = default;
};
inline constexpr uint32_t kMaxWatchRecords = 1 << 16;

// One call of printf, which takes at most 32 arguments.
struct PrintRecord {
  uint64_t format = 0;
  uint32_t thread = 0;
  uint32_t argument_bytes = 0;
  uint8_t arguments[256] = {};
};
inline constexpr uint32_t kMaxPrintRecords = 1 << 14;

// How many bytes of printf's arguments can be read at an address in the frame.
WARPLENS_SHARED uint32_t printable_bytes(const RegionLayout& region, uint64_t address) {
  const uint64_t offset = address - region.address;
  if (region.space != Space::kLocal || offset >= region.bytes) return 0;
  const uint64_t left = region.bytes - offset;
  return static_cast<uint32_t>(left < sizeof(PrintRecord::arguments) ? left : sizeof(PrintRecord::arguments));
}

}  // namespace warplens
