// PTX that no compiler would write.

#include <gmock/gmock.h>

#include "cuda/cpu/program.h"
#include "cuda/ptx/module.h"

namespace warplens::ptx {
namespace {

using ::testing::HasSubstr;

std::string module_with(const std::string& body, const std::string& before = "") {
  return ".version 9.0\n.target sm_75\n.address_size 64\n.file 1 \"a.cu\"\n" + before +
         ".visible .entry k(.param .u64 out) {\n.reg .pred %p<2>; .reg .b32 %r<3>; .reg .b64 %rd<2>;\n.loc 1 7 1\n" +
         body + "\nret;\n}\n";
}

// Empty if the kernel can be run.
std::string refusal_of(const std::string& text) {
  try {
    cpu::decode(lower(text, {.signature = {.entry = "k"}, .user_files = {"a.cu"}, .user_paths = {"a.cu"}}), false);
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

TEST(Parser, ReadsLiteralsInEveryBase) {
  const Module module = parse_module(module_with("", ".global .u8 t[] = {10, 0x10, 010, 0b10, -1, 7U};\n"));
  EXPECT_THAT(module.variables.at(0).initial, ::testing::ElementsAre(10, 16, 8, 2, 255, 7));
}

TEST(Parser, WorksOutIntegerExpressionsAsCDoes) {
  const Module module =
      parse_module(module_with("", ".global .u8 t[] = {1 + 2 * 3, 9 - 4 - 2, 1 << 2 + 1, ~(5 | 2) & 0xf};\n"));
  EXPECT_THAT(module.variables.at(0).initial, ::testing::ElementsAre(7, 3, 8, 8));
  EXPECT_THAT(refusal_of(module_with("", ".global .u8 t = 1 / 0;\n")), HasSubstr("a divisor other than 0"));
}

TEST(Parser, TellsSignedFromUnsignedAsTheManualDoes) {
  const Module module =
      parse_module(module_with("",
                               ".global .u8 t[] = {-1 >> 60, -1U >> 60, ~0 >> 60, (.s64)~0 >> 60, -7 / 2, -7 % 4,"
                               "-1 < 1, -1 < 1U, 2 >= 2 && 1 != 2, !5 || 3 <= 2, 0 ? 4 : 1 == 1 ? 5 : 6};\n"));
  EXPECT_THAT(module.variables.at(0).initial, ::testing::ElementsAre(255, 15, 15, 255, 253, 1, 1, 0, 1, 0, 5));
}

TEST(Parser, NamesTheLineOfBrokenStructure) {
  EXPECT_EQ(refusal_of(".version 9.0\n.address_size 32\n"),
            "cannot read line 2 of the PTX: expected 64 and found \"32\".");
  EXPECT_THAT(refusal_of(module_with("{ mov.b32 %r1, 0;")), HasSubstr("expected }"));
  EXPECT_THAT(refusal_of(module_with("", ".global .b8 t[4294967296][4294967296];\n")), HasSubstr("a smaller array"));
  EXPECT_THAT(refusal_of(module_with(std::string(100'000, '{'))), HasSubstr("fewer nested scopes"));
  EXPECT_THAT(refusal_of(""), HasSubstr("no kernel named k"));
}

TEST(Parser, NamesAStatementThatItCannotReadWithTheUsersLine) {
  EXPECT_THAT(refusal_of(module_with("add.s32 %r1, , 2;")), HasSubstr("a.cu:7: the PTX instruction add.s32"));
  EXPECT_THAT(refusal_of(module_with("bra nowhere;")), HasSubstr("a.cu:7: the PTX instruction bra"));
  EXPECT_THAT(refusal_of(module_with("add.s32 %r1, %r2; st.b32 [%rd1], %r1;")),
              HasSubstr("a.cu:7: the PTX instruction add.s32"));
  EXPECT_THAT(refusal_of(module_with("mov.b32 %r1, %r3;")), HasSubstr("a.cu:7: the PTX register %r3"));
}

TEST(Parser, RefusesALabelWithARegistersName) {
  EXPECT_THAT(refusal_of(module_with(".reg .b32 twice; twice: mov.b32 %r1, 0;")),
              HasSubstr("a.cu:7: the PTX instruction"));
}

TEST(Parser, RefusesAJumpToNowhereAfterARecursiveCall) {
  const char* recursive = ".func f() { .reg .b32 t; call f; bra; }\n";
  EXPECT_THAT(refusal_of(module_with("call f;", recursive)), HasSubstr("a jump to something other than a label"));
}

TEST(Parser, LetsAnotherFunctionHoldWhatItCannotRead) {
  EXPECT_EQ(refusal_of(module_with("", ".func other() { tex.1d [?, {!}]; ret; }\n")), "");
}

TEST(Parser, RefusesAModuleThatEndsAnywhereEarly) {
  const std::string text = module_with(
      "ld.param.u64 %rd1, [out]; /* c */ ld.global.v2.u32 {%r1, %r2}, [t+8];\n"
      "again: setp.lt.s32 %p1, %r1, -1; @!%p1 bra again;",
      ".global .attribute(.managed) .align 8 .u64 t[2] = {generic(t)+8, 1};\n");
  ASSERT_EQ(refusal_of(text), "");
  for (size_t length = 0; length < text.rfind('}'); ++length)
    EXPECT_NE(refusal_of(text.substr(0, length)), "") << length;
}

}  // namespace
}  // namespace warplens::ptx
