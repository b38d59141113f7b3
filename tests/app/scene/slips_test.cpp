// Each usual slip of a student's is told its own cure.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/app/program/run_text.h"
#include "tests/app/scene/opened.h"

namespace warplens::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

std::string said_of(const std::string& text, const app::Options& options = {}) {
  const Traced traced = opened(text, options);
  std::string said;
  for (const auto* list : {&traced.insight.found, &traced.insight.hints}) {
    for (const analysis::Finding& finding : *list) said += finding.message + '\n';
  }
  return said;
}

std::string over_vector(const std::string& body, const std::string& type = "float") {
  return fmt::format("__global__ void k(const {0}* in, {0}* out, int n) {{\n{1}\n}}", type, body);
}

const std::string kCopy = "if (i < n) out[i] = in[i];";
const std::string kImage =
    "__global__ void k(int* a, int w, int h) {" + kPixel + "if (x < w && y < h) a[y * w + x] += 1; }";

TEST(Slips, BlocksThatOverlapAreToldTheRightIndex) {
  for (const char* index : {"threadIdx.x", "blockIdx.x + threadIdx.x", "blockIdx.x * gridDim.x + threadIdx.x"}) {
    EXPECT_THAT(said_of(over_vector(fmt::format("int i = {}; {}", index, kCopy)), {.grid = "4", .block = "64"}),
                HasSubstr("write blockIdx.x * blockDim.x + threadIdx.x"))
        << index;
  }
  EXPECT_THAT(said_of(over_vector(kIndex + "for (; i < n; i += blockDim.x) out[i] += in[i];")),
              HasSubstr("step by blockDim.x * gridDim.x"));
  EXPECT_THAT(said_of(over_vector(kIndex + "for (int j = threadIdx.x; j < n; j += blockDim.x) out[j] += in[i];"),
                      {.grid = "4", .block = "64"}),
              HasSubstr("use an atomic"));
}

TEST(Slips, ABufferThatIsTooSmallForItsGuardIsToldWhy) {
  const auto said = [](const std::string& type, const std::string& n, const std::string& size) {
    return said_of(over_vector(kIndex + kCopy, type),
                   {.grid = "4", .block = "256", .arguments = {"n=" + n}, .buffers = {"in=" + size, "out=" + size}});
  };
  EXPECT_THAT(said("float", "4000", "1000"), HasSubstr("should n count elements?"));
  EXPECT_THAT(said("double", "1000", "500"), HasSubstr("the sizeof of a float or an int"));
  EXPECT_THAT(said("float", "1001", "1000"), Not(HasSubstr("Or ")));
  EXPECT_THAT(said_of(kImage, {.grid = "2,2", .block = "16,16", .arguments = {"w=30", "h=20"}, .buffers = {"a=30"}}),
              HasSubstr("one row allocated for a matrix"));
}

TEST(Slips, ASharedArrayIsNotIndexedByThePlaceInTheGrid) {
  EXPECT_THAT(said_of(over_vector("__shared__ float own[64];" + kIndex + "own[i] = in[i]; out[i] = own[i];"),
                      {.grid = "2", .block = "64"}),
              HasSubstr("index it with threadIdx"));
}

TEST(Slips, AGuessedSizeDoesNotHideThem) {
  EXPECT_THAT(said_of(over_vector(kIndex + "out[i] = in[i];")), HasSubstr("The kernel never uses n."));
  EXPECT_THAT(said_of(over_vector(kIndex + "if (i < n) out[n - i] = in[i];")), HasSubstr("If out has only n elements"));
  EXPECT_EQ(said_of(over_vector(kIndex + "if (i < n) out[n - 1 - i] = in[i];")), "");
  const auto transposed = [](const std::string& row) {
    return said_of(
        fmt::format("__global__ void k(const int* in, int* out, int w, int h) {{ {} if (x < w && y < h) "
                    "out[x * {} + y] = in[y * w + x]; }}",
                    kPixel, row));
  };
  EXPECT_THAT(transposed("w"), HasSubstr("If out has only w × h elements"));
  EXPECT_THAT(transposed("h"), Not(HasSubstr("has only")));
}

