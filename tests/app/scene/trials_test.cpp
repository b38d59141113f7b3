// Guesses that only a trial shows to be too small.

#include "app/scene/resolve.h"
#include "tests/app/scene/opened.h"

namespace warplens::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

Shape shape(const Traced& traced, const std::string& name) {
  return app::shape_of(name, traced.setup.buffers.at(name), app::variables_of(traced.setup));
}

const std::string kProduct =
    "struct Matrix { int width, height; float* at; };"
    "__global__ void k(Matrix a, Matrix b, Matrix c) {" +
    kPixel + R"(
    float sum = 0;
    for (int i = 0; i < a.width; ++i) sum += a.at[y * a.width + i] * b.at[i * b.width + x];
    c.at[y * c.width + x] = sum;
  })";

TEST(Trials, AnUnguardedProductsRowsHoldItsThreads) {
  for (const char* host : {"", R"(void multiply(Matrix a, Matrix b, Matrix c) {
                                    cudaMalloc(&c.at, c.width * c.height * sizeof(float));
                                    k<<<dim3(b.width / 16, a.height / 16), dim3(16, 16)>>>(a, b, c); })"}) {
    const Traced traced = opened(kProduct + host);
    EXPECT_EQ(number(traced, "c.width"), traced.run().geometry().grid.x * 16);
    expect_exact_cover(traced);
  }
}

TEST(Trials, ARowOfTheWrongLengthStillShows) {
  for (const auto& [row, end] : {std::pair{"M", "K"}, {"K", "K"}, {"M", "K / 128 * 128"}}) {
    const Traced traced = opened("__global__ void k(float* a, float* b, float* c, int M, int N, int K) {" + kPixel +
                                 fmt::format(R"(if (x >= N || y >= M) return;
      float sum = 0;
      for (int i = 0; i < {}; ++i) sum += a[y * K + i] * b[i * N + x];
      c[y * {} + x] = sum; }})",
                                             end, row));
    EXPECT_THAT(traced.insight.found, ElementsAre(::testing::Field(&analysis::Finding::kind, "race"))) << row << end;
  }
}

TEST(Trials, AnUnguardedRowOfABlockIsAsLongAsTheBlock) {
  const Traced traced = opened(R"(__global__ void k(float* a, const float* bias, int cols) {
    a[blockIdx.x * cols + threadIdx.x] += bias[threadIdx.x];
  })");
  EXPECT_EQ(number(traced, "cols"), traced.run().geometry().block.x);
  expect_exact_cover(traced);
}

TEST(Trials, ASideHoldsOneOfTheKernelsTiles) {
  expect_exact_cover(opened("__global__ void k(const float* a, float* sums, int n) {" + kPixel + R"(
    float sum = 0;
    for (int tile = 0; tile < n / 128; ++tile)
      for (int i = 0; i < 128; ++i) sum += a[y * n + tile * 128 + i];
    sums[y * n + x] = sum;
  })"));
}

TEST(Trials, ConstantGuardsSizeAGridAndItsRows) {
  const std::string kernel = "__global__ void k(int* a) {" + kPixel + "if (x < 640 && y < 480) a[y * 640 + x] = 1; }";
  for (const char* host : {"", "void start(int* a) { k<<<dim3(41, 31), dim3(16, 16)>>>(a); }"})
    EXPECT_THAT(shape(opened(kernel + host), "a"), ElementsAre(480, 640));
}

TEST(Trials, ALaunchAlongYFoldsNoVector) {
  const Traced traced = opened(
      "__global__ void k(int* a) { a[blockIdx.y * 32 + threadIdx.y] = 1; }"
      "int main() { int* a; cudaMalloc(&a, 4096); k<<<dim3(1, 32), dim3(1, 32)>>>(a); }");
  EXPECT_THAT(shape(traced, "a"), ElementsAre(1024));
}

