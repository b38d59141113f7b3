// Kernels from the second half of a course: one step of an elimination, a table or a transform, and a network's layers.

#include <bit>

#include "app/project/sliders.h"
#include "app/scene/resolve.h"
#include "tests/app/scene/opened.h"

namespace warplens::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

TEST(Algorithms, AnEliminationHasRowsLeftBelowItsPivot) {
  const Traced traced = opened("__global__ void lu(float* a, int n, int k) {" + kPixel +
                               "if (y > k && y < n && x > k && x < n) a[y * n + x] -= a[y * n + k] * a[k * n + x]; }");
  const int64_t n = number(traced, "n"), left = n - number(traced, "k") - 1;
  EXPECT_GT(2 * left, n);
  EXPECT_EQ(written(traced, 0), left * left);
  EXPECT_THAT(traced.run().shape_of(0), ElementsAre(n, n));
}

TEST(Algorithms, ARoundPicksATileWithinTheMatrix) {
  const Traced traced = opened(R"(__global__ void k(const int* in, int* out, int n, int round) {
      __shared__ int s[32][32];
      int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
      s[threadIdx.y][threadIdx.x] = in[(round * 32 + threadIdx.y) * n + x];
      __syncthreads();
      out[y * n + x] = s[0][threadIdx.x]; })");
  EXPECT_LT(32 * number(traced, "round"), number(traced, "n"));
}

TEST(Algorithms, AWaveRunsAcrossItsTable) {
  const Traced traced = opened("__global__ void k(int* table, int n, int m, int diag) {" + kIndex + R"(
      int row = i + 1, column = diag - row;
      if (row <= n && column >= 1 && column <= m) table[row * (m + 1) + column] = table[(row - 1) * (m + 1) + column]; })");
  EXPECT_EQ(written(traced, 0), number(traced, "diag") - 1);
  EXPECT_GT(written(traced, 0), 16);
  EXPECT_EQ(traced.run().shape_of(0).at(1), number(traced, "m") + 1);
}

TEST(Algorithms, AWaveStartsWhereTheHostSays) {
  const Traced traced = opened("__global__ void k(int* a, int m, int d, int lo) {" + kIndex + R"(
      if (i == 0) a[lo - 1] = d + m; }
    int main() { int m, *a; scanf("%d", &m); cudaMalloc(&a, m * sizeof(int));
      for (int d = 2; d <= m; d++) k<<<1, 32>>>(a, m, d, std::max(1, d - m)); })");
  EXPECT_EQ(number(traced, "lo"), 1);
  EXPECT_THAT(traced.insight.found, IsEmpty());
}

TEST(Algorithms, NoThreadHasAllOfAMergePass) {
  const Traced traced = opened("__global__ void k(const int* in, int* out, int n, int width) {" + kIndex + R"(
      int first = 2 * i * width;
      if (first >= n) return;
      for (int j = first; j < min(first + 2 * width, n); j++) out[j] = in[j]; })");
  expect_exact_cover(traced);
  EXPECT_GT(number(traced, "n") / number(traced, "width"), 64);
}

const std::string kReversal = "__global__ void reverse_bits(const float* in, float* out, int n, int bits) {" + kIndex +
                              "if (i < n) out[__brev(i) >> (32 - bits)] = in[i]; }";

TEST(Algorithms, ASizeAndItsLogarithmGoTogether) {
  const Traced lone = opened(kReversal);
  expect_exact_cover(lone);
  EXPECT_EQ(number(lone, "n"), int64_t{1} << number(lone, "bits"));
  const Traced smaller = opened(kReversal + R"(int main() { int n = 1 << 26; float *a, *b;
      cudaMalloc(&a, n * sizeof(float)); cudaMalloc(&b, n * sizeof(float));
      reverse_bits<<<n / 256, 256>>>(a, b, n, 26); })");
  expect_exact_cover(smaller);
  EXPECT_LT(number(smaller, "bits"), 26);
}

