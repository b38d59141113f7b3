#pragma once

#include <string_view>

namespace warplens::app {

// What a scalar parameter probably is, going by its name. The sizes come first, slowest dimension first.
enum class Role {
  kBatch,
  kDepth,
  kHeight,
  kInner,
  kWidth,
  kCount,
  kPitch,
  kChannels,
  kFilter,
  kBins,
  kTile,
  kRadius,
  kStride,
  kOffset,
  kRepeats,
  kOne,  // a flag, or a factor that is mostly 1
  kOther
};

inline constexpr int kMostPixelParts = 4;

// Also of the sides (H-K+1) and (2*r+1).
Role role_of(std::string_view name);

inline bool is_size(Role role) { return role <= Role::kBins; }

// Lower for a longer one, as slice_stride is than row_stride; 0 if the name does not tell.
int rank_of_stride(std::string_view name);

}  // namespace warplens::app
