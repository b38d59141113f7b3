#include "cuda/gpu/instrument.h"

#include <cstdio>
#include <cstdlib>

#include "tests/cuda/engines/random_kernel.h"
#include "tests/cuda/engines/support.h"

namespace warplens::testing {
namespace {

// The one test of the GPU engine that needs no GPU.
TEST(InstrumentedKernels, Assemble) {
  // NOLINTNEXTLINE(bugprone-command-processor): a fixed command
  if (std::system("command -v ptxas >/dev/null") != 0) GTEST_SKIP() << "there is no ptxas";
  for (const app::Setup& setup : {setup_of("tests/data/reference/kernels.cu", "--kernel matmul", Build::kOptimized),
                                  setup_of("tests/data/findings/correct.cu", "--kernel last_block"),
                                  setup_of("tests/data/kernels/assembly.cu", "--kernel named_barrier"),
                                  setup_of("tests/data/kernels/assembly.cu", "--kernel specials"),
                                  setup_of("tests/data/kernels/calls.cu", "--kernel on_the_stack"),
                                  setup_of("tests/data/kernels/matrices.cu", "--kernel quads", Build::kOptimized),
                                  setup_of_text(random_kernel(2), "--kernel random", Build::kOptimized)}) {
    app::Builds builds;
    builds.open(setup.input);
    const std::string ptx = gpu::instrument(*builds.get(setup.kernel, setup.build, 90, {}).kernel);
    FILE* assembler = popen("ptxas -arch=sm_90 -o /dev/null -", "w");  // NOLINT(bugprone-command-processor)
    ASSERT_NE(assembler, nullptr);
    std::fputs(ptx.c_str(), assembler);
    EXPECT_EQ(pclose(assembler), 0) << setup.kernel;
  }
}

}  // namespace
}  // namespace warplens::testing
