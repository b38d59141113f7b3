// What the host code's allocations say of shapes, and of sizes that only a run would tell.

#include "app/scene/resolve.h"
#include "tests/app/scene/opened.h"

namespace warplens::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

Shape shape(const Traced& traced, const std::string& name = "a") {
  return app::shape_of(name, traced.setup.buffers.at(name), app::variables_of(traced.setup));
}

// The host's m and n are read from the input.
Traced program(const std::string& head, const std::string& body, const std::string& size, const std::string& launch) {
  return opened(fmt::format(R"({} {{ int i = blockIdx.x * blockDim.x + threadIdx.x; {} }}
      int main() {{ int m, n; scanf("%d %d", &m, &n); int* a; cudaMalloc(&a, {} * sizeof(int)); k<<<{}; }})",
                            head, body, size, launch));
}

const std::string kBare = "#define R 3\n#define C 5\n#define D 9\n__global__ void k(int* a)";

TEST(Allocations, TheFactorThatAnIndexStepsByIsTheRow) {
  for (const char* size : {"R * C", "C * R"}) {
    for (const auto& [body, launch] : {std::pair{"for (int r = 0; r < R; ++r) a[r * C + i] = 1;", "1, C>>>(a)"},
                                       {"for (int c = 0; c < C; ++c) a[i * C + c] = 1;", "R, 1>>>(a)"},
                                       {"a[blockIdx.x * C + threadIdx.x] = 1;", "R, C>>>(a)"}}) {
      const Traced traced = program(kBare, body, size, launch);
      EXPECT_THAT(shape(traced), ElementsAre(3, 5)) << size << body;
      EXPECT_THAT(traced.setup.guessed, IsEmpty());
      expect_exact_cover(traced);
    }
  }
}

TEST(Allocations, AVolumeHasASideForEachStep) {
  const std::string body = "for (int r = 0; r < R; ++r) for (int c = 0; c < C; ++c) ((int(*)[C][D])a)[r][c][i] = 1;";
  EXPECT_THAT(shape(program(kBare, body, "D * C * R", "1, D>>>(a)")), ElementsAre(3, 5, 9));
}

TEST(Allocations, VectorsAndPointsStayFlat) {
  const std::string head = "#define BLOCKS 50\n#define THREADS 64\n__global__ void k(int* a)";
  EXPECT_THAT(shape(program(head, "a[i] = 1;", "BLOCKS * THREADS", "BLOCKS, THREADS>>>(a)")), ElementsAre(3200));
  EXPECT_THAT(
      shape(program(head, "a[blockIdx.x * THREADS + threadIdx.x] = 1;", "BLOCKS * THREADS", "BLOCKS, THREADS>>>(a)")),
      ElementsAre(3200));
  EXPECT_THAT(shape(program(head, "a[3 * i] = a[3 * i + 2];", "THREADS * 3", "1, THREADS>>>(a)")), ElementsAre(192));
}

TEST(Allocations, AnImageOfWholeTilesIsAMatrix) {
  const Traced traced = opened(R"(#define TILE 8
      __global__ void k(int* a) {
        a[(blockIdx.y * TILE + threadIdx.y) * TILE * gridDim.x + blockIdx.x * TILE + threadIdx.x] = 1;
      }
      void f(int across, int down) {
        int* a; cudaMalloc(&a, across * TILE * down * TILE * sizeof(int));
        k<<<dim3(across, down), dim3(TILE, TILE)>>>(a);
      })");
  const Dim3 grid = traced.run().geometry().grid;
  EXPECT_THAT(shape(traced), ElementsAre(8 * grid.y, 8 * grid.x));
  expect_exact_cover(traced);
}

TEST(Allocations, ASizeMayReachTheKernelAsItsBlockAlone) {
  const Traced traced = program(kBare, "a[i * blockDim.x + i] = 0;", "n * n", "1, n>>>(a)");
  const uint32_t side = traced.run().geometry().block.x;
  EXPECT_THAT(shape(traced), ElementsAre(side, side));
}

TEST(Allocations, AScalarThatSizesOneIsASizeWhateverItsName) {
  const Traced vector =
      program("__global__ void k(int* a, int qq, int zz)", "a[i] = qq + zz;", "n", "1, n>>>(a, n, m)");
  EXPECT_GT(number(vector, "qq"), 32);
  expect_exact_cover(vector);
  const Traced matrix = program("__global__ void k(int* a, int qq, int zz)",
                                "for (int r = 0; r < qq; ++r) a[r * zz + i] = 1;", "m * n", "1, n>>>(a, m, n)");
  EXPECT_THAT(shape(matrix), ElementsAre(number(matrix, "qq"), number(matrix, "zz")));
  EXPECT_NE(number(matrix, "qq"), number(matrix, "zz"));
  expect_exact_cover(matrix);
}

TEST(Allocations, ABlockOfAGuessedSizeShrinksWithItToFitASharedArray) {
  const Traced traced =
      program("__global__ void k(int* a, int n)",
              "__shared__ int s[20]; s[i] = a[i]; __syncthreads(); a[i] = s[n - 1 - i];", "n", "1, n>>>(a, n)");
  EXPECT_EQ(traced.run().geometry().block.x, number(traced, "n"));
  EXPECT_GT(number(traced, "n"), 8);
  expect_exact_cover(traced);
}

