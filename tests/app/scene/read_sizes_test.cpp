// Programs that read their sizes, and allocate and launch by them.

#include "app/scene/resolve.h"
#include "tests/app/scene/opened.h"

namespace warplens::testing {
namespace {

using ::testing::IsEmpty;

const std::string kFlat = "(n + 255) / 256, 256", kPlane = "dim3((w + 15) / 16, (h + 15) / 16), dim3(16, 16)";

struct Parts {
  std::string scalars = "n";  // of the kernel
  std::string body;
  std::string size = "n";  // of the buffers in and out
  std::string launch = kFlat;
  std::string before;
};

Traced program(const Parts& parts) {
  std::string parameters;
  for (const std::string& name : app::names_in(parts.scalars)) parameters += ", int " + name;
  return opened(fmt::format(R"(__global__ void k(const float* in, float* out{0}) {{ {1} {2} }}
      int main() {{
        int n, w, h, count, from;
        scanf("%d %d %d %d %d", &n, &w, &h, &count, &from);
        {3}
        float *in, *out;
        cudaMalloc(&in, {4} * sizeof(float));
        cudaMalloc(&out, {4} * sizeof(float));
        k<<<{5}>>>(in, out, {6});
      }})",
                            parameters,
                            kPixel.substr(0, parts.launch == kPlane ? kPixel.size() : kPixel.find(',')) + ';',
                            parts.body, parts.before, parts.size, parts.launch, parts.scalars));
}

// No more than a warning, since the program may never be given the sizes that were guessed.
int64_t overruns(const Traced& traced, const std::string& array) {
  int64_t count = 0;
  for (const analysis::Finding& finding : traced.insight.found) {
    EXPECT_EQ(finding.severity, analysis::Severity::kWarning);
    if (finding.kind == "out-of-bounds" && finding.array == array) count += static_cast<int64_t>(finding.count);
  }
  return count;
}

int64_t threads(const Traced& traced) { return static_cast<int64_t>(traced.run().threads()); }

TEST(ReadSizes, AnIndexPastWhatTheFileAllocatesIsFound) {
  EXPECT_EQ(overruns(program({.body = "if (x <= n) out[x] = 1;"}), "out"), 1);
  EXPECT_EQ(overruns(program({.body = "if (x < n) out[x] = in[x + 2];"}), "in"), 2);
  const Traced below = program({"w, h", "if (x < w && y < h) out[y * w + x] = in[(y + 1) * w + x];", "w * h", kPlane});
  EXPECT_EQ(overruns(below, "in"), number(below, "w"));
}

TEST(ReadSizes, AMissingGuardIsFound) {
  for (const std::string& launch : {kFlat, std::string("n / 256 + 1, 256"), std::string("ceil(n / 256.0), 256")}) {
    for (const char* body : {"out[x] = x < n - 1 ? in[x] : 0;", "out[x] = in[x] / n;",
                             "__shared__ float s[256]; s[threadIdx.x] = in[x]; __syncthreads(); out[x] = s[0];"}) {
      const Traced traced = program({.body = body, .launch = launch});
      EXPECT_GT(threads(traced), number(traced, "n")) << body << launch;
      EXPECT_EQ(overruns(traced, "out"), threads(traced) - number(traced, "n")) << body << launch;
    }
  }
}

TEST(ReadSizes, AMissingGuardIsFoundInAPlane) {
  const Traced traced = program({"w, h", "out[y * w + x] = in[y * w + x];", "w * h", kPlane});
  const int64_t width = number(traced, "w"), height = number(traced, "h");
  EXPECT_NE(width % 16, 0);
  int64_t outside = 0;
  for (int64_t y = 0; y < round_up<int64_t>(height, 16); ++y) {
    for (int64_t x = 0; x < round_up<int64_t>(width, 16); ++x) outside += y * width + x >= width * height ? 1 : 0;
  }
  EXPECT_EQ(overruns(traced, "out"), outside);
}

TEST(ReadSizes, ASizeThatOnlyTheAllocationFollowsAccusesNobody) {
  const Traced traced = program(
      {.scalars = "n, from, count", .body = "if (x < count) out[from + x] = 1;", .launch = "(count + 255) / 256, 256"});
  EXPECT_THAT(traced.insight.found, IsEmpty());
}

TEST(ReadSizes, NorDoesAGridThatWasNotRead) {
  EXPECT_THAT(program({.body = "out[x] = in[x] / n;", .launch = "blocks_for(n), 256"}).insight.found, IsEmpty());
  expect_exact_cover(program({"w, h", "const int y = blockIdx.y * 16 + threadIdx.y; out[y * w + x] = in[y * w + x];",
                              "w * h", "grid_for(w, h), dim3(16, 16)"}));
}

TEST(ReadSizes, SidesThatMustBeEqualAre) {
  for (const char* check : {"if (w != h) return 1;", "assert(h == w);"}) {
    const Traced traced =
        program({"w, h", "if (x < w && y < h) out[x * w + y] = in[y * w + x];", "w * h", kPlane, check});
    EXPECT_EQ(number(traced, "w"), number(traced, "h")) << check;
    expect_exact_cover(traced);
  }
  const Traced free =
      program({"w, h", "if (x < w && y < h) out[y * w + x] = 1;", "w * h", kPlane, "if (w != h) puts(\"\");"});
  EXPECT_NE(number(free, "w"), number(free, "h"));
}

TEST(ReadSizes, AGuessIsOneThatTheProgramCanWorkOut) {
  for (const char* before : {"n = 1 << count;", "n = pow(2, count);", "n = count * 256;", "n = 1024 * count * 1024;",
                             "n = (count + 255) / 256 * 256;"}) {
    const Traced traced = program({.body = "out[x] = in[x] / n;", .before = before});
    EXPECT_EQ(number(traced, "n") % 256, 0) << before;
    expect_exact_cover(traced);
  }
}

TEST(ReadSizes, ACountTakesSeveralOfTheLargestBlocks) {
  const Traced traced = program({.body = "if (x < n) out[x] = in[x];", .launch = "(n + 1023) / 1024, 1024"});
  EXPECT_GT(traced.run().geometry().grid.x, 2);
  EXPECT_NE(number(traced, "n") % 1024, 0);
  expect_exact_cover(traced);
}

TEST(ReadSizes, ACountShrinksWithAHugeGridOfConstants) {
  const Traced traced = program({.body = "if (x < n) out[x] = in[x];", .launch = "65536, 1024"});
  EXPECT_LT(traced.run().geometry().grid.x, 65536);
  EXPECT_EQ(number(traced, "n"), threads(traced));
  expect_exact_cover(traced);
}

TEST(ReadSizes, AGuessedGridHasNoMoreBlocksThanTheFileHasResults) {
  const Traced traced = opened(R"(
      __global__ void k(const int* in, int* out) { if (in[blockIdx.x * 64 + threadIdx.x] >= 0 && threadIdx.x == 0) out[blockIdx.x] = 1; }
      void sum(int* in, int blocks) { int* out; cudaMalloc(&out, 2 * sizeof(int)); k<<<blocks, 64>>>(in, out); })");
  EXPECT_EQ(traced.run().geometry().grid.x, 2);
  expect_exact_cover(traced);
}

TEST(ReadSizes, ABufferThatWasOverrunIsNotCalledUnchecked) {
  EXPECT_THAT(analysis::checked_sentence(program({.body = "if (x < n) out[x] = in[x + 2];"}).run()),
              ::testing::HasSubstr("their bounds were not checked: out."));
}

TEST(ReadSizes, TheStartsOfRowsRiseToWhatTheFileAllocates) {
  const Traced traced = opened(R"(__global__ void k(const int* first, const int* to, int* sums, int V, int E) {
      const int v = blockIdx.x * blockDim.x + threadIdx.x;
      if (v >= V) return;
      for (int j = first[v]; j < first[v + 1]; ++j) sums[v] += to[j];
    }
    void sum(int* first, int* to, int* sums, int V, int E) {
      cudaMalloc(&first, (V + 1) * sizeof(int));
      cudaMalloc(&to, E * sizeof(int));
      k<<<(V + 255) / 256, 256>>>(first, to, sums, V, E);
    })");
  EXPECT_EQ(traced.run().trace.buffers[1].survey.reads.accesses, number(traced, "E"));
  expect_exact_cover(traced);
}