TEST(Algorithms, ASizeThatMustBeAPowerOfTwoIsOne) {
  for (const char* check :
       {"if (n & (n - 1)) return;", "if ((n & (n - 1)) != 0) return;", "assert((n & (n - 1)) == 0);"}) {
    const Traced traced = opened(fmt::format(R"(__global__ void k(float* a, int n) {{ {} if (i < n) a[i] = 1; }}
        void solve(float* a, int n) {{ {} k<<<(n + 255) / 256, 256>>>(a, n); }})",
                                             kIndex, check));
    EXPECT_TRUE(std::has_single_bit<uint64_t>(number(traced, "n"))) << check;
  }
}

TEST(Algorithms, ThereAreMorePointsThanClustersOrCoordinates) {
  const Traced traced = opened(
      "__global__ void k(int numCoords, int numPoints, int numClusters, const float* points, "
      "const float* centers, float* sums) {" +
      kIndex + R"(
      if (i >= numPoints) return;
      for (int c = 0; c < numClusters; c++)
        for (int d = 0; d < numCoords; d++) sums[i] += points[d * numPoints + i] * centers[c * numCoords + d]; })");
  expect_exact_cover(traced);
  EXPECT_GT(number(traced, "numPoints"), 10 * number(traced, "numClusters"));
}

TEST(Algorithms, TheEntriesOfASparseMatrixAreAVectorThoughAWarpHasARow) {
  const Traced traced = opened(R"(
    __global__ void k(const int* starts, const int* cols, const float* x, float* y, int nrows, int ncols) {
      int row = blockIdx.x * blockDim.y + threadIdx.y;
      if (row >= nrows) return;
      float sum = 0;
      for (int j = starts[row] + threadIdx.x; j < starts[row + 1]; j += 32) sum += x[cols[j]];
      for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(~0u, sum, d);
      if (threadIdx.x == 0) y[row] = sum; })");
  EXPECT_EQ(traced.run().shape_of(1).size(), 1);
  EXPECT_THAT(traced.run().shape_of(2), ElementsAre(number(traced, "ncols")));
}

TEST(Layers, OneAxisOfTheGridMayGoOverAllTilesOfAnImage) {
  for (const auto& [parameter, line] : {std::pair{", int across", ""}, {"", "int across = (width + 15) / 16;"}}) {
    const Traced traced = opened(fmt::format(R"(__global__ void k(float* out, int height, int width{}) {{ {}
        int y = blockIdx.x / across * 16 + threadIdx.y, x = blockIdx.x % across * 16 + threadIdx.x;
        if (y < height && x < width) out[y * width + x] = 1; }})",
                                             parameter, line));
    expect_exact_cover(traced);
    const int64_t height = number(traced, "height"), width = number(traced, "width");
    EXPECT_EQ(written(traced, 0), height * width);
    EXPECT_EQ(traced.run().geometry().grid.x, (height + 15) / 16 * ((width + 15) / 16));
  }
}

TEST(Layers, NoHeadIsEmpty) {
  const Traced traced = opened(R"(__global__ void k(float* q, int N, int d_model, int h) {
      int size = d_model / h;
      for (int d = threadIdx.x; d < size; d += blockDim.x) q[blockIdx.x * d_model + blockIdx.y * size + d] = 1; }
    void solve(float* q, int N, int d_model, int h) { k<<<dim3(N, h), 32>>>(q, N, d_model, h); })");
  expect_exact_cover(traced);
  EXPECT_EQ(written(traced, 0), number(traced, "N") * number(traced, "d_model"));
}

TEST(Layers, TokensAreRowsAndNoHairline) {
  const Traced traced = opened("__global__ void k(float* out, const float* bias, int B, int T, int C) {" + kIndex +
                               "if (i < B * T * C) out[i] = bias[i / C % T * C + i % C]; }");
  EXPECT_THAT(traced.run().shape_of(0), ElementsAre(number(traced, "B"), number(traced, "T"), number(traced, "C")));
}

TEST(Layers, RowsOfAConstantLengthLieInAPlaneForEachHead) {
  const Traced traced = opened(R"(__global__ void k(float* o, int N) {
      int row = blockIdx.x * 32 + threadIdx.x;
      for (int d = 0; d < 64; d++) o[(blockIdx.y * N + row) * 64 + d] = 1; }
    int main() { int N = 96; float* o; cudaMalloc(&o, 5 * N * 64 * sizeof(float)); k<<<dim3(N / 32, 5), 32>>>(o, N); })");
  EXPECT_THAT(traced.run().shape_of(0), ElementsAre(5, 96, 64));
}

