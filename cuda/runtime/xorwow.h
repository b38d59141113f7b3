#pragma once

// Marsaglia's xorwow ("Xorshift RNGs", 2003), seeded and split into subsequences as cuRAND does it. NVIDIA's own is in
// a header that its license does not let a program carry.

#include <array>
#include <cstdint>
#include <vector>

namespace warplens::runtime {

struct Xorwow {
  using Register = std::array<uint32_t, 5>;

  Register shifted{};
  uint32_t counter = 0;

  uint32_t next();
};

// The first `count` subsequences of a seed, which lie 2^67 numbers apart, each without its first `skipped` numbers.
std::vector<Xorwow> xorwow_subsequences(uint64_t seed, uint64_t count, uint64_t skipped);

}  // namespace warplens::runtime
