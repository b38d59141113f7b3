#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define WARPLENS_SHARED __host__ __device__ inline
#else
#define WARPLENS_SHARED inline
#endif

namespace warplens {

inline constexpr uint32_t kWarpSize = 32;
inline constexpr uint32_t kAllLanes = 0xffffffffU;

struct Dim3 {
  uint32_t x = 1, y = 1, z = 1;

  WARPLENS_SHARED uint64_t volume() const { return uint64_t{x} * y * z; }
  WARPLENS_SHARED uint32_t operator[](int axis) const { return axis == 0 ? x : (axis == 1 ? y : z); }
  WARPLENS_SHARED uint32_t& operator[](int axis) { return axis == 0 ? x : (axis == 1 ? y : z); }
  bool operator==(const Dim3&) const = default;
};

// What stands between <<< and >>>.
struct Geometry {
  Dim3 grid;
  Dim3 block;
  uint32_t shared_bytes = 0;

  bool operator==(const Geometry&) const = default;
};

// Blocks that follow one another, by their numbers.
struct BlockRange {
  uint64_t first = 0;
  uint64_t count = 0;

  uint64_t end() const { return first + count; }
  bool contains(uint64_t block) const { return block - first < count; }
  bool operator==(const BlockRange&) const = default;
};

// How many of x, y and z it takes to describe a size.
WARPLENS_SHARED int dimensions_used(const Dim3& size) { return size.z != 1 ? 3 : (size.y != 1 ? 2 : 1); }

WARPLENS_SHARED int dimensions_used(const Geometry& geometry) {
  const int grid = dimensions_used(geometry.grid), block = dimensions_used(geometry.block);
  return grid > block ? grid : block;
}

template <class T>
WARPLENS_SHARED T ceil_div(T a, T b) {
  return a / b + (a % b != 0 ? 1 : 0);
}

template <class T>
WARPLENS_SHARED T round_up(T a, T b) {
  return ceil_div(a, b) * b;
}

WARPLENS_SHARED uint32_t warps_per_block(const Dim3& block) {
  return static_cast<uint32_t>(ceil_div<uint64_t>(block.volume(), kWarpSize));
}

// The lanes of a block's warp that hold a thread; the others are padding.
WARPLENS_SHARED uint32_t lanes_of_warp(const Dim3& block, uint32_t warp) {
  const uint64_t threads = block.volume() - uint64_t{warp} * kWarpSize;
  return threads >= kWarpSize ? kAllLanes : (1U << threads) - 1;
}

// Threads and blocks are both numbered x fastest, then y, then z.
WARPLENS_SHARED Dim3 unflatten(uint32_t id, const Dim3& size) {
  return {id % size.x, id / size.x % size.y, id / size.x / size.y};
}

WARPLENS_SHARED uint32_t flatten(const Dim3& index, const Dim3& size) {
  return index.x + size.x * (index.y + size.y * index.z);
}

// Where a thread id lies in its launch.
struct ThreadPlace {
  uint32_t block;
  uint32_t thread;  // within the block

  WARPLENS_SHARED uint32_t warp() const { return thread / kWarpSize; }
  WARPLENS_SHARED uint32_t lane() const { return thread % kWarpSize; }
};

WARPLENS_SHARED ThreadPlace place_of(uint32_t thread_id, const Geometry& geometry) {
  const auto threads = static_cast<uint32_t>(geometry.block.volume());
  return {thread_id / threads, thread_id % threads};
}

}  // namespace warplens
