// Guesses from how a kernel uses its scalars. Where a name does not matter, it says nothing.

#include <fmt/ranges.h>

#include <random>

#include "tests/app/scene/opened.h"

namespace warplens::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::ElementsAreArray;
using ::testing::IsEmpty;

const std::string kFlat = "int i = blockIdx.x * blockDim.x + threadIdx.x;";

const std::vector<std::string>& shape(const Traced& traced, const std::string& name) {
  return traced.setup.buffers.at(name).shape;
}

TEST(Usage, AGuardTellsASizeInAnyLanguage) {
  const Traced traced = opened("__global__ void k(const float* in, float* out, int filas, int ancho) {" + kPixel +
                               "if (x < ancho && y < filas) out[x * filas + y] = in[y * ancho + x]; }");
  EXPECT_THAT(shape(traced, "in"), ElementsAre("filas", "ancho"));
  EXPECT_THAT(shape(traced, "out"), ElementsAre("ancho", "filas"));
  EXPECT_GT(traced.run().geometry().grid.x, 1);
  EXPECT_GT(traced.run().geometry().grid.y, 1);
  expect_exact_cover(traced);
}

// The expected shape is the order in which the test nests the index.
TEST(Usage, ATensorHasTheDimensionsOfItsIndexInAnyOrder) {
  std::mt19937 random(20);  // NOLINT(bugprone-random-generator-seed): the same cases every time
  for (int round = 0; round < 6; ++round) {
    std::vector<std::string> sides{"p", "q", "u", "v"};
    std::ranges::shuffle(sides, random);
    sides.resize(2 + round % 3);
    std::string index = "i_" + sides[0];
    for (size_t at = 1; at < sides.size(); ++at) index = fmt::format("({0}) * {1} + i_{1}", index, sides[at]);
    std::vector<std::string> loops = sides;
    std::ranges::shuffle(loops, random);
    std::string body = fmt::format("int i_{0} = blockIdx.x * blockDim.x + threadIdx.x; if (i_{0} < {0})", loops[0]);
    for (size_t at = 1; at < loops.size(); ++at)
      body += fmt::format(" for (int i_{0} = 0; i_{0} < {0}; ++i_{0})", loops[at]);
    const std::string text =
        fmt::format("__global__ void k(float* a, int p, int q, int u, int v) {{ {} a[{}] = 1; }}", body, index);
    SCOPED_TRACE(text);
    const Traced traced = opened(text, {.arguments = {"p=9", "q=10", "u=11", "v=12"}});
    EXPECT_THAT(shape(traced, "a"), ElementsAreArray(sides));
    expect_exact_cover(traced);
  }
}

TEST(Usage, AFlatIndexThatIsTakenApartCoversWholePlanes) {
  const Traced traced = opened("__global__ void k(const float* bias, float* a, int total, int C, int H, int W) {" +
                               kFlat + "if (i < total) a[i] += bias[i / (H * W) % C]; }");
  EXPECT_THAT(shape(traced, "a"), ElementsAre(::testing::_, "C", "H", "W"));
  EXPECT_THAT(shape(traced, "bias"), ElementsAre("C"));
  expect_exact_cover(traced);
}

TEST(Usage, AnInputIsAsLargeAsTheWindowsOverIt) {
  const Traced traced =
      opened("__global__ void k(const float* in, float* out, int in_w, int out_h, int out_w, int ksize, int stride) {" +
                 kPixel + R"(if (x >= out_w || y >= out_h) return;
        for (int i = 0; i < ksize; ++i)
          for (int j = 0; j < ksize; ++j) out[y * out_w + x] += in[(y * stride + i) * in_w + x * stride + j]; })",
             {.arguments = {"stride=2", "ksize=3"}});
  EXPECT_EQ(number(traced, "in_w"), (number(traced, "out_w") - 1) * 2 + 3);
  expect_exact_cover(traced);
}

TEST(Usage, AGuardAgainstTheLeftEdgeIsNoSize) {
  const Traced traced = opened("__global__ void k(const float* in, float* out, int w, int h, int r) {" + kPixel + R"(
      if (x >= w || y >= h) return;
      for (int j = -r; j <= r; ++j)
        if (x + j >= 0 && x + j < w && x >= r) out[y * w + x] += in[y * w + x + j]; })");
  EXPECT_LT(2 * number(traced, "r"), number(traced, "w"));
  EXPECT_THAT(shape(traced, "in"), ElementsAre("h", "w"));
}

TEST(Usage, AThreadsChunkIsNoRow) {
  const Traced traced = opened("__global__ void k(float* a, int n, int part) {" + kFlat +
                               "for (int j = 0; j < part && i * part + j < n; ++j) a[i * part + j] = 1; }");
  EXPECT_THAT(shape(traced, "a"), ElementsAre("n"));
  expect_exact_cover(traced);
}

