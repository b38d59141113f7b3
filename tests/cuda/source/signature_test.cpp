#include <thread>

#include "cuda/source/dwarf.h"
#include "tests/cuda/source/support.h"

namespace warplens::source {
namespace {

using enum Scalar;
using testing::_;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::UnorderedElementsAre;

using Shape = std::vector<uint64_t>;

DataType number(std::string name, uint32_t bytes, Scalar scalar) { return {std::move(name), bytes, {{"", 0, scalar}}}; }

const DataType kFloat = number("float", 4, kF32);
const DataType kInt = number("int", 4, kI32);

std::vector<DataType> argument_types(std::string text) {
  std::vector<DataType> types;
  for (const Argument& argument : compiled(std::move(text)).signature.arguments) types.push_back(argument.type);
  return types;
}

auto is_variable(const std::string& name, const DataType& type, const Shape& shape) {
  return FieldsAre(_, name, type, shape);
}

TEST(Arguments, HaveNamesPlacesAndShapes) {
  EXPECT_THAT(compiled(R"(typedef float Real; typedef const Real* Input;
    __global__ void k(Input __restrict__ in, float* const out, const int n, int, const float grid[][4][8]) {})")
                  .signature.arguments,
              ElementsAre(Argument{"in", 0, 0, true, true, kFloat}, Argument{"out", 1, 0, true, false, kFloat},
                          Argument{"n", 2, 0, false, false, kInt}, Argument{"arg3", 3, 0, false, false, kInt},
                          Argument{"grid", 4, 0, true, true, kFloat, {4, 8}}));
}

TEST(Arguments, CoverEveryScalar) {
  EXPECT_THAT(argument_types(R"(enum class Mode : short { kA };
    __global__ void k(bool, char, uint8_t, unsigned short, unsigned, long long, size_t, half, __nv_bfloat16*, double,
                      Mode) {})"),
              ElementsAre(number("bool", 1, kBool), number("char", 1, kI8), number("unsigned char", 1, kU8),
                          number("unsigned short", 2, kU16), number("unsigned int", 4, kU32),
                          number("long long", 8, kI64), number("unsigned long", 8, kU64), number("__half", 2, kF16),
                          number("__nv_bfloat16", 2, kBF16), number("double", 8, kF64), number("Mode", 2, kI16)));
}

TEST(Arguments, PointToBytesOrToPointers) {
  EXPECT_THAT(argument_types("struct Opaque;\n__global__ void k(const void* raw, float** rows, Opaque* handle) {}"),
              ElementsAre(number("void", 1, kU8), DataType{"float*", 8, {}}, number("float", 4, kF32),
                          DataType{"Opaque", 1, {}}));
}

TEST(Arguments, PointToStructsFlattenedToNumbers) {
  EXPECT_THAT(argument_types(R"(
    struct Base { char tag; };
    struct Body : Base { float2 at; Body* next; short m[2]; union { int whole; float real; }; int bits : 3; };
    template <class T> struct Box { T v; };
    __global__ void k(Body* bodies, uchar3* pixels, Box<int>* never_used) {})"),
              ElementsAre(DataType{"Body",
                                   40,
                                   {{"tag", 0, kI8},
                                    {"at.x", 8, kF32},
                                    {"at.y", 12, kF32},
                                    {"m[0]", 24, kI16},
                                    {"m[1]", 26, kI16},
                                    {"whole", 28, kI32}}},
                          DataType{"uchar3", 3, {{"x", 0, kU8}, {"y", 1, kU8}, {"z", 2, kU8}}},
                          DataType{"Box<int>", 4, {{"v", 0, kI32}}}));
}

TEST(Arguments, OfHugeStructsKeepTheirFirstFields) {
  const DataType type = argument_types("struct Big { float v[1000000]; };\n__global__ void k(Big* p) {}").at(0);
  EXPECT_EQ(type.bytes, 4'000'000U);
  ASSERT_EQ(type.fields.size(), 64U);
  EXPECT_EQ(type.fields[63], (Field{"v[63]", 252, kF32}));
}

TEST(Arguments, ComeFromStructsPassedByValue) {
  EXPECT_THAT(
      compiled(R"(typedef struct { int width; const float* elements; } Matrix; struct Empty {};
    __global__ void k(Empty e, Matrix m, int2 at) {})")
          .signature.arguments,
      ElementsAre(Argument{"m.width", 1, 0, false, false, kInt}, Argument{"m.elements", 1, 8, true, true, kFloat},
                  Argument{"at.x", 2, 0, false, false, kInt}, Argument{"at.y", 2, 4, false, false, kInt}));
}

TEST(Variables, AreThoseOfEverySpace) {
  EXPECT_THAT(compiled(R"(
    const int kPlain = 3;
    __constant__ float mask[kPlain][5];
    namespace n { __device__ int counter; }
    __managed__ float total;
    __device__ const int table[] = {1, 2};
    __shared__ int outside[6];
    __global__ void k(int i) {
      static __device__ int calls[2];
      extern __shared__ float dynamic[];
      printf("%d", calls[i]++);
      total = mask[i][0] + n::counter + table[i] + outside[i] + dynamic[i] + kPlain;
    })")
                  .signature.variables,
              UnorderedElementsAre(Variable{"mask", "mask", kFloat, {3, 5}},
                                   Variable{"_ZN1n7counterE", "counter", kInt}, is_variable("total", kFloat, {}),
                                   is_variable("table", kInt, {2}), is_variable("outside", kInt, {6}),
                                   is_variable("calls", kInt, {2}), is_variable("dynamic", kFloat, {})));
}

TEST(Variables, InSharedMemoryKeepShapesThatMacrosAndTemplatesGive) {
  Unit unit(input_of(R"(
    #define TILE 16
    #define DECLARE(name) __shared__ __align__(16) volatile int name[TILE / 8][3]
    template <int N> __device__ __forceinline__ int part(int i) { static __shared__ int s[N][6 / N]; return s[i][0]; }
    template <class T, int N> __global__ void k(T* p, int i) {
      __shared__ T tile[TILE][N + 1], one;
      DECLARE(made);
      { __shared__ int twin[2][4]; p[0] = twin[i][0]; }
      { float __shared__ twin[4][2]; p[1] = twin[i][0]; }
      p[2] = tile[i][0] + one + made[i][0] + part<2>(i) + part<3>(i);
    })"));
  EXPECT_THAT(
      unit.compile("k<float,4>", Build::kWritten).signature.variables,
      UnorderedElementsAre(is_variable("tile", kFloat, {16, 5}), is_variable("one", kFloat, {}),
                           is_variable("made", kInt, {2, 3}), Variable{"_ZZ1kIfLi4EEvPT_iE4twin", "twin", kInt, {2, 4}},
                           Variable{"_ZZ1kIfLi4EEvPT_iE4twin_0", "twin", kFloat, {4, 2}},
                           Variable{"_ZZ4partILi2EEiiE1s", "s", kInt, {2, 3}},
                           Variable{"_ZZ4partILi3EEiiE1s", "s", kInt, {3, 2}}));
}

TEST(Variables, InSharedMemoryCostNoInstruction) {
  const auto instructions = [](const std::string& text) {
    const std::string ptx = compiled(text).ptx;
    return std::ranges::count(ptx, ';');
  };
  EXPECT_EQ(instructions("__global__ void k(int* p) { __shared__ int s[4]; *p = s[1]; }"),
            instructions("__shared__ int s[4]; __global__ void k(int* p) { *p = s[1]; }"));
}

TEST(Signatures, AreTheSameForBothBuilds) {
  Unit unit(input_of(R"(
    static __device__ int swap(int i) { __shared__ int s[8]; s[i] = i; __syncthreads(); return s[7 - i]; }
    static __global__ void k(int* p) { *p = swap(threadIdx.x); })"));
  const Compiled& optimized = unit.compile("k", Build::kOptimized);
  EXPECT_EQ(optimized.signature, unit.compile("k", Build::kWritten).signature);
  EXPECT_THAT(optimized.ptx, testing::HasSubstr(optimized.signature.variables.at(0).symbol + "[32]"));
}

TEST(Signatures, HaveTheSameSymbolsAtAnotherTime) {
  const auto symbol_with = [](int value) {
    Unit unit(input_of(fmt::format(R"(
      static __device__ int swap(int i) {{ __shared__ int s[8]; s[i] = {}; __syncthreads(); return s[7 - i]; }}
      static __global__ void k(int* p) {{ *p = swap(threadIdx.x); }})",
                                   value)));
    return unit.compile("k", Build::kWritten).signature.variables.at(0).symbol;
  };
  const std::string first = symbol_with(1);
  std::this_thread::sleep_for(std::chrono::seconds(1));
  EXPECT_EQ(symbol_with(2), first);
}

TEST(Dwarf, ThatIsCutShortIsAnError) {
  const std::string head =
      ".section\t.debug_abbrev\n{\n.b8 1,36,0,3,8,11,11,0,0,0\n}\n.section\t.debug_info\n{\n.b32 0\n.b8 2,0\n"
      ".b32 .debug_abbrev\n.b8 8\n";
  const dwarf::Entries entries = dwarf::read(head + ".b8 1,105,110,116,0,4\n}\n");
  EXPECT_EQ(entries.at(11).name, "int");
  EXPECT_EQ(entries.at(11).bytes, 4U);
  for (const char* rest : {".b8 1,105,110,116,0\n}\n", ".b8 1,105\n}\n", ".b8 2\n}\n"}) {
    EXPECT_THROW(dwarf::read(head + rest), Error);
  }
  EXPECT_THROW(dwarf::read(""), Error);
}

}  // namespace
}  // namespace warplens::source
