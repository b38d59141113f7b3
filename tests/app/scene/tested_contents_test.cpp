// Contents for kernels that test their data: text, states and the rows of a graph.

#include "app/scene/indices.h"
#include "tests/app/scene/opened.h"

namespace warplens::testing {
namespace {

using ::testing::IsEmpty;

const BufferSurvey& survey(const Traced& traced, size_t buffer) { return traced.run().trace.buffers.at(buffer).survey; }

std::string bytes_of(const std::string& fill, uint64_t count) {
  const DataType type{.name = "char", .bytes = 1, .fields = {{.scalar = Scalar::kI8}}};
  const Fill made = app::index_fill(fill, type, {count}, {{"n", 3}});
  return {made.bytes->begin(), made.bytes->end()};
}

TEST(TextFill, EndsWhereItIsToldAndWordsKeepAZero) {
  EXPECT_THAT(bytes_of("text()", 500), ::testing::MatchesRegex("([A-Za-z0-9]+ )+[A-Za-z0-9]*"));
  EXPECT_EQ(bytes_of("text(n+4)", 9), bytes_of("text()", 7) + std::string(2, '\0'));
  const std::string words = bytes_of("words(6)", 603);
  EXPECT_EQ(words.substr(0, 5), bytes_of("text()", 5));
  for (size_t start = 0; start < words.size(); start += 6) {
    const std::string word = words.substr(start, 6);
    EXPECT_NE(word.front(), 0);
    EXPECT_EQ(word.back(), 0);
  }
  for (const char* empty : {"words(n-3)", "text(-1)"}) EXPECT_EQ(bytes_of(empty, 8), std::string(8, '\0'));
  for (const char* bad : {"words()", "text(m)", "pick()"}) EXPECT_THROW(bytes_of(bad, 8), Error) << bad;
}

TEST(PickFill, HasEachChoiceAboutAsOften) {
  const std::string picked = bytes_of("pick(-1,n,max(n,65))", 3000);
  for (const int choice : {-1, 3, 65}) EXPECT_NEAR(std::ranges::count(picked, static_cast<char>(choice)), 1000, 100);
  EXPECT_EQ(bytes_of("pick(256+65)", 2), "AA");
}

TEST(TestedContents, AWordOccursInTheTextThatIsSearched) {
  const Traced traced = opened("__global__ void count(char* text, char* word, int* hits, int n, int m) {" + kIndex + R"(
    if (i + m > n) return;
    for (int j = 0; j < m; ++j) if (text[i + j] != word[j]) return;
    atomicAdd(hits, 1); })");
  EXPECT_THAT(traced.insight.found, IsEmpty());
  EXPECT_EQ(survey(traced, 1).untouched, 0);
  EXPECT_GT(survey(traced, 2).writes.accesses, 1);
}

TEST(TestedContents, EachWordOfAListEndsWithinItsRow) {
  const Traced traced = opened("__global__ void measure(const char* words, int* lengths, int n) {" + kIndex + R"(
    if (i >= n) return;
    for (int j = 0; j < 12; ++j) if (words[i * 12 + j] == 0) { lengths[i] = j; break; } })");
  EXPECT_THAT(traced.insight.found, IsEmpty());
  EXPECT_EQ(survey(traced, 1).writes.touched, number(traced, "n"));
  EXPECT_THAT(traced.run().trace.buffers[0].shape, ::testing::ElementsAre(number(traced, "n"), 12));
}

TEST(TestedContents, WordsTurnedInPlaceDoNotRunIntoEachOther) {
  const Traced traced = opened("__global__ void turn(char* words, int n) {" + kIndex + R"(
    if (i >= n) return;
    char* word = words + 20 * i;
    int length = 0;
    while (word[length] != '\0') ++length;
    for (int j = 0; j < length / 2; ++j) { char c = word[j]; word[j] = word[length - 1 - j]; word[length - 1 - j] = c; } })");
  EXPECT_THAT(traced.insight.found, IsEmpty());
  EXPECT_GT(survey(traced, 0).writes.touched, 2 * number(traced, "n"));
}

TEST(TestedContents, AKeyIsNotRepeatedWhereThatWouldMakeARace) {
  const Traced traced = opened("__global__ void find(char* text, char key, int* place, int n) {" + kIndex +
                                   "if (i < n && text[i] == key) *place = i; }",
                               {.arguments = {"key=101"}});
  EXPECT_THAT(traced.insight.found, IsEmpty());
}

TEST(TestedContents, AGraphsSearchHasAFrontierAndVerticesToReach) {
  for (const std::string type : {"int", "unsigned"}) {
    const Traced traced = opened(
        fmt::format("__global__ void step(int* first, int* to, {0}* hops, int n, {0} now) {{", type) + kIndex + R"(
      if (i >= n || hops[i] != now) return;
      for (int e = first[i]; e < first[i + 1]; ++e) if (hops[to[e]] == -1) hops[to[e]] = now + 1; })");
    EXPECT_THAT(traced.run().trace.faults, IsEmpty());
    EXPECT_GT(survey(traced, 1).reads.touched, number(traced, "n")) << type;
    EXPECT_GT(survey(traced, 2).writes.touched, number(traced, "n") / 10) << type;
  }
}

