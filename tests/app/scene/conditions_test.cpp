// Guesses keep to what the host code asks before it launches.

#include "tests/app/scene/opened.h"

namespace warplens::testing {
namespace {

const std::string kKernel = R"(
  __global__ void k(float* a, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) a[i] = 1;
  })";
const std::string kLaunch = "k<<<(n + 31) / 32, 32>>>(a, n);";

int64_t size_in(const std::string& body) {
  const Traced traced = opened(kKernel + "void solve(float* a, int n, int other) {" + body + "}");
  EXPECT_TRUE(traced.setup.guessed.contains("n")) << body;
  EXPECT_EQ(traced.run().trace.buffers[0].survey.writes.touched, number(traced, "n")) << body;
  return number(traced, "n");
}

TEST(Conditions, ASizeIsOneThatReachesTheLaunch) {
  EXPECT_EQ(size_in("if (n <= 48) " + kLaunch), 48);
  EXPECT_EQ(size_in("if (48 > n && other) " + kLaunch), 47);
  EXPECT_EQ(size_in("if (n > 80) {} else " + kLaunch), 80);
  EXPECT_EQ(size_in("if (!(n != 1500)) " + kLaunch), 1500);
  EXPECT_EQ(size_in("if (n < 1 || n >= 300) return;" + kLaunch), 299);
  EXPECT_EQ(size_in("if (n < 1200) { puts(\"too few\"); exit(1); }" + kLaunch), 1200);
}

TEST(Conditions, ASizeIsAMultipleOfWhatMustDivideIt) {
  for (const char* check :
       {"assert(n % 96 == 0);", "if (n % 96) return;", "TORCH_CHECK(n % 32 == 0 && n % 3 == 0, \"no\");"})
    EXPECT_EQ(size_in(check + kLaunch) % 96, 0) << check;
  EXPECT_EQ(size_in("assert(n % 96 == 0 && n < 200);" + kLaunch), 192);
}

TEST(Conditions, ThoseThatDoNotStandBeforeTheLaunchChangeNothing) {
  const int64_t usual = size_in(kLaunch);
  for (const char* before :
       {"if (n < 20) puts(\"few\");", "if (other < 20)", "if (n < 20 || other)", "if (other) assert(n < 20);",
        "if (n > 20 && other) return;", "if (n > 1 << 24)", "assert(n % 0.5 == 0);"})
    EXPECT_EQ(size_in(before + kLaunch), usual) << before;
}

TEST(Conditions, ASizeThatIsGivenStays) {
  const Traced traced =
      opened(kKernel + "void solve(float* a, int n) { if (n < 50) " + kLaunch + "}", {.arguments = {"n=70"}});
  EXPECT_EQ(number(traced, "n"), 70);
}

TEST(Conditions, APlaceholderForAnArgumentIsNotTheFilesSize) {
  for (const char* leave : {"return 1;", "exit(1);"}) {
    for (const char* size : {"int n = argc - 1;", "int n = 0; if (argc == 3) n = atoi(argv[2]);",
                             "int n = -1; for (int i = 1; i < argc; i += 2) n = atoi(argv[i + 1]);"}) {
      const Traced traced = opened(kKernel + fmt::format(R"(
        int main(int argc, char** argv) {{
          if (argc < 3) {{ puts("usage"); {} }}
          {}
          float* a;
          cudaMalloc(&a, n * 4);
          k<<<1, 256>>>(a, n);
        }})",
                                                         leave, size));
      EXPECT_TRUE(traced.setup.guessed.contains("n")) << leave << size;
      EXPECT_EQ(number(traced, "n"), 256) << leave << size;
    }
  }
}

TEST(Conditions, AQuotientAndARemainderFollowTheGuessesThatTheyComeFrom) {
  const Traced traced = opened(R"(
    __global__ void k(float* a, int model, int heads, int part, int rest) {
      if (threadIdx.x < part) a[blockIdx.x * part + threadIdx.x] = model + heads + rest;
    }
    void solve(float* a, int model, int heads) { k<<<heads, 64>>>(a, model, heads, model / heads, model % heads); })");
  EXPECT_GT(number(traced, "part"), 1);
  EXPECT_EQ(number(traced, "part") * number(traced, "heads"), number(traced, "model"));
  EXPECT_EQ(number(traced, "rest"), 0);
}

TEST(Conditions, EitherOfTwoEqualSizesMayBeGiven) {
  const std::string text =
      R"(__global__ void k(float* a, int n, int first) { if (threadIdx.x < n) a[threadIdx.x] = first; }
      void solve(float* a, int n, int first) { assert(n == first); k<<<1, 64>>>(a, n, first); })";
  EXPECT_EQ(number(opened(text, {.arguments = {"n=41"}}), "first"), 41);
  EXPECT_EQ(number(opened(text, {.arguments = {"first=41"}}), "n"), 41);
  EXPECT_GT(number(opened(text), "n"), 0);  // though the usual guess for the other is 0
}

}  // namespace
}  // namespace warplens::testing
