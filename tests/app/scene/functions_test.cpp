// Parameters that point to functions.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/app/scene/opened.h"

namespace warplens::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::ThrowsMessage;

const std::string kOperations = "tests/data/programs/operations.cu";

std::vector<int> results(const Traced& traced) {
  return traced.run().arena->read_array<int>(traced.run().trace.layout.regions.at(0).values, 4);
}

TEST(FunctionArguments, AreTheFilesOrTheOnesGiven) {
  for (const char* code : {"written", "optimized"}) {
    const Traced own = trace({.input = kOperations, .code = code});
    EXPECT_THAT(results(own), ElementsAre(0, 3, 6, 9)) << code;
    EXPECT_THAT(own.setup.guessed, IsEmpty());
    expect_exact_cover(own);
    EXPECT_THAT(results(trace({.input = kOperations, .code = code, .arguments = {"operation=add"}})),
                ElementsAre(3, 4, 5, 6));
  }
}

TEST(FunctionArguments, OneOfAnotherTypeIsRefused) {
  const auto with_mean = [] { trace({.input = kOperations, .arguments = {"operation=mean"}}); };
  EXPECT_THAT(with_mean, ThrowsMessage<Error>(HasSubstr("The file offers: add, multiply.")));
}

TEST(FunctionArguments, TheFirstIsTheGuessAlsoInAStruct) {
  const Traced traced = opened(R"(
    namespace ops { __device__ int twice(int a) { return 2 * a; } __device__ int negate(int a) { return -a; } }
    __device__ int (*table[])(int) = {ops::twice, ops::negate};
    struct Job { int* out; int (*f)(int); };
    __global__ void apply(Job job) { job.out[threadIdx.x] = job.f(threadIdx.x); })");
  EXPECT_EQ(traced.setup.arguments.at("job.f"), "ops::twice");
  EXPECT_THAT(traced.setup.guessed, Contains("job.f"));
  EXPECT_THAT(results(traced), ElementsAre(0, 2, 4, 6));
}

TEST(FunctionArguments, AScriptMayStillGiveThemAsBuffers) {
  EXPECT_THAT(results(trace({.input = kOperations, .buffers = {"operation=1"}})), ElementsAre(0, 3, 6, 9));
}

std::string passing(const std::string& statements) {
  return R"(
    template <int N> __device__ int times(int a) { return N * a; }
    __device__ int next(int a) { return a + 1; }
    __device__ int (*two)(int) = times<2>, (*five)(int) = times<5>, (*plus)(int) = next, (*moved)(int) = next;
    __global__ void apply(int* out, int (*f)(int)) { out[threadIdx.x] = f(threadIdx.x); }
    __managed__ int (*shared)(int) = next;
    __global__ void init() { moved = times<2>; }
    int main() { int *out, (*f)(int); cudaMalloc(&out, 16); )" +
         statements + "; apply<<<1, 4>>>(out, f); }";
}

TEST(FunctionArguments, OnlyAnAddressFromTheDeviceLeadsToAFunction) {
  for (const char* mistake : {"f = next", "f = plus", "f = nullptr"})
    EXPECT_THAT(opened(passing(mistake)).insight.found.at(0).message, HasSubstr("pointer to no function")) << mistake;
}

TEST(FunctionArguments, OneThatTheReaderCannotTellIsAGuess) {
  EXPECT_THAT(opened(passing("cudaMemcpyFromSymbol(&f, plus, 8)")).setup.guessed, ElementsAre("kernel"));
  EXPECT_THAT(results(opened(passing("f = shared"))), ElementsAre(1, 2, 3, 4));
  for (const char* copy : {"cudaMemcpyFromSymbol(&f, five, 8)", "init<<<1, 1>>>(); cudaMemcpyFromSymbol(&f, moved, 8)"})
    EXPECT_THAT(opened(passing(copy)).setup.guessed, Contains("f")) << copy;
  EXPECT_THAT(results(opened(passing(""), {.arguments = {"f=times<5>"}})), ElementsAre(0, 5, 10, 15));
}

}  // namespace
}  // namespace warplens::testing
