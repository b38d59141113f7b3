// What a file opens with when nothing is given.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "app/scene/files.h"
#include "app/scene/origin.h"
#include "tests/app/scene/opened.h"

namespace warplens::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

auto is_error(const std::string& kind) {
  return AllOf(Field(&analysis::Finding::kind, kind), Field(&analysis::Finding::severity, analysis::Severity::kError));
}

std::string doubling(const std::string& count, const std::string& grid, const std::string& guard = "i < n") {
  return fmt::format(R"(
    __global__ void twice(float* a, int n) {{ int i = blockIdx.x * blockDim.x + threadIdx.x; if ({}) a[i] *= 2; }}
    int main() {{ int n = {}; float* a; cudaMalloc(&a, n * sizeof(float)); twice<<<{}, 256>>>(a, n); }})",
                     guard, count, grid);
}

TEST(FromFile, TheLaunchAndTheSizesAreNoGuesses) {
  const Traced traced = trace({.input = kBlur});
  EXPECT_EQ(traced.run().geometry().grid, (Dim3{40, 30}));
  EXPECT_THAT(traced.run().shape_of(1), ElementsAre(480, 640));
  EXPECT_THAT(traced.setup.guessed, IsEmpty());
  EXPECT_EQ(app::file_launch_sentence(traced.setup),
            "The file launches boxBlur<<<(40, 30), (16, 16)>>> with width = 640, height = 480 (blur.cu:32).");
}

TEST(FromFile, IndicesThatTheFileWorksOutHoldOnlyForItsOwnSizes) {
  const std::string file = R"(
    __global__ void scatter(const int* places, float* a, int n) { if (threadIdx.x < n) a[places[threadIdx.x]] = 1; }
    int main() {
      int n = 6, *places;
      float* a;
      cudaMallocManaged(&places, n * sizeof(int)), cudaMallocManaged(&a, n * sizeof(float));
      for (int i = 0, left = n; i < n; ++i) places[i] = --left;
      scatter<<<1, 32>>>(places, a, n);
    })";
  const Traced own = opened(file);
  EXPECT_EQ(own.setup.buffers.at("places").fill, "list(5,4,3,2,1,0)");
  EXPECT_THAT(own.setup.guessed, IsEmpty());
  expect_exact_cover(own);
  const Traced smaller = opened(file, {.arguments = {"n=4"}});
  EXPECT_THAT(smaller.setup.guessed, ElementsAre(app::contents_key("places")));
  EXPECT_THAT(smaller.run().trace.faults, IsEmpty());
}

TEST(FromFile, ASizeThatALoopCountsHoldsOnlyForTheFilesOwnSizes) {
  const std::string file = R"(
    __global__ void twice(int* a, float* b, int n) { if (threadIdx.x < n) b[threadIdx.x] = 2 * a[threadIdx.x]; }
    int main() {
      int n = 10, *a;
      float* b;
      std::vector<int> squares;
      for (int i = 0; i < n; ++i) squares.push_back(i * i);
      cudaMalloc(&a, squares.size() * sizeof(int)), cudaMalloc(&b, n * sizeof(float));
      twice<<<1, 32>>>(a, b, n);
    })";
  EXPECT_THAT(opened(file).setup.guessed, IsEmpty());
  const Traced larger = opened(file, {.arguments = {"n=20"}});
  EXPECT_THAT(larger.setup.guessed, ElementsAre("a"));
  expect_exact_cover(larger);
}

TEST(FromFile, ALaunchIsReadAfterARecursiveSortOnTheHost) {
  const Traced traced = opened(R"(
    __global__ void clear(int* a) { a[threadIdx.x] = 0; }
    void sort(int* a, int first, int last) {
      int split = first;
      for (int i = first; i < last; ++i) if (a[i] < a[last]) split++;
      if (split > first) sort(a, first, split - 1);
      if (split < last) sort(a, split + 1, last);
    }
    int gcd(int a, int b) { return a == b ? a : a > b ? gcd(a - b, b) : gcd(a, b - a); }
    int main() {
      int* a;
      cudaMallocManaged(&a, 48 * sizeof(int));
      sort(a, 0, 47);
      clear<<<1, gcd(96, 144)>>>(a);
    })");
  EXPECT_THAT(traced.setup.guessed, IsEmpty());
  EXPECT_EQ(traced.run().geometry().block.x, 48);
}

TEST(FromFile, AVectorWithAnElementForEachColumnIsNotFolded) {
  const Traced traced = opened(fmt::format(R"(
    __global__ void scale(float* a, const float* by, int rows, int cols) {{
      {}
      if (x < cols && y < rows) a[y * cols + x] *= by[x];
    }}
    int main() {{
      int rows = 96, cols = 256;
      float *a, *by;
      cudaMalloc(&a, rows * cols * sizeof(float));
      cudaMalloc(&by, cols * sizeof(float));
      scale<<<dim3(cols / 16, rows / 16), dim3(16, 16)>>>(a, by, rows, cols);
    }})",
                                           kPixel));
  EXPECT_THAT(traced.run().shape_of(1), ElementsAre(256));
}

