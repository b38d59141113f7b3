#include "cuda/source/preprocess.h"

#include "tests/cuda/source/support.h"

namespace warplens::source {
namespace {

using testing::ElementsAre;

std::string expanded(std::string text) { return spell(preprocess(input_of(std::move(text)), 75).tokens); }

TEST(Macros, ExpandArgumentsFirstUnlessPastedOrQuoted) {
  EXPECT_EQ(
      expanded("#define N 4\n#define Q(x) #x\n#define R(x) Q(x)\n#define P(a,b) a##b\nQ(N) R(N) P(N,2) P(,N) P(,)"),
      "\"N\"\"4\"N2 4");
  EXPECT_EQ(expanded("#define Q(x) #x\nQ( a  + \"b\\n\" )"), R"("a + \"b\\n\"")");
}

TEST(Macros, DoNotExpandInsideThemselves) {
  EXPECT_EQ(expanded("#define a a+b\n#define b a\n#define I(x) x\nI(a)"), "a+a");
  EXPECT_EQ(expanded("#define M(x,y) (x>y)\nM(M(1,2),3)"), "((1>2)>3)");
}

TEST(Macros, TakeArgumentsFromBeyondAnExpansion) {
  EXPECT_EQ(expanded("#define F(x) [x]\n#define G F\nG\n(1) G;"), "[1]F;");
}

TEST(Macros, TakeVariableArguments) {
  EXPECT_EQ(expanded("#define L(f,...) p(f,##__VA_ARGS__)\nL(1) L(1,2,3)"), "p(1)p(1,2,3)");
  EXPECT_EQ(expanded("#define L(f,...) p(f __VA_OPT__(,) __VA_ARGS__)\nL(1) L(1,(2,3))"), "p(1)p(1,(2,3))");
}

TEST(Macros, AreNotSeenInCommentsOrStrings) {
  EXPECT_EQ(expanded("#define N 1\n// N \\\n N\n/* \n#undef N */ \"N\" R\"x(N)\")x\" N"), "\"N\"R\"x(N)\")x\"1");
}

TEST(Macros, ThatGrowWithoutBoundAreAnError) {
  std::string text = "#define A0 x x\n";
  for (int i = 1; i < 40; ++i) text += fmt::format("#define A{0} A{1} A{1}\n", i, i - 1);
  EXPECT_THAT(errors_of(input_of(text + "A39")), ElementsAre(is_at("test.cu", 41, "too large")));
}

TEST(Conditions, FollowPrecedenceAndNesting) {
  EXPECT_EQ(expanded("#if 1 + 2 * 3 == 7 && !defined(X) && (0x10 >> 2) == 4u && (0 ? 1 / 0 : -1) < 0\nyes\n#endif"),
            "yes");
  EXPECT_EQ(expanded("#if 0\n#if 1\na\n#else\nb's\n#endif\n#elif UNKNOWN(1)\nc\n#elif 1\nd\n#else\ne\n#endif"), "d");
}

// Each holds by the standard's [cpp.cond], which counts in intmax_t and uintmax_t.
TEST(Conditions, TellUnsignedNumbersFromSigned) {
  for (const std::string condition : {"-1 > 0u", "~0u > 0", "0xffffffffffffffff > 1", "~0UL >> 63 == 1", "-1 >> 1u < 0",
                                      "~0u / 2 == 0x7fffffffffffffff", "5u % -1 == 5", "(1 ? -1 : 0u) > 0",
                                      "(0u < 1) - 2 < 0", "!0u - 2 < 0", "-7 / 2 == -3"})
    EXPECT_EQ(expanded("#if " + condition + "\nyes\n#endif"), "yes") << condition;
}

TEST(Conditions, SeeTheDevicePass) {
  EXPECT_EQ(expanded("#if defined __CUDACC__ && __CUDA_ARCH__ == 750 && CUDART_VERSION >= 13000\nyes\n#endif"), "yes");
}

TEST(Conditions, ThatAreMalformedAreErrors) {
  EXPECT_THAT(errors_of(input_of("\n#ifdef A\n")), ElementsAre(is_at("test.cu", 2, "#endif")));
  EXPECT_THAT(errors_of(input_of("#endif\n")), ElementsAre(is_at("test.cu", 1, "#if")));
  EXPECT_THAT(errors_of(input_of("#if (1\n#endif")), ElementsAre(is_at("test.cu", 1, "condition")));
  EXPECT_THAT(errors_of(input_of("#error set N")), ElementsAre(is_at("test.cu", 1, "set N")));
}

TEST(Defines, ComeFromTheInput) {
  const Input input{.path = "test.cu", .text = "A B T(2)", .defines = {"A", "B=x=y", "T(v)=v*v"}};
  EXPECT_EQ(spell(preprocess(input, 75).tokens), "1 x=y 2*2");
}

TEST(Decoding, TakesMarksAndAnyLineEnd) {
  EXPECT_EQ(expanded("\xEF\xBB\xBF#define N \\\r\n 3\r\nN // caf\xE9\r\n"), "3");
  EXPECT_EQ(expanded("#define N 3\rN"), "3");
  EXPECT_EQ(expanded(std::string("\xFF\xFEi\0f\0", 6)), "if");
  EXPECT_EQ(expanded("int\xC2\xA0x"), "int x");
}

TEST(Headers, AreFoundBesideTheirIncluderAndInIncludeFolders) {
  const Folder folder;
  const std::string near = folder.write("sub/near.cuh", "#pragma once\n#include \"next.h\"\nnear");
  const std::string next = folder.write("sub/next.h", "next");
  const std::string far = folder.write("include/far.h", "far");
  folder.write("vector", "a program");
  const Input input{folder.path("main.cu"),
                    "#include \"sub/near.cuh\"\n#include \"sub/../sub/near.cuh\"\n#include <far.h>\n#include <far.h>\n"
                    "#include <vector>\n#include \"absent.h\"",
                    {},
                    {folder.path("include")}};
  EXPECT_EQ(spell(preprocess(input, 75).tokens), "next near far far");
  EXPECT_THAT(Unit(input).headers(), ElementsAre(near, next, far));
}

TEST(Headers, ThatIncludeThemselvesAreAnError) {
  const Folder folder;
  const std::string loop = folder.write("loop.h", "#include \"loop.h\"\n");
  EXPECT_THAT(errors_of({folder.path("main.cu"), "#include \"loop.h\""}), ElementsAre(is_at(loop, 1, "without end")));
}

}  // namespace
}  // namespace warplens::source
