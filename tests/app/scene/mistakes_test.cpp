// What learners get wrong, as a file shows it that is only opened.

#include "tests/app/scene/opened.h"

namespace warplens::testing {
namespace {

using analysis::Finding;
using analysis::Severity;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

// Its code starts on line 2.
std::vector<Finding> found_in(const std::string& code) {
  return opened("__global__ void k(const float* in, float* out, int n) { int i = threadIdx.x;\n" + code + "}",
                {.grid = "1", .block = "8", .arguments = {"n=4"}, .buffers = {"in=32", "out=8"}})
      .insight.found;
}

TEST(UnsetVariables, AreFoundOnTheLineThatComputesWithThem) {
  for (const char* code :
       {"float sum;\n for (int j = 0; j < n; ++j) sum += in[i * n + j];\n out[i] = sum;",
        "float most;\n for (int j = 0; j < n; ++j) if (in[j] > most) most = in[j];\n out[i] = most;",
        "float sum;\n for (int j = 0; j < n; ++j) sum += in[j] * 0.5;\n out[i] = sum;",
        "int count;\n for (int j = 0; j < n; ++j) { if (in[j] >= 0) ++count; }\n out[i] = count;",
        "for (int j = 0; j < 2; ++j) { float sum;\n for (int m = 0; m < n; ++m) sum += in[m];\n out[i] = sum; }"}) {
    const std::vector<Finding> found = found_in(code);
    ASSERT_EQ(found.size(), 1) << code;
    EXPECT_EQ(found[0].kind, "uninitialized-read");
    EXPECT_EQ(found[0].severity, Severity::kError);
    EXPECT_EQ(found[0].location.line, 3) << code;
  }
}

TEST(UnsetVariables, OneThatMayHaveBeenSetIsNone) {
  for (const char* code :
       {"float x; if (i > 0) x = in[i]; __syncthreads(); if (i > 0) out[i] = x + 1;",
        "float last; for (int j = 0; j < n; ++j) { if (j > 0) out[i] += last; last = in[j]; }",
        "float sum; for (int j = 0; j < n; ++j) sum = j == 0 ? in[j] : sum + in[j]; out[i] = sum;",
        "float x; if (i == 0) x = in[0]; out[i] = __shfl_sync(0xff, x, 0) * 2;",
        "uchar4 c; c.x = i; uchar4 d = c; ((uchar4*)out)[i] = d;",
        "float2 v; v.x = in[i]; float2 w = v; out[i] = w.x + 1;", "float s, c; sincosf(in[i], &s, &c); out[i] = s * c;",
        "float sum; if (n > 100) for (int j = 0; j < n; ++j) out[i] = sum += in[j];"})
    EXPECT_THAT(found_in(code), IsEmpty()) << code;
}

const std::string kCopy = R"(
  __global__ void copy(const float* in, float* out, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = in[i];
  })";

std::string message_with(const std::string& bytes, const std::string& launch = "4, 32") {
  const Traced traced = opened(kCopy + "int main() { int n = 100; float *a, *b; cudaMalloc(&a, n * sizeof(float));" +
                               "cudaMalloc(&b, " + bytes + "); copy<<<" + launch + ">>>(a, b, n); }");
  return traced.insight.found.at(0).message;
}

TEST(Mistakes, AnOverrunNamesAMissingSizeof) {
  EXPECT_THAT(message_with("n"), HasSubstr("is a sizeof missing?"));
  EXPECT_THAT(message_with("sizeof(b)"), HasSubstr("the sizeof of a pointer?"));
  EXPECT_THAT(message_with("(n - 1) * sizeof(float)"), Not(HasSubstr("sizeof")));
  EXPECT_THAT(message_with("n / 2 * sizeof(float)"), Not(HasSubstr("sizeof")));
}

TEST(Mistakes, ARefusedLaunchIsNamedWithItsLine) {
  for (const char* launch : {"n / 256, 256", "1, 2048", "dim3(4, 1, 0), 32", "4, dim3(32, 0, 0)"}) {
    EXPECT_THAT([&] { message_with("400", launch); },
                ::testing::ThrowsMessage<Error>(AllOf(HasSubstr("The file launches copy<<<"), HasSubstr("(a.cu:5)"))))
        << launch;
  }
}

TEST(Mistakes, AnAssertOnContentsThatWereNotReadIsAWarning) {
  const std::string text = R"(
    __global__ void init(int* a) { a[threadIdx.x] = 1000; }
    __global__ void k(int* a) { assert(a[threadIdx.x] == 1000); }
    int main() { int* a; cudaMalloc(&a, 128); )";
  const Finding unread = opened(text + "init<<<1, 32>>>(a); k<<<1, 32>>>(a); }").insight.found.at(0);
  EXPECT_EQ(unread.severity, Severity::kWarning);
  EXPECT_THAT(unread.message, HasSubstr("The contents of a are random here"));
  EXPECT_EQ(opened(text + "cudaMemset(a, 0, 128); k<<<1, 32>>>(a); }").insight.found.at(0).severity, Severity::kError);
}

TEST(Mistakes, AnAssertOnAnythingElseStaysAnError) {
  const Traced traced = opened(R"(
    __global__ void k(int* a, int n) { const int v = a[threadIdx.x]; assert(threadIdx.x < n); a[threadIdx.x] = v + 1; }
    int main() { int* a; cudaMalloc(&a, 128); load(a); k<<<1, 32>>>(a, 20); })");
  EXPECT_EQ(traced.insight.found.at(0).severity, Severity::kError);
}

TEST(Mistakes, AnEarlierKernelMayHaveChangedAManagedVariable) {
  const Traced traced = opened(R"(
    __managed__ int place[32], last;
    __global__ void init() { place[threadIdx.x] = last = 0; }
    __global__ void k(const int* a) { printf("%d", a[place[threadIdx.x]] + a[last]); }
    int main() {
      for (int i = 0; i < 32; ++i) place[i] = -1;
      last = -1;
      int* a; cudaMalloc(&a, 128);
      init<<<1, 32>>>(); k<<<1, 32>>>(a);
    })");
  EXPECT_THAT(traced.insight.found, IsEmpty());
}

TEST(Mistakes, WhatTheHostStoresInManagedVariablesReachesTheKernel) {
  const Traced traced = opened(R"(
    __managed__ int n = 3, a[100];
    __global__ void k(const int* b) { printf("%d %d %d", n, a[5], *b); }
    int main() {
      n = 100;
      for (int i = 0; i < n; ++i) a[i] = 2 * i;
      int* b; cudaMalloc(&b, sizeof(int)); cudaMemset(b, 0x7f, sizeof(int));
      k<<<1, 1>>>(b);
    })");
  EXPECT_EQ(traced.run().trace.output, fmt::format("100 10 {}", 0x7f7f7f7f));
}

}  // namespace
}  // namespace warplens::testing
