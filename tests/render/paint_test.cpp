#include <gtest/gtest.h>

#include "render/paint/pixel.h"
#include "render/views/map_layout.h"
#include "tests/app/scene/opened.h"

namespace warplens::testing {
namespace {

using render::Color;

render::MapFrame placed(const Traced& traced, const std::string& array, render::View view) {
  return place_map({0, 0, 400, 300}, 1, launch_map(traced.run(), traced.array(array)), Direction::kWrite,
                   {traced.insight, view}, render::kDark);
}

Image painted(const render::MapFrame& frame) {
  render::Painter painter;
  const std::span<const Color> pixels = painter.paint_to_host(frame.painting);
  return {frame.job().width, frame.job().height, {pixels.begin(), pixels.end()}};
}

Color middle_of(const Image& image, const render::MapFrame& frame, int64_t x, int64_t y, int64_t z = 0) {
  const render::Point point = frame.rect_of(x, y, z).center();
  return image.at(point.x - frame.area.x, point.y - frame.area.y);
}

TEST(Paint, NeighboringBlocksNeverShareAHue) {
  for (uint32_t id = 0; id < 13 * 13 * 13; ++id) {
    const Dim3 here = unflatten(id, {13, 13, 13});
    for (int axis = 0; axis < 3; ++axis) {
      Dim3 next = here;
      ++next[axis];
      ASSERT_NE(render::block_hue(here), render::block_hue(next));
    }
  }
}

TEST(Paint, EachCellOfEachSliceHasItsBlocksHue) {
  const Traced traced = trace({.input = "lesson:block-3d"});
  const render::MapFrame frame = placed(traced, "volume", {.color = render::ColorBy::kBlock});
  const Image image = painted(frame);
  for (uint32_t element = 0; element < 7 * 10 * 20; ++element) {
    const Dim3 at = unflatten(element, {20, 10, 7});
    ASSERT_EQ(middle_of(image, frame, at.x, at.y, at.z), render::block_hue({at.x / 8, at.y / 4, at.z / 4})) << element;
    ASSERT_EQ(frame.cell_at(frame.rect_of(at.x, at.y, at.z).center()).index, element);
  }
}

TEST(Paint, AThinMatrixIsCutIntoBandsThatHoldEveryCell) {
  for (const auto& [width, height] : {std::pair{10U, 1000U}, {1000U, 10U}}) {
    const Traced traced = trace({.input = "lesson:image-grid",
                                 .block = "5,5",
                                 .arguments = {fmt::format("w={}", width), fmt::format("h={}", height)}});
    const render::MapFrame frame = placed(traced, "out", {.color = render::ColorBy::kBlock});
    ASSERT_GE(frame.cell_size(), 2);  // uncut, 0.4 at the most
    const Image image = painted(frame);
    for (uint32_t element = 0; element < width * height; ++element) {
      const uint32_t x = element % width, y = element / width;
      ASSERT_EQ(frame.cell_at(frame.rect_of(x, y, 0).center()).index, element);
      ASSERT_EQ(middle_of(image, frame, x, y), render::block_hue({x / 5, y / 5, 0})) << element;
    }
  }
}

TEST(Paint, OneFaultShowsInBandsOfCellsSmallerThanAPixel) {
  for (const std::string shape : {"12500x64", "16000x50", "10000x80"}) {
    const Traced traced = trace(
        {.input = "lesson:vector-add", .arguments = {"n=800001"}, .buffers = {"a=800001", "b=800001", "c=" + shape}});
    const render::MapFrame frame = placed(traced, "c", {.color = render::ColorBy::kCount});
    ASSERT_TRUE(frame.sheet().has_bands() && frame.cell_size() < 1);
    EXPECT_EQ(painted(frame).count(render::kFault), 1) << shape;
  }
}

TEST(Paint, TheSolidSeenHeadOnIsItsFirstSlice) {
  const Traced traced = trace({.input = "lesson:block-3d"});
  const render::MapFrame frame =
      placed(traced, "volume", {.color = render::ColorBy::kBlock, .orbits = true, .camera = {.yaw = 0, .pitch = 0}});
  const render::Point point = frame.project(10.5F, 6.5F, 0);  // one gap lies before it along x, and one along y
  EXPECT_EQ(frame.cell_at(point).index, 5 * 20 + 9);
  EXPECT_EQ(painted(frame).at(point.x - frame.area.x, point.y - frame.area.y), render::block_hue({1, 1, 0}));
}

TEST(Paint, TheCpusShortcutGivesTheKernelsPixels) {
  const Traced traced = trace({.input = "lesson:image-grid", .engine = "cpu"});
  for (const double zoom : {1.0, 3.7}) {
    const render::MapFrame frame = placed(traced, "out", {.camera = {zoom, 0.8, 0.9}});
    const Image image = painted(frame);
    for (int at = 0; at < image.width * image.height; ++at) {
      ASSERT_EQ(image.pixels[at], paint_pixel(frame.job(), at % image.width, at / image.width)) << at;
    }
  }
}

TEST(Paint, OneFaultOrGapAmongAMillionElementsShows) {
  const auto picture = [](const std::string& written, const std::string& size) {
    const Traced traced = trace({.input = "lesson:vector-add",
                                 .arguments = {"n=" + written},
                                 .buffers = {"a=1000001", "b=1000001", "c=" + size}});
    return painted(placed(traced, "c", {.color = render::ColorBy::kCount}));
  };
  const Image clean = picture("1000000", "1000000");
  EXPECT_EQ(clean.count(render::kFault), 0);
  EXPECT_EQ(picture("1000001", "1000000").count(render::kFault), 1);
  const Image with_gap = picture("999999", "1000000");
  size_t changed = 0;
  for (size_t at = 0; at < clean.pixels.size(); ++at) changed += clean.pixels[at] != with_gap.pixels.at(at) ? 1 : 0;
  EXPECT_EQ(changed, 1);
}

TEST(Paint, AnEvenStrideLooksEvenFromFarAway) {
  const Traced traced = trace({.input = kReference,
                               .kernel = "copy_strided",
                               .grid = "256",
                               .block = "256",
                               .arguments = {"stride=16", "offset=0"},
                               .buffers = {"in=1024x1024"}});
  render::View view{.color = render::ColorBy::kCount};
  const Image image = painted(place_map({0, 0, 300, 300}, 1, launch_map(traced.run(), traced.array("in")),
                                        Direction::kRead, {traced.insight, view}, render::kDark));
  EXPECT_EQ(image.count(image.at(0, 0)), 1024 / 16 * 300);
}

TEST(Paint, TheGpuAndTheCpuGiveTheSamePicture) {
  WARPLENS_NEEDS_GPU()
  for (const char* size : {"w=52", "w=5000"}) {
    const Traced gpu = trace({.input = "lesson:image-grid", .engine = "gpu", .arguments = {size}});
    const Traced cpu = trace({.input = "lesson:image-grid", .engine = "cpu", .arguments = {size}});
    for (size_t index = 0; index < render::kColorNames.size(); ++index) {
      const render::View view{.color = static_cast<render::ColorBy>(index)};
      if (view.color == render::ColorBy::kSm) continue;  // measured against modeled
      EXPECT_TRUE(painted(placed(gpu, "out", view)).pixels == painted(placed(cpu, "out", view)).pixels)
          << size << render::kColorNames.at(index);
    }
  }
}

TEST(Paint, AMatrixOfTwoLongRowsIsWrapped) {
  const Traced traced = trace({.input = "lesson:vector-add", .arguments = {"n=16384"}, .buffers = {"c=2x8192"}});
  const render::MapFrame frame = placed(traced, "c", {});
  EXPECT_GE(frame.cell_size() * frame.cell_size() * 16384, 400 * 300 / 4);
  for (const uint64_t element : {0, 8191, 8192, 16383}) {
    const render::Cell cell = frame.cell_of(element);
    EXPECT_EQ(frame.cell_at(frame.rect_of(cell.x, cell.y, 0).center()).index, element);
  }
}

TEST(Paint, BlocksThatTakeARowEachKeepAHueFromAfar) {
  const Traced traced = opened(R"(
    __global__ void k(float* a) { for (int i = threadIdx.x; i < 900; i += 64) a[blockIdx.x * 900 + i] = 1; })",
                               {.grid = "900", .block = "64", .buffers = {"a=900x900"}});
  const Image image = painted(placed(traced, "a", {.color = render::ColorBy::kBlock}));
  size_t pure = 0;
  for (uint32_t index = 0; index < render::kHues; ++index) pure += image.count(render::hue(index));
  EXPECT_GT(pure, image.pixels.size() * 3 / 4);
}

TEST(Paint, ThreadsThatShareTheBinsAreNotShownAsIdle) {
  const Traced traced =
      opened("__global__ void k(int* bins) { if (threadIdx.x < 7) atomicAdd(bins + threadIdx.x, 1); }",
             {.grid = "3", .block = "32", .buffers = {"bins=7"}});
  EXPECT_EQ(placed(traced, "bins", {}).sheet().all_rows(), 1);
}

}  // namespace
}  // namespace warplens::testing
