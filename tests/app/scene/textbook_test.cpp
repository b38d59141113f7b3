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

TEST(Exercises, AnIndexThatIsOffByOneGetsAHintThoughTheSizeIsGuessed) {
  const auto hints = [](const std::string& body) { return solved(body, "(n + 255) / 256").insight.hints; };
  EXPECT_THAT(hints("if (i <= n) out[i] = in[i];"), finding("unchecked-end"));
  EXPECT_THAT(hints("if (i < n) out[i] = in[i + 1] - in[i];").at(0).message, HasSubstr("If in has only n elements"));
  EXPECT_THAT(hints("if (i < n) out[i] = in[i];"), Not(finding("unchecked-end")));
  EXPECT_THAT(hints("if (i < n) out[i + 1] = in[i + 1];"), Not(finding("unchecked-end")));
  const Traced image =
      opened("__global__ void k(float* a, int w, int h) {" + kPixel + "if (x < w && y <= h) a[y * w + x] = 1; }");
  EXPECT_THAT(image.insight.hints.at(0).message, HasSubstr("If a has only h × w elements"));
}

TEST(Textbook, ATileThatIsTakenInTurnsHasABlockAsHighAsOneTurn) {
  const Traced traced = opened(R"(__global__ void k(float* out, const float* in) {
    __shared__ float tile[32][33];
    const int side = gridDim.x * 32, left = blockIdx.x * 32, top = blockIdx.y * 32;
    for (int turn = 0; turn < 4; ++turn)
      tile[threadIdx.y + 8 * turn][threadIdx.x] = in[(top + threadIdx.y + 8 * turn) * side + left + threadIdx.x];
    __syncthreads();
    for (int row = threadIdx.y; row < 32; row += 8) out[(left + row) * side + top + threadIdx.x] = tile[threadIdx.x][row];
  })");
  EXPECT_EQ(traced.setup.block, (Dim3{32, 8, 1}));
  expect_exact_cover(traced);
}

TEST(Textbook, ALayerHasABlockForEachOfItsMaps) {
  const Traced traced =
      opened(R"(__global__ void k(float* y, const float* x, int B, int M, int C, int H, int W, int K) {
    const int across = (W + 15) / 16, n = blockIdx.x, m = blockIdx.y;
    const int h = blockIdx.z / across * 16 + threadIdx.y, w = blockIdx.z % across * 16 + threadIdx.x;
    if (h >= H || w >= W) return;
    for (int c = 0; c < C; ++c) y[((n * M + m) * H + h) * W + w] += K * x[((n * C + c) * H + h) * W + w];
  })");
  EXPECT_EQ(traced.run().geometry().grid.y, number(traced, "M"));
  expect_exact_cover(traced);
}

TEST(Textbook, ATileThatThreadsShareOutLeavesNoneWithNothing) {
  const Traced traced = opened(R"(__global__ void k(int* out, int tile_size) {
    const int share = tile_size / blockDim.x;
    for (int i = 0; i < share; ++i) out[threadIdx.x * share + i] = 1;
  })");
  EXPECT_EQ(traced.run().trace.buffers[0].survey.writes.touched, number(traced, "tile_size"));
}

TEST(Textbook, AStencilsBorderIsCalledOne) {
  const auto hint = [](const std::string& guard) {
    return opened(fmt::format("__global__ void k(float* a) {{ {} if ({}) a[y * 32 + x] = 1; }}", kPixel, guard),
                  {.grid = "2,2", .block = "16,16", .buffers = {"a=32x32"}})
        .insight.hints.at(0)
        .message;
  };
  EXPECT_THAT(hint("x > 1 && x < 30 && y > 1 && y < 30"), HasSubstr("a border of 2 on each side"));
  EXPECT_THAT(hint("x > 1 && y > 1"), Not(HasSubstr("border")));
}

TEST(Textbook, AFractalIsMadeSmallerThoughItsCornerIsQuick) {
  const Traced traced = opened("__global__ void k(int* a, int w, int h, int most) {" + kPixel + R"(
      const float cr = 3.f * x / w - 2, ci = 2.f * y / h - 1;
      float r = 0, i = 0;
      int round = 0;
      for (; round < most && r * r + i * i < 4; ++round) { const float next = r * r - i * i + cr; i = 2 * r * i + ci; r = next; }
      a[y * w + x] = round; }
    int main() {
      const int w = 2048, h = 1024;
      int* a; cudaMalloc(&a, w * h * sizeof(int));
      k<<<dim3(w / 16, h / 16), dim3(16, 16)>>>(a, w, h, 2000); })");
  EXPECT_LT(number(traced, "w"), 2048);
  expect_exact_cover(traced);
}

