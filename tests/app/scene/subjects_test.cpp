// Lone kernels whose scalars only make sense together: those of image work, of layers over images, and of ciphers.

#include "tests/app/scene/opened.h"

namespace warplens::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

Traced over_pixels(const std::string& head, const std::string& body) {
  return opened(fmt::format("__global__ void {} {{ {} {} }}", head, kPixel, body));
}

TEST(Images, AResizeIsNoCopy) {
  for (const auto& [name, grows] : {std::pair{"downscale", false}, {"resize", true}}) {
    const Traced traced =
        over_pixels(fmt::format("{}(const float* in, float* out, int srcW, int srcH, int dstW, int dstH)", name),
                    "if (x < dstW && y < dstH) out[y * dstW + x] = in[y * srcH / dstH * srcW + x * srcW / dstW];");
    EXPECT_EQ(number(traced, "dstW") > number(traced, "srcW"), grows);
    EXPECT_NE(number(traced, "dstH"), number(traced, "srcH"));
    EXPECT_GT(number(traced, "dstW"), number(traced, "dstH"));
    EXPECT_THAT(traced.insight.found, IsEmpty());
  }
}

TEST(Images, ARectangleHasAnInside) {
  const Traced corners =
      over_pixels("cut(const float* in, float* out, int width, int x1, int y1, int x2, int y2)",
                  "if (x < x2 - x1 && y < y2 - y1) out[y * (x2 - x1) + x] = in[(y + y1) * width + x + x1];");
  EXPECT_GT(written(corners, 1), 100);
  const Traced edges = over_pixels("cut(float* out, int width, int left, int top, int right, int bottom)",
                                   "if (x < right - left && y < bottom - top) out[(y + top) * width + x + left] = 1;");
  EXPECT_GT(written(edges, 0), 100);
}

TEST(Images, AStencilsFirstRowLiesBehindItsHalo) {
  const std::string head = "k(const float* in, float* out, int nx, int start, int end)";
  const Traced stencil =
      over_pixels(head, "y += start; if (x < nx && y < end) out[y * nx + x] = in[(y - 1) * nx + x];");
  EXPECT_THAT(stencil.insight.found, IsEmpty());
  EXPECT_EQ(number(over_pixels(head, "y += start; if (x < nx && y < end) out[y * nx + x] = in[y * nx + x];"), "start"),
            0);
}

TEST(Images, AWidePictureStaysWideWhenItIsMadeSmaller) {
  const Traced traced = opened("__global__ void k(float* a, int w, int h) {" + kPixel + R"(
      if (x >= w || y >= h) return;
      float z = 0;
      for (int step = 0; step < 2000; step++) z = z * z + x;
      a[y * w + x] = z; }
    int main() { int w = 3840, h = 2160; float* a; cudaMalloc(&a, w * h * sizeof(float));
      k<<<dim3((w + 15) / 16, (h + 15) / 16), dim3(16, 16)>>>(a, w, h); })");
  EXPECT_LT(number(traced, "w"), 3840);
  EXPECT_GT(number(traced, "w"), number(traced, "h"));
}

TEST(Images, TheKernelThatCopiesGhostCellsIsNotTheFilesSubject) {
  const Traced traced = opened(R"(__global__ void ghostRows(int* a) { a[threadIdx.x] = 0; }
      __global__ void life(int* a) { a[threadIdx.x] = 1; })");
  EXPECT_EQ(traced.setup.kernel, "life");
}

