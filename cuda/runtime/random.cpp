// cuRAND's host API, over the toolkit's own XORWOW. As in cuRAND's default order, 4096 subsequences take turns.

#include <cuda_runtime_api.h>

#include <cmath>
#include <vector>

#define QUALIFIERS static inline  // so that the device API compiles for the host
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-but-set-parameter"
#include <curand_kernel.h>
#pragma GCC diagnostic pop

#include "cuda/runtime/library.h"

struct curandGenerator_st {
  bool is_on_host = false;
  cudaStream_t stream = nullptr;
  uint64_t seed = 0;
  uint64_t offset = 0;
  uint64_t turn = 0;
  std::vector<curandStateXORWOW_t> states;  // made at the first draw
};

namespace warplens::runtime {
namespace {

using Generator = curandGenerator_st;
using State = curandStateXORWOW_t;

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
  generator.states.resize(kSubsequences);
  for (uint64_t at = 0; at < kSubsequences; ++at) {
    const uint64_t skipped = generator.offset / kSubsequences + (at < generator.turn ? 1 : 0);
    curand_init(generator.seed, at, skipped, &generator.states[at]);
  }
}

// A subsequence gives `run` numbers at its turn.
template <class T, class Draw>
curandStatus_t generate(const char* function, Generator* generator, T* numbers, size_t count, size_t run, Draw draw) {
  return with_generator(function, generator, [&] {
    require(count % run == 0, "normal numbers come in pairs, so their count must be even",
            cudaErrorInvalidConfiguration);
    const uint64_t bytes = count > UINT64_MAX / sizeof(T) ? UINT64_MAX : count * sizeof(T);
    uint8_t* place = generator->is_on_host ? place_of(numbers, bytes, "destination").bytes
                                           : device_bytes(numbers, bytes, "destination");
    if (generator->states.empty()) start(*generator);
    for (size_t at = 0; at < count; ++at) {
      const T number = draw(&generator->states[generator->turn % kSubsequences]);
      std::memcpy(place + at * sizeof number, &number, sizeof number);
      generator->turn += (at + 1) % run == 0 ? 1 : 0;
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
  return generate(__func__, generator, numbers, count, 1, [](State* state) { return curand(state); });
}

curandStatus_t curandGenerateUniform(Generator* generator, float* numbers, size_t count) {
  return generate(__func__, generator, numbers, count, 1, [](State* state) { return curand_uniform(state); });
}

curandStatus_t curandGenerateUniformDouble(Generator* generator, double* numbers, size_t count) {
  return generate(__func__, generator, numbers, count, 1, [](State* state) { return curand_uniform_double(state); });
}

curandStatus_t curandGenerateNormal(Generator* generator, float* numbers, size_t count, float mean, float deviation) {
  return generate(__func__, generator, numbers, count, 2,
                  [&](State* state) { return mean + deviation * curand_normal(state); });
}

curandStatus_t curandGenerateNormalDouble(Generator* generator, double* numbers, size_t count, double mean,
                                          double deviation) {
  return generate(__func__, generator, numbers, count, 2,
                  [&](State* state) { return mean + deviation * curand_normal_double(state); });
}