TEST(Usage, TheGridReachesAGuardOfAnyForm) {
  for (const std::string end : {"n * n", "n / 2", "5000"}) {
    SCOPED_TRACE(end);
    const Traced traced = opened(fmt::format("__global__ void k(char* a{}) {{ {} if (i < {}) a[i] = 1; }}",
                                             end == "5000" ? "" : ", int n", kFlat, end));
    const int64_t n = end == "5000" ? 0 : number(traced, "n");
    const int64_t wanted = end == "5000" ? 5000 : (end == "n * n" ? n * n : n / 2);
    EXPECT_EQ(traced.run().trace.buffers[0].survey.writes.touched, wanted);
    EXPECT_LT(traced.run().threads(), wanted + traced.run().geometry().block.x);
  }
}

TEST(Usage, AFlatBlockHasAThreadForEachElementOfItsTile) {
  const Traced traced = opened(R"(__global__ void k(float* c, int M, int N) {
      int row = blockIdx.x * 32 + threadIdx.x / 32, col = blockIdx.y * 32 + threadIdx.x % 32;
      if (row < M && col < N) c[row * N + col] = 1; })");
  EXPECT_EQ(traced.run().geometry().block.x, 32 * 32);
  expect_exact_cover(traced);
}

TEST(Usage, ABlockTakesARowOfThoseThatTheLastScalarCounts) {
  const Traced traced = opened(
      "__global__ void k(float* a, int N, int C) {"
      "for (int j = threadIdx.x; j < C; j += blockDim.x) a[blockIdx.x * C + j] = 1; }");
  EXPECT_THAT(shape(traced, "a"), ElementsAre("N", "C"));
  expect_exact_cover(traced);
}

TEST(Usage, NumbersThatPickRowsStayInTheTable) {
  const Traced traced = opened("__global__ void k(const int* ids, const float* table, float* out, int tokens, " +
                               std::string("int vocab, int hidden) {") + kFlat +
                               "if (i < tokens * hidden) out[i] = table[ids[i / hidden] * hidden + i % hidden]; }");
  EXPECT_EQ(traced.setup.buffers.at("ids").fill, "random(vocab)");
  EXPECT_THAT(shape(traced, "table"), ElementsAre("vocab", "hidden"));
  EXPECT_THAT(shape(traced, "out"), ElementsAre("tokens", "hidden"));
}

TEST(Usage, AnAllocationTakesTheRowsOfItsIndex) {
  const Traced traced = opened("__global__ void k(float* a, size_t pitch, int width, int height) {" + kFlat + R"(
      for (int y = 0; y < height && i < width; ++y) ((float*)((char*)a + y * pitch))[i] = 1; }
    int main() { float* a; size_t pitch; cudaMallocPitch(&a, &pitch, 100 * 4, 30); k<<<1, 128>>>(a, pitch, 100, 30); })");
  EXPECT_THAT(shape(traced, "a"), ElementsAre("height", "pitch/4"));
  EXPECT_THAT(traced.insight.found, IsEmpty());
}

TEST(Usage, RowsBehindPointersAreAsLongAsTheyAreUsed) {
  const Traced traced = opened("__global__ void k(float** a, int rows, int cols) {" + kPixel +
                               "if (y < rows && x < cols) a[y][x] = 1; }");
  EXPECT_THAT(shape(traced, "a.rows"), ElementsAre("rows", "cols"));
  expect_exact_cover(traced);
}

TEST(Usage, ABorderThatTheFilesGridLeavesOutIsAddedToAGuess) {
  const Traced traced = opened(R"(
    __global__ void k(float* a, int n) { a[blockIdx.x * 32 + threadIdx.x + 1] = n; }
    void run(float* a, int n) { k<<<(n - 2) / 32, 32>>>(a, n); })");
  EXPECT_EQ(traced.run().threads(), number(traced, "n") - 2);
}

TEST(Usage, PyTorchsAccessorsAreMatrices) {
  const Traced traced = opened(R"(#include <torch/extension.h>
    template <class T> using Matrix = torch::PackedTensorAccessor32<T, 2, torch::RestrictPtrTraits>;
    __global__ void k(const Matrix<float> in, Matrix<float> out) {)" +
                               kPixel + "if (y < in.size(0) && x < in.size(1)) out[x][y] = in[y][x]; }");
  EXPECT_THAT(shape(traced, "in.values"), ElementsAre("in.rows", "in.cols"));
  EXPECT_EQ(number(traced, "out.cols"), number(traced, "in.rows"));
  expect_exact_cover(traced);
}

