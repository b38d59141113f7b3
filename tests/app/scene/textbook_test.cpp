// Kernels as textbooks and exercise sites give them: with no host code, or with a function that only launches.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/app/scene/opened.h"

namespace warplens::testing {
namespace {

using ::testing::Contains;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::Not;

auto finding(const std::string& kind) { return Contains(Field(&analysis::Finding::kind, kind)); }

Traced solved(const std::string& body, const std::string& blocks) {
  return opened(fmt::format(R"(__global__ void k(const float* in, float* out, int n) {{
      int i = blockIdx.x * blockDim.x + threadIdx.x; {} }}
    void solve(const float* in, float* out, int n) {{ k<<<{}, 256>>>(in, out, n); }})",
                            body, blocks));
}

TEST(Exercises, ARightOneIsClean) { expect_exact_cover(solved("if (i < n) out[i] = in[i];", "(n + 255) / 256")); }

TEST(Exercises, AGridThatIsRoundedDownShowsWhatItMisses) {
  const Traced traced = solved("if (i < n) out[i] = in[i];", "n / 256");
  EXPECT_EQ(traced.insight.hints.at(0).count, number(traced, "n") % 256);
  EXPECT_THAT(traced.insight.hints.at(0).message, HasSubstr("was rounded down"));
}

TEST(Exercises, AMissingGuardShowsBesideAGridThatIsRoundedUp) {
  const Traced traced = solved("out[i] = in[i];", "(n + 255) / 256");
  EXPECT_EQ(traced.insight.found.at(0).kind, "out-of-bounds");
  EXPECT_EQ(traced.insight.found.at(0).count, 256 - number(traced, "n") % 256);
  EXPECT_EQ(traced.insight.found.at(0).severity, analysis::Severity::kWarning);
}

TEST(Exercises, WithNeitherGuardNorRoundingAreMeantForWholeBlocks) {
  expect_exact_cover(solved("out[i] = in[i];", "n / 256"));
}

TEST(Exercises, AReturnBeforeTheBarrierShows) {
  const Traced traced = solved(R"(__shared__ float s[256];
    if (i >= n) return;
    s[threadIdx.x] = in[i]; __syncthreads(); out[i] = s[0];)",
                               "(n + 255) / 256");
  EXPECT_THAT(traced.insight.found, finding("barrier-divergence"));
}

TEST(Textbook, ASearchOfAGraphVisitsVerticesWithinItsEdges) {
  const Traced traced = opened(R"(__global__ void k(unsigned* starts, unsigned* to, unsigned* level, int numVertices,
                                                    unsigned currLevel) {
    int v = blockIdx.x * blockDim.x + threadIdx.x;
    if (v >= numVertices || level[v] != currLevel - 1) return;
    for (unsigned e = starts[v]; e < starts[v + 1]; ++e)
      if (level[to[e]] == UINT_MAX) level[to[e]] = currLevel;
  })");
  EXPECT_THAT(traced.insight.found, Not(finding("out-of-bounds")));
  EXPECT_GT(traced.run().trace.buffers[2].survey.writes.touched, number(traced, "numVertices") / 10);
}

TEST(Textbook, AScanOfTwoElementsAThreadIsToldOfThemAll) {
  const Traced traced = opened(R"(__global__ void k(float* data, int n) {
    extern __shared__ float s[];
    int t = threadIdx.x;
    s[2 * t] = data[2 * t], s[2 * t + 1] = data[2 * t + 1];
    for (int active = n / 2, gap = 1; active > 0; active /= 2, gap *= 2) {
      __syncthreads();
      if (t < active) s[gap * (2 * t + 2) - 1] += s[gap * (2 * t + 1) - 1];
    }
    __syncthreads();
    data[2 * t] = s[2 * t], data[2 * t + 1] = s[2 * t + 1];
  })");
  EXPECT_EQ(number(traced, "n"), 2 * traced.run().geometry().block.x);
}

TEST(Textbook, AStencilThatWalksThroughPlanesHasAThreadForItsHalo) {
  const Traced traced = opened(R"(__global__ void k(const float* in, float* out, int n) {
    __shared__ float plane[16][16];
    int y = blockIdx.y * 14 + threadIdx.y - 1, x = blockIdx.x * 14 + threadIdx.x - 1;
    const bool is_in = x >= 0 && x < n && y >= 0 && y < n;
    plane[threadIdx.y][threadIdx.x] = is_in ? in[y * n + x] : 0;
    for (int z = 0; z < 2; ++z) {
      __syncthreads();
      if (is_in && threadIdx.x % 15 != 0 && threadIdx.y % 15 != 0) out[y * n + x] = plane[threadIdx.y + 1][threadIdx.x - 1];
    }
  })");
  EXPECT_EQ(traced.run().geometry().block, (Dim3{16, 16}));
}

TEST(Textbook, ATileForEachBlockTakesOneWarpAndGetsNoAdviceOnLanes) {
  const Traced traced = opened(R"(#include <mma.h>
    using namespace nvcuda::wmma;
    __global__ void k(const half* a, const half* b, float* c, int M, int N, int K) {
      fragment<matrix_a, 16, 16, 16, half, row_major> left;
      fragment<matrix_b, 16, 16, 16, half, row_major> right;
      fragment<accumulator, 16, 16, 16, float> sum;
      fill_fragment(sum, 0);
      for (int i = 0; i < K; i += 16) {
        load_matrix_sync(left, a + blockIdx.y * 16 * K + i, K), load_matrix_sync(right, b + i * N + blockIdx.x * 16, N);
        mma_sync(sum, left, right, sum);
      }
      store_matrix_sync(c + blockIdx.y * 16 * N + blockIdx.x * 16, sum, N, mem_row_major);
    })");
  expect_exact_cover(traced);
  EXPECT_THAT(traced.insight.hints, Not(finding("uncoalesced")));
}

TEST(Textbook, ARowThatAWarpWalksIsLongerThanTheWarp) {
  const Traced traced = opened(R"(__global__ void k(const float* in, float* sums, int N, int C) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    for (int i = threadIdx.x % 32; row < N && i < C; i += 32) atomicAdd(sums + row, in[row * C + i]);
  })");
  EXPECT_GT(number(traced, "C"), 32);
}

}  // namespace
}  // namespace warplens::testing
