// Sizes that are the lesser or the greater of two.

#include "app/scene/expression.h"
#include "app/scene/origin.h"
#include "tests/app/scene/opened.h"

namespace warplens::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::ThrowsMessage;

TEST(Extremes, AreWorkedOutBesideScalarsOfTheirNames) {
  const app::Variables variables{{"n", 100}, {"max", 7}};
  EXPECT_EQ(app::evaluate("2*min(n, 32)+max (n/3,max)", variables), 2 * 32 + 33);
  EXPECT_EQ(app::evaluate("max(min(n,max),-1)", variables), 7);
  EXPECT_THAT(app::names_in("min(n,m)*max"), ElementsAre("n", "m", "max"));
  EXPECT_THAT(app::parse_shape("max(n,2), min(n,3)"), ElementsAre("max(n,2)", "min(n,3)"));
  for (const auto& [text, cause] :
       {std::pair("min(n)", "takes two"), {"min(1,2,3)", "not closed"}, {"1,2", "left over"}})
    EXPECT_THAT([expression = text] { app::evaluate(expression, {{"n", 1}}); }, ThrowsMessage<Error>(HasSubstr(cause)));
}

std::string strided_sum(const std::string& size, const std::string& blocks, const std::string& threads = "128") {
  return fmt::format(R"(
    #define SMALLER(a, b) ((a) < (b) ? (a) : (b))
    __global__ void k(const float* a, float* sums, int n) {{
      for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) atomicAdd(&sums[blockIdx.x], a[i]);
    }}
    int main(int, char** words) {{
      int n = {}, threads = {}, needed = (n + threads - 1) / threads, blocks = {};
      float *a, *sums;
      cudaMalloc(&a, n * sizeof(float)), cudaMalloc(&sums, blocks * sizeof(float));
      k<<<blocks, threads>>>(a, sums, n);
    }})",
                     size, threads, blocks);
}

TEST(Extremes, ACappedGridFollowsASliderFromEitherSide) {
  for (const char* blocks : {"std::min(32, needed)", "SMALLER(needed, 32)", "needed >= 32 ? 32 : needed"}) {
    for (const char* own_size : {"1000", "100000"}) {
      for (const uint32_t n : {300U, 50'000U}) {
        const Traced traced = opened(strided_sum(own_size, blocks), {.arguments = {fmt::format("n={}", n)}});
        EXPECT_EQ(traced.run().geometry().grid.x, std::min(32U, (n + 127) / 128)) << blocks << ' ' << own_size;
        EXPECT_THAT(traced.setup.guessed, IsEmpty()) << blocks << ' ' << own_size;
        expect_exact_cover(traced);
      }
    }
  }
}

TEST(Extremes, ACapHoldsForASizeThatIsGuessed) {
  const Traced traced = opened(strided_sum("atoi(words[1])", "min(needed, 3)"));
  ASSERT_GT(number(traced, "n"), 3 * 128);
  EXPECT_EQ(traced.run().geometry().grid.x, 3);
}

TEST(Extremes, ACappedBlockStaysLegalAndLetsItsSizeShrink) {
  const auto file = [](const char* size) { return strided_sum(size, "needed", "n < 512 ? n : 512"); };
  EXPECT_EQ(opened(file("100")).run().geometry().block.x, 100);
  EXPECT_EQ(opened(file("100"), {.arguments = {"n=5000"}}).run().geometry().block.x, 512);
  const Traced large = opened(file("1 << 30"));
  EXPECT_EQ(app::origin_of(large.setup, "n"), app::Origin::kReduced);
  expect_exact_cover(large);
}

TEST(Extremes, AGridForTheLongerSideCoversWhicheverThatIs) {
  const std::string file = "__global__ void k(float* a, int w, int h) { " + kPixel + R"(
      if (x < w && y < h) a[y * w + x] = 1;
    }
    int main() {
      int w = 70, h = 50, blocks = (max(w, h) + 15) / 16;
      float* a;
      cudaMalloc(&a, w * h * sizeof(float));
      k<<<dim3(blocks, blocks), dim3(16, 16)>>>(a, w, h);
    })";
  const Traced traced = opened(file, {.arguments = {"h=160"}});
  EXPECT_EQ(traced.run().geometry().grid, (Dim3{10, 10}));
  EXPECT_EQ(traced.run().trace.buffers[0].survey.untouched, 0);
}

}  // namespace
}  // namespace warplens::testing