TEST(ReadSizes, ASizeThatIsRoundedOrTestedAccusesNobody) {
  for (const char* before :
       {"if (w % 16) w = (w / 16 + 1) * 16; h = (h + 15) & ~15;", "w = ceil(w / 16.0) * 16; h = ceil(h / 16.0) * 16;",
        "while (w % 16 > 0 || h % 16 > 0) scanf(\"%d %d\", &w, &h);",
        "if ((w != 512 && w != 1024) || (h != 512 && h != 1024)) return 1;"})
    expect_exact_cover(program({"w, h", "out[y * w + x] = in[y * w + x];", "w * h", kPlane, before}));
  const Traced last = program({.scalars = "n, count",
                               .body = "if (x <= count && x <= n) out[x] = 1;",
                               .before = "const bool fits = count < n; if (!fits) return 1;"});
  EXPECT_THAT(last.insight.found, IsEmpty());
}

TEST(ReadSizes, ACheckOfAStatusSaysNothingOfThem) {
  const char* before =
      "if (cudaGetLastError() != cudaSuccess || n < 1) return 1; for (int i = 0; i < n; ++i) rand() % 9;";
  EXPECT_EQ(overruns(program({.body = "if (x <= n) out[x] = 1;", .before = before}), "out"), 1);
}

TEST(ReadSizes, EqualSidesShareTheirLimits) {
  const Traced traced = program({"w, h", "if (x < w && y < h) out[x * w + y] = in[y * w + x];", "w * h", kPlane,
                                 "if (w != h || h > 20) return 1;"});
  EXPECT_EQ(number(traced, "w"), 20);
  EXPECT_EQ(number(traced, "h"), 20);
}