TEST(FromFile, AWrongLaunchIsNotRepaired) {
  EXPECT_EQ(opened(doubling("1000", "n / 256")).run().trace.buffers[0].survey.untouched, 1000 - 3 * 256);
  EXPECT_THAT(opened(doubling("1000", "(n + 255) / 256", "i <= n")).insight.found,
              ElementsAre(is_error("out-of-bounds"), is_error("out-of-bounds")));
}

TEST(FromFile, TheGridAndTheBufferFollowAGivenSize) {
  const Traced traced = opened(doubling("1000", "(n + 255) / 256"), {.arguments = {"n=3000"}});
  EXPECT_EQ(traced.run().geometry().grid.x, 12);
  EXPECT_THAT(traced.run().shape_of(0), ElementsAre(3000));
}

TEST(FromFile, ALargeLaunchIsMadeSmallerAndKeepsItsMistake) {
  const Traced traced = opened(doubling("(1 << 28) + 5", "n / 256"));
  EXPECT_THAT(app::reduction_sentence(traced.setup), HasSubstr("n = "));
  EXPECT_THAT(app::file_launch_sentence(traced.setup), HasSubstr("<<<1048576, 256>>> with n = 268435461"));
  EXPECT_EQ(traced.run().trace.buffers[0].survey.untouched, 5);
}

TEST(FromFile, UnknownSizesAreWholeTilesWhereTheGridCountsTiles) {
  const Traced traced = opened(R"(
    __global__ void clear(float* a, int width, int height, int pitch) {
      for (int i = threadIdx.x; i < 128 * 128; i += 256) a[(blockIdx.y * 128 + i / 128) * pitch + blockIdx.x * 128 + i % 128] = 0;
    }
    void run(float* a, int w, int h) { clear<<<dim3(w / 128, (h + 127) / 128), 256>>>(a, w, h, w); })");
  EXPECT_EQ(traced.run().geometry().grid, (Dim3{2, 2}));
  EXPECT_THAT(traced.run().shape_of(0), ElementsAre(256, 256));
  EXPECT_THAT(traced.insight.found, IsEmpty());
}

TEST(FromFile, TheTraceTellsWhichFactorIsTheRow) {
  const Traced traced = opened(R"(
    __global__ void sums(const float* x, float* y, int N, int D) { for (int d = 0; d < D; ++d) y[threadIdx.x] += x[threadIdx.x * D + d]; }
    int main() { int N = 64, D = 10; float *x, *y; cudaMalloc(&x, D * N * sizeof(float)); cudaMalloc(&y, 4 * N); sums<<<1, N>>>(x, y, N, D); })");
  EXPECT_THAT(traced.run().shape_of(0), ElementsAre(64, 10));
}

TEST(FromFile, PointersThatOnlyHostCodeSetsAccuseNoKernel) {
  const Traced traced = opened(
      "struct Node { int key; Node* next; };\n__global__ void second(Node* list, int* key) { *key = list->next->key; }",
      {.block = "1"});
  ASSERT_EQ(traced.insight.found.size(), 1);
  EXPECT_EQ(traced.insight.found[0].severity, analysis::Severity::kWarning);
  EXPECT_THAT(traced.insight.found[0].message, HasSubstr("the contents of list"));
}

TEST(FromFile, AnOldKernelThatWaitsForItsChildrenBlocksNoOther) {
  const Traced traced = opened(R"(
    __global__ void flat(int* a) { a[threadIdx.x] = 1; }
    __global__ void nested(int* a) { flat<<<1, 2>>>(a); cudaDeviceSynchronize(); })");
  EXPECT_EQ(traced.setup.kernel, "flat");
}

TEST(FromFile, ALockStartsFree) {
  const Traced traced = opened(
      "struct Lock { int* mutex; };\n__global__ void k(Lock lock) { atomicCAS(lock.mutex, 0, 1); }", {.block = "1"});
  EXPECT_EQ(traced.setup.buffers.at("lock.mutex").fill, "zeros");
}

TEST(FromFile, GuessedIndicesStayInRange) {
  const Traced traced = opened(R"(
    __global__ void count(const int* keys, int* bins, int n) {
      __shared__ int mine[8];
      if (threadIdx.x < 8) mine[threadIdx.x] = 0;
      __syncthreads();
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) atomicAdd(&mine[keys[i]], 1);
      __syncthreads();
      if (threadIdx.x < 8) atomicAdd(&bins[threadIdx.x], mine[threadIdx.x]);
    })");
  EXPECT_EQ(traced.setup.buffers.at("keys").fill, "random(8)");
  EXPECT_THAT(traced.insight.found, IsEmpty());
}

TEST(FromFile, ACostlyGuessIsMadeSmaller) {
  const Traced traced = opened(R"(
    __global__ void rows(const float* a, const float* b, float* c, int size) {
      int row = blockIdx.x * blockDim.x + threadIdx.x;
      for (int col = 0; col < size && row < size; ++col)
        for (int k = 0; k < size; ++k) c[row * size + col] += a[row * size + k] * b[k * size + col];
    })");
  const uint64_t size = std::stoull(traced.setup.arguments.at("size"));
  EXPECT_LE(size, 250);
  EXPECT_EQ(traced.run().trace.buffers[2].survey.writes.accesses, size * size * size);
}

