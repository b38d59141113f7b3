#include "tests/cuda/source/support.h"

namespace warplens::source {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;

auto is_kernel(const std::string& name, uint32_t first_line, uint32_t last_line, bool is_guessed) {
  return FieldsAre(name, "test.cu", first_line, last_line, is_guessed, testing::_, false, false, testing::_, false);
}

TEST(Kernels, TakeTheirTypesFromAMethodsVariablesToo) {
  EXPECT_THAT(kernel_names(R"(template <class T> __global__ void k(T* a) { *a = 1; }
    struct Job {
      void other(float* a) {}
      void one(double* __restrict a) { k<<<1, 1>>>(a); }
      void two() { short *b, *a; k<<<1, 1>>>(a); }
    };)"),
              ElementsAre("k<double>", "k<short>"));
}

TEST(Kernels, AreTheDefinitionsThatAreCompiled) {
  Unit unit(input_of(R"(__global__ void later(int*);
    #if 0
    __global__ void hidden() {}
    #endif
    // __global__ void commented() {}
    static __global__ void __launch_bounds__(128, 2) bounded() {
    }
    namespace a { namespace b { __global__ void inner() {} } }
    namespace { void __global__ unnamed() {} }
    extern "C" __global__ void plain() {}
    #define MAKE(T) __global__ void fill_##T(T* p) { *p = 1; } void run_##T() { std::puts(""); }
    MAKE(int) MAKE(float)
    __global__ void later(int*) {})"));
  EXPECT_THAT(unit.kernels(), ElementsAre(is_kernel("bounded", 6, 7, false), is_kernel("a::b::inner", 8, 8, false),
                                          is_kernel("unnamed", 9, 9, false), is_kernel("plain", 10, 10, false),
                                          is_kernel("fill_int", 12, 12, false), is_kernel("fill_float", 12, 12, false),
                                          is_kernel("later", 13, 13, false)));
  for (const Kernel& kernel : unit.kernels()) {
    const Signature& signature = unit.compile(kernel.name, Build::kWritten).signature;
    EXPECT_EQ(signature.kernel, kernel.name);
    EXPECT_THAT(unit.compile(kernel.name, Build::kOptimized).ptx, HasSubstr(".entry " + signature.entry + "("));
  }
  EXPECT_EQ(unit.compile("plain", Build::kWritten).signature.entry, "plain");
  EXPECT_EQ(unit.compile("inner", Build::kWritten).signature.entry, "_ZN1a1b5innerEv");
}

TEST(Kernels, MayBeNone) {
  EXPECT_THAT(kernel_names(""), IsEmpty());
  EXPECT_THAT(kernel_names("int main() {}"), IsEmpty());
}

TEST(Kernels, ThatAreOverloadedAreNamedByTheirParameters) {
  const std::string text =
      "__global__ void add(const float* __restrict__ a, int n) {}\n__global__ void add(unsigned int a[]) {}";
  EXPECT_THAT(kernel_names(text), ElementsAre("add(float*,int)", "add(unsigned int[])"));
  Unit unit(input_of(text));
  EXPECT_EQ(unit.compile("add(float *, int)", Build::kWritten).signature.entry, "_Z3addPKfi");
  EXPECT_THAT([&] { unit.compile("add", Build::kWritten); }, testing::ThrowsMessage<Error>(HasSubstr("more than one")));
}

TEST(Kernels, ThatAreUnknownAreAnErrorThatListsTheRest) {
  Unit unit(input_of("__global__ void a() {}\n__global__ void b() {}"));
  for (const char* name : {"c", "", "a<1>", "<", "a("}) {
    EXPECT_THAT([&] { unit.compile(name, Build::kWritten); }, testing::ThrowsMessage<Error>(HasSubstr(": a, b")));
  }
}

const char* const kFill = "template <class T, int N> __global__ void fill(T* p) { *p = T(N); }\n";

TEST(Templates, AreListedAsTheFileNamesThem) {
  EXPECT_THAT(
      kernel_names(std::string(kFill) + R"(
    #define SIZE (4 * 8)
    const int kWide = 2 * SIZE;
    template __global__ void fill<unsigned int, 1>(unsigned int*);
    template <> __global__ void fill<char, 2>(char*) {}
    int main() {
      fill<float, SIZE><<<1, 1>>>(0);
      fill < float,32 > <<<1, 1>>>(0);
      { const int n = kWide + 1; using Real = double; fill<Real, n * 2><<<1, 1>>>(0); }
      { const int n = 5; fill<short, n><<<1, 1>>>(0); }
    })"),
      ElementsAre("fill<unsigned int,1>", "fill<char,2>", "fill<float,32>", "fill<double,130>", "fill<short,5>"));
}

TEST(Templates, AreFollowedThroughHostTemplates) {
  EXPECT_THAT(kernel_names(std::string(kFill) + R"(
    template <class T, int N = 8> void launch(T* p) { fill<T, N / 2><<<1, 1>>>(p); }
    int main() { double *a, *b; launch<int, 64>(0); launch(b); })"),
              ElementsAre("fill<int,32>", "fill<double,4>"));
}

TEST(Templates, AreFollowedThroughMemberTemplates) {
  EXPECT_THAT(kernel_names(R"(template <class T, int kBlock> __global__ void k(T* a) { *a = kBlock; }
    struct Runner {
      static constexpr int kThreads = 64;
      template <class T> static void go(T* a) { k<T, kThreads><<<1, 1>>>(a); }
      template <int kSize> void with(short* a) { k<short, kSize><<<1, 1>>>(a); }
    };
    int main() { double* d; Runner::go(d); Runner().with<8>(nullptr); })"),
              ElementsAre("k<double,64>", "k<short,8>"));
}

TEST(Templates, TakeTypesFromALaunchsArguments) {
  EXPECT_THAT(kernel_names(R"(
    template <typename T> __global__ void zero(int n, T* p) { p[n] = 0; }
    int main() { unsigned char* bytes; zero<<<1, 1>>>(3, bytes); })"),
              ElementsAre("zero<unsigned char>"));
}

TEST(Templates, TakeTheUsersTypesAndNestedLists) {
  EXPECT_THAT(kernel_names(R"(
    namespace n { template <class T> struct Box { T v; };
                  template <class B> __global__ void open(B* b) { b->v = 1; }
                  void run() { open<Box<int>><<<1, 1>>>(0); } })"),
              ElementsAre("n::open<Box<int>>"));
}

TEST(Templates, TakeWhatAFunctionsOwnDirectiveBringsIn) {
  EXPECT_THAT(kernel_names(std::string(kFill) + R"(
    namespace course { using Real = double; constexpr int kWide = 6; }
    int main() { using namespace course; fill<Real, kWide><<<1, 1>>>(0); })"),
              ElementsAre("fill<course::Real,6>"));
}

TEST(Templates, WithAMisspeltFirstTypeAreAnError) {
  for (const std::string head : {"<typname T> __global__ void k(T* p)", "<int T> __global__ void k(T* p)",
                                 "<class T> __global__ void k(U* p)", "<class T> __global__ void k(T::U* p)"}) {
    EXPECT_THAT(errors_of(input_of("template " + head + " {}\nvoid f() { k<float><<<1, 1>>>(0); }")),
                ::testing::Contains(is_at("test.cu", 1, "")))
        << head;
  }
}

TEST(Templates, LeaveOutInstancesThatDoNotCompile) {
  EXPECT_THAT(
      kernel_names(std::string(kFill) + "void f(int n) { fill<int, n><<<1, 1>>>(0); fill<int, 3><<<1, 1>>>(0); }"),
      ElementsAre("fill<int,3>"));
}

TEST(Templates, AreGuessedWhereNothingNamesThem) {
  Unit unit(input_of(R"(template <class T, int BLOCK, int TILE, bool kFast> __global__ void a(T* p) {}
    template <class T> __global__ void b(T* p) { *p <<= 1; }
    template <int BLOCK> __global__ void c() { __shared__ float s[BLOCK][BLOCK]; })"));
  EXPECT_THAT(unit.kernels(), ElementsAre(is_kernel("a<float,256,16,false>", 1, 1, true),
                                          is_kernel("b<int>", 2, 2, true), is_kernel("c<16>", 3, 3, true)));
}

TEST(Templates, TakeTypesWhereAConceptNamesThem) {
  const std::string kernel = R"(template <class T> concept Small = sizeof(T) <= 4;
    template <Small T, size_t N> __global__ void k(const T* in, T* out) { out[N] = *in; })";
  EXPECT_THAT(kernel_names(kernel), ElementsAre("k<float,32>"));
  EXPECT_THAT(kernel_names(kernel + "template <Small T> void run(T* p) { k<T, 2><<<1, 1>>>(p, p); }"
                                    "int main() { short* p; run(p); }"),
              ElementsAre("k<short,2>"));
}

TEST(Templates, TakeAFunctorThatFitsWhereTheyCallOne) {
  EXPECT_THAT(kernel_names(R"(
    struct Twice { __device__ float operator()(float a) const { return 2 * a; } };
    namespace ops { template <class T> struct Sum { __device__ T operator()(T a, T b) const { return a + b; } }; }
    template <class T, class F> __global__ void map(T* p, F f) { *p = f(T(1)); }
    template <class Op, class T> __global__ void fold(T* p) { *p = Op{}(p[0], p[1]); })"),
              ElementsAre("map<float,Twice>", "fold<ops::Sum<float>,float>"));
}

TEST(Templates, CompileAsTheUserTypesThem) {
  Unit unit(input_of(std::string(kFill) + "#define WIDE 9\nvoid f() { fill<int, 3><<<1, 1>>>(0); }"));
  const Compiled& typed = unit.compile(" fill < double , 7 > ", Build::kWritten);
  EXPECT_EQ(typed.signature.kernel, "fill<double,7>");
  EXPECT_EQ(typed.signature.entry, "_Z4fillIdLi7EEvPT_");
  EXPECT_EQ(&typed, &unit.compile("fill<double,7>", Build::kWritten));
  EXPECT_EQ(unit.compile("fill", Build::kWritten).signature.kernel, "fill<int,3>");
  EXPECT_EQ(unit.compile("fill<uint8_t,WIDE>", Build::kWritten).signature.entry, "_Z4fillIhLi9EEvPT_");
  EXPECT_THROW(unit.compile("fill<1,2,3>", Build::kWritten), CompileError);
  EXPECT_THROW(unit.compile("fill<1,2,3>", Build::kWritten), CompileError);
}

TEST(Templates, WithAnErrorForEveryArgumentAreAnError) {
  EXPECT_THAT(errors_of(input_of("template <class T> __global__ void k(T* p) {\np->absent = 1; }\n"
                                 "void f() { k<float><<<1, 1>>>(0); }")),
              ElementsAre(is_at("test.cu", 2, "")));
}

TEST(Resources, ComeFromTheOptimizedBuildForTheCard) {
  Unit unit(input_of(R"(
    __global__ void none() {}
    __global__ void k(float* p) {
      __shared__ float s[__CUDA_ARCH__ >= 900 ? 300 : 100];
      s[threadIdx.x] = *p;
      __syncthreads();
      *p = s[threadIdx.y];
    })"));
  EXPECT_THAT(unit.resources("k", 86), FieldsAre(testing::AllOf(testing::Ge(4), testing::Le(32)), 400, 86));
  EXPECT_EQ(unit.resources("k", 90).static_shared_bytes, 1200U);
  EXPECT_EQ(unit.resources("none", 90).static_shared_bytes, 0U);
  EXPECT_EQ(unit.resources("k", 52).architecture, 75U);
  EXPECT_EQ(unit.resources("k", 91).architecture, 90U);
}

}  // namespace
}  // namespace warplens::source
