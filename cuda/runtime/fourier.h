#pragma once

// The arithmetic behind the stand-in for cuFFT. It is done in doubles, and is not scaled in either direction.

#include <array>
#include <cstdint>
#include <optional>

namespace warplens::runtime {

struct Transform {
  using Sides = std::array<int64_t, 3>;  // slowest first, with ones in front

  // Where the elements of one side lie, counted in its own elements.
  struct Spacing {
    Sides sides{};  // of the array that holds them
    int64_t step = 1;
    int64_t batch_step = 0;
  };

  enum class Kind : uint8_t { kComplex, kFromReal, kToReal };

  Kind kind = Kind::kComplex;
  bool has_doubles = false;
  Sides sides{};
  int64_t batches = 1;
  std::optional<Spacing> in, out;  // none where they are packed
};

// Returns the bytes that the result spans. Throws Failure where either side lies outside device memory.
uint64_t apply(const Transform& transform, const void* in, void* out, bool is_inverse);

}  // namespace warplens::runtime
