#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <signal.h>

#include "app/scene/files.h"
#include "tests/app/scene/opened.h"

namespace warplens::testing {
namespace {

using ::testing::ElementsAre;

TEST(Guesses, ALoneKernelGetsAnImageAndAGridOverIt) {
  const TemporaryFolder folder;
  const std::string program = app::read_file(kBlur);
  app::write_file(folder / "a.cu", program.substr(0, program.find("int main")));
  const Traced traced = trace({.input = folder / "a.cu"});
  EXPECT_THAT(traced.setup.fit, ElementsAre("width", "height"));
  EXPECT_THAT(traced.setup.buffers.at("dst").shape, ElementsAre("height", "width"));
  EXPECT_THAT(traced.setup.guessed, ElementsAre("block", "dst", "grid", "height", "src", "width"));
  expect_exact_cover(traced);
}

TEST(Guesses, TheTraceTellsWhichSizeGoesWithWhichAxis) {
  const Traced traced = trace({.input = kShapes, .kernel = "product"});
  EXPECT_THAT(traced.setup.fit, ElementsAre("M", "N"));
  EXPECT_THAT(traced.setup.buffers.at("a").shape, ElementsAre("M", "K"));
  EXPECT_THAT(traced.setup.buffers.at("b").shape, ElementsAre("K", "N"));
  expect_exact_cover(traced);
}

TEST(Guesses, ChannelsWidenARow) {
  EXPECT_THAT(trace({.input = kShapes, .kernel = "to_gray"}).setup.buffers.at("rgb").shape,
              ElementsAre("height", "width*3"));
}

TEST(Guesses, SharedMemoryAndUnguardedSizesFitTheBlock) {
  const Traced reduction = trace({.input = kReference, .kernel = "reduce_sequential", .block = "64"});
  EXPECT_EQ(reduction.run().geometry().shared_bytes, 64 * sizeof(float));
  expect_exact_cover(reduction);
  const Traced product = trace({.input = kReference, .kernel = "matmul", .arguments = {"swap=0"}});
  EXPECT_EQ(product.run().trace.buffers[2].survey.writes.max_count, 1);
  expect_exact_cover(product);
}

TEST(Guesses, FollowWhatIsGiven) {
  const Traced traced = trace({.input = kReference, .kernel = "add_guarded", .block = "50", .buffers = {"a=777"}});
  EXPECT_EQ(traced.setup.arguments.at("n"), "777");
  EXPECT_EQ(traced.run().geometry().grid.x, 16);
  expect_exact_cover(traced);
}

TEST(Guesses, AGuessedSizeNeverAccusesTheKernel) {
  app::Worker worker(program_path());
  app::Request request{.setup = trace({.input = kReference, .kernel = "copy_strided"}).setup};
  app::set_slider(request.setup, "offset", 5000);
  EXPECT_THAT(worker.demand(request).run->trace.faults, ::testing::IsEmpty());
  request.setup.guessed.erase("in");
  EXPECT_THAT(worker.demand(request).run->trace.faults, ::testing::SizeIs(1));
}

TEST(Sliders, AFullSizeLaunchGrowsTheDataWithTheGrid) {
  const app::Setup large = app::at_full_size(app::open_input("lesson:image-grid").setup).value();
  EXPECT_EQ(large.arguments.at("w"), std::to_string(52 * 41));  // 41 * 41 times 2,560 threads passes 2^22
  EXPECT_EQ(large.arguments.at("h"), std::to_string(37 * 41));
  EXPECT_FALSE(app::at_full_size(
      trace({.input = kShapes, .kernel = "unguarded", .grid = "2", .block = "32", .buffers = {"out=64"}}).setup));
}

TEST(Worker, StartsAgainAfterItDiesAndOldTracesStayReadable) {
  app::Worker worker(program_path());
  const app::Request request{.setup = app::open_input("lesson:vector-add").setup};
  const app::Outcome first = worker.demand(request);
  app::Request endless{
      .setup = app::with_options(app::open_input(kShapes), {.kernel = "forever", .buffers = {"flag=1:zeros"}}).setup};
  const app::Outcome killed = worker.ask(endless, [&](const app::Progress& progress) {
    if (progress.stage == app::Progress::Stage::kRunning) kill(worker.process(), SIGKILL);
    return app::Patience::kWait;
  });
  EXPECT_THAT(killed.refusal, ::testing::HasSubstr("ended unexpectedly"));
  EXPECT_EQ(worker.demand(request).run->trace.buffers[2].survey.writes.accesses, 500);
  EXPECT_EQ(analysis::read_owners(*first.run, 2, Direction::kWrite, 499, 1)[0].lowest, 499);
}

TEST(Guesses, ATileWithAHaloIsLoadedAtOnceOrInTwoGoes) {
  for (const bool has_second_go : {false, true}) {
    const Traced traced = opened(fmt::format(
        R"(
      __global__ void k(const float* in, float* out, int n) {{
        __shared__ float tile[198];
        // The edge threads load while the others wait.
        const int i = blockIdx.x * 192 + threadIdx.x - 3;
        tile[threadIdx.x] = i >= 0 && i < n ? in[i] : 0;
        {}
        __syncthreads();
        if ({} i + 3 < n) out[i + 3] = tile[threadIdx.x] + tile[threadIdx.x + 6];
      }})",
        has_second_go ? "if (threadIdx.x < 6) tile[threadIdx.x + 192] = i + 192 < n ? in[i + 192] : 0;" : "",
        has_second_go ? "" : "threadIdx.x < 192 &&"));
    EXPECT_EQ(traced.run().geometry().block, Dim3{has_second_go ? 192U : 198U});
    EXPECT_EQ(traced.run().trace.buffers[1].survey.writes.touched, number(traced, "n"));
  }
}

TEST(Guesses, AConstantThatCountsThreadsGivesTheBlock) {
  const Traced traced = opened(R"(
    template <int NUM_THREADS = 96, int LANES = 32>
    __global__ void k(int* a) {
      __shared__ int firsts[NUM_THREADS / LANES];
      if (threadIdx.x % LANES == 0) firsts[threadIdx.x / LANES] = threadIdx.x;
      __syncthreads();
      a[blockIdx.x * blockDim.x + threadIdx.x] = firsts[NUM_THREADS / LANES - 1];
    })");
  EXPECT_EQ(traced.run().geometry().block, Dim3{96});
}

TEST(Guesses, ARangeStartsAtZeroAndAFloatMayCount) {
  const Traced range = opened(R"(
    __global__ void k(int* a, int width, int S_ROW, int E_ROW) {
      if (threadIdx.x < width && blockIdx.x <= E_ROW - S_ROW) a[(S_ROW + blockIdx.x) * width + threadIdx.x] = 1;
    })");
  EXPECT_EQ(number(range, "S_ROW"), 0);
  EXPECT_GT(number(opened("__global__ void k(int* a, float N) { if (threadIdx.x < N) a[threadIdx.x] = 1; }"), "N"), 32);
}

TEST(Guesses, AnAttentionHeadIsShort) {
  const Traced traced = opened(R"(
    __global__ void k(const float* q, float* out, int seq_len, int head_dim) {
      for (int i = threadIdx.x; i < head_dim; i += blockDim.x) out[blockIdx.x * head_dim + i] = q[i] * seq_len;
    })");
  EXPECT_EQ(number(traced, "head_dim"), 64);
  EXPECT_LE(number(traced, "seq_len"), 256);
}

TEST(Guesses, AFixedGridSaysNothingOfATensorsSides) {
  const Traced traced = opened(R"(
    struct Tensor { float* data; unsigned dims[4]; };
    __global__ void k(Tensor t) {
      unsigned count = 1;
      for (int axis = 0; axis < 4; ++axis) count *= t.dims[axis];
      for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) t.data[i] = 1;
    }
    void relu(Tensor t) { k<<<32, 1024>>>(t); })");
  uint64_t count = 1;
  for (int axis = 0; axis < 4; ++axis) count *= number(traced, fmt::format("t.dims[{}]", axis));
  EXPECT_GT(count, 1000);
  EXPECT_EQ(traced.run().trace.buffers[0].survey.writes.touched, count);
}

