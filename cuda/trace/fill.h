#pragma once

// What a buffer holds before the launch. Both engines fill with this code, so they start from the same bytes.

#include <cstdint>

#include "cuda/trace/scalar.h"
#include "cuda/trace/shared_bytes.h"

namespace warplens {

struct Pattern {
  enum class Kind : uint8_t { kNumber, kIota, kRandom };
  Kind kind = Kind::kNumber;
  double number = 0;
  uint64_t seed = 0;

  bool operator==(const Pattern&) const = default;
};

struct Fill {
  Pattern pattern;
  SharedBytes bytes;  // if there are any they stand in for the pattern, and zeros follow them

  bool operator==(const Fill&) const = default;
};

// SplitMix64's finalizer.
WARPLENS_SHARED uint64_t mix_bits(uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9ULL;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebULL;
  return bits ^ (bits >> 31);
}

// Random floats lie in [0, 1). Random integers stay below 100 (unsigned bytes: 256), so that sums do not overflow.
WARPLENS_SHARED double pattern_value(const Pattern& pattern, uint64_t element, uint32_t field, Scalar scalar) {
  if (pattern.kind == Pattern::Kind::kNumber) return pattern.number;
  if (pattern.kind == Pattern::Kind::kIota) return static_cast<double>(element);
  const auto bits =
      static_cast<uint32_t>(mix_bits(pattern.seed + (element * 64 + field) * 0x9e3779b97f4a7c15ULL) >> 40);
  if (is_float(scalar)) return bytes_of(scalar) == 2 ? (bits >> 16) * 0x1p-8 : bits * 0x1p-24;
  if (scalar == Scalar::kBool) return bits & 1;
  return scalar == Scalar::kU8 ? bits & 255 : bits % 100;
}

// One field of every element of a buffer.
struct FillJob {
  uint8_t* first;
  uint64_t elements;
  uint32_t element_bytes;
  uint32_t field;
  Scalar scalar;
  Pattern pattern;
};

WARPLENS_SHARED void fill_element(const FillJob& job, uint64_t element) {
  store_number(job.first + element * job.element_bytes, job.scalar,
               pattern_value(job.pattern, element, job.field, job.scalar));
}

}  // namespace warplens