TEST(FromFile, ALoopOverTheGridsTilesCountsInTheCost) {
  const Traced traced = opened(R"(
    __global__ void tiles(float* a, int n) {
      float sum = 0;
      for (int t = 0; t < gridDim.x * 8; ++t) sum += t;
      a[(blockIdx.y * 16 + threadIdx.y) * n + blockIdx.x * 16 + threadIdx.x] = sum;
    }
    int main() { int n = 2048; float* a; cudaMalloc(&a, n * n * 4); tiles<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(a, n); })");
  EXPECT_THAT(app::reduction_sentence(traced.setup), HasSubstr("n = "));
}

TEST(FromFile, GuessedFlagsAndTilesAccuseNoKernel) {
  const Traced traced = opened(R"(
    __global__ void k(float* a, int tileWidth, bool crash) {
      if (crash) *static_cast<volatile int*>(nullptr) = 1;
      a[threadIdx.y * tileWidth + threadIdx.x] = 1;
    }
    void run(float* a, int tile, bool crash) { k<<<1, dim3(tile, tile)>>>(a, tile, crash); })");
  EXPECT_EQ(traced.run().geometry().block, (Dim3{16, 16}));
  EXPECT_THAT(traced.insight.found, IsEmpty());
}

TEST(FromFile, ALaunchFromUnseenCodeHasTheKernelsAxes) {
  const Traced traced = opened("__global__ void k(float* a, int w, int h) {" + kPixel + R"(
      if (x < w && y < h) a[y * w + x] = 1;
    }
    void start(float* a, int w, int h) { dim3 grid = grid_for(w, h); k<<<grid, block_for(w)>>>(a, w, h); })");
  EXPECT_EQ(dimensions_used(traced.run().geometry()), 2);
  expect_exact_cover(traced);
}

TEST(FromFile, OtherZerosAreTheFilesOwn) {
  const auto with_size = [](int size) {
    return opened(fmt::format(R"(__global__ void k(float* a, int n, int start, int mode) {{
        int i = start + blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) a[i] = mode;
      }}
      int main() {{
        int n = {}, start = 0, mode = 0;
        float* a;
        cudaMalloc(&a, n * sizeof(float));
        k<<<(n - start) / 64, 64>>>(a, n, start, mode);
      }})",
                              size));
  };
  EXPECT_EQ(number(with_size(0), "mode"), 0);
  EXPECT_THAT([&] { with_size(32); }, ::testing::ThrowsMessage<Error>(::testing::HasSubstr("grid.x is 0")));
}

TEST(FromFile, ASizeThatIsStillZeroIsGuessed) {
  const auto with_size = [](int size) {
    return opened(fmt::format(R"(__global__ void k(float* a, int n) {{
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) a[i] = i;
      }}
      int main() {{ int n = {}; float* a; cudaMalloc(&a, n * sizeof(float)); k<<<n / 64, 64>>>(a, n); }})",
                              size));
  };
  const Traced traced = with_size(0);
  EXPECT_TRUE(traced.setup.guessed.contains("n"));
  EXPECT_GT(number(traced, "n"), 0);
  EXPECT_EQ(traced.run().trace.buffers[0].survey.untouched, number(traced, "n") % 64);
  EXPECT_THAT([&] { with_size(32); }, ::testing::ThrowsMessage<Error>(::testing::HasSubstr("grid.x is 0")));
}

TEST(FromFile, ALambdaCapturesAnAutoVariableWithBracketsInItsValue) {
  const Traced traced = opened(R"(template <class F> __global__ void k(F f) { printf("%g", f(3.0)); }
    int main() {
      int n = 5;
      std::vector<double> v(n);
      double low = 2, high = 4;
      auto step = (high - low) / (n - 1.0);
      k<<<1, 1>>>([=] __device__(double y) { return y / step; });
    })");
  EXPECT_EQ(traced.run().trace.output, "6");
}

TEST(FromFile, CuPrintfPrintsThoughItsOwnFileNeedsTheHost) {
  const TemporaryFolder folder;
  app::write_file(folder / "cuPrintf.cu",
                  "__device__ int room;\n__device__ int cuPrintf(const char*, int) { return room; }");
  app::write_file(folder / "a.cu", "#include \"cuPrintf.cu\"\n__global__ void k() { cuPrintf(\"%d\", 6 * 7); }");
  EXPECT_EQ(trace({.input = folder / "a.cu", .engine = "cpu"}).run().trace.output, "42");
  app::write_file(folder / "a.toml", R"(format = 2
    source = "a.cu"
    guessed = ["the contents of room"]
    buffers.room.fill = "zeros")");
  EXPECT_EQ(trace({.input = folder / "a.toml", .engine = "cpu"}).run().trace.output, "42");
}

