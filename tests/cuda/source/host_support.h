#pragma once

#include "cuda/source/host/calls.h"
#include "tests/cuda/source/support.h"

namespace warplens::source {

// The launch of `k(float* a, int n, int m)`, which is not compiled.
inline HostLaunch launch_in(const std::string& host_code, const std::string& kernel = "k") {
  Program program{preprocess(input_of(host_code), 75)};
  program.outline = outline_of(program.text.tokens);
  const DataType whole{"int", 4, {{"", 0, Scalar::kI32}}};
  const Signature signature{
      .kernel = kernel,
      .arguments = {{.name = "a", .is_buffer = true, .type = {"float", 4, {{"", 0, Scalar::kF32}}}},
                    {.name = "n", .parameter = 1, .type = whole},
                    {.name = "m", .parameter = 2, .type = whole}}};
  return host::launch_of(host::read_calls(program), signature, program).value();
}

inline HostLaunch launch_after(const std::string& statements) {
  return launch_in("int main(int argc, char** argv) { float* d; int n = 7;" + statements + " k<<<1, 1>>>(d, n, 0); }");
}

// Empty if it is not known.
inline std::string n_after(const std::string& statements) { return launch_after(statements).arguments["n"]; }

}  // namespace warplens::source
