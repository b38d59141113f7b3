#pragma once

// The addresses that a traced kernel sees, on either engine. Every buffer, variable and stack frame (a region) sits
// in the middle of a window of its own, so an overrun is judged against the region that its pointer came from, and
// no address leads to real memory without a check. A state space's address equals its generic address.

#include <cstdint>

#include "cuda/trace/geometry.h"

namespace warplens {

enum class Space : uint8_t { kGlobal, kConstant, kLocal, kShared };
inline constexpr int kSpaces = 4;

inline constexpr int kWindowBits = 40;
inline constexpr int kSpaceShift = 56;
// In every address but a shared one, so that a pointer which a kernel has stored can be told from any likely data.
inline constexpr uint64_t kWideMark = uint64_t{0x5c} << kSpaceShift;
inline constexpr uint32_t kMaxWideRegions = 0xfffe;

// PTX may keep a shared address in 32 bits, so shared regions have narrow windows below 2^31.
// The lowest ones stay empty, to catch null pointers.
inline constexpr int kSharedWindowBits = 24;
inline constexpr uint32_t kFirstSharedWindow = 16;
inline constexpr uint32_t kMaxSharedRegions = 128 - kFirstSharedWindow;

inline constexpr uint32_t kNoRegion = 0xffffffffU;

// Regions are numbered with the shared ones last.
struct RegionCount {
  uint32_t wide = 0;
  uint32_t all = 0;
};

WARPLENS_SHARED uint64_t start_of_windows(Space wide) {
  return kWideMark | uint64_t{static_cast<uint8_t>(wide)} << kSpaceShift;
}

WARPLENS_SHARED bool has_wide_mark(uint64_t value) { return (value ^ kWideMark) >> kSpaceShift < kSpaces; }

WARPLENS_SHARED uint64_t region_address(uint32_t region, Space space, RegionCount count) {
  if (space == Space::kShared) {
    return (uint64_t{region - count.wide + kFirstSharedWindow} * 2 + 1) << (kSharedWindowBits - 1);
  }
  return start_of_windows(space) | (uint64_t{region + 1} * 2 + 1) << (kWindowBits - 1);
}

// Hardware drops the high half of a shared address, which makes s[threadIdx.x - 1] mean s[-1] in thread 0.
WARPLENS_SHARED uint64_t canonical_address(uint64_t address) {
  return address >> kWindowBits == 0 ? address & 0xffffffffU : address;
}

WARPLENS_SHARED uint32_t region_of(uint64_t canonical, RegionCount count) {
  if (canonical >> kWindowBits == 0) {
    const uint32_t window = static_cast<uint32_t>(canonical >> kSharedWindowBits) - kFirstSharedWindow;
    return window < count.all - count.wide ? count.wide + window : kNoRegion;
  }
  const uint32_t window = (static_cast<uint32_t>(canonical >> kWindowBits) & 0xffffU) - 1;
  return window < count.wide ? window : kNoRegion;
}

}  // namespace warplens