TEST(Allocations, ATextIsShorterThanTheArrayThatItIsReadInto) {
  const Traced traced = opened(R"(__global__ void k(char* s, int len) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < len) s[i] ^= 32;
      }
      int main() {
        char text[80], *s; scanf("%s", text); int len = strlen(text);
        cudaMalloc(&s, len); k<<<(len + 31) / 32, 32>>>(s, len);
      })");
  EXPECT_EQ(number(traced, "len"), 79);
  expect_exact_cover(traced);
}

TEST(Allocations, ASizeThatFollowsAGuessedBlockIsAGuess) {
  EXPECT_THAT(program(kBare, "a[i] = 1;", "n", "1, n>>>(a)").setup.guessed, ::testing::Contains("a"));
}

TEST(Allocations, OneUnknownMayBeBothGridAndBlock) {
  const Traced traced = program(kBare, "a[i] = 1;", "n * n", "n, n>>>(a)");
  EXPECT_EQ(traced.run().geometry().grid.x, traced.run().geometry().block.x);
  expect_exact_cover(traced);
}

TEST(Allocations, ABlockForEachCharacterIsNoLongerThanTheText) {
  const Traced traced = opened(R"(__global__ void k(char* s) { s[threadIdx.x] ^= 32; }
      int main() { char text[50], *s; scanf("%s", text); int n = strlen(text); cudaMalloc(&s, n); k<<<1, n>>>(s); })");
  EXPECT_EQ(traced.run().geometry().block.x, 49);
  expect_exact_cover(traced);
}

TEST(Allocations, ASizeThatIsReadStaysWithinRoomOfAConstantSize) {
  const std::string vector = "__global__ void k(int* a, int n)", matrix = "__global__ void k(int* a, int m, int n)";
  const std::string cell = "int y = blockIdx.y * blockDim.y + threadIdx.y; if (i < n && y < m)";
  for (const Traced& traced :
       {program(vector, "if (i < n) a[i] = 1;", "100", "(n + 31) / 32, 32>>>(a, n)"),
        program(vector, "a[i] = n;", "100", "1, n>>>(a, n)"), program(kBare, "a[i] = 1;", "100", "1, n>>>(a)"),
        program(matrix, cell + "a[y * n + i] = 1;", "100", "dim3((n + 3) / 4, (m + 3) / 4), dim3(4, 4)>>>(a, m, n)"),
        program(matrix, cell + "a[y * 10 + i] = 1;", "100", "1, dim3(n, m)>>>(a, m, n)")})
    expect_exact_cover(traced);
}

TEST(Allocations, RoomThatIsAMistakeOrServesAFewThreadsLimitsNothing) {
  const std::string head = "__global__ void k(int* a, int n)", launch = "(n + 31) / 32, 32>>>(a, n)";
  for (const std::string guard : {"i < 4", "blockIdx.x == 0 && threadIdx.x < 4", "i == 0 || i == 3"})
    EXPECT_GT(number(program(head, "if (i >= n) return; if (" + guard + ") a[i] = 1;", "4", launch), "n"), 32) << guard;
  const Traced first = program(kBare, "if (threadIdx.x == 0) a[blockIdx.x + threadIdx.x] = 1;", "10", "10, n>>>(a)");
  EXPECT_GT(first.run().geometry().block.x, 32);
  EXPECT_THAT(program(head, "if (i < n) a[i] = 1;", "1", launch).insight.found, ::testing::Not(IsEmpty()));
}

TEST(Allocations, ALaunchOfTheInputsTwoSizesHasARowOrAColumnForEachBlock) {
  const Traced rows = program(kBare, "a[i] = 1;", "n * m", "m, n>>>(a)");
  const Geometry geometry = rows.run().geometry();
  EXPECT_THAT(shape(rows), ElementsAre(geometry.grid.x, geometry.block.x));
  EXPECT_THAT(shape(program(kBare, "a[threadIdx.x * gridDim.x + blockIdx.x] = 1;", "m * n", "m, n>>>(a)")),
              ElementsAre(geometry.block.x, geometry.grid.x));
}

TEST(Allocations, ALengthBehindAPointerIsThatOfTheLaunch) {
  expect_exact_cover(
      opened(R"(__global__ void k(char* s, char* o, int* len) { o[threadIdx.x] = s[*len - 1 - threadIdx.x]; }
      int main() {
        int n, *len; char *s, *o; scanf("%d", &n);
        cudaMalloc(&s, n); cudaMalloc(&o, n); cudaMalloc(&len, sizeof n); k<<<1, n>>>(s, o, len);
      })"));
}

TEST(Allocations, ASizeWithinRoomSuitsPairsAndSeveralBlocks) {
  for (const Traced& traced :
       {program(kBare, "a[i ^ 1] = a[i] * 0;", "25", "1, n>>>(a)"), program(kBare, "a[i] = 1;", "100", "m, n>>>(a)")})
    EXPECT_THAT(traced.run().trace.faults, IsEmpty());
}

}  // namespace
}  // namespace warplens::testing
