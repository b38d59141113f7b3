// What `warplens run` says of mistakes in host code.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>

#include "tests/app/program/run_text.h"

namespace warplens::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

// Its argument picks the line that goes wrong.
const std::string kProgram = R"(#include <cassert>
  __global__ void next(const int* in, int* out) { out[threadIdx.x] = in[threadIdx.x + 1]; }
  void deep() { volatile int large[1 << 28]; large[0] = 1; }
  int main(int, char** words) {
    int host[64] = {}, *a, *b, *none = nullptr;
    cudaMalloc(&a, 256), cudaMalloc(&b, 256), cudaMemset(a, 0, 256);
    switch (*words[1]) {
      case 'c': return cudaMemcpy(host, a, 256, cudaMemcpyHostToDevice);
      case 'd': return a[1];
      case 'n': return cudaMalloc((void**)none + 1, 4);
      case 'a': assert(host[0] == 1);
      case 's': deep();
      case 'w': next<<<1, 48>>>(a, b); return cudaMemcpy(host, b, 256, cudaMemcpyDeviceToHost);
      case 'p': next<<<1, 48>>>(a, b); return cudaMemcpy(host, b, 192, cudaMemcpyDeviceToHost);
      case 'i': next<<<1, 48>>>(a, a); return 0;
      case 'm': cudaMallocManaged(&b, 256); next<<<1, 48>>>(a, b); return b[0];
      case 'r': cudaMallocManaged(&a, 256); next<<<1, 48>>>(a, b + 8);
                cudaMemcpy(host, b, 256, cudaMemcpyDeviceToHost); next<<<1, 48>>>(a, b); return 0;
    }
  })";

struct Mistake {
  std::string word;
  int status = 0;
  std::vector<std::string> told;
};

class HostMistakes : public ::testing::TestWithParam<Mistake> {};

TEST_P(HostMistakes, AreNamed) {
  const Finished finished = run_text(kProgram, "-- " + GetParam().word);
  EXPECT_EQ(finished.status, GetParam().status);
  for (const std::string& part : GetParam().told) EXPECT_THAT(finished.error, HasSubstr(part));
  if (GetParam().told.empty()) {
    EXPECT_EQ(finished.error, "");
  }
}

INSTANTIATE_TEST_SUITE_P(
    Run, HostMistakes,
    ::testing::Values(Mistake{"copy", 1, {"The destination comes first (a.cu:8)."}},
                      Mistake{"device", 128 + SIGSEGV, {"a pointer to device memory", "(a.cu:9)."}},
                      Mistake{"null", 128 + SIGSEGV, {"(a.cu:10)."}}, Mistake{"assert", 128 + SIGABRT, {"(a.cu:11)."}},
                      Mistake{"stack", 128 + SIGSEGV, {"stack has overflowed", "(a.cu:3)."}},
                      Mistake{"whole", 0, {"64 bytes of out that nothing has written. 64 / 48 was rounded down"}},
                      Mistake{"part", 0, {}}, Mistake{"rim", 0, {}},
                      Mistake{"in_place", 0, {"the same memory as in and as out"}},
                      Mistake{"managed", 0, {"no wait since the last launch"}}),
    [](const auto& one) { return one.param.word; });

TEST(Run, NamesTheDamageThatKeepsAProgramFromBuilding) {
  const Finished finished = run_text("__global__ void k() {}\nint main() {\n  int n = 4 – 1;\n  k<<1, n>>();\n}");
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.error, AllOf(HasSubstr("a.cu:3: error: – is a dash"), Not(HasSubstr("expected"))));
}

TEST(HostMistakes, ACopyOfRowsLeavesTheirGapsUnwritten) {
  const Finished run = run_text(R"(__global__ void k(int* a) { a[threadIdx.x] += 1; }
    int main() { int h[32] = {}, *a; cudaMalloc(&a, 128);
      cudaMemcpy2D(a, 32, h, 32, 8, 4, cudaMemcpyHostToDevice);  // 8 elements were meant
      k<<<1, 32>>>(a); })");
  EXPECT_THAT(run.error, AllOf(HasSubstr("24 reads of global memory that nothing has written"), HasSubstr("a[2]")));
}

TEST(HostMistakes, ACopysDestructorIsNamedAndALaunchByItsOwnLine) {
  const Finished run = run_text(R"(struct Held { int* d; Held() { cudaMalloc(&d, 4); } ~Held() { cudaFree(d); } };
    __global__ void k(Held held) { *held.d = 1; }
    int main() { Held held; int one; k<<<1, 1>>>(held); cudaMemcpy(&one, held.d, 4, cudaMemcpyDeviceToHost);
      k<<<1, 1, 0, (cudaStream_t)64>>>(held); })");
  EXPECT_THAT(run.error, AllOf(HasSubstr("~Held frees device memory"), HasSubstr("no such stream (a.cu:4)")));
}

}  // namespace
}  // namespace warplens::testing