TEST(Usage, TheWrongSideForARowIsNotHiddenByEqualSizes) {
  const Traced traced =
      opened("__global__ void k(float* c, int w, int h) {" + kPixel + "if (x < w && y < h) c[y * h + x] = x; }");
  EXPECT_NE(number(traced, "w"), number(traced, "h"));
  EXPECT_THAT(traced.insight.found, ::testing::Contains(::testing::Field(&analysis::Finding::kind, "race")));
}

TEST(Usage, ASideThatIsAnExpressionLeavesItsScalarsAlone) {
  const auto width_in = [](const std::string& store) {
    const Traced traced = opened("__global__ void k(double* a, size_t pitch, int width, int height) {" + kPixel +
                                 "if (x < width && y < height) " + store + " = 1; }");
    EXPECT_THAT(traced.insight.found, IsEmpty()) << store;
    return number(traced, "width");
  };
  const int64_t plain = width_in("a[y * width + x]");
  for (const char* store :
       {"a[y * (width + 1) + x]", "a[y * width * height + x]", "((double*)((char*)a + y * pitch))[x]"})
    EXPECT_EQ(width_in(store), plain) << store;
}

TEST(Usage, AGivenSizeIsKeptAndDividedIntoRows) {
  const std::string text =
      "__global__ void k(float* a, int n, int width) {" + kFlat + "if (i < n) a[i] = i / width + i % width; }";
  const Traced traced = opened(text, {.buffers = {"a=1000"}});
  EXPECT_EQ(number(traced, "n"), 1000);
  EXPECT_EQ(1000 % number(traced, "width"), 0);
  EXPECT_LT(number(traced, "width"), 1000);
  expect_exact_cover(traced);
}

TEST(Usage, WhatTheFileSaysOfTwoGuessesHoldsThoughItIsWrong) {
  const Traced traced =
      opened("__global__ void k(const float* in, float* out, int w, int out_w, int h) {" + kPixel + R"(
      if (x < out_w && y < h) out[y * out_w + x] = in[y * w + x + 3]; }
    void run(float* in, float* out, int w, int h) {
      k<<<dim3((w + 15) / 16, (h + 15) / 16), dim3(16, 16)>>>(in, out, w, w - 2, h); })");
  EXPECT_EQ(number(traced, "out_w"), number(traced, "w") - 2);
}

TEST(Usage, EachSideHasItsOwnBorder) {
  const Traced traced = opened("__global__ void k(float* a, int w, int h) {" + kPixel + R"(a[y * w + x + 1] = h; }
    void run(float* a, int w, int h) { k<<<dim3((w - 2) / 16, h / 16), dim3(16, 16)>>>(a, w, h); })");
  EXPECT_EQ(traced.run().threads(), (number(traced, "w") - 2) * number(traced, "h"));
}

TEST(Usage, ACubeOfAGuessStaysSmall) {
  const Traced traced = opened("__global__ void k(char* a, int n) {" + kFlat + "if (i < n * n * n) a[i] = 1; }");
  EXPECT_LE(traced.run().threads(), 1 << 20);
  expect_exact_cover(traced);
}

// Spelled out, the guard's end would have 2^40 parts.
TEST(Usage, AGuardThatNoExpressionCanHoldIsPassedOver) {
  std::string root = "unsigned m = n;";
  for (int step = 0; step < 40; ++step) root += "m = (m + n / m) / 2;";
  const Traced traced = opened("__global__ void k(float* a, unsigned n) {" + kFlat + root + "if (i < m) a[i] = 1; }",
                               {.arguments = {"n=900"}});
  EXPECT_EQ(traced.run().trace.buffers[0].survey.writes.touched, 30);
}

TEST(Usage, AFlagCountsNoRows) {
  const Traced traced = opened(
      "__global__ void k(const int* ids, const float* table, float* out, int n, int dim, bool halves) {" + kFlat +
      "for (int j = 0; j < dim && i < n; ++j) out[i * dim + j] = table[ids[i] * dim + j] * (halves ? 0.5f : 1); }");
  EXPECT_THAT(shape(traced, "table"), ElementsAre(::testing::Ne("halves"), "dim"));
}

TEST(Usage, AFlatBlockIsAsLargeAsItsLaunchBounds) {
  const Traced traced =
      opened("__global__ void __launch_bounds__(192) k(float* a, int n) {" + kFlat + "if (i < n) a[i] = 1; }");
  EXPECT_EQ(traced.run().geometry().block.x, 192);
}