TEST(FromFile, TheSamplesVectorMathAndThrustsComplexNumbersWork) {
  const Traced traced = opened(R"(#include "helper_math.h"
    __global__ void k() {
      float3 a = make_float3(make_int2(3, 4).x, 4, 0), b = cross(a, make_float3(make_float2(0), 2));
      b -= 2 * a;
      b /= 2;
      const uint2 c = clamp(make_uint2(1, 9) + 1, 3, 7);
      printf("%g %g %g %g %u %u %g", length(a), b.x, b.y, lerp(a, -a, 0.25f).x, c.x, c.y, thrust::norm(thrust::complex<float>(1, 2)));
    })");
  EXPECT_EQ(traced.run().trace.output, "5 1 -7 1.5 3 7 5");
}

// The C++ standard defines minstd_rand, and requires this of its 10,000th number.
TEST(FromFile, ThrustsRandomNumbersWork) {
  const Traced traced = opened(R"(#include <thrust/random.h>
    __global__ void k(uint32_t unused) {
      thrust::default_random_engine engine;
      engine.discard(9999);
      const unsigned last = engine();
      thrust::uniform_real_distribution<float> real(2, 3);
      thrust::uniform_int_distribution<int> whole(7, 7);
      thrust::normal_distribution<float> normal(5, 0.001f);
      printf("%u %d %d %.1f", last, int(real(engine)), thrust::max(whole(engine), 1), normal(engine));
    })");
  EXPECT_EQ(traced.run().trace.output, "399268537 2 7 5.0");
}

TEST(FromFile, AKernelTakesFromItsStack) {
  const Traced traced = opened(R"(__global__ void k() {
    int* a = static_cast<int*>(alloca((threadIdx.x + 2) * sizeof(int)));
    a[1] = 7;
    if (threadIdx.x == 0) printf("%d", a[1]);
  })");
  EXPECT_EQ(traced.run().trace.output, "7");
}

TEST(FromFile, AGuessedLaunchSuitsTheKernelsConstants) {
  const Traced templated = opened(R"(
    template <int kThreads> __global__ void k(int* a) { a[blockIdx.x * kThreads + threadIdx.x] = 1; }
    void run(int* a, int threads) { k<512><<<2, threads>>>(a); })");
  EXPECT_EQ(templated.run().geometry().block.x, 512);
  const Traced narrow = opened(
      "__global__ void k(int* a) { a[(blockIdx.y * 16 + threadIdx.y) * 32 + blockIdx.x * 16 + threadIdx.x] = 1; }");
  EXPECT_EQ(narrow.run().geometry().grid.x, 32 / 16);
  EXPECT_THAT(narrow.insight.found, IsEmpty());
}

TEST(FromFile, OneSizeUnderManyNamesShrinksAsOne) {
  const Traced traced = opened(R"(
    __global__ void product(int N, int M, int Q, const float* a, const float* b, float* c) {
      int row = blockIdx.y * 32 + threadIdx.y, col = blockIdx.x * 32 + threadIdx.x;
      float sum = 0;
      for (int k = 0; k < Q; ++k) sum += a[row * Q + k] * b[k * M + col];
      c[row * M + col] = sum;
    }
    int main() {
      int n = 4096;
      float *a, *b, *c;
      cudaMalloc(&a, n * n * 4), cudaMalloc(&b, n * n * 4), cudaMalloc(&c, n * n * 4);
      product<<<dim3(n / 32, n / 32), dim3(32, 32)>>>(n, n, n, a, b, c);
    })");
  const uint64_t side = std::stoull(traced.setup.arguments.at("N"));
  EXPECT_LE(side, 512);
  EXPECT_EQ(traced.run().trace.buffers[0].survey.reads.accesses, side * side * side);
  EXPECT_THAT(traced.insight.found, IsEmpty());
}

TEST(FromFile, AVolumeShrinksAlongEverySide) {
  const Traced traced = opened(R"(
    __global__ void fill(float* a, int n) {
      int x = blockIdx.x * 8 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y, z = blockIdx.z * 8 + threadIdx.z;
      if (x < n && y < n && z < n) a[(z * n + y) * n + x] = 1;
    }
    int main() {
      int n = 400, blocks = (n + 7) / 8;
      float* a;
      cudaMalloc(&a, n * n * n * sizeof(float));
      fill<<<dim3(blocks, blocks, blocks), dim3(8, 8, 8)>>>(a, n);
    })");
  const uint64_t side = std::stoull(traced.setup.arguments.at("n"));
  EXPECT_LE(side, 128);
  EXPECT_EQ(traced.run().trace.buffers[0].survey.writes.accesses, side * side * side);
}

TEST(FromFile, ASearchRunsOverTheFilesOwnGraph) {
  const Traced traced = opened(R"(
    __global__ void visit(const int* first, const int* to, unsigned* level) {
      for (int edge = first[threadIdx.x]; threadIdx.x == 1 && level[1] == 0 && edge < first[2]; ++edge)
        if (level[to[edge]] == UINT_MAX) level[to[edge]] = 1;
    }
    int main() {
      int first[5] = {0, 1, 3, 3, 3};
      std::vector<int> to = {1, 0, 3};
      unsigned level[4], *d_level;
      for (int i = 0; i < 4; ++i) level[i] = -1;
      level[1] = 0;
      int *d_first, *d_to;
      cudaMalloc(&d_first, sizeof first), cudaMalloc(&d_to, 12), cudaMalloc(&d_level, sizeof level);
      cudaMemcpy(d_first, first, sizeof first, cudaMemcpyHostToDevice);
      cudaMemcpy(d_to, to.data(), 12, cudaMemcpyHostToDevice);
      cudaMemcpy(d_level, level, sizeof level, cudaMemcpyHostToDevice);
      visit<<<1, 4>>>(d_first, d_to, d_level);
    })");
  EXPECT_THAT(traced.run().arena->read_array<uint32_t>(traced.run().trace.layout.regions[2].values, 4),
              ElementsAre(1, 0, UINT32_MAX, 1));
  EXPECT_THAT(traced.setup.guessed, IsEmpty());
}