TEST(TestedContents, RowStartsAreKnownByTheirUse) {
  expect_exact_cover(opened(R"(__global__ void sum(const int* a, const float* b, float* c) {
    float total = 0;
    for (int e = a[blockIdx.x]; e < a[blockIdx.x + 1]; ++e) total += b[e];
    if (threadIdx.x == 0) c[blockIdx.x] = total; })"));
}

TEST(FlatTile, ABlockThatTakesTwoElementsAThreadHalvesTheGrid) {
  for (const std::string threads : {"blockDim.x", "BLOCK_SIZE"}) {
    const Traced traced = opened(
        "#define BLOCK_SIZE 512\n__global__ void pairs(float* in, float* out, int n) {"
        "const int side = " +
        threads + R"(;
      extern __shared__ float part[];
      int i = blockIdx.x * side * 2 + threadIdx.x;
      part[threadIdx.x] = in[i] + in[i + side];
      for (int s = side / 2; s > 0; s /= 2) { __syncthreads(); if (threadIdx.x < s) part[threadIdx.x] += part[threadIdx.x + s]; }
      if (threadIdx.x == 0) out[blockIdx.x] = part[0]; })");
    EXPECT_THAT(traced.insight.found, IsEmpty()) << threads;
    EXPECT_EQ(survey(traced, 0).reads.touched, number(traced, "n")) << threads;
    EXPECT_EQ(survey(traced, 0).untouched, 0) << threads;
  }
}

TEST(TestedContents, AGuessedSparseMatrixHasSeveralEntriesInARow) {
  const Traced traced = opened("__global__ void sum(int rows, int nonzeros, const int* a, const float* b, float* c) {" +
                                   kIndex + "if (i < rows) for (int e = a[i]; e < a[i + 1]; ++e) c[i] += b[e]; }",
                               {.arguments = {"rows=900"}});
  expect_exact_cover(traced);
  EXPECT_GT(number(traced, "nonzeros"), 2 * 900);
  EXPECT_EQ(survey(traced, 1).reads.touched, number(traced, "nonzeros"));
}

TEST(TestedContents, SoHasOneThatTheFileAllocatesByThatGuess) {
  const Traced traced =
      opened("__global__ void sum(int rows, int nonzeros, const int* a, const float* b, float* c) {" + kIndex + R"(
      if (i < rows) for (int e = a[i]; e < a[i + 1]; ++e) c[i] += b[e];
    }
    int main() {
      int count = read(), *a;
      float *b, *c;
      cudaMalloc(&a, 901 * sizeof(int)), cudaMalloc(&b, count * sizeof(float)), cudaMalloc(&c, 900 * sizeof(float));
      sum<<<4, 256>>>(900, count, a, b, c);
    })");
  expect_exact_cover(traced);
  EXPECT_GT(number(traced, "nonzeros"), 2 * 900);
}

TEST(TestedContents, DisjointSetsStartApart) {
  const Traced traced =
      opened("__global__ void roots(const int* parent, int* root, int n) {" + kIndex +
             "if (i >= n) return; int at = i; while (parent[at] != at) at = parent[at]; root[i] = at; }");
  expect_exact_cover(traced);
  EXPECT_EQ(survey(traced, 1).highest_value, number(traced, "n") - 1);
}

TEST(TestedContents, AGuessedCharacterOccursAndNoStoreIsLost) {
  for (const std::string test : {"text[i] == key", "text[i] == ' ' && false || text[i] == '\\n'"}) {
    const Traced traced = opened(fmt::format(
        "__global__ void count(char* text, int* hits, char key, int n) {{ {} if (i < n && ({})) ++*hits; }}", kIndex,
        test));
    ASSERT_THAT(traced.insight.found, ::testing::SizeIs(1)) << test;
    EXPECT_EQ(traced.insight.found[0].kind, "race");
  }
}

TEST(TestedContents, StringsAreShortWhereLongOnesWouldOverrun) {
  const Traced traced = opened(R"(__global__ void twice(const char* in, char* out) {
      for (int i = 0; in[i] != 0; ++i) out[2 * i] = out[2 * i + 1] = in[i];
    }
    int main() { char *in, *out; cudaMalloc(&in, 100); cudaMalloc(&out, 100); twice<<<1, 1>>>(in, out); })");
  EXPECT_THAT(traced.insight.found, IsEmpty());
  EXPECT_GT(survey(traced, 1).writes.touched, 10);
}

TEST(TestedContents, AnAtomicElsewhereExcusesNoRace) {
  const Traced traced = opened("__global__ void find(const int* state, int* found, int* tries, int n) {" + kIndex +
                               "if (i >= n) return; atomicAdd(tries, 1); if (state[i] == 777) *found = i; }");
  EXPECT_THAT(traced.insight.found, IsEmpty());
}

TEST(FlatTile, IsNoRowOfConstantPitch) {
  const Traced traced = opened(R"(__global__ void rows(const float* in, float* out, int n) {
    for (int j = threadIdx.x; j < n; j += blockDim.x) atomicAdd(&out[blockIdx.x], in[blockIdx.x * 1024 + j]); })");
  EXPECT_EQ(survey(traced, 0).reads.max_count, 1);
}

}  // namespace
}  // namespace warplens::testing