TEST(Textbook, AFractalOfOneThreadABlockStaysWhole) {
  const Traced traced = opened(R"(#define SIDE 1000
    struct Point { float r, i; };
    __device__ Point next(Point z) { return {z.r * z.r - z.i * z.i - 0.4f, 2 * z.r * z.i + 0.1f}; }
    __device__ float norm(Point z) { return z.r * z.r + z.i * z.i; }
    __global__ void k(char* inside) {
      Point z{3.f * blockIdx.x / SIDE - 1.5f, 3.f * blockIdx.y / SIDE - 1.5f};
      for (int round = 0; round < 300 && norm(z) < 4; ++round) z = next(z);
      inside[blockIdx.y * gridDim.x + blockIdx.x] = norm(z) < 4; }
    int main() { char* a; cudaMalloc(&a, SIDE * SIDE); k<<<dim3(SIDE, SIDE), 1>>>(a); })");
  EXPECT_EQ(traced.run().geometry().grid.x, traced.setup.file_launch->constants.at("SIDE"));
  expect_exact_cover(traced);
}

TEST(Textbook, OfTwoPrecisionsTheOneThatIsLaunchedOpens) {
  for (const bool is_double : {false, true}) {
    const Traced traced = opened(fmt::format(R"(template <class T> __global__ void k(T* a) {{ a[threadIdx.x] = 1; }}
      template <class T> void test() {{ T* a; cudaMalloc(&a, 64 * sizeof(T)); k<<<1, 64>>>(a); }}
      int main() {{ bool wide = {}; if (wide) test<double>(); else test<float>(); }})",
                                             is_double));
    EXPECT_EQ(traced.setup.kernel, is_double ? "k<double>" : "k<float>");
  }
}

TEST(Textbook, TheReportNamesTheKernelsThatItHasNotRun) {
  const TemporaryFolder folder;
  app::write_file(folder / "a.cu", "__global__ void one(int* a) { *a = 1; } __global__ void two(int* a) { *a = 2; }");
  const auto report = [&](const std::string& more) {
    return run_program(fmt::format("report '{}' --engine cpu {}", folder / "a.cu", more)).out;
  };
  EXPECT_THAT(report(""), HasSubstr("other kernels were not run: two."));
  EXPECT_THAT(report("--kernel two"), Not(HasSubstr("other kernels")));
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

TEST(Textbook, AWarpOfCooperativeGroupsHasARowOfItsOwn) {
  expect_exact_cover(opened(R"(#include <cooperative_groups.h>
    namespace cg = cooperative_groups;
    __global__ void k(float* out, const float* in, int N, int C) {
      cg::thread_block_tile<32> warp = cg::tiled_partition<32>(cg::this_thread_block());
      const int row = blockIdx.x * warp.meta_group_size() + warp.meta_group_rank();
      if (row >= N) return;
      for (int c = warp.thread_rank(); c < C; c += 32) out[row * C + c] = in[row * C + c];
    })"));
}

TEST(Exercises, ASizeThatIsWorkedOutWithFloorFollowsTheOthers) {
  const Traced traced = opened(R"(__global__ void k(const float* in, float* out, int n, int window, int count) {
      const int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < count) out[i] = in[i] + in[i + window - 1]; }
    void solve(const float* in, float* out, int n, int window) {
      const int count = floor(n - window + 1);
      k<<<(n + 255) / 256, 256>>>(in, out, n, window, count); })");
  EXPECT_EQ(number(traced, "count"), number(traced, "n") - number(traced, "window") + 1);
}

TEST(Exercises, SizesThatAreReadLeaveRoomForTheirProduct) {
  const Traced traced = opened(R"(__global__ void k(char* a, int count, int size) {
      const int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < count) a[i * size * size] = 1; }
    int main(int, char** words) {
      const int count = atoi(words[1]), size = atoi(words[2]);
      char* a; cudaMalloc(&a, count * size * size);
      k<<<(count + 63) / 64, 64>>>(a, count, size); })");
  EXPECT_EQ(traced.run().trace.buffers[0].survey.writes.touched, number(traced, "count"));
  EXPECT_LE(number(traced, "count") * number(traced, "size") * number(traced, "size"), 1 << 20);
}