TEST(Slips, AReductionNeedsABlockThatHalvesEvenly) {
  const std::string sum = over_vector(R"(__shared__ float part[128];
    part[threadIdx.x] = in[threadIdx.x];
    for (int s = blockDim.x / 2; s > 0; s /= 2) {
      __syncthreads();
      if (threadIdx.x < s) part[threadIdx.x] += part[threadIdx.x + s];
    }
    if (threadIdx.x == 0) *out = part[0];)");
  EXPECT_THAT(said_of(sum, {.grid = "1", .block = "100"}), HasSubstr("a block of 100 comes to 25"));
  EXPECT_THAT(said_of(sum, {.grid = "1", .block = "128"}), Not(HasSubstr("Halving")));
}

TEST(Slips, AProgramIsToldThatItsGridMissesPartOfAnImage) {
  const auto told = [](const std::string& launch) {
    return run_text(kImage + "int main() { static int h[24][40]; int* d; cudaMalloc(&d, sizeof h);" +
                    "cudaMemset(d, 0, sizeof h); k<<<" + launch +
                    ">>>(d, 40, 24); cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost); }")
        .error;
  };
  // 40 × 24 - 32 × 16
  EXPECT_THAT(told("dim3(2, 1), dim3(16, 16)"),
              HasSubstr("448 elements of a that the last launch did not reach. 40 / 16 was rounded down"));
  EXPECT_THAT(told("dim3(2, 3), dim3(16, 16)"), HasSubstr("swap its two sides"));
  EXPECT_THAT(told("4, 256"), HasSubstr("the launch has only x"));
  EXPECT_EQ(told("dim3(3, 2), dim3(16, 16)"), "");
}

TEST(Slips, AProgramIsToldOfSwappedPointersAndOfAPointersSize) {
  const Finished run = run_text(over_vector(kIndex + kCopy) + R"(int main() {
    float *h = new float[64](), *in, *out;
    cudaMalloc(&in, 256), cudaMalloc(&out, 256), cudaMemcpy(in, h, 256, cudaMemcpyHostToDevice);
    k<<<1, 64>>>(out, in, 64);
    cudaMemcpy(h, in, sizeof(h), cudaMemcpyDeviceToHost); })");
  EXPECT_THAT(run.error, HasSubstr("pointers in the wrong order?"));
  EXPECT_THAT(run.error, HasSubstr("only 8 bytes were copied back"));
}

TEST(Slips, OnlyTheLevelOfASearchIsAHarmlessMark) {
  for (const char* body :
       {"if (i > 0 && out[i] == out[i - 1]) out[i] = n;", "if (out[i % 4] == 0) out[i % 4] = 1;",
        "int x = *out == 1; if (i == 5) x = *out * 3; if (i == 63) *out = n; if (x == 99) __trap();"}) {
    const Traced traced =
        opened(over_vector(kIndex + body, "int"), {.grid = "1", .block = "64", .buffers = {"out=64:0"}});
    EXPECT_TRUE(analysis::has_errors(traced.insight.found)) << body;
  }
}

TEST(Slips, AdviceFitsWhatTheFileHasDoneAlready) {
  const Traced padded = opened(R"(__global__ void k(float* a) {
      __shared__ float t[16][17];
      t[threadIdx.y][threadIdx.x] = 1;
      __syncthreads();
      a[threadIdx.y * 16 + threadIdx.x] = t[threadIdx.x][threadIdx.y];
    }
    int main() { float* d; cudaMalloc(&d, 1024); k<<<1, dim3(16, 16)>>>(d); })");
  EXPECT_THAT(padded.insight.hints.at(0).message, ::testing::HasSubstr("The rows are padded"));
  const Traced parent = opened(R"(__global__ void child(float* p) { p[threadIdx.x] = 1; }
    __global__ void parent(float* p) { child<<<1, 32>>>(p); }
    int main() { float* p; cudaMalloc(&p, 128); parent<<<1, 1>>>(p); })",
                               {.kernel = "parent"});
  EXPECT_THAT(parent.insight.hints, ::testing::IsEmpty());
}