TEST(Guesses, WhatIsSearchedForIsAmongTheData) {
  const Traced traced = opened(R"(
    __global__ void k(const int* data, int target, int* found) {
      if (data[blockIdx.x * blockDim.x + threadIdx.x] == target) atomicAdd(found, 1);
    })");
  EXPECT_EQ(traced.run().trace.buffers[1].survey.writes.touched, 1);
}

TEST(Guesses, ARedBlackSweepHasOneOfItsTwoColors) {
  const Traced traced = opened("__global__ void k(float* u, int nx, int ny, int color) {" + kPixel +
                               "if (x < nx && y < ny && (x + y) % 2 == color) u[y * nx + x] = 1; }");
  EXPECT_EQ(traced.run().trace.buffers[0].survey.writes.touched, number(traced, "nx") * number(traced, "ny") / 2);
}

TEST(Guesses, ASourceImageIsNoSmallerThanItsCopy) {
  const Traced traced =
      opened("__global__ void k(const float* a, float* b, int srcW, int srcH, int dstW, int dstH) {" + kPixel +
             "if (x < dstW && y < dstH) b[y * dstW + x] = a[y * srcH / dstH * srcW + x * srcW / dstW]; }");
  EXPECT_GE(number(traced, "srcW"), number(traced, "dstW"));
  EXPECT_GE(number(traced, "srcH"), number(traced, "dstH"));
}

}  // namespace
}  // namespace warplens::testing
