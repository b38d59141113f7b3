#include "cuda/hardware/limits.h"

#include <gmock/gmock.h>

namespace warplens::hardware {
namespace {

using testing::StartsWith;

std::string verdict(std::string_view card, const Geometry& geometry, const Resources& resources = {}) {
  return launch_refusal(find_card(card), geometry, resources).value_or("legal");
}

TEST(Limits, TheLimitsThemselvesAreLegal) {
  EXPECT_EQ(verdict("h100", {{2147483647, 65535, 65535}, {1024, 1, 1}, 232448}, {.registers = 64}), "legal");
  EXPECT_EQ(verdict("h100", {.block = {4, 4, 64}}), "legal");
  EXPECT_EQ(verdict("h100", {.block = {256}}, {.registers = 255}), "legal");
}

TEST(Limits, ZeroDimensions) {
  EXPECT_EQ(verdict("h100", {.grid = {4, 0, 1}}), "grid.y is 0: every dimension must be at least 1.");
  EXPECT_EQ(verdict("h100", {.block = {4, 1, 0}}), "block.z is 0: every dimension must be at least 1.");
}

TEST(Limits, ThreadsPerBlock) {
  EXPECT_EQ(verdict("h100", {.block = {2000}}),
            "2000 threads a block (2000 × 1 × 1) is over the H100's limit of 1024.");
  EXPECT_EQ(verdict("h100", {.block = {33, 32}}),
            "1056 threads a block (33 × 32 × 1) is over the H100's limit of 1024.");
}

TEST(Limits, AGridThatLooksLikeABlockMayBeSwapped) {
  using ::testing::HasSubstr;
  EXPECT_THAT(verdict("h100", {.grid = {256}, .block = {1954}}), HasSubstr("swapped"));
  EXPECT_THAT(verdict("h100", {.grid = {256}, .block = {2048}}), ::testing::Not(HasSubstr("swapped")));
}

TEST(Limits, AVolumeOfTwoToThe64DoesNotWrap) {
  EXPECT_THAT(verdict("h100", {.block = {1U << 31, 1U << 31, 4}}), StartsWith("18446744073709551616 threads a block"));
}

TEST(Limits, Dimensions) {
  EXPECT_EQ(verdict("h100", {.block = {1, 1, 65}}), "block.z = 65 is over the H100's limit of 64.");
  EXPECT_EQ(verdict("h100", {.grid = {1U << 31}}), "grid.x = 2147483648 is over the H100's limit of 2147483647.");
  EXPECT_EQ(verdict("h100", {.grid = {1, 65536}}), "grid.y = 65536 is over the H100's limit of 65535.");
  EXPECT_EQ(verdict("h100", {.grid = {1, 1, 65536}}), "grid.z = 65536 is over the H100's limit of 65535.");
}

TEST(Limits, SharedMemory) {
  EXPECT_EQ(verdict("h100", {.shared_bytes = 232449}),
            "232449 bytes of shared memory a block is over the H100's limit of 232448.");
  EXPECT_EQ(verdict("t4", {.shared_bytes = 60000}, {.static_shared_bytes = 8192}),
            "68192 bytes of shared memory a block (8192 static + 60000 dynamic) is over the T4's limit of 65536.");
  EXPECT_THAT(verdict("h100", {.shared_bytes = UINT32_MAX}, {.static_shared_bytes = 2}), StartsWith("4294967297 "));
}

TEST(Limits, Registers) {
  EXPECT_EQ(verdict("h100", {}, {.registers = 256}), "256 registers a thread is over the H100's limit of 255.");
  EXPECT_EQ(verdict("h100", {.block = {32, 32}}, {.registers = 72}),
            "73728 registers a block (1024 threads × 72 registers) is over the H100's limit of 65536.");
  // 25 warps count as 28, of 2560 registers each.
  EXPECT_EQ(verdict("h100", {.block = {800}}, {.registers = 80}),
            "71680 registers a block (800 threads × 80 registers, rounded up to allocation units) is over the H100's "
            "limit of 65536.");
}

TEST(Limits, OldCards) {
  EXPECT_EQ(verdict("8800-gtx", {.block = {512}}), "legal");
  EXPECT_EQ(verdict("8800-gtx", {.block = {32, 32}}),
            "1024 threads a block (32 × 32 × 1) is over the 8800 GTX's limit of 512.");
  EXPECT_EQ(verdict("8800-gtx", {.grid = {2, 2, 2}}), "grid.z = 2 is over the 8800 GTX's limit of 1.");
  EXPECT_EQ(verdict("gtx-480", {.grid = {65536}}), "grid.x = 65536 is over the GTX 480's limit of 65535.");
  EXPECT_EQ(verdict("gtx-480", {}, {.registers = 64}), "64 registers a thread is over the GTX 480's limit of 63.");
}

TEST(Limits, TheFirstBrokenLimitIsNamed) {
  const Resources heavy{.registers = 300};
  EXPECT_THAT(verdict("h100", {{0, 70000}, {32, 1, 65}, 300000}, heavy), StartsWith("grid.x is 0"));
  EXPECT_THAT(verdict("h100", {{1, 70000}, {32, 1, 65}, 300000}, heavy), StartsWith("2080 threads"));
  EXPECT_THAT(verdict("h100", {{1, 70000}, {1, 1, 65}, 300000}, heavy), StartsWith("block.z"));
  EXPECT_THAT(verdict("h100", {{1, 70000}, {}, 300000}, heavy), StartsWith("grid.y"));
  EXPECT_THAT(verdict("h100", {{}, {}, 300000}, heavy), StartsWith("300000 bytes"));
}

}  // namespace
}  // namespace warplens::hardware
