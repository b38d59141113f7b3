// What the file works out from a scalar moves with its slider.

#include "app/project/sliders.h"
#include "app/scene/origin.h"
#include "tests/app/scene/opened.h"

namespace warplens::testing {
namespace {

app::Setup setup_of(const std::string& code) {
  return opened(R"(
    __global__ void k(float* a, int rows, int columns, int all) {
      const int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < all) a[i] = i / columns < rows;
    }
    int main() { int rows = 6, columns = 20; float* a;)" +
                code + "}")
      .setup;
}

const std::string kLaunch =
    "int all = rows * columns; cudaMalloc(&a, all * sizeof(float)); k<<<rows, columns>>>(a, rows, columns, all);";

TEST(Followers, TheBlockAndAProductFollow) {
  app::Setup setup = setup_of(kLaunch);
  for (const int columns : {33, 0, 2000, 7}) {
    app::set_slider(setup, "columns", columns);
    EXPECT_EQ(setup.block->x, columns);
    EXPECT_EQ(app::slider_value(setup, "all"), 6 * columns);
  }
  EXPECT_EQ(app::origin_of(setup, "block"), app::Origin::kFile);
  EXPECT_EQ(app::origin_of(setup, "all"), app::Origin::kFile);
}

TEST(Followers, SoTheyDoOfSizesThatTheProgramReads) {
  app::Setup setup = setup_of(R"(scanf("%d %d", &rows, &columns);)" + kLaunch);
  app::set_slider(setup, "rows", 3);
  app::set_slider(setup, "columns", 5);
  EXPECT_EQ(setup.block->x, 5);
  EXPECT_EQ(app::slider_value(setup, "all"), 15);
}

TEST(Followers, OneThatTheUserHasMovedStays) {
  app::Setup setup = setup_of(kLaunch);
  app::set_slider(setup, "block.x", 64);
  app::set_slider(setup, "all", 100);
  app::set_slider(setup, "columns", 10);
  EXPECT_EQ(setup.block->x, 64);
  EXPECT_EQ(app::slider_value(setup, "all"), 100);
}

TEST(Followers, AnEqualNumberIsNone) {
  app::Setup setup = setup_of("cudaMalloc(&a, 480); k<<<6, 20>>>(a, rows, columns, 120);");
  app::set_slider(setup, "columns", 10);
  EXPECT_EQ(setup.block->x, 20);
  EXPECT_EQ(app::slider_value(setup, "all"), 120);
}

}  // namespace
}  // namespace warplens::testing
