// What nvcc takes beyond standard C++20. nvcc 13 compiles each of these; the values are those of GCC's manual.

#include <gmock/gmock.h>

#include "tests/cuda/engines/support.h"

namespace warplens::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Dialect : public EngineTest {
 protected:
  void expect_stores(const std::string& before, const std::string& body, const std::vector<int>& wanted) {
    const std::string text = before + "\n__global__ void k(int* out) {\nint t = threadIdx.x;\n" + body + "\n}";
    const std::string launch = fmt::format("--kernel k --grid 1 --block 1 --buffer out={}:zeros", wanted.size());
    for (const Build build : kBuilds)
      EXPECT_EQ(values_of<int>(trace(setup_of_text(text, launch, build), GetParam()), "out"), wanted) << body;
  }
};
WARPLENS_ON_BOTH_ENGINES(Dialect);

TEST_P(Dialect, CompoundLiterals) {
  expect_stores(R"(struct P { int a, b; __device__ P operator+(P) { return(P){7, 8}; } };
                   __device__ int2 turned(int2 v) { return (int2) {v.y, v.x}; })",
                R"(out[0] = turned((int2){t + 1, 2}).y;
                   P p = t ? (P){0, 0} : (struct P){.a = 3, .b = 4};
                   if (p.a) { out[1] = p.b; }
                   out[2] = ((int[]){5, 6})[t + 1] + (p + p).a;)",
                {1, 4, 13});
}

TEST_P(Dialect, AnAttributeMayFollowItsStruct) {
  expect_stores(
      "struct A { float x, y, z; } __align__(16); typedef struct { short t; int s; } __attribute__((packed)) B;",
      "out[0] = sizeof(A), out[1] = sizeof(B);", {16, 6});
}

TEST_P(Dialect, ConditionsSeeNvccsMacros) {
  expect_stores(R"(#ifndef __device__
    #define __device__
    #endif
    #define NDEBUG
    #include <assert.h>
    __device__ int f() { return 1; })",
                R"(assert(++t == 7);
    #if __BYTE_ORDER__ != __ORDER_BIG_ENDIAN__
    out[0] = t + f();
    #endif)",
                {1});
}

TEST_P(Dialect, DeclarationsThatOnlyLookLikeTheHosts) {
  expect_stores(R"(const int kAll = 6, kTwo = 2; const int kHalf(kAll / 2);
    template <class T> __device__ int f(T) { return 1; }
    template <> int f<float>(float) { return 4; }
    struct Named { std::string name = "x"; static constexpr int kSize = 5; };)",
                "out[0] = kHalf, out[1] = f(1.f), out[2] = Named::kSize;", {3, 4, 5});
  expect_stores("__device__ int g(int a[]); __device__ int h(void); int g(int* b) { return *b; } int h() { return 2; }",
                "out[0] = g(&t) + h();", {2});
}

TEST_P(Dialect, AnOwnOverloadOrVariableLeavesStdAsItIs) {
  expect_stores("using namespace std; __device__ float3 pow(float3 v, float) { return v; }",
                R"(int remove_count = 1;
    out[0] = lround(pow(pow(float3{3}, 1).x, 2.0)), out[1] = remove_count < 2 && 2 > t, out[2] = make_pair(4, 5).second;)",
                {9, 1, 5});
}

TEST_P(Dialect, StatementExpressionsAndTypeof) {
  expect_stores(R"(#define LARGER(a, b) ({ __typeof__(a) x = (a); typeof(b) y = (b); x > y ? x : y; })
                   __device__ int sum(int2 v) { return v.x + v.y; })",
                R"(out[0] = LARGER(++t, 0);
                   out[1] = LARGER(out[0], 5) + out[0];
                   out[2] = ({ int all = 0; for (int i = 0;; ++i) { if (i == 4) break; all += i; } all; }) + ({ t; });
                   ({ if (t) { out[3] = sum({2, 7}); }; });)",
                {1, 6, 7, 9});
}

TEST_P(Dialect, AListOfParametersIsNoLiteral) {
  expect_stores(
      R"(template <class T> struct V { T v; __device__ V(T a) : v(a) {} __device__ operator T*(void) { return &v; } };
                   struct D : V<V<int>> { __device__ D(int n) : V<V<int>>(n) {} };
                   template <class T> __device__ int f(T) { return 1; }
                   template <> __device__ int f<V<int>>(V<int> a) { return *(int*)a; })",
      "out[0] = f(D(t + 8).v);", {8});
}

TEST_P(Dialect, KeywordsWithUnderscoresAndNarrowingBraces) {
  expect_stores("", R"(__asm__ __volatile__("add.s32 %0, %1, 9;" : "=r"(out[0]) : "r"(t));
                       out[1] = dim3{t, t + 2}.y;)",
                {9, 2});
}

TEST_P(Dialect, MinAndMaxAreMacrosOnlyWhereTheyAreMissing) {
  expect_stores("#include <sys/param.h>", "out[0] = MAX(t, 3), out[1] = MIN(t + 4, 5);", {3, 4});
  expect_stores("struct R { int MIN, MAX; __device__ R(int a) : MIN(a), MAX(a + 1) {} };", "out[0] = R(t).MAX;", {1});
}