TEST(Usage, AScalarThatPicksARowIsNoHeight) {
  const Traced traced = opened("__global__ void k(float* a, int n, int width, int swapRow) {" + kFlat +
                               "if (i < width) a[i * n + swapRow] = a[i * n]; }");
  EXPECT_THAT(shape(traced, "a"), ElementsAre("width", "n"));
  EXPECT_LT(number(traced, "swapRow"), number(traced, "n"));
  EXPECT_THAT(traced.insight.found, IsEmpty());
}

TEST(Usage, AStridedAccessIsNoColumn) {
  const Traced traced = opened("__global__ void k(float* a, int n, int stride, int offset) {" + kFlat +
                               "if (i < n) a[i * stride + offset] = 1; }");
  EXPECT_EQ(shape(traced, "a").size(), 1);
}

TEST(Usage, ASquareThatEachThreadCentersOnItselfIsAFilter) {
  const Traced traced =
      opened("__global__ void k(const float* in, const float* mat, float* out, int w, int h, int size) {" + kPixel + R"(
    if (x >= w || y >= h) return;
    for (int j = 0; j < size; ++j)
      for (int i = 0; i < size; ++i)
        out[y * w + x] += mat[j * size + i] * in[min(max(y + j - size / 2, 0), h - 1) * w + min(max(x + i - size / 2, 0), w - 1)];
  })");
  EXPECT_LT(4 * number(traced, "size"), number(traced, "h"));
  expect_exact_cover(traced);
}

TEST(Usage, ACounterStartsAtZero) {
  const Traced traced = opened("__global__ void k(int* kept, int* tally, int n) {" + kFlat +
                               "if (i < n) kept[atomicAdd(tally, 1)] = i; }");
  EXPECT_THAT(shape(traced, "kept"), ElementsAre("n"));
  expect_exact_cover(traced);
}

TEST(Usage, AGridThatStridesIsSharedAmongTheSidesOfItsGuard) {
  const Traced traced =
      opened("__global__ void k(float* a, const float* means, int n_means, int width, int height) {" + kFlat + R"(
    for (; i < width * height; i += gridDim.x * blockDim.x) a[i] = means[i % n_means] + i % width; }
    void go(float* a, float* means, int count, int w, int h) { k<<<1024, 256>>>(a, means, count, w, h); })");
  EXPECT_THAT(number(traced, "width") * number(traced, "height"),
              ::testing::AllOf(::testing::Gt(1 << 17), ::testing::Le(1 << 18)));
  EXPECT_LT(number(traced, "width"), 2 * number(traced, "height"));
  EXPECT_LE(number(traced, "n_means"), 1000);
  expect_exact_cover(traced);
}

TEST(Usage, EverySixteenthRowIsNoLongerRow) {
  const Traced traced =
      opened(R"(__global__ void k(float* a, int N) { a[blockIdx.y * 16 * N + blockIdx.x * 32 + threadIdx.x] = 1; })",
             {.grid = "2,3", .block = "32", .arguments = {"N=64"}});
  EXPECT_EQ(shape(traced, "a").back(), "N");
}

TEST(Usage, DIsARowWhereThreadsRunAlongIt) {
  const Traced traced = opened(R"(__global__ void k(float* x, int tokens, int d) {
    for (int j = threadIdx.x; j < d; j += blockDim.x) x[blockIdx.x * d + j] *= 2; })");
  EXPECT_EQ(shape(traced, "x").back(), "d");
  EXPECT_GE(number(traced, "d"), 32);
  expect_exact_cover(traced);
}

TEST(Usage, WhatAGuardTakesOffASideIsSmall) {
  const Traced traced = opened("__global__ void k(const float* in, float* out, int w, int h, int size) {" + kPixel + R"(
    const int edge = size / 2;
    if (x >= edge && x < w - edge && y >= edge && y < h - edge) out[y * w + x] = in[(y - edge) * w + x + edge]; })");
  const int64_t border = number(traced, "size") / 2 * 2;
  EXPECT_GT(number(traced, "w"), 4 * border);
  EXPECT_EQ(traced.run().trace.buffers[1].survey.writes.touched,
            (number(traced, "w") - border) * (number(traced, "h") - border));
  EXPECT_LT(4 * number(traced, "size"), number(traced, "h"));
}

TEST(Usage, TilesSideBySideShowARowWithNoGuard) {
  const Traced traced = opened(R"(__global__ void k(const float* b, float* c, int M, int N, int K) {
    const int row = threadIdx.x / 32, column = blockIdx.x * 32 + threadIdx.x % 32;
    for (int k = 0; k < K; k += 4) c[(blockIdx.y * 4 + row) * N + column] += b[(k + row) * N + column]; })",
                               {.grid = "2,16", .block = "128", .arguments = {"M=64", "N=64", "K=32"}});
  EXPECT_THAT(shape(traced, "b"), ElementsAre("K", "N"));
}