TEST(FromFile, AListThatItsBufferCannotHoldIsRefused) {
  EXPECT_THAT([] { opened("__global__ void k(unsigned char* a) { *a = 1; }", {.buffers = {"a=2:list(1,2,300)"}}); },
              ::testing::ThrowsMessage<Error>(HasSubstr("a list that has \"300\"")));
}

TEST(FromFile, GuessedOffsetsLeadToEveryEntry) {
  const Traced traced = opened(R"(
    __global__ void spmv(const int* columns, const int* row_ptr, const float* x, float* y, int rows) {
      for (int i = row_ptr[threadIdx.x]; i < row_ptr[threadIdx.x + 1]; ++i) y[threadIdx.x] += x[columns[i]];
    }
    int main() {
      int *columns, *row_ptr;
      float *x, *y;
      cudaMalloc(&columns, 8 * 4), cudaMalloc(&row_ptr, 5 * 4), cudaMalloc(&x, 4 * 4), cudaMalloc(&y, 4 * 4);
      spmv<<<1, 4>>>(columns, row_ptr, x, y, 4);
    })");
  EXPECT_EQ(traced.run().trace.buffers[0].survey.untouched, 0);
  EXPECT_THAT(traced.insight.found, IsEmpty());
}

TEST(FromFile, RowStartsAreKnownByTheirUse) {
  const Traced traced = opened(R"(
    __global__ void sums(const int* row, const float* values, float* y, int n, int nnz) {
      int r = blockIdx.x * blockDim.x + threadIdx.x;
      for (int i = r < n ? row[r] : 0; r < n && i < row[r + 1]; ++i) y[r] += values[i];
    })");
  EXPECT_EQ(traced.run().trace.buffers[1].survey.reads.accesses, std::stoull(traced.setup.arguments.at("nnz")));
  EXPECT_THAT(traced.setup.buffers.at("row").shape, ElementsAre("n+1"));
  expect_exact_cover(traced);
}

TEST(FromFile, ATransposeOfUnknownSizeTurnsItsOutput) {
  const Traced traced = opened(R"(
    __global__ void turn(const float* a, float* b, int img_h, int img_w) {
      int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
      if (x < img_w && y < img_h) b[x * img_h + y] = a[y * img_w + x];
    }
    void run(int h, int w) {
      float *a, *b;
      cudaMalloc(&a, h * w * sizeof(float)), cudaMalloc(&b, h * w * sizeof(float));
      turn<<<dim3((w + 15) / 16, (h + 15) / 16), dim3(16, 16)>>>(a, b, h, w);
    })");
  EXPECT_THAT(traced.setup.buffers.at("a").shape, ElementsAre("img_h", "img_w"));
  EXPECT_THAT(traced.setup.buffers.at("b").shape, ElementsAre("img_w", "img_h"));
}

TEST(FromFile, TheFirstOfGrowingSizesIsPassedOver) {
  const Traced traced = opened(R"(
    __global__ void ones(float* a, int n) { int i = blockIdx.x * 256 + threadIdx.x; if (i < n) a[i] = 1; }
    int main() {
      for (int n = 1; n < 1000000; n *= 10) {
        float* a;
        cudaMalloc(&a, n * sizeof(float));
        ones<<<ceil(1.0 * n / 256), 256>>>(a, n);
      }
    })");
  EXPECT_GT(traced.run().geometry().grid.x, 1);
  EXPECT_EQ(traced.run().trace.buffers[0].survey.untouched, 0);
  EXPECT_TRUE(traced.setup.guessed.contains("n"));
}

TEST(FromFile, AnEmptyOrSerialKernelGivesWayToAParallelOne) {
  EXPECT_EQ(opened(R"(
    __global__ void exercise(int* a) { /* to do */ }
    __global__ void serial(int* a) { *a = 1; }
    template <int Step> __global__ void parallel(int* a) { a[threadIdx.x * Step] = 1; }
    int main() {
      constexpr int step{3};
      int* a;
      exercise<<<1, 32>>>(a), serial<<<1, 1>>>(a), parallel<step><<<1, 32>>>(a);
    })")
                .setup.kernel,
            "parallel<3>");
}