TEST(Trials, ASizeIsAWholeNumberOfGuessedBlocks) {
  expect_exact_cover(opened("__global__ void k(int* a, int n, int tile_dim) {" + kPixel + R"(a[y * n + x] = tile_dim; }
    void start(int* a, int n, int w) { k<<<dim3(n / w, n / w), dim3(w, w)>>>(a, n, w); })"));
}

TEST(Trials, ATileInConstantMemoryIsTheBlocks) {
  const Traced traced = opened(
      "__constant__ int tile_size;"
      "__global__ void k(int* a) { a[blockIdx.x * tile_size + threadIdx.x] = 1; }");
  EXPECT_THAT(shape(traced, "a"), ElementsAre(traced.run().threads()));
  expect_exact_cover(traced);
}

TEST(Trials, AFlatLaunchCoversAnImageWhoseSidesAreInConstantMemory) {
  const Traced traced = opened(R"(__constant__ int width, height;
    __global__ void k(const float* in, float* out) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < width * height) out[i] = in[(height - 1 - i / width) * width + i % width];
    })");
  EXPECT_EQ(element_count(shape(traced, "in")), traced.run().threads());
  expect_exact_cover(traced);
}

TEST(Trials, AVectorBesideAMatrixIsNotFolded) {
  const Traced traced = opened("__global__ void k(float* a, float* v, float* sums, int n) {" + kPixel + R"(
      if (y > 0 || x >= n) return;
      for (int i = 0; i < n; ++i) sums[x] += a[x * n + i] * v[i];
    }
    int main() {
      int n = 64;
      float *a, *v, *sums;
      cudaMalloc(&a, n * n * sizeof(float)), cudaMalloc(&v, n * sizeof(float)), cudaMalloc(&sums, n * sizeof(float));
      k<<<dim3(2, 2), dim3(32, 32)>>>(a, v, sums, n);
    })");
  EXPECT_THAT(shape(traced, "a"), ElementsAre(64, 64));
  for (const char* vector : {"v", "sums"}) EXPECT_THAT(shape(traced, vector), ElementsAre(64));
}

TEST(Trials, TheFileIsNotBlamedForAGridThatWasCut) {
  const Traced traced = opened("__global__ void k(float* a, float* b) {" + kPixel + R"(
      for (int i = 0; i < 1024; ++i) b[y * 1024 + x] += a[y * 1024 + i];
    }
    int main() {
      float *a, *b;
      cudaMalloc(&a, 4 << 20), cudaMalloc(&b, 4 << 20);
      k<<<dim3(32, 32), dim3(32, 32)>>>(a, b);
    })");
  EXPECT_THAT(traced.insight.hints.at(0).message, ::testing::HasSubstr("never written. The grid was made smaller"));
}

TEST(Trials, AHugeBufferIsGuessedWhereOnlyItsStartIsUsed) {
  const Traced traced = opened(
      "__global__ void k(char* a) { a[threadIdx.x] = 1; }"
      "int main() { char* a; cudaMalloc(&a, 4000000000); k<<<1, 100>>>(a); }");
  EXPECT_THAT(shape(traced, "a"), ElementsAre(100));
  EXPECT_TRUE(traced.setup.guessed.contains("a"));
}

TEST(Trials, AHugeBufferKeepsItsSizeWhereAnyBlockReachesItsEnd) {
  const Traced traced = opened(
      "__global__ void k(char* a) { a[blockIdx.x == 0 ? 40000000 : blockIdx.x] = 1; }"
      "int main() { char* a; cudaMalloc(&a, 40000000); k<<<2, 1>>>(a); }");
  EXPECT_THAT(shape(traced, "a"), ElementsAre(40000000));
  EXPECT_EQ(traced.insight.found.at(0).kind, "out-of-bounds");
}

TEST(Trials, TheLengthsOfSeveralVectorsAreNoSidesOfATensor) {
  const Traced traced = opened(R"(struct Vector { float* at; int size; };
    __global__ void k(Vector a, Vector b, Vector c) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < c.size) c.at[i] = a.at[i] + b.at[i];
    })");
  EXPECT_GT(traced.run().geometry().grid.x, 1);
  expect_exact_cover(traced);
}