TEST(Usage, AFlagDecidesWhichWayAMatrixLies) {
  const std::string text = "__global__ void k(const float* a, float* c, int m, int n, bool turned) {" + kPixel +
                           "if (y < m && x < n) c[y * n + x] = turned ? a[x * m + y] : a[y * n + x]; }";
  EXPECT_THAT(shape(opened(text, {.arguments = {"turned=0"}}), "a"), ElementsAre("m", "n"));
  EXPECT_THAT(shape(opened(text, {.arguments = {"turned=1"}}), "a"), ElementsAre("n", "m"));
}

TEST(Usage, AnAxisThatOnlyAnAssertNamesIsNone) {
  const Traced traced = opened("__global__ void k(float* a, int n) {\nassert(threadIdx.y == 0 && threadIdx.z == 0);\n" +
                               kFlat + "if (i < n) a[i] = 1; }");
  EXPECT_THAT(traced.insight.found, IsEmpty());
}

TEST(Usage, AHistogramHasRoomForItsValues) {
  const Traced traced = opened("__global__ void k(const int* data, int* counts, int n, int dataMax) {" + kFlat + R"(
    extern __shared__ int mine[];
    for (int bin = threadIdx.x; bin <= dataMax; bin += blockDim.x) mine[bin] = 0;
    __syncthreads();
    if (i < n) atomicAdd(&mine[data[i]], 1);
    __syncthreads();
    for (int bin = threadIdx.x; bin <= dataMax; bin += blockDim.x) atomicAdd(&counts[bin], mine[bin]); })");
  expect_exact_cover(traced);
}

TEST(Usage, AClampIsNoGuard) {
  const Traced traced = opened("__global__ void k(const int* in, int* out, int radius, int w, int h) {" + kPixel +
                               "out[y * w + x] = in[y * w + max(min(x - radius, w - 1), 0)]; }");
  EXPECT_THAT(traced.insight.found, IsEmpty());
  EXPECT_EQ(traced.run().threads(), number(traced, "w") * number(traced, "h"));
}

TEST(Usage, ASizeBehindAPointerIsWhatTheLaunchCovers) {
  const Traced traced =
      opened("__global__ void k(float* a, const int* limit) {" + kFlat + "if (i < *limit) a[i] = 1; }");
  EXPECT_EQ(traced.run().trace.buffers[0].survey.writes.touched, traced.run().threads());
}

TEST(Usage, AStepOfOneMakesNoColumn) {
  const Traced traced = opened("__global__ void k(float* a, int stride) {" + kFlat + R"(
    for (int j = 0; j < stride; ++j) a[i * stride + j] = 1; }
    int main() { float* a; cudaMalloc(&a, 64 * sizeof(float)); k<<<2, 32>>>(a, 1); })");
  EXPECT_THAT(traced.run().shape_of(0), ElementsAre(64));
}

TEST(Usage, ADilatedFilterLeavesItsSignalFlat) {
  const Traced traced = opened("__global__ void k(const float* in, float* out, int gap) {" + kFlat +
                                   "for (int j = 0; j < 3; ++j) out[i] += in[i + j * gap]; }",
                               {.grid = "4", .block = "64", .arguments = {"gap=4"}});
  EXPECT_THAT(traced.run().shape_of(0), ElementsAre(4 * 64 + 2 * 4));
}

TEST(Usage, AnAssertHidesNoAxisOnItsLine) {
  const Traced traced = opened("__global__ void k(float* a, int w, int h, int d) {" + kPixel +
                               "assert(x >= 0); int z = blockIdx.z * blockDim.z + threadIdx.z;\n"
                               "if (x < w && y < h && z < d) a[(z * h + y) * w + x] = 1; }");
  EXPECT_EQ(traced.run().trace.buffers[0].survey.untouched, 0);
}

TEST(Usage, ARowThatShufflesSumUpIsAWarpWide) {
  const Traced traced = opened(R"(__global__ void k(const float* a, float* sums, int rows, int cols) {
    int row = blockIdx.x * blockDim.y + threadIdx.y;
    if (row >= rows) return;
    float sum = 0;
    for (int i = threadIdx.x; i < cols; i += blockDim.x) sum += a[row * cols + i];
    for (int far = 16; far > 0; far /= 2) sum += __shfl_down_sync(~0u, sum, far);
    if (threadIdx.x == 0) sums[row] = sum;
  })");
  EXPECT_EQ(traced.run().geometry().block.x, 32);
  expect_exact_cover(traced);
}