TEST(FromFile, AGuessedGridCountsTheTilesOrRowsThatBlocksTake) {
  for (const char* body : {
           // Two by four elements a thread.
           "for (int i = 0; i < 8; ++i) c[((blockIdx.y * blockDim.y + threadIdx.y) * 4 + i / 2) * N +"
           "                               (blockIdx.x * blockDim.x + threadIdx.x) * 2 + i % 2] = 1;",
           // The block's shape is a constant of the kernel's, and x runs down.
           "c[(blockIdx.x * 8 + threadIdx.x) * N + blockIdx.y * 32 + threadIdx.y] = 1;",
           "for (int i = threadIdx.x; i < N; i += blockDim.x) c[blockIdx.x * N + i] = 1;",
       }) {
    const Traced traced = opened(fmt::format("__global__ void k(float* c, int M, int N) {{ {} }}", body));
    const BufferSurvey& survey = traced.run().trace.buffers[0].survey;
    EXPECT_THAT(traced.setup.buffers.at("c").shape, ElementsAre("M", "N")) << body;
    EXPECT_EQ(survey.untouched, 0) << body;
    EXPECT_EQ(survey.writes.max_count, 1) << body;
  }
}

TEST(FromFile, AMergeGetsSortedLists) {
  const Traced traced = opened("__global__ void merge(const int* a, int* b) { b[threadIdx.x] = a[threadIdx.x]; }");
  EXPECT_EQ(traced.setup.buffers.at("a").fill, "iota");
}

TEST(FromFile, APitchedBufferHasRowsOfItsPitch) {
  const Traced traced = opened(R"(
    __global__ void k(float* a, size_t pitch) { ((float*)((char*)a + threadIdx.y * pitch))[threadIdx.x] = 1; }
    int main() { float* a; size_t pitch; cudaMallocPitch(&a, &pitch, 100 * sizeof(float), 20); k<<<1, dim3(32, 20)>>>(a, pitch); })");
  EXPECT_THAT(traced.run().shape_of(0), ElementsAre(20, 512 / sizeof(float)));
}

TEST(FromFile, AGuessedConstantIsListedAsAGuess) {
  const Traced traced = opened("__global__ void k(int* a) { a[blockIdx.x * BLOCK_SIZE + threadIdx.x] = 1; }");
  EXPECT_EQ(app::guessed_macros_sentence(traced.setup), "Not defined, so guessed: BLOCK_SIZE=256.");
  expect_exact_cover(traced);
}

TEST(FromFile, KernelsThatOnlyNewerCardsSeeAreNotEmpty) {
  const Traced traced = opened(
      "__global__ void k(int* a) {\n#if __CUDA_ARCH__ >= 800\n  a[threadIdx.x] = 1;\n#endif\n}", {.block = "32"});
  EXPECT_EQ(traced.run().trace.buffers[0].survey.writes.accesses, 32);
}

TEST(FromFile, AStructByPointerBringsItsSizes) {
  const Traced traced = opened(R"(
    struct Grid { int side; float* cells; };
    __global__ void clear(Grid* g) { g->cells[threadIdx.y * g->side + threadIdx.x] = 0; }
    int main() {
      Grid* g;
      cudaMallocManaged(&g, sizeof(Grid));
      g->side = 12;
      cudaMallocManaged(&g->cells, g->side * g->side * sizeof(float));
      clear<<<1, dim3(12, 12)>>>(g);
    })");
  EXPECT_EQ(traced.setup.arguments.at("g.side"), "12");
  EXPECT_THAT(traced.setup.buffers.at("g.cells").shape, ElementsAre("g.side", "g.side"));
}

TEST(FromFile, AMethodLaunchesWithTheCardsLimits) {
  const Traced traced = opened(R"(
    __global__ void clear(float* a) { a[threadIdx.x] = 0; }
    struct Job {
      void go(float* a) { cudaDeviceProp card; cudaGetDeviceProperties(&card, 0); clear<<<1, card.maxThreadsDim[2]>>>(a); }
    };)");
  EXPECT_EQ(traced.run().geometry().block.x, 64);
  EXPECT_FALSE(traced.setup.guessed.contains("block"));
}

TEST(FromFile, ADefaultArgumentIsPassed) {
  const Traced traced = opened(R"(
    constexpr int kLanes = 8;
    __global__ void k(int* a, int width = 2 * kLanes);
    __global__ void k(int* a, int width) { a[threadIdx.x] = width; }
    int main() { int* a; cudaMalloc(&a, 128); k<<<1, 32>>>(a); })");
  EXPECT_EQ(traced.setup.arguments.at("width"), "16");
  EXPECT_FALSE(traced.setup.guessed.contains("width"));
}

TEST(FromFile, APointerPastAHaloKeepsItsPlaceInABufferOfUnknownSize) {
  const Traced traced = opened(R"(
    __global__ void k(const int* in, int* out) { out[threadIdx.x] = in[int(threadIdx.x) - 2]; }
    void run(int n) { int *in, *out; cudaMalloc(&in, 4 * n); cudaMalloc(&out, 4 * n); k<<<1, 32>>>(in + 2, out); })");
  expect_exact_cover(traced);
}

