// What the program around a kernel tells of its launch.

#include "app/scene/origin.h"
#include "tests/app/scene/opened.h"

namespace warplens::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

const std::string kTwice =
    "__global__ void twice(float* a, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) a[i] *= 2; }\n";
const std::string kWrapper = "void run(float* a, int n) { twice<<<(n + 63) / 64, 64>>>(a, n); }\n";

// Opens twice.cu.
Traced among(const std::map<std::string, std::string>& files) {
  const TemporaryFolder folder;
  for (const auto& [name, text] : files) app::write_file(folder / name, text);
  return trace({.input = folder / "twice.cu", .engine = "cpu"});
}

std::string main_with(const std::string& call) {
  return "int main() { int n = 300; float* a; cudaMalloc(&a, n * sizeof(float)); " + call + "; }";
}

TEST(Surroundings, TheProgramBesideAFileGivesItsSizes) {
  const Traced traced = among({{"twice.cu", kTwice + kWrapper}, {"main.cpp", main_with("run(a, n)")}});
  EXPECT_EQ(traced.run().geometry().grid.x, 5);
  EXPECT_THAT(traced.run().shape_of(0), ElementsAre(300));
  EXPECT_THAT(traced.setup.guessed, IsEmpty());
}

TEST(Surroundings, KernelsMayLieInAFolderForTheDevice) {
  const TemporaryFolder folder;
  for (const char* name : {"host", "device"}) std::filesystem::create_directory(folder / name);
  app::write_file(folder / "device/twice.cu", kTwice);
  app::write_file(folder / "host/a.cu",
                  "__global__ void twice(float* a, int n);\n" + main_with("twice<<<5, 64>>>(a, n)"));
  EXPECT_THAT(trace({.input = folder / "host/a.cu", .engine = "cpu"}).run().shape_of(0), ElementsAre(300));
}

TEST(Surroundings, ATableOfRowsIsNotFolded) {
  const Traced traced = opened(fmt::format(R"(
    __global__ void clear(int** a) {{ {} a[y][x] = 0; }}
    int main() {{ int** a; cudaMalloc(&a, 64 * sizeof(int*)); clear<<<dim3(4, 4), dim3(16, 16)>>>(a); }})",
                                           kPixel));
  EXPECT_THAT(traced.run().shape_of(0), ElementsAre(64));
}

TEST(Surroundings, TheProgramWithTheLikestNameLaunchesIt) {
  const Traced traced = among({{"twice.cu", kTwice},
                               {"bench.cu", main_with("twice<<<1, 512>>>(a, n)")},
                               {"twice_main.cu", main_with("twice<<<10, 32>>>(a, n)")}});
  EXPECT_THAT(app::file_launch_sentence(traced.setup), HasSubstr("twice<<<10, 32>>> with n = 300 (twice_main.cu:1)"));
}

TEST(Surroundings, AProgramWithItsOwnKernelIsPassedOver) {
  const std::string program = main_with("twice<<<1, 8>>>(a, n)");
  EXPECT_FALSE(among({{"twice.cu", kTwice}, {"b.cu", kTwice + program}}).setup.file_launch);
  EXPECT_FALSE(
      among({{"twice.cu", kTwice}, {"b.h", kTwice}, {"b.cu", "#include \"b.h\"\n" + program}}).setup.file_launch);
  const Traced traced = among({{"twice.cu", kTwice},
                               {"twice.h", kTwice},
                               {"twice_b.cu", "#include \"twice.h\"\n" + program},
                               {"z.cu", main_with("twice<<<1, 320>>>(a, n)")}});
  EXPECT_EQ(traced.run().geometry().block.x, 320);
}

TEST(Surroundings, NeitherFileTakesTheOthersNames) {
  const std::string own = kTwice + "static int side = 96;\nvoid run(float* a, int n) { twice<<<1, side>>>(a, n); }";
  for (const std::string global : {"static int side = 7;", "static int side;"}) {
    const Traced traced = among({{"twice.cu", own}, {"main.cpp", global + main_with("side = 7; run(a, n)")}});
    EXPECT_NE(traced.run().geometry().block.x, 7);
  }
  const Traced traced =
      among({{"twice.cu", "#define COUNT 8\n" + kTwice + kWrapper},
             {"main.cpp", "#ifndef COUNT\n#define COUNT 200\n#endif\n" + main_with("run(a, COUNT)")}});
  EXPECT_EQ(number(traced, "n"), 200);
}