TEST(Usage, BlocksAlongYMayShareARow) {
  const Traced traced = opened(R"(__global__ void k(const float* in, float* out, int B, int T, int D) {
    int token = blockIdx.x, d = blockIdx.y * blockDim.x + threadIdx.x;
    if (token < B * T && d < D) out[token * D + d] = 2 * in[token * D + d];
  })");
  EXPECT_GE(number(traced, "D"), 32);
  expect_exact_cover(traced);
}

TEST(Usage, TheMembersOfAMaskAreSidesOfAFilter) {
  const Traced traced = opened(
      "struct Plane { int width, height; float* at; };"
      "__global__ void k(Plane image, Plane mask) {" +
      kPixel + R"(
    if (x >= image.width || y >= image.height) return;
    for (int i = 0; i < mask.width * mask.height; ++i) image.at[y * image.width + x] += mask.at[i];
  })");
  for (const char* side : {"mask.width", "mask.height"}) EXPECT_THAT(number(traced, side), ::testing::AnyOf(3, 5, 7));
}

TEST(Usage, AProbabilityLetsSomeElementsThrough) {
  const Traced traced = opened(R"(__global__ void k(const float* noise, float* a, float p, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n && noise[i] < p) a[i] = 0;
  })");
  const auto dropped = static_cast<double>(traced.run().trace.buffers[1].survey.writes.touched);
  EXPECT_NEAR(dropped / static_cast<double>(number(traced, "n")), 0.5, 0.1);
}

TEST(Usage, OneBlockHasAThreadForEachElementOfASquareParameter) {
  expect_exact_cover(opened("__global__ void k(float a[12][12]) { a[threadIdx.y][threadIdx.x] *= 2; }"));
  EXPECT_EQ(opened("__global__ void k(float a[12][12]) { a[threadIdx.x][threadIdx.y] *= 2; }").run().geometry().block,
            (Dim3{12, 12}));
}

TEST(Usage, AFlatStencilThatEndsARowEarlyHasTwoSides) {
  const Traced traced = opened(R"(
    __global__ void k(const float* a, float* b, int I, int J) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i >= J && i < I * J - J) b[i] = a[i - J] + a[i + J];
    })");
  const int64_t rows = number(traced, "I"), columns = number(traced, "J");
  EXPECT_GT(std::min(rows, columns), 16);
  EXPECT_EQ(traced.run().trace.buffers[1].survey.writes.touched, (rows - 2) * columns);
}

TEST(Usage, ASquareThatGuardsTakeOffASideIsAFilter) {
  const Traced traced =
      opened("__global__ void k(const float* a, const float* b, float* c, int M, int N) {" + kPixel + R"(
      int side = M - N + 1;
      if (x >= side || y >= side) return;
      float sum = 0;
      for (int u = 0; u < N; ++u)
        for (int v = 0; v < N; ++v) sum += a[(y + u) * M + x + v] * b[u * N + v];
      c[y * side + x] = sum;
    })");
  const int64_t side = number(traced, "M") - number(traced, "N") + 1;
  EXPECT_GT(side, 16);
  EXPECT_EQ(traced.run().trace.buffers[2].survey.writes.touched, side * side);
  expect_exact_cover(traced);
}

TEST(Usage, ANumberForEachOf32WarpsAsksForTheLargestBlock) {
  const Traced traced = opened("__global__ void k(const float* a, float* sums, int n) {" + kFlat + R"(
      __shared__ float of_warps[32];
      float sum = i < n ? a[i] : 0;
      for (int by = 16; by > 0; by /= 2) sum += __shfl_xor_sync(~0u, sum, by);
      if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = sum;
      __syncthreads();
      if (threadIdx.x >= 32) return;
      sum = of_warps[threadIdx.x];
      for (int by = 16; by > 0; by /= 2) sum += __shfl_xor_sync(~0u, sum, by);
      if (threadIdx.x == 0) sums[blockIdx.x] = sum;
    })");
  EXPECT_EQ(traced.run().geometry().block, Dim3{32 * 32});
  expect_exact_cover(traced);
}

TEST(Usage, ABlockThatLoadsItsHaloIsAsLargeAsItsSharedTile) {
  const Traced traced = opened(R"(
    constexpr int kHalo = 2, kInner = 12, kWhole = 16;
    __global__ void k(const float* a, float* b, int width, int height) {
      int x = blockIdx.x * kInner + threadIdx.x - kHalo, y = blockIdx.y * kInner + threadIdx.y - kHalo;
      __shared__ float tile[kWhole][kWhole];
      const bool is_inside = x >= 0 && x < width && y >= 0 && y < height;
      tile[threadIdx.y][threadIdx.x] = is_inside ? a[y * width + x] : 0;
      __syncthreads();
      if (is_inside && threadIdx.x - kHalo < kInner && threadIdx.y - kHalo < kInner)
        b[y * width + x] = tile[threadIdx.y + kHalo][threadIdx.x + kHalo];
    })");
  EXPECT_EQ(traced.run().geometry().block, (Dim3{16, 16}));
  expect_exact_cover(traced);
}