TEST(FromFile, AGridOfConstantsShrinksWithItsSizes) {
  expect_exact_cover(opened(R"(
    __global__ void k(int* a, int n) {
      int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
      a[y * n + x] = 1;
    }
    int main() { int n = 16384, *a; cudaMalloc(&a, sizeof(int) * n * n); k<<<dim3(512, 512), dim3(32, 32)>>>(a, n); })"));
  const Traced half = opened(doubling("1 << 28", "1 << 19"));
  EXPECT_EQ(2 * half.run().trace.buffers[0].survey.untouched, half.run().shape_of(0)[0]);
}

TEST(FromFile, OneBlockOverHugeDataOpensSmaller) {
  const Traced traced = opened(doubling("1000000000", "1"));
  EXPECT_THAT(app::reduction_sentence(traced.setup), HasSubstr("n = "));
  EXPECT_EQ(traced.run().trace.buffers[0].survey.writes.accesses, 256);
}

TEST(FromFile, FloatsThatChooseABinKeepTheirRange) {
  expect_exact_cover(opened(R"(
    __global__ void k(const float* values, int* bins, int n) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) atomicAdd(&bins[(int)(values[i] / 10)], 1);
    }
    int main() {
      float* values;
      int* bins;
      cudaMallocManaged(&values, 2000 * sizeof(float));
      cudaMallocManaged(&bins, 8 * sizeof(int));
      for (int i = 0; i < 2000; ++i) values[i] = rand() % 80;
      k<<<8, 256>>>(values, bins, 2000);
    })"));
}

TEST(FromFile, AGuessedSideKeepsItsMatrixSmall) {
  const Traced traced = opened(R"(
    __global__ void k(float* matrix, int n) {
      for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) matrix[i * n] = 0;
    }
    int main() {
      int n;
      float* matrix;
      scanf("%d", &n);
      cudaMalloc(&matrix, sizeof(float) * n * n);
      k<<<10, 1024>>>(matrix, n);
    })");
  EXPECT_EQ(traced.run().geometry().grid.x, 10);
  EXPECT_LE(element_count(traced.run().shape_of(0)), 1 << 25);
}

TEST(FromFile, AGuessThatIsTheBlocksSizeMakesABlock) {
  const Traced traced = opened(R"(
    __global__ void k(float* a, int n) { a[blockIdx.x * n + threadIdx.x] = __shfl_xor_sync(~0U, 1.f, 1); }
    void launch(float* a, int blocks, int threads) { k<<<blocks, threads>>>(a, threads); })");
  EXPECT_EQ(traced.setup.arguments.at("n"), std::to_string(traced.setup.block->x));
  expect_exact_cover(traced);
}

TEST(FromFile, AHeightThatIsAProductStaysOneSide) {
  const Traced traced = opened(R"(
    __global__ void k(float* a, int width) { a[(blockIdx.y * 8 + threadIdx.y) * width + threadIdx.x] = 1; }
    int main() {
      int tile = 8, width = 24, height = 5 * tile;
      float* a;
      cudaMalloc(&a, width * height * sizeof(float));
      k<<<dim3(1, height / tile), dim3(width, tile)>>>(a, width);
    })");
  EXPECT_THAT(traced.run().shape_of(0), ::testing::ElementsAre(40, 24));
}

TEST(FromFile, ASideThatEqualsAScalarFollowsIt) {
  const Traced traced = opened(R"(
    __global__ void k(float* b, int inner, int columns) {
      int x = blockIdx.x * blockDim.x + threadIdx.x;
      for (int i = 0; i < inner && x < columns; ++i) b[i * columns + x] = 1;
    }
    int main() {
      int a_columns = 30, b_rows = 30, b_columns = 50;
      float* b;
      cudaMalloc(&b, b_rows * b_columns * sizeof(float));
      k<<<(b_columns + 31) / 32, 32>>>(b, a_columns, b_columns);
    })",
                               {.arguments = {"inner=12"}});
  expect_exact_cover(traced);
}

TEST(FromFile, ASearchGetsAFrontier) {
  const Traced traced = opened(R"(
    __global__ void k(const int* starts, const int* targets, const int* levels, int* found, int n, int level) {
      int v = blockIdx.x * blockDim.x + threadIdx.x;
      if (v >= n || levels[v] != level - 1) return;
      for (int e = starts[v]; e < starts[v + 1]; ++e) atomicAdd(found, levels[targets[e]] == -1);
    })");
  EXPECT_GT(traced.run().trace.buffers[3].survey.writes.accesses, std::stoull(traced.setup.arguments.at("n")) / 2);
  EXPECT_THAT(traced.insight.found, ::testing::IsEmpty());
}

TEST(FromFile, TheSourceOfASearchHasNeighbors) {
  const Traced traced = opened(R"(
    __global__ void k(const int* starts, const int* targets, int* levels, int n, int level) {
      int v = blockIdx.x * blockDim.x + threadIdx.x;
      if (v >= n || levels[v] != level - 1) return;
      for (int e = starts[v]; e < starts[v + 1]; ++e) levels[targets[e]] = level;
    }
    void search(int* starts, int* targets) {
      std::vector<int> levels(1000, -1);
      int* d;
      levels[0] = 0;
      cudaMalloc(&d, 4000), cudaMemcpy(d, levels.data(), 4000, cudaMemcpyHostToDevice);
      k<<<4, 256>>>(starts, targets, d, 1000, 1);
    })");
  EXPECT_THAT(traced.run().shape_of(0), ElementsAre(1001));
  EXPECT_GT(traced.run().trace.buffers[2].survey.writes.accesses, 0);
}

