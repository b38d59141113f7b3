#include "app/program/crashes.h"

#include <fmt/format.h>

namespace warplens::app {

std::vector<std::string> causes_of(const wire::Crash& crash) {
  const std::string function(crash.function.data(), strnlen(crash.function.data(), crash.function.size()));
  std::vector<std::string> causes;
  if (crash.used_device_memory) {
    causes.emplace_back(
        "Host code used a pointer to device memory. Copy the data with cudaMemcpy, or use cudaMallocManaged; free it "
        "with cudaFree.");
  } else if (function.starts_with("cudaMalloc") || function == "cudaHostAlloc") {
    causes.push_back(
        fmt::format("{} cannot store the pointer where it is told to. Pass the pointer's address, with &.", function));
  } else if (function.starts_with("cudaMemcpy")) {
    causes.push_back(fmt::format(
        "{} ran off the host's memory. Check that the pointer has been set, and that its array has that many bytes.",
        function));
  }
  if (crash.overflowed_stack) {
    causes.emplace_back(
        "The host's stack has overflowed. Take large arrays from malloc or make them static, and check any recursion.");
  }
  return causes;
}

}  // namespace warplens::app