TEST(Usage, AFlatBlockCoversTheTileThatItWrites) {
  const Traced traced = opened(R"(
    __global__ void k(const float* A, float* C, int M, int N, int K) {
      __shared__ float rows[64 * 8];
      float sums[4] = {};
      const int top = threadIdx.x / 16 * 4, left = threadIdx.x % 16 * 4;
      for (int k = 0; k < K; k += 8) {
        for (int i = 0; i < 64; i += 32)
          rows[(threadIdx.x / 8 + i) * 8 + threadIdx.x % 8] =
              A[(blockIdx.y * 64 + threadIdx.x / 8 + i) * K + k + threadIdx.x % 8];
        __syncthreads();
        for (int i = 0; i < 32; ++i) sums[i / 8] += rows[top * 8 + i];
        __syncthreads();
      }
      for (int i = 0; i < 4; ++i)
        for (int j = 0; j < 4; ++j) C[(blockIdx.y * 64 + top + i) * N + blockIdx.x * 64 + left + j] = sums[i];
    })");
  const int64_t rows = number(traced, "M"), columns = number(traced, "N");
  EXPECT_EQ(traced.run().geometry().block, Dim3{64 * 64 / (4 * 4)});
  EXPECT_THAT(traced.run().shape_of(1), ElementsAre(rows, columns));
  expect_exact_cover(traced);
}

TEST(Usage, AnUnguardedRowThatIsMadeCheaperStillHoldsABlock) {
  const Traced traced = opened(R"(
    __global__ void k(const float* a, float* c, int n) {
      int x = blockIdx.x * 512 + threadIdx.x, y = blockIdx.y * 2 + threadIdx.y;
      float sum = 0;
      for (int i = 0; i < n; ++i) sum += a[y * n + i] * a[i * n + x];
      c[y * n + x] = sum;
    }
    void launch(float* a, float* c, int n) { k<<<dim3(n / 512, n / 2), dim3(512, 2)>>>(a, c, n); })");
  EXPECT_EQ(number(traced, "n") % 512, 0);
  EXPECT_THAT(traced.insight.found, ::testing::IsEmpty());
}

TEST(Usage, WhatMeasuresAFilterAloneIsItsWidth) {
  const Traced line = opened(R"(__global__ void k(const float* in, const float* mask, float* out, int n, int w) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    for (int j = 0; j < w; ++j) if (i < n && i + j < n) out[i] += in[i + j] * mask[j];
  })");
  EXPECT_LT(number(line, "w"), 10);
  expect_exact_cover(line);
  const Traced masked = opened(R"(__global__ void k(const int* mask, int* out, int w) {
    for (int j = threadIdx.x; j < w; j += blockDim.x) out[j] = mask[j];
  })");
  EXPECT_GT(number(masked, "w"), 32);
}

TEST(Usage, AFilterIsNoWiderThanItsSharedCopy) {
  const Traced traced = opened(R"(__global__ void k(const float* kernel, float* out, int kernel_size) {
    __shared__ float s_kernel[3][3];
    int x = threadIdx.x, y = threadIdx.y;
    if (x < 3 && y < 3) s_kernel[y][x] = kernel[y * kernel_size + x];
    __syncthreads();
    out[y * blockDim.x + x] = s_kernel[y % 3][x % 3];
  })");
  EXPECT_EQ(number(traced, "kernel_size"), 3);
}

TEST(Usage, ASizeWithALogarithmIsThatPowerOfTwo) {
  const Traced traced = opened(R"(__global__ void k(const float* in, float* out, int n, int log2_n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[__brev(i) >> (32 - log2_n)] = in[i];
  })");
  EXPECT_EQ(number(traced, "n"), int64_t{1} << number(traced, "log2_n"));
  expect_exact_cover(traced);
}

TEST(Usage, ALayersLettersMayBeSmall) {
  const Traced traced = opened(R"(__global__ void conv(float* out, int h, int w, int c, int r, int s, int k) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < k * h * w) out[i] = c * r * s;
  })");
  EXPECT_EQ(number(traced, "r"), number(traced, "s"));
  EXPECT_EQ(number(traced, "r") % 2, 1);
  EXPECT_LT(number(traced, "k"), number(traced, "w"));
}