TEST(ReadSizes, AGuessedGridLeavesNoBlockOutToAvoidAnOverrun) {
  const Traced traced = opened(R"(__global__ void k(int* a) { a[blockIdx.x * 256 + threadIdx.x] = 1; }
      void set(int blocks) { int* a; cudaMalloc(&a, 1000 * sizeof(int)); k<<<blocks, 256>>>(a); })");
  EXPECT_EQ(traced.insight.found.at(0).count, 24);
}

TEST(ReadSizes, NoSizeIsGuessedSoSmallThatAFaultHides) {
  // With no whole tile, the loop would not run.
  const Traced tiles = program({.body = R"(__shared__ float s[256];
      for (int tile = 0; tile < n / 256; tile++) { s[threadIdx.x + 1] = 1; out[x] = s[1]; })"});
  EXPECT_EQ(tiles.insight.found.at(0).array, "s");
  // With 128 elements, the guard would keep the block within its array.
  const Traced block =
      program({.body = "__shared__ float s[128]; if (x < n) { s[threadIdx.x] = 1; out[x] = s[threadIdx.x]; }"});
  EXPECT_EQ(block.insight.found.at(0).array, "s");
  // But an array that holds all the data is a limit.
  const Traced all = program({.body = R"(__shared__ float s[512];
      for (int i = threadIdx.x; i < n; i += 256) s[i] = in[i];
      __syncthreads();
      if (x < n) out[x] = s[n - 1 - x];)"});
  expect_exact_cover(all);
  expect_exact_cover(
      program({.body = "float t[64]; if (x < n) { for (int i = 0; i < n; i++) t[i] = in[i]; out[x] = t[x]; }"}));
}

TEST(ReadSizes, AGuessedBlockGetsTheGridThatItNeeds) {
  expect_exact_cover(program({.body = "if (x < n) out[x] = in[x];", .launch = "(n + 1023) / 1024, pick(n)"}));
}

TEST(ReadSizes, TheLastTileIsShortAlsoWhereTheKernelCountsTheBlocks) {
  const Traced traced = program({.body = R"(if (x >= n) return;
      for (int tile = 0; tile < gridDim.x; tile++) out[x] += in[tile * 256 + threadIdx.x];)"});
  EXPECT_GT(overruns(traced, "in"), 0);
}

TEST(ReadSizes, AGridWithItsSidesSwappedShowsWhatItMisses) {
  const Traced traced =
      opened("__global__ void k(float* a, int w, int h) {" + kPixel + R"( if (x < w && y < h) a[y * w + x] = 1; }
      int main() { int w, h; float* a; scanf("%d %d", &w, &h); cudaMalloc(&a, w * h * sizeof(float));
        k<<<dim3((h + 15) / 16, (w + 15) / 16), dim3(16, 16)>>>(a, w, h); })");
  EXPECT_THAT(traced.insight.hints.at(0).message, ::testing::HasSubstr("swap its two sides"));
}

}  // namespace
}  // namespace warplens::testing
