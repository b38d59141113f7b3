// Matrices of constant size in flat launches, and the vectors that look like them.

#include "app/scene/resolve.h"
#include "tests/app/scene/opened.h"

namespace warplens::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::SizeIs;

Traced in_blocks(uint32_t blocks, const std::string& body) {
  return opened(
      "__global__ void k(const float* a, const float* b, float* c) { int i = blockIdx.x * blockDim.x + threadIdx.x;" +
          body + "}",
      {.grid = std::to_string(blocks), .block = "32"});
}

Shape shape(const Traced& traced, const std::string& name) {
  return app::shape_of(name, traced.setup.buffers.at(name), app::variables_of(traced.setup));
}

TEST(ConstantRows, AMatrixTimesAVector) {
  const Traced by_rows = in_blocks(2, "for (int j = 0; j < 48; ++j) c[i] += a[i * 48 + j] * b[j];");
  EXPECT_THAT(shape(by_rows, "a"), ElementsAre(64, 48));
  EXPECT_THAT(shape(by_rows, "b"), ElementsAre(48));
  expect_exact_cover(by_rows);
  const Traced by_columns = in_blocks(2, "for (int j = 0; j < 48; ++j) c[i] += a[j * 64 + i] * b[j];");
  EXPECT_THAT(shape(by_columns, "a"), ElementsAre(48, 64));
  EXPECT_THAT(shape(by_columns, "c"), ElementsAre(64));
}

TEST(ConstantRows, AProductOfMatrices) {
  for (const char* place : {"int y = blockIdx.x, x = threadIdx.x;", "int y = i / 32, x = i % 32;"}) {
    const std::string result = place[8] == 'i' ? "i" : "y * 32 + x";
    const Traced traced =
        in_blocks(10, place + ("for (int j = 0; j < 24; ++j) c[" + result + "] += a[y * 24 + j] * b[j * 32 + x];"));
    EXPECT_THAT(shape(traced, "a"), ElementsAre(10, 24)) << place;
    EXPECT_THAT(shape(traced, "b"), ElementsAre(24, 32)) << place;
    EXPECT_THAT(shape(traced, "c"), ElementsAre(10, 32)) << place;
  }
}

TEST(ConstantRows, ARowThatABlockScalesByAVector) {
  const Traced traced = in_blocks(3, R"(float sum = 0;
    for (int j = threadIdx.x; j < 96; j += blockDim.x) sum += a[blockIdx.x * 96 + j];
    for (int j = threadIdx.x; j < 96; j += blockDim.x) c[blockIdx.x * 96 + j] = sum * b[j];)");
  EXPECT_THAT(shape(traced, "a"), ElementsAre(3, 96));
  EXPECT_THAT(shape(traced, "c"), ElementsAre(3, 96));
}

TEST(ConstantRows, ALongStretchOfOneThread) {
  EXPECT_THAT(shape(in_blocks(1, "for (int j = 0; j < 128; ++j) c[i * 128 + j] = 1;"), "c"), ElementsAre(32, 128));
}

TEST(ConstantRows, AThreadsShareOrABlocksTileIsNoRow) {
  for (const char* body :
       {"for (int j = 0; j < 16; ++j) c[i * 16 + j] = a[i * 16 + j] + b[i * 16 + j];",
        "for (int j = threadIdx.x; j < 128; j += 32) atomicAdd(&c[blockIdx.x], a[blockIdx.x * 128 + j]);",
        "for (int j = 0; j < 128; ++j) if (i * 128 + j < 8000) c[i * 128 + j] = a[i * 128 + j];",
        "for (int j = 0; j < 4; ++j) c[j * 64 + i] = a[j * 64 + i];"})
    EXPECT_THAT(shape(in_blocks(2, body), "a"), SizeIs(1)) << body;
}

}  // namespace
}  // namespace warplens::testing