TEST(Slips, CopyingAStructsPaddingIsNone) {
  const auto findings_with = [](const std::string& stores) {
    return opened(fmt::format(R"(struct Best {{ int index; double value; }};
      __global__ void k(Best* out) {{ __shared__ Best s[8]; int t = threadIdx.x; {} __syncthreads(); out[t] = s[7 - t]; }}
      int main() {{ Best* d; cudaMalloc(&d, 128); k<<<1, 8>>>(d); }})",
                              stores))
        .insight.found;
  };
  EXPECT_THAT(findings_with("s[t].index = t, s[t].value = t;"), ::testing::IsEmpty());
  EXPECT_EQ(findings_with("s[t].value = t;").at(0).kind, "uninitialized-read");
}

TEST(Slips, MoreBlocksAreNoCureForAKernelThatIgnoresThem) {
  const auto said = [](const std::string& body, const char* block, int size) {
    return said_of(over_vector(body), {.grid = "1", .block = block, .buffers = {fmt::format("out={}", size)}});
  };
  EXPECT_THAT(said("out[threadIdx.x] = 1;", "64", 100), HasSubstr("The block has 64 threads, and 100 are needed"));
  EXPECT_THAT(said("out[threadIdx.x] = 1;", "256", 2000), HasSubstr("+ threadIdx.x, and launch 8 blocks"));
  EXPECT_THAT(said("out[0] = 1;", "1", 6), HasSubstr("out[1..5] is never written. If that is not meant"));
}

TEST(Slips, SpareRoomBehindAReductionsResultsIsNoMissingGuard) {
  const app::Options launch{.grid = "4", .block = "64", .arguments = {"n=256"}, .buffers = {"in=256", "out=256"}};
  const std::string sum = "float sum = 0; for (int j = 0; j < 64; j++) sum += in[i + j];";
  EXPECT_THAT(said_of(over_vector(kIndex + "if (threadIdx.x > 0) return;" + sum + "out[blockIdx.x] = sum;"), launch),
              HasSubstr("out[4..255] is never written. Each block leaves one result"));
  EXPECT_THAT(said_of(over_vector(kIndex + "float x = in[i]; if (i < 4) out[i] = x;"), launch),
              HasSubstr("out[4..255] is never written. If that is not meant"));
}

TEST(Slips, OtherLaunchesMayWriteTheOtherLayers) {
  EXPECT_THAT(said_of("__global__ void k(int* a, int layer) {" + kPixel + "a[(layer * 8 + y) * 8 + x] = 1; }",
                      {.grid = "1", .block = "8,8", .arguments = {"layer=0"}, .buffers = {"a=40x8"}}),
              HasSubstr("Launches with another layer may do the rest"));
}

TEST(Slips, APitchThatIsTakenForElementsIsNamed) {
  EXPECT_THAT(said_of("__global__ void k(float* a, size_t pitch, int w, int h) {" + kPixel + R"(
        if (x < w && y < h) a[y * pitch + x] = 1; }
      int main() { float* a; size_t pitch; cudaMallocPitch(&a, &pitch, 100 * sizeof(float), 60);
        k<<<dim3(7, 4), dim3(16, 16)>>>(a, pitch, 100, 60); })"),
              HasSubstr("Or is pitch taken for elements?"));
}

TEST(Slips, AStreamsChunkIsNoMissingGuard) {
  EXPECT_THAT(said_of(over_vector(kIndex + kCopy),
                      {.grid = "10", .block = "256", .arguments = {"n=2500"}, .buffers = {"out=10000"}}),
              HasSubstr("covers the n elements that it is given"));
}

TEST(Slips, AReadBeforeTheGuardIsNotHiddenByAGuessedSize) {
  EXPECT_THAT(said_of(over_vector(kIndex + "float x = in[i]; if (i < n) out[i] = x;")),
              HasSubstr("If in has only n elements, that is past its end"));
}

}  // namespace
}  // namespace warplens::testing
