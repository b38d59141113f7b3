#include "cuda/cpu/lanewise.h"

#include <cstdlib>

namespace warplens::cpu {

bool has_avx2() {
  static const bool kHas = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                           __builtin_cpu_supports("bmi2") && std::getenv("WARPLENS_PORTABLE") == nullptr;
  return kHas;
}

}  // namespace warplens::cpu