TEST(FromFile, OneThreadWithCubicWorkGetsASmallMatrix) {
  const Traced traced = opened(R"(
    __global__ void k(int* d, int n) {
      for (int via = 0; via < n; ++via)
        for (int i = 0; i < n; ++i)
          for (int j = 0; j < n; ++j) d[i * n + j] = min(d[i * n + j], d[i * n + via] + d[via * n + j]);
    }
    void launch(int* d, int n) { k<<<1, 1>>>(d, n); })");
  EXPECT_LT(std::stoi(traced.setup.arguments.at("n")), 100);
  expect_exact_cover(traced);
}

TEST(FromFile, OneThreadGetsMoreThanOneElement) {
  const Traced traced = opened(R"(
    __global__ void k(float* a, int n) { for (int i = 0; i < n; ++i) a[i] = 1; }
    void launch(float* a, int n) { k<<<1, 1>>>(a, n); })");
  EXPECT_GT(element_count(traced.run().shape_of(0)), kWarpSize);
  expect_exact_cover(traced);
}

// The kernel is not told how many rows there are, and a block takes a tile larger than itself.
TEST(FromFile, ASizeThatIsNotPassedShrinksWithThoseOfItsValue) {
  const Traced traced = opened(R"(
    __global__ void copy(const float* from, float* to, int cols) {
      for (int y = blockIdx.y * 64 + threadIdx.y; y < (blockIdx.y + 1) * 64; y += 16)
        for (int x = blockIdx.x * 64 + threadIdx.x; x < (blockIdx.x + 1) * 64; x += 16)
          to[y * cols + x] = from[y * cols + x];
    }
    int main() {
      int rows = 8192, cols = 8192;
      float *from, *to;
      cudaMalloc(&from, rows * cols * sizeof(float)), cudaMalloc(&to, rows * cols * sizeof(float));
      copy<<<dim3(cols / 64, rows / 64), dim3(16, 16)>>>(from, to, cols);
    })");
  const auto cols = static_cast<uint32_t>(number(traced, "cols"));
  EXPECT_LT(cols, 8192);
  EXPECT_THAT(traced.run().shape_of(1), ElementsAre(cols, cols));
  EXPECT_EQ(traced.run().geometry().grid, (Dim3{cols / 64, cols / 64}));
  EXPECT_THAT(traced.setup.guessed, IsEmpty());
  expect_exact_cover(traced);
}

TEST(FromFile, TwoArraysOfRandomIndicesDiffer) {
  const Traced traced = opened(R"(
    __global__ void loops(const int* from, const int* to, int* found) {
      if (from[threadIdx.x] == to[threadIdx.x]) found[threadIdx.x] = 1;
    }
    int main() {
      int *from, *to, *found;
      cudaMallocManaged(&from, 4000), cudaMallocManaged(&to, 4000), cudaMallocManaged(&found, 4000);
      for (int i = 0; i < 1000; ++i) from[i] = rand() % 100, to[i] = rand() % 100;
      loops<<<1, 1000>>>(from, to, found);
    })");
  EXPECT_EQ(traced.setup.buffers.at("to").fill, "random(100)");
  EXPECT_NEAR(traced.run().trace.buffers[2].survey.writes.touched, 10, 9);  // one in a hundred, to three sigmas
}

TEST(FromFile, PointsAreSpreadSoThatFewLieWithinACutoff) {
  const Traced traced = opened(R"(
    __global__ void neighbors(const float* x, const float* y, int* list, int n, float cutoff) {
      int i = blockIdx.x * blockDim.x + threadIdx.x, count = 0;
      for (int j = 0; j < n && i < n; ++j)
        if (j != i && hypotf(x[i] - x[j], y[i] - y[j]) < cutoff) list[i * 16 + count++] = j;
    })");
  EXPECT_THAT(traced.insight.found, IsEmpty());
  EXPECT_NEAR(traced.run().trace.buffers[2].survey.writes.touched, 2 * number(traced, "n"), number(traced, "n"));
}

TEST(FromFile, ATableAsLongAsTheDataKeepsItsSize) {
  const Traced traced = opened(R"(
    __global__ void look(const float* table, float* out, int n) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      for (int k = 0; k < n; ++k) out[i] += table[i == 0 ? 65535 : 0];
    }
    int main() {
      int n = 65536, levels = 65536;
      float *table, *out;
      cudaMalloc(&table, levels * sizeof(float)), cudaMalloc(&out, n * sizeof(float));
      look<<<n / 256, 256>>>(table, out, n);
    })");
  EXPECT_LT(number(traced, "n"), 65536);
  EXPECT_THAT(traced.insight.found, IsEmpty());
}

TEST(FromFile, NamesWithRowAndColAreSides) {
  const Traced traced = opened("__global__ void k(int* a, int img_row, int img_col) {" + kPixel +
                               "if (y * img_col + x < img_row * img_col && x < img_col) a[y * img_col + x] = 1; }");
  EXPECT_GT(number(traced, "img_col"), 32);
  expect_exact_cover(traced);
}

}  // namespace
}  // namespace warplens::testing
