#include "cuda/runtime/xorwow.h"

namespace warplens::runtime {
namespace {

using Register = Xorwow::Register;

constexpr uint32_t kCounterStep = 362437;
constexpr int kWordBits = 32, kRegisterBits = 5 * kWordBits, kSubsequenceBits = 67;

Register stepped(const Register& words) {
  const uint32_t oldest = words[0] ^ words[0] >> 2, newest = words[4];
  return {words[1], words[2], words[3], newest, newest ^ newest << 4 ^ oldest ^ oldest << 1};
}

// A step is linear in the register's bits, so any number of them is known from what it makes of each bit alone.
class Leap {
 public:
  Leap() {
    for (int bit = 0; bit < kRegisterBits; ++bit) {
      Register alone{};
      alone[bit / kWordBits] = 1U << bit % kWordBits;
      images_[bit] = stepped(alone);
    }
  }

  Register from(const Register& start) const {
    Register end{};
    for (int bit = 0; bit < kRegisterBits; ++bit) {
      if ((start[bit / kWordBits] >> bit % kWordBits & 1) == 0) continue;
      for (size_t word = 0; word < end.size(); ++word) end[word] ^= images_[bit][word];
    }
    return end;
  }

  Leap twice() const {
    Leap longer = *this;
    for (Register& image : longer.images_) image = from(image);
    return longer;
  }

 private:
  std::array<Register, kRegisterBits> images_{};
};

// The paper's starting state, stirred with both halves of the seed.
Xorwow seeded(uint64_t seed) {
  const uint32_t low = 1099087573U * (static_cast<uint32_t>(seed) ^ 0xaad26b49U);
  const uint32_t high = 2591861531U * (static_cast<uint32_t>(seed >> kWordBits) ^ 0xf7dcefddU);
  return {{123456789U + low, 362436069U ^ low, 521288629U + high, 88675123U ^ high, 5783321U + low},
          6615241U + low + high};
}

}  // namespace

uint32_t Xorwow::next() {
  shifted = stepped(shifted);
  counter += kCounterStep;
  return shifted.back() + counter;
}

std::vector<Xorwow> xorwow_subsequences(uint64_t seed, uint64_t count, uint64_t skipped) {
  Xorwow generator = seeded(seed);
  generator.counter += static_cast<uint32_t>(skipped) * kCounterStep;
  Leap leap;
  for (int bit = 0; bit < kSubsequenceBits; ++bit, skipped /= 2, leap = leap.twice()) {
    if (skipped % 2 == 1) generator.shifted = leap.from(generator.shifted);
  }
  // The counter's period divides the distance between them.
  std::vector<Xorwow> all;
  for (; all.size() < count; generator.shifted = leap.from(generator.shifted)) all.push_back(generator);
  return all;
}

}  // namespace warplens::runtime