TEST(Surroundings, KernelsAndSizesMayStandInTables) {
  const Traced traced = opened(kTwice + "dim3 blocks[2][3];" + main_with(R"(
    void (*kernels[2])(float*, int);
    kernels[1] = twice, blocks[0][1] = dim3(8), blocks[1][0] = dim3(320), blocks[1][1] = dim3(16);
    kernels[1]<<<1, (*(blocks + 1))[0]>>>(a, n))"));
  EXPECT_EQ(traced.run().geometry().block.x, 320);
  EXPECT_THAT(traced.setup.guessed, IsEmpty());
}

TEST(Surroundings, GuessesSuitABlockThatIsNotKnown) {
  const Traced traced = opened(R"(
    __global__ void k(float* a, int n, int rounds) {
      for (int round = 0; round < rounds; ++round) a[blockIdx.x * blockDim.x + threadIdx.x] += n;
    }
    void run(float* a, int n, int threads) { k<<<n / threads, threads>>>(a, n, n / threads + 1); })");
  EXPECT_EQ(traced.run().threads(), number(traced, "n"));
  EXPECT_EQ(number(traced, "rounds"), traced.run().geometry().grid.x + 1);
}

TEST(Surroundings, ATextureIsAsLargeAsItsArray) {
  const Traced traced = opened("__global__ void k(float* a, cudaTextureObject_t t) {" + kPixel + R"(
      a[y * 8 + x] = tex2DLayered<float>(t, x, y, 1); }
    int main() {
      cudaArray* array; cudaResourceDesc resource; cudaTextureDesc how = {}; cudaTextureObject_t t; float* a;
      cudaMalloc3DArray(&array, &format, make_cudaExtent(40, 30, 5), cudaArrayLayered);
      memset(&resource, 0, sizeof resource);
      resource.res.array.array = array;
      cudaCreateTextureObject(&t, &resource, &how, NULL);
      k<<<1, dim3(8, 8)>>>(a, t);
    })");
  EXPECT_THAT(traced.run().shape_of(1), ElementsAre(5, 30, 40));
}

TEST(Surroundings, CoordinatesAreGuessedNormalizedUnlessTheFileMakesTheTexture) {
  const std::string kernel = "__global__ void k(float* a, cudaTextureObject_t t, int w, int h) {" + kPixel +
                             "if (x < w && y < h) a[y * w + x] = tex2D<float>(t, (x + 0.5f) / w, (y + 0.5f) / h); }\n";
  const Traced alone = opened(kernel);
  expect_exact_cover(alone);
  EXPECT_THAT(alone.setup.guessed, Contains(app::sampling_key("t")));
  const Traced made = opened(kernel + "void make() { cudaTextureDesc how; cudaCreateTextureObject(&t, &r, &how, 0); }");
  EXPECT_EQ(made.run().trace.buffers[1].survey.reads.touched, 1);
}

TEST(Surroundings, ASizeThatTheKernelIgnoresIsNotMadeSmaller) {
  const Traced traced = opened(R"(
    __global__ void k(const float* in, float* out, int n) {
      for (int i = 0; i < 256; ++i) out[blockIdx.x * 256 + threadIdx.x] += in[(blockIdx.x * 256 + i) * 256 + threadIdx.x];
    }
    int main() {
      int n = 1 << 26; float *in, *out;
      cudaMalloc(&in, n * sizeof(float)), cudaMalloc(&out, 1024 * 256 * sizeof(float));
      k<<<1024, 256>>>(in, out, n);
    })");
  EXPECT_EQ(app::origin_of(traced.setup, "grid"), app::Origin::kReduced);
  expect_exact_cover(traced);
}

TEST(Surroundings, LeadingDimensionsAreAsLongAsTheirRows) {
  const Traced traced = opened(
      "__global__ void gemm(int m, int n, int k, const float* A, int lda, const float* B, int ldb, float* C, int ldc) "
      "{" +
      kPixel + "for (int i = 0; i < k && y < m && x < n; ++i) C[y * ldc + x] += A[y * lda + i] * B[i * ldb + x]; }");
  EXPECT_EQ(number(traced, "lda"), number(traced, "k"));
  expect_exact_cover(traced);
}