TEST(Usage, AGridOfCellsStartsBelowItsPoints) {
  const Traced traced = opened(R"(__global__ void k(const float* x, int* cells, float x_start, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) atomicAdd(&cells[int((x[i] - x_start) * 8)], 1);
  })");
  EXPECT_THAT(traced.insight.found, ::testing::IsEmpty());
}

TEST(Usage, WhatEachThreadLaysOverItsPlaceIsAFilterWhateverItsName) {
  const Traced traced =
      opened("__global__ void k(const float* a, const float* b, float* c, int m, int n, int mb, int nb) {" + kPixel +
             R"(if (y >= m || x >= n) return;
    for (int i = 0; i < mb; ++i) for (int j = 0; j < nb; ++j)
      if (y + i < m && x + j < n) c[y * n + x] += a[(y + i) * n + x + j] * b[i * nb + j];
  })");
  EXPECT_THAT(traced.setup.buffers.at("b").shape, ElementsAre("mb", "nb"));
  EXPECT_EQ(number(traced, "mb"), number(traced, "nb"));
  EXPECT_EQ(number(traced, "nb") % 2, 1);
  expect_exact_cover(traced);
  const Traced charges = opened(R"(__global__ void k(const float* q, float* out, int n, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    for (int j = 0; j < count; ++j) if (i < n) out[i] += q[j];
  })");
  EXPECT_GT(number(charges, "count"), 32);
}

TEST(Usage, GuessesKeepWithinALocalArrayAndAConstantMask) {
  const Traced local = opened(R"(__global__ void k(const float* in, float* out, int n) {
    float own[8];
    for (int j = 0; j < n / 32; ++j) own[j] = in[j * 32 + threadIdx.x % 32];
    out[threadIdx.x] = own[n / 32 - 1];
  })",
                              {.block = "512"});
  EXPECT_LE(number(local, "n"), 8 * 32);
  EXPECT_THAT(local.insight.found, ::testing::IsEmpty());
  const Traced mask = opened(R"(__constant__ float c[3];
    __global__ void k(float* out, int mask_width) { for (int j = 0; j < mask_width; ++j) out[threadIdx.x] += c[j]; })");
  EXPECT_EQ(number(mask, "mask_width"), 3);
}

TEST(Usage, AMaskThatThreadsGoOverIsNoFilter) {
  const Traced traced = opened(R"(__global__ void k(float* mask, int seq_len) {
    for (int j = threadIdx.x; j < seq_len; j += blockDim.x) mask[blockIdx.x * seq_len + j] = j > blockIdx.x;
  })");
  EXPECT_GT(number(traced, "seq_len"), 32);
}

TEST(Usage, ASizeWithALogarithmStillFollowsAGivenGrid) {
  const Traced traced = opened(R"(__global__ void k(float* a, int n, int logn) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) a[i] = logn;
  })",
                               {.grid = "3", .block = "100"});
  EXPECT_EQ(number(traced, "n"), 300);
}

TEST(Usage, ARowThatOneThreadWalksIsShorterThanTheirCount) {
  const Traced traced = opened(R"(__global__ void k(const float* points, float* lengths, int n, int dim) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) for (int d = 0; d < dim; ++d) lengths[i] += points[i * dim + d];
  })");
  EXPECT_LT(10 * number(traced, "dim"), number(traced, "n"));
  EXPECT_THAT(traced.run().shape_of(0), ::testing::ElementsAre(number(traced, "n"), number(traced, "dim")));
}

TEST(Usage, AStepOfABitonicSortIsNoCube) {
  const Traced traced = opened(R"(__global__ void k(float* v, int j, int k) {
    unsigned i = threadIdx.x + blockDim.x * blockIdx.x, partner = i ^ j;
    if (partner > i && (v[i] > v[partner]) == ((i & k) == 0)) { float t = v[i]; v[i] = v[partner]; v[partner] = t; }
  })");
  EXPECT_THAT(traced.run().shape_of(0), ::testing::ElementsAre(traced.run().threads()));
}

TEST(Usage, AStencilsOutputHasTheRimOfItsInput) {
  const Traced traced = opened("__global__ void k(const float* u, float* next, int nx, int ny) {" + kPixel + R"(
    int at = (y + 1) * (nx + 2) + x + 1;
    if (x < nx && y < ny) next[at] = u[at - 1] + u[at + 1] + u[at - (nx + 2)] + u[at + nx + 2];
  })");
  for (const uint32_t buffer : {0, 1})
    EXPECT_THAT(traced.run().shape_of(buffer),
                ::testing::ElementsAre(number(traced, "ny") + 2, number(traced, "nx") + 2));
}

}  // namespace
}  // namespace warplens::testing