TEST_P(Dialect, FloatConstantsFollowFromEachOther) {
  expect_stores(R"(#include <math.h>
                   typedef double real;
                   const real L = 10; const int N = 4;
                   const real dx = L / N, dt = 8 * dx * dx;
                   float const HALF = 0.5f;
                   const int UP = ceil(dx), DOWN = floor(-dx), TENTHS = ceil(HALF) / 0.1f;
                   __constant__ float twice = 2 * L;
                   struct Grid { static const float side = 1.5f; const float own = 1; };)",
                R"(const float local = 2;
                   int cells[(int)(L * HALF * local)];
                   out[0] = dt, out[1] = UP, out[2] = DOWN, out[3] = twice, out[4] = 4 * Grid::side;
                   out[5] = sizeof cells / sizeof(int), out[6] = TENTHS;)",
                {50, 3, -3, 20, 6, 10, 10});
}

TEST_P(Dialect, AStructWithADefaultedConstructorIsFilledFromBraces) {
  expect_stores(
      "struct V { int x, y; V() = default; }; struct W { int x; W() = default; __device__ W(int a) : x(2 * a) {} };",
      "V v = {t, 5}; W w{4}, zero{}; out[0] = v.y, out[1] = w.x + zero.x;", {5, 8});
}

TEST_P(Dialect, Int64IsLongWhereThatIsNeeded) {
  expect_stores("#include <algorithm>\n#include <cstdint>", "out[0] = std::max(size_t(t), uint64_t(6));", {6});
}

// The sizes are those of Microsoft's list of Windows data types.
TEST_P(Dialect, MicrosoftsNames) {
  expect_stores("#include <windows.h>\n__device__ __forceinline BOOL is_set(DWORD d) { return d ? TRUE : FALSE; }",
                R"(const BYTE three[3] = {};
                   out[0] = __min(t + 4, 2), out[1] = __max(t + 4, 2), out[2] = _countof(three), out[3] = is_set(t + 9);
                   out[4] = sizeof(WORD), out[5] = sizeof(LONG), out[6] = sizeof(unsigned __int64), out[7] = BYTE(t - 1);)",
                {2, 4, 3, 1, 2, 4, 8, 255});
}

TEST_P(Dialect, AFilesOwnNamesComeBeforeMicrosofts) {
  expect_stores("typedef unsigned long long WORD;\nenum BOOL { FALSE = 5, TRUE };\n#define LONG long",
                "out[0] = sizeof(WORD), out[1] = TRUE, out[2] = sizeof(LONG);", {8, 6, 8});
}

// The values are those of CUB 2's and Thrust 2's manuals.
TEST_P(Dialect, NamesThatCubAndThrustHaveDropped) {
  expect_stores(R"(#include <cub/cub.cuh>
                   struct Max { static const int own = 8; };
                   struct Twice : thrust::unary_function<int, int> {
                     __device__ result_type operator()(argument_type a) const { return 2 * a; }
                   };)",
                R"(__shared__ cub::BlockReduce<int, 1>::TempStorage room;
                   int three[] = {4 + t, 9, 2};
                   out[0] = cub::BlockReduce<int, 1>(room).Reduce(three, cub::Max()) + Max::own;
                   cub::CTA_SYNC();
                   out[1] = cub::Min()(t + 5, 3) + cub::Sum{}(10, 20) + cub::Inequality()(t, 1) + cub::LaneId();
                   out[2] = cub::DivideAndRoundUp(t + 7, 3) + CUB_MAX(t, 10);
                   cub::CountingInputIterator<int> from(5);
                   out[3] = cub::TransformInputIterator<int, Twice, decltype(from)>(from, Twice())[t + 2];
                   out[4] = 2 * thrust::identity<int>()(t + 2.5f) + thrust::identity<>()(2);)",
                {17, 34, 13, 14, 6});
}

TEST_P(Dialect, ConstantsOfSixteenBitsAndOfStd) {
  expect_stores("#include <numbers>",
                R"(out[0] = float(CUDART_MAX_NORMAL_FP16) + t, out[1] = float(CUDART_ONE_FP16) + float(CUDART_ONE_BF16);
                   out[2] = isinf(float(CUDART_INF_FP16) + t) && isinf(float(CUDART_INF_BF16) + t);
                   out[3] = 1000 * std::numbers::pi_v<float>, out[4] = std::lerp(10.f, 20.f, t + 0.5f);)",
                {65504, 2, 1, 3141, 15});
}

TEST_P(Dialect, CubsSmallParts) {
  expect_stores("#include <cub/cub.cuh>\nusing namespace cub;",
                R"(ThreadStore<STORE_CG>(out, Log2<32>::VALUE + t);
                   out[1] = ThreadLoad<LOAD_CG>(out) + ShuffleIndex<32>(t + 2, 0, 1) + Sum()(10, 20);)",
                {5, 37});
}

TEST_P(Dialect, NamesHaveAnyLetters) {
  const char* text = R"(template <class Число> __global__ void 复制(Число* ρ, int año, int a$) {
    __shared__ int Δ[2];
    Δ[threadIdx.x] = año + a$;
    ρ[threadIdx.x] = Δ[threadIdx.x];
  })";
  for (const Build build : kBuilds) {
    const analysis::Run run = trace(
        setup_of_text(text, "--kernel 复制<int> --block 2 --arg año=2 --arg a$=1 --buffer ρ=año", build), GetParam());
    EXPECT_THAT(values_of<int>(run, "ρ"), ElementsAre(3, 3));
    EXPECT_THAT(run.code().regions, ::testing::Contains(::testing::Field(&Region::name, "Δ")));
  }
}

TEST(DialectErrors, KeepTheUsersNames) {
  const app::Setup setup = setup_of_text("__global__ void k(int* a) { *a = größe; }", "");
  EXPECT_THAT(Bench().ask({.setup = setup, .engine = app::EngineChoice::kCpu}).answer.refusal,
              HasSubstr("\"größe\" is undefined"));
}

}  // namespace
}  // namespace warplens::testing