TEST(Surroundings, FlagsAreOnOrOffAndALengthMayBeAFloat) {
  const Traced traced = opened(R"(__global__ void k(const int* is_live, int* out, float length) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < length && is_live[i] == 1) out[i] = i; })");
  const std::vector<BufferTrace>& buffers = traced.run().trace.buffers;
  EXPECT_EQ(buffers[0].survey.reads.touched, traced.run().threads());
  EXPECT_NEAR(buffers[1].survey.writes.touched, buffers[0].survey.reads.touched / 2.0, 64);
}

TEST(Surroundings, AScatterGetsDistinctPlacesButAHistogramKeepsItsRace) {
  const std::string start =
      "__global__ void k(const int* at, int* out, int n) {"
      "int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) ";
  expect_exact_cover(opened(start + "out[at[i]] = i; }"));
  EXPECT_THAT(opened(start + "out[at[i]] += 1; }").insight.found,
              Contains(::testing::Field(&analysis::Finding::kind, "race")));
}

TEST(Surroundings, AKernelForAnOlderCubLeavesTheOthersOpen) {
  const Traced traced = opened("#include <cub/cub.cuh>\n" + kTwice +
                               "__global__ void old() { __shared__ cub::BlockScan<int, 32>::SmemStorage storage; }");
  EXPECT_EQ(traced.setup.kernel, "twice");
}

TEST(Surroundings, AKernelThatWaitsForItsGridGetsFewBlocks) {
  const Traced traced = opened(R"(#include <cooperative_groups.h>
    __global__ void k(float* a, int n) {
      auto grid = cooperative_groups::this_grid();
      for (int i = grid.thread_rank(); i < n; i += grid.size()) a[i] = 1;
      grid.sync();
    })",
                               {.arguments = {"n=1000000"}});
  EXPECT_THAT(traced.insight.found, IsEmpty());
  EXPECT_EQ(traced.run().trace.buffers[0].survey.writes.touched, 1000000);
}

TEST(Surroundings, AVectorsElementsGiveATemplatesType) {
  const Traced traced = opened(R"(
    struct Cell { int age; };
    template <class T> __global__ void k(T* cells) { ++cells[threadIdx.x].age; }
    int main() { thrust::device_vector<Cell> cells(8); k<<<1, 8>>>(thrust::raw_pointer_cast(cells.data())); })");
  EXPECT_EQ(traced.setup.kernel, "k<Cell>");
}

TEST(Notebooks, AreRefusedWithWhatToDo) {
  const TemporaryFolder folder;
  app::write_file(folder / "lab.ipynb", R"({"cells": [{"source": ["%%cu\n", "__global__ void k() {}"]}]})");
  const Finished finished = run_program(fmt::format("report '{}'", std::string(folder / "lab.ipynb")));
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.error, ::testing::HasSubstr("Paste the cell"));
}

TEST(Texts, ACopiedStringReachesTheKernel) {
  const Traced traced = opened(R"(__global__ void k(const char* s) { if (s[threadIdx.x] == 'a') printf("a"); }
    int main() {
      std::string word = "banana";
      char* s; cudaMallocManaged(&s, word.size() + 1); strcpy(s, word.c_str());
      k<<<1, word.length()>>>(s);
    })");
  EXPECT_EQ(traced.run().geometry().block.x, 6);
  EXPECT_EQ(traced.setup.buffers.at("s").fill, "list(98,97,110,97,110,97,0)");
}

TEST(Surroundings, APathOnTheAuthorsMachineLeadsIntoTheProject) {
  const TemporaryFolder folder;
  for (const char* name : {"lab", "parts"}) std::filesystem::create_directory(folder / name);
  app::write_file(folder / "parts/sizes.h", "#define THREADS 96");
  app::write_file(folder / "lab/sizes.h", "#define THREADS 64");
  for (const char* path : {"</no/such/course/parts/sizes.h>", R"("C:\course\parts\sizes.h")"}) {
    app::write_file(folder / "lab/a.cu",
                    fmt::format("#include {}\n{}{}", path, kTwice, main_with("twice<<<4, THREADS>>>(a, n)")));
    EXPECT_EQ(trace({.input = folder / "lab/a.cu", .engine = "cpu"}).run().geometry().block.x, 96) << path;
  }
}

}  // namespace
}  // namespace warplens::testing