TEST(Exercises, AGridWithSwappedAxesStillShowsInASmallerLaunch) {
  const Traced traced = opened("__global__ void k(float* a, float* b, float* c, int M, int N, int K) {" + kPixel + R"(
      if (y < M && x < N) for (int i = 0; i < K; ++i) c[y * N + x] += a[y * K + i] * b[i * N + x]; }
    int main() {
      const int M = 1024, N = 2048, K = 512;
      float *a, *b, *c; cudaMalloc(&a, M * K * 4); cudaMalloc(&b, K * N * 4); cudaMalloc(&c, M * N * 4);
      k<<<dim3((M + 15) / 16, (N + 15) / 16), dim3(16, 16)>>>(a, b, c, M, N, K); })");
  EXPECT_EQ(number(traced, "N"), 2 * number(traced, "M"));
  EXPECT_EQ(traced.run().trace.buffers[2].survey.untouched, number(traced, "M") * number(traced, "M"));
}

TEST(Textbook, AProductsInnerSideMayBeCalledB) {
  const Traced traced = opened("__global__ void k(float* l, float* r, float* out, int a, int b, int c) {" + kPixel + R"(
    if (y >= a || x >= c) return;
    float sum = 0;
    for (int i = 0; i < b; ++i) sum += l[y * b + i] * r[i * c + x];
    out[y * c + x] = sum;
  })");
  EXPECT_GE(number(traced, "b"), 16);
  expect_exact_cover(traced);
}

TEST(Textbook, AGuardOnANeighborAddsNothingToABuffer) {
  expect_exact_cover(opened("__global__ void k(const float* in, float* out, int w, int h) {" + kPixel + R"(
    const int column = min(x, w - 1);
    const float above = in[min(max(y - 1, 0), h - 1) * w + column], own = in[min(y, h - 1) * w + column];
    if (x < w && y < h) out[y * w + x] = above + own;
  })"));
  expect_exact_cover(opened(R"(__global__ void k(const int* in, int* out, int n, int reach) {
      const int i = blockIdx.x * blockDim.x + threadIdx.x;
      int sum = 0;
      for (int j = i - reach; j <= i + reach; ++j) sum += j >= 0 && j < n ? in[j] : 0;
      out[i] = sum;
    }
    void sum(int* in, int* out, int reach) { k<<<8, 64>>>(in, out, 512, reach); })"));
}

TEST(Textbook, FewerRowsMakeALaunchOfLongRowsSmaller) {
  const Traced traced = opened(R"(__global__ void k(float* a, int rows, int columns) {
      __shared__ float sum;
      float* row = a + blockIdx.x * columns;
      if (threadIdx.x == 0) { sum = 0; for (int i = 0; i < 8 * columns; ++i) sum += row[i % columns]; }
      __syncthreads();
      for (int i = threadIdx.x; i < columns; i += blockDim.x) row[i] /= sum;
    }
    void scale(float* a, int rows, int columns) { cudaMalloc(&a, rows * columns * sizeof(float)); k<<<rows, 1024>>>(a, rows, columns); }
    int main() { scale(nullptr, 8192, 8192); })");
  EXPECT_EQ(traced.run().geometry().grid.x, number(traced, "rows"));
  EXPECT_GE(number(traced, "columns"), 1024);
  expect_exact_cover(traced);
}

TEST(Textbook, ASmallerImageStillHasWholeTilesWithinTheirHalos) {
  const Traced traced = opened(R"(__global__ void k(float* out, int w, int h) {
      const int x = blockIdx.x * 16 + threadIdx.x - 2, y = blockIdx.y * 16 + threadIdx.y - 2;
      if (threadIdx.x >= 2 && threadIdx.x < 18 && threadIdx.y >= 2 && threadIdx.y < 18) out[y * w + x] = h;
    }
    int main() {
      int w = 10240, h = 10240;
      float* out;
      cudaMalloc(&out, w * h * sizeof(float));
      k<<<dim3((w + 15) / 16, (h + 15) / 16), dim3(20, 20)>>>(out, w, h);
    })");
  EXPECT_LE(number(traced, "w") * number(traced, "h"), 1 << 21);
  expect_exact_cover(traced);
}

TEST(Exercises, TheRoomForATextsEndIsNoMissingBlock) {
  const auto advice = [](const std::string& type) {
    return opened(fmt::format(R"(__global__ void k({0}* out) {{ out[threadIdx.x] = 'a'; }}
        int main() {{ {0}* out; cudaMalloc(&out, 12 * sizeof({0})); k<<<1, 11>>>(out); }})",
                              type))
        .insight.hints.at(0)
        .message;
  };
  EXPECT_THAT(advice("char"), HasSubstr("closing 0"));
  EXPECT_THAT(advice("int"), HasSubstr("The block has 11 threads, and 12 are needed"));
}

}  // namespace
}  // namespace warplens::testing
