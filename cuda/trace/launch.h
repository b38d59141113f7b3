#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "cuda/trace/fill.h"
#include "cuda/trace/geometry.h"

namespace warplens {

using Shape = std::vector<uint64_t>;  // last dimension fastest, as in C

// Saturates instead of overflowing.
inline uint64_t element_count(const Shape& shape) {
  uint64_t count = 1;
  for (const uint64_t size : shape) {
    if (__builtin_mul_overflow(count, size, &count)) return UINT64_MAX;
  }
  return count;
}

struct ByteRange {
  uint64_t first = 0;
  uint64_t end = 0;

  bool operator==(const ByteRange&) const = default;
};

struct BufferSetup {
  Shape shape;
  Fill fill;
  std::vector<ByteRange> unwritten;  // sorted; bytes that nothing has written, so reading them is a finding
  uint32_t missing_bytes = 0;        // at the end of the last element, which an allocation may hold only in part

  bool operator==(const BufferSetup&) const = default;
};

struct ElementRef {
  uint32_t region = 0;
  uint64_t element = 0;

  bool operator==(const ElementRef&) const = default;
};

struct SmModel {
  uint32_t sms = 1;
  uint32_t blocks_per_sm = 1;

  bool operator==(const SmModel&) const = default;
};

// Everything that an engine needs beside the kernel.
struct Launch {
  Geometry geometry;
  std::vector<uint8_t> parameters;
  std::vector<BufferSetup> buffers;    // one for each of Code::buffer_count
  double timeout_seconds = 10;         // without a block finishing
  SmModel modeled;                     // where the CPU engine says that blocks ran
  std::optional<ElementRef> watched;   // every access to this element is logged
  std::optional<double> most_seconds;  // in all; it then ends as if it were cancelled
  std::optional<BlockRange> only;      // within the grid; the other blocks are not run

  BlockRange traced() const { return only.value_or(BlockRange{0, geometry.grid.volume()}); }
  bool operator==(const Launch&) const = default;
};

}  // namespace warplens
