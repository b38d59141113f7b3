// cuRAND's host API, over XORWOW. As in cuRAND's default order, 4096 subsequences take turns.

#include <cuda_runtime_api.h>
#include <curand.h>

#include <array>
#include <cmath>
#include <cstring>
#include <numbers>
#include <vector>

#include "cuda/runtime/library.h"
#include "cuda/runtime/xorwow.h"

struct curandGenerator_st {
  bool is_on_host = false;
  cudaStream_t stream = nullptr;
  uint64_t seed = 0;
  uint64_t offset = 0;
  uint64_t turn = 0;
  std::vector<warplens::runtime::Xorwow> states;  // made at the first draw
};

namespace warplens::runtime {
namespace {

using Generator = curandGenerator_st;

constexpr uint64_t kSubsequences = 4096;

curandStatus_t status_of(const char* function, const std::function<void()>& body) {
  switch (library_call(function, body)) {
    case cudaSuccess:
      return CURAND_STATUS_SUCCESS;
    case cudaErrorInitializationError:
      return CURAND_STATUS_NOT_INITIALIZED;
    case cudaErrorNotSupported:
      return CURAND_STATUS_TYPE_ERROR;
    case cudaErrorInvalidConfiguration:
      return CURAND_STATUS_LENGTH_NOT_MULTIPLE;
    default:
      return CURAND_STATUS_LAUNCH_FAILURE;
  }
}

curandStatus_t with_generator(const char* function, Generator* generator, const std::function<void()>& body) {
  return status_of(function, [&] {
    require(generator != nullptr, "the generator is null", cudaErrorInitializationError);
    body();
  });
}

curandStatus_t create(const char* function, Generator** made, curandRngType_t type, bool is_on_host) {
  return status_of(function, [&] {
    require(type < CURAND_RNG_QUASI_DEFAULT, "Warplens has no quasirandom generators", cudaErrorNotSupported);
    if (type != CURAND_RNG_PSEUDO_DEFAULT && type != CURAND_RNG_PSEUDO_XORWOW)
      notice("XORWOW stands in for the generator that cuRAND is asked for, so the numbers differ from a GPU's.");
    out(made) = new Generator{is_on_host};
  });
}

void start(Generator& generator) {
  generator.turn = generator.offset % kSubsequences;
  generator.states = xorwow_subsequences(generator.seed, kSubsequences, generator.offset / kSubsequences);
  for (uint64_t at = 0; at < generator.turn; ++at) generator.states[at].next();
}

// The middle of one of 2^32 or 2^53 equal steps from 0 to 1.
template <class T>
T uniform(Xorwow& state) {
  const uint32_t first = state.next();
  if constexpr (std::is_same_v<T, float>) return static_cast<float>(first) * 0x1p-32F + 0x1p-33F;
  return static_cast<T>(static_cast<double>(uint64_t{state.next()} << 21 ^ first) * 0x1p-53 + 0x1p-54);
}

// By Box and Muller's transform.
template <class T>
std::array<T, 2> normal_pair(Xorwow& state, T mean, T deviation) {
  const T radius = std::sqrt(-2 * std::log(uniform<T>(state)));
  const T angle = 2 * std::numbers::pi_v<T> * uniform<T>(state);
  return {mean + deviation * (radius * std::sin(angle)), mean + deviation * (radius * std::cos(angle))};
}

// At its turn, a subsequence gives what `draw` returns: a number or a pair.
template <class T, class Draw>
curandStatus_t generate(const char* function, Generator* generator, T* numbers, size_t count, Draw draw) {
  using Drawn = std::invoke_result_t<Draw, Xorwow&>;
  return with_generator(function, generator, [&] {
    require(std::is_same_v<Drawn, T> || count % 2 == 0, "normal numbers come in pairs, so their count must be even",
            cudaErrorInvalidConfiguration);
    const uint64_t bytes = count > UINT64_MAX / sizeof(T) ? UINT64_MAX : count * sizeof(T);
    uint8_t* place = generator->is_on_host ? place_of(numbers, bytes, "destination").bytes
                                           : device_bytes(numbers, bytes, "destination");
    if (generator->states.empty()) start(*generator);
    for (uint64_t at = 0; at < bytes; at += sizeof(Drawn)) {
      const Drawn drawn = draw(generator->states[generator->turn++ % kSubsequences]);
      std::memcpy(place + at, &drawn, sizeof drawn);
    }
    if (!generator->is_on_host) note_result(numbers, bytes, generator->stream);
  });
}

}  // namespace
}  // namespace warplens::runtime

using namespace warplens::runtime;

curandStatus_t curandCreateGenerator(Generator** generator, curandRngType_t type) {
  return create(__func__, generator, type, false);
}

curandStatus_t curandCreateGeneratorHost(Generator** generator, curandRngType_t type) {
  return create(__func__, generator, type, true);
}

curandStatus_t curandDestroyGenerator(Generator* generator) {
  return with_generator(__func__, generator, [&] { delete generator; });
}

curandStatus_t curandSetStream(Generator* generator, cudaStream_t stream) {
  return with_generator(__func__, generator, [&] { generator->stream = stream; });
}

curandStatus_t curandSetPseudoRandomGeneratorSeed(Generator* generator, unsigned long long seed) {
  return with_generator(__func__, generator, [&] {
    generator->seed = seed;
    generator->states.clear();
  });
}

curandStatus_t curandSetGeneratorOffset(Generator* generator, unsigned long long offset) {
  return with_generator(__func__, generator, [&] {
    generator->offset = offset;
    generator->states.clear();
  });
}

curandStatus_t curandGenerate(Generator* generator, unsigned* numbers, size_t count) {
  return generate(__func__, generator, numbers, count, [](Xorwow& state) { return state.next(); });
}

curandStatus_t curandGenerateUniform(Generator* generator, float* numbers, size_t count) {
  return generate(__func__, generator, numbers, count, uniform<float>);
}

curandStatus_t curandGenerateUniformDouble(Generator* generator, double* numbers, size_t count) {
  return generate(__func__, generator, numbers, count, uniform<double>);
}

curandStatus_t curandGenerateNormal(Generator* generator, float* numbers, size_t count, float mean, float deviation) {
  return generate(__func__, generator, numbers, count,
                  [&](Xorwow& state) { return normal_pair(state, mean, deviation); });
}

curandStatus_t curandGenerateNormalDouble(Generator* generator, double* numbers, size_t count, double mean,
                                          double deviation) {
  return generate(__func__, generator, numbers, count,
                  [&](Xorwow& state) { return normal_pair(state, mean, deviation); });
}
