#include "tests/cuda/source/support.h"

namespace warplens::source {
namespace {

using testing::Contains;
using testing::ElementsAre;

const std::string kApply =
    "template <class F, class T> __global__ void k(F f, T* a) { a[threadIdx.x] = f(a[threadIdx.x]); }\n";

std::vector<std::string> arguments_with(const std::string& statements) {
  std::vector<std::string> names;
  const Signature signature = compiled(kApply + "int main(int count) { float* d;" + statements + "}").signature;
  names.reserve(signature.arguments.size());
  for (const Argument& argument : signature.arguments) names.push_back(argument.name + ':' + argument.type.name);
  return names;
}

TEST(Lambdas, EachMakesAnInstance) {
  EXPECT_THAT(kernel_names(kApply + R"(
    template <class T> void halve(T* d) { k<<<1, 8>>>([] __device__(T x) -> T { return x / 2; }, d); }
    int main() {
      float* d;
      int* whole;
      auto square = [] __host__ __device__(const auto& x) { return x * x; };
      k<<<1, 8>>>(square, d);
      k<<<1, 8>>>([] __device__(int x) { return -x; }, whole);
      halve(d);
    })"),
              ElementsAre("k<lambda_1<float>,float>", "k<square_lambda,float>", "k<lambda_2,int>"));
}

TEST(Lambdas, WhatTheyCaptureBecomesArguments) {
  EXPECT_THAT(arguments_with(R"(
    const int kSide = 4; short low = 1, *table; double unused = 0;
    for (int i = 0; i < 3; ++i) unused += i;
    k<<<1, 8>>>([=] __device__(float x) { int i = x; return table[i % kSide] + low + count; }, d);)"),
              ElementsAre("f.count:int", "f.low:short", "f.table:short", "a:float"));
  EXPECT_THAT(arguments_with(R"(
    auto step = count / 2.0;
    auto scale = [step] __device__(float x) { return x * step; };
    k<<<1, 8>>>([scale] __device__(float x) { return scale(scale(x)); }, d);)"),
              ElementsAre("f.scale.step:double", "a:float"));
}

TEST(Lambdas, CaptureWhatIsInReach) {
  EXPECT_THAT(arguments_with(R"(
    for (int s = 0; s < 2; ++s) { const int far = s; char b; }
    for (short far = 0; far < 2; ++far) count += far;
    float s = 0.5f; double far = 3, b = 1; int j = 2;
    k<<<1, 8>>>([=] __device__(float x) { float a = 1, b = 2; for (int j = 0; j < 2; ++j) x += a; return x * s + far + b + j; }, d);)"),
              ElementsAre("f.s:float", "f.far:double", "f.j:int", "a:float"));
  EXPECT_THAT(kernel_names(kApply + R"(void go(const int n, const float* x, float y[]) {
    for (int r = 0; r < 2; ++r) k<<<1, 8>>>([=] __device__(float v) { int i = n; float w = x[i]; return v + w + y[r]; }, y); })"),
              ElementsAre("k<lambda_1,float>"));
}

TEST(Lambdas, EachHasItsOwnLaunch) {
  Unit unit(input_of(kApply + R"(int main() { float* d;
    { auto f = [] __device__(float x) { return x; }; k<<<1, 8>>>(f, d); }
    { auto f = [] __device__(float x) { return -x; }; k<<<1, 16>>>(f, d); } })"));
  const Signature& second = unit.compile(unit.kernels().at(1).name, Build::kWritten).signature;
  EXPECT_EQ(unit.host_launch(second).value_or(HostLaunch{}).block[0], "16");
}

TEST(Lambdas, AnErrorInOneHasItsLineAndBlocksNoOtherKernel) {
  Unit unit(input_of(kApply + "int main() { float* d;\n k<<<1, 8>>>([] __device__(float x) {\n return y; }, d); }\n"
                              "__global__ void other() {}"));
  EXPECT_TRUE(unit.kernels().at(0).is_broken);
  EXPECT_FALSE(unit.kernels().at(1).is_broken);
  EXPECT_THAT([&] { unit.compile("k", Build::kWritten); },
              testing::Throws<CompileError>(
                  testing::Field(&CompileError::diagnostics, Contains(is_at("test.cu", 4, "\"y\" is undefined")))));
}

TEST(Lambdas, ABrokenOneThatNoKernelTakesBlocksNothing) {
  EXPECT_THAT(kernel_names("__global__ void k() {}\nint main() { sort(v, [] __device__(Unknown x) { return y; }); }"),
              ElementsAre("k"));
}

TEST(Lambdas, OneInDeviceCodeMaySaySo) {
  EXPECT_THAT(kernel_names("__global__ void k(int* a) { *a = [] __device__(int x) { return x + 1; }(*a); }"),
              ElementsAre("k"));
}

}  // namespace
}  // namespace warplens::source