TEST(Trials, ALargeGridIsCutThoughItsBlockIsGuessed) {
  const Traced traced = opened(R"(__global__ void k(float* a) { a[blockIdx.x * blockDim.x + threadIdx.x] = 1; }
    int main() { float* a; int t; scanf("%d", &t); cudaMalloc(&a, 4 << 26); k<<<(1 << 26) / t, t>>>(a); })");
  EXPECT_TRUE(traced.setup.file_launch->reduced.contains("grid"));
  EXPECT_LE(traced.run().threads(), 1 << 21);
  expect_exact_cover(traced);
}

TEST(Trials, GuessedSharedMemoryGrowsTo48KiB) {
  const Traced traced = opened(R"(__global__ void k(int* a) {
    extern __shared__ int rows[];
    rows[8000 + threadIdx.x] = 1;
    a[threadIdx.x] = rows[8000 + threadIdx.x];
  })");
  EXPECT_THAT(traced.insight.found, IsEmpty());
}

TEST(Trials, DigitsAndCapitalsFillTheirBins) {
  for (const char* first : {"'0'", "'A'"}) {
    const Traced traced = opened(fmt::format(R"(__global__ void k(const char* text, int* bins, int n) {{
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) atomicAdd(&bins[text[i] - {}], 1);
    }})",
                                             first));
    EXPECT_EQ(traced.run().trace.buffers[1].survey.writes.touched, first[1] == '0' ? 10 : 26);
    EXPECT_THAT(traced.insight.found, IsEmpty());
  }
}

TEST(Trials, ALinearTextureHoldsTheWholeImage) {
  const std::string kernel = "__global__ void k(float* out, cudaTextureObject_t in) {" + kPixel +
                             "int i = y * gridDim.x * blockDim.x + x; out[i] = tex1Dfetch<float>(in, i); }";
  const Traced guessed = opened(kernel);
  EXPECT_THAT(shape(guessed, "in"), ElementsAre(guessed.run().threads()));
  const Traced table = opened("__global__ void k(float* out, cudaTextureObject_t in, int width) {" + kPixel +
                              "out[y * width + x] = tex1D<float>(in, x); }");
  EXPECT_THAT(shape(table, "in"), ElementsAre(number(table, "width")));
  const Traced read = opened(kernel + R"(int main() {
    float *in, *out;
    cudaMalloc(&in, 8000), cudaMalloc(&out, 4096);
    cudaResourceDesc resource{};
    resource.res.linear.devPtr = in;
    resource.res.linear.sizeInBytes = 1500 * sizeof(float);
    cudaTextureDesc sampling{};
    cudaTextureObject_t texture;
    cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
    k<<<dim3(2, 2), dim3(16, 16)>>>(out, texture);
  })");
  EXPECT_THAT(shape(read, "in"), ElementsAre(1500));
}

TEST(Trials, ABufferThatASlowBlockWritesLastIsStillLargeEnough) {
  const Traced traced = opened(R"(__global__ void k(float* out) {
    float sum = threadIdx.x;
    for (int i = 0; i < 20000000; ++i) sum = sum * 0.5f + 1;
    for (int j = 0; j < 8; ++j) out[threadIdx.x * 8 + j] = sum;
  })",
                               {.grid = "1", .block = "32", .timeout = 600});
  EXPECT_THAT(traced.insight.found,
              ::testing::Not(::testing::Contains(::testing::Field(&analysis::Finding::kind, "out-of-bounds"))));
  EXPECT_EQ(traced.run().trace.buffers[0].survey.writes.touched, 32 * 8);
}

TEST(Trials, AGridStrideLoopAfterACostlySetupKeepsItsGrid) {
  const Traced traced = opened(R"(
    __global__ void k(unsigned* total, int n) {
      unsigned x = threadIdx.x;
      for (int j = 0; j < 2000; ++j) x = x * 5 + 1;
      for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) x = x * 5 + i;
      atomicAdd(total, x);
    }
    int main() { unsigned* total; cudaMalloc(&total, 4); k<<<8192, 256>>>(total, 8192 * 256 * 250); })");
  EXPECT_EQ(traced.run().geometry().grid.x, 8192);
  EXPECT_TRUE(traced.run().is_partial());
}

}  // namespace
}  // namespace warplens::testing