TEST(Layers, TheTilesOfBlocksWarpsAndThreadsDivideEachOther) {
  const Traced traced = opened(R"(template <int BM, int BN, int WM, int WN, int WNITER, int TM, int TN, int NUM_THREADS>
    __global__ void k(float* c) {
      constexpr int WMITER = WM * WN / (32 * TM * TN * WNITER);
      static_assert(WMITER > 0 && BM / WM * (BN / WN) * 32 == NUM_THREADS);
      static_assert(WM / WMITER / TM * (WN / WNITER / TN) == 32);
      c[threadIdx.x] = 1; })");
  expect_exact_cover(traced);
}

TEST(Allocations, ANumberMayStandForSizeof) {
  const Traced traced = opened(R"(
    #define NX 32
    #define NY 24
    #define NZ 16
    __global__ void k(float* u) {)" +
                               kPixel + R"( u[((blockIdx.z * 8 + threadIdx.z) * NY + y) * NX + x] = 1; }
    int main() { float* u; cudaMalloc(&u, NX * NY * NZ * 4); k<<<dim3(4, 3, 2), dim3(8, 8, 8)>>>(u); })");
  EXPECT_THAT(traced.run().shape_of(0), ElementsAre(16, 24, 32));
}

TEST(Allocations, ATableFromZeroToNIsNoOverrun) {
  const Traced traced = opened("__global__ void k(int* best, int W) {" + kIndex + R"( if (i <= W) best[i] = 1; }
    int main() { int W, *best; scanf("%d", &W); cudaMalloc(&best, (W + 1) * sizeof(int)); k<<<W / 256 + 1, 256>>>(best, W); })");
  expect_exact_cover(traced);
  EXPECT_THAT(traced.insight.hints, IsEmpty());
  EXPECT_EQ(written(traced, 0), number(traced, "W") + 1);
}

TEST(Allocations, AGridWithABlockToSpareKeepsItUnderASlider) {
  app::Setup setup = opened("__global__ void k(int* a, int n) {" + kIndex + R"( if (i < n) a[i] = 1; }
    int main() { int n = 1000, *a; cudaMalloc(&a, n * sizeof(int)); k<<<n / 256 + 1, 256>>>(a, n); })")
                         .setup;
  for (const int n : {1023, 1024, 1025}) {
    app::set_slider(setup, "n", n);
    EXPECT_EQ(app::geometry_of(setup).grid.x, n / 256 + 1);
  }
}

TEST(Allocations, AGridOfAtLeastTwoBlocksHasNoneToSpare) {
  const Traced traced = opened("__global__ void k(int* a, int n) {" + kIndex + R"( a[i] = n; }
    int main() { int n = 1024, *a; cudaMalloc(&a, n * sizeof(int)); k<<<max(2, n / 256), 256>>>(a, n); })");
  expect_exact_cover(traced);
}

TEST(Algorithms, BitsThatAreNoLogarithmStayAsTheFileHasThem) {
  const Traced traced = opened("__global__ void reverse(unsigned* a, int n, int bits) {" + kIndex + R"(
      if (i < n) a[i] = __brev(a[i]) >> (32 - bits); }
    int main() { int n = 1 << 26; unsigned* a; cudaMalloc(&a, n * sizeof(int)); reverse<<<n / 256, 256>>>(a, n, 8); })");
  EXPECT_LT(number(traced, "n"), 1 << 26);
  EXPECT_EQ(number(traced, "bits"), 8);
}

TEST(Algorithms, ADiagonalThatCountsFromTheMainOneLiesWithinItsMatrix) {
  const Traced traced =
      opened("__global__ void k(float* a, int n, int diag) {" + kIndex + "if (i < n - diag) a[i * n + i + diag] = 1; }",
             {.arguments = {"n=64"}});
  EXPECT_GT(written(traced, 0), 0);
}

}  // namespace
}  // namespace warplens::testing