TEST(Pools, TakeTwoByTwoWithNoOverlap) {
  const Traced traced = over_pixels("maxpool(const float* in, float* out, int height, int width, int pool_size)", R"(
      if (x >= width / pool_size || y >= height / pool_size) return;
      for (int i = 0; i < pool_size; i++)
        for (int j = 0; j < pool_size; j++) out[y * (width / pool_size) + x] += in[(y * pool_size + i) * width + x * pool_size + j];)");
  EXPECT_EQ(number(traced, "pool_size"), 2);
  EXPECT_THAT(traced.run().shape_of(0), ElementsAre(number(traced, "height"), number(traced, "width")));
  const Traced letters = over_pixels("pool(const float* in, float* out, int W, int K, int S, int OH, int OW)", R"(
      for (int i = 0; i < K * K && x < OW && y < OH; i++) out[y * OW + x] += in[(y * S + i / K) * W + x * S + i % K];)");
  EXPECT_THAT((std::array{number(letters, "K"), number(letters, "S")}), ElementsAre(2, 2));
}

TEST(Batches, ACountOfThreadsHoldsWholePlanes) {
  const Traced traced = opened(
      "__global__ void k(int n, float* out, int height, int width, int height_col, int width_col) {" + kIndex + R"(
      if (i >= n) return;
      int x = i % width_col, y = i / width_col % height_col, c = i / width_col / height_col;
      for (int k = 0; k < 3; k++) out[((c * 3 + k) * height_col + y) * width_col + x] = height + width; })");
  expect_exact_cover(traced);
  EXPECT_EQ(number(traced, "n") % (number(traced, "height_col") * number(traced, "width_col")), 0);
}

TEST(Batches, ABlockForEachChannelGoesOverAFewImages) {
  const Traced traced = opened(R"(__global__ void k(const float* x, float* sums, int N, int C, int HW) {
      for (int n = 0; n < N; n++)
        for (int i = threadIdx.x; i < HW; i += blockDim.x) atomicAdd(&sums[blockIdx.x], x[(n * C + blockIdx.x) * HW + i]); })");
  expect_exact_cover(traced);
  EXPECT_EQ(traced.run().geometry().grid.x, number(traced, "C"));
  EXPECT_LE(number(traced, "N"), 4);
}

TEST(Batches, MatricesLieAStrideApart) {
  const Traced traced =
      over_pixels("k(int M, int N, float* C, long long strideC, int batchCount)",
                  "if (y < M && x < N && blockIdx.z < batchCount) C[blockIdx.z * strideC + y * N + x] = 1;");
  expect_exact_cover(traced);
  EXPECT_THAT(traced.run().shape_of(0),
              ElementsAre(number(traced, "batchCount"), number(traced, "M"), number(traced, "N")));
}

TEST(Batches, ThreadsThatAreTakenForLanesAreOneWarp) {
  const Traced traced = opened(R"(__global__ void k(float* x, int rows, int hidden) {
      float sum = 0;
      for (int i = threadIdx.x; i < hidden; i += 32) sum += x[blockIdx.x * hidden + i];
      for (int d = 16; d > 0; d /= 2) sum += __shfl_xor_sync(~0u, sum, d);
      for (int i = threadIdx.x; i < hidden; i += 32) x[blockIdx.x * hidden + i] /= sum; })");
  expect_exact_cover(traced);
  EXPECT_EQ(traced.run().geometry().block, Dim3{32});
  EXPECT_GE(number(traced, "hidden"), 32);
}

TEST(Batches, ABlockForEachRowIsSeveralBlocksOfAWarpOrMore) {
  const Traced traced = opened(R"(__global__ void k(float* x, int D) { x[blockIdx.x * D + threadIdx.x] = 1; }
    void solve(float* x, int B, int D) { k<<<B, D>>>(x, D); })");
  expect_exact_cover(traced);
  EXPECT_GT(traced.run().geometry().grid.x, 1);
  EXPECT_GE(number(traced, "D"), 32);
}

TEST(Ciphers, AKeyIsShorterThanItsText) {
  const Traced traced = opened("__global__ void k(char* text, const char* key, int n, int keyLen) {" + kIndex +
                               "if (i < n) text[i] ^= key[i % keyLen]; }");
  EXPECT_THAT(traced.run().shape_of(0), ElementsAre(number(traced, "n")));
  EXPECT_LT(10 * number(traced, "keyLen"), number(traced, "n"));
}

}  // namespace
}  // namespace warplens::testing
