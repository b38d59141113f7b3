#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "app/project/lesson.h"
#include "app/project/recording.h"
#include "app/scene/files.h"
#include "app/scene/origin.h"
#include "render/canvas/fonts.h"
#include "tests/app/support/launches.h"

namespace warplens::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

size_t count_of(const std::string& text, const std::string& part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

class Pictures : public ::testing::Test {
 protected:
  std::string bytes_of(const std::string& words, const std::string& name) {
    const Finished finished = run_program(fmt::format("{} -o '{}'", words, folder / name));
    EXPECT_EQ(finished.status, 0) << finished.error;
    return app::read_file(folder / name);
  }

  Image image_of(const std::string& words) {
    bytes_of(words, "image.png");
    return read_png(folder / "image.png");
  }

  TemporaryFolder folder;
};

TEST_F(Pictures, APngKeepsALaunchThatCameFromAnotherFile) {
  app::write_file(folder / "k.cu", R"(
    __global__ void k(int* a, int n) { if (threadIdx.x < n) a[threadIdx.x] = 1; }
    void start(int n) { int* a; cudaMalloc(&a, n * sizeof(int)); k<<<1, 128>>>(a, n); })");
  app::write_file(folder / "main.cpp", "void start(int); int main() { start(100); }");
  bytes_of(fmt::format("figure '{}' --size 640x360", folder / "k.cu"), "k.png");
  EXPECT_EQ(app::origin_of(trace({.input = folder / "k.png"}).setup, "n"), app::Origin::kFile);
  EXPECT_EQ(trace({.input = folder / "k.png", .arguments = {"n=7"}}).run().shape_of(0), Shape{7});
  std::filesystem::remove(folder / "main.cpp");
  EXPECT_EQ(trace({.input = folder / "k.png"}).run().shape_of(0), Shape{100});
}

TEST_F(Pictures, APinnedLaunchFollowsAnotherSourceOrKernel) {
  const auto write_source = [&](const std::string& name, int bytes) {
    app::write_file(folder / "k.cu", fmt::format(R"(
      __global__ void one(int* {0}) {{ {0}[0] = 1; }}
      __global__ void two(int* {0}) {{ {0}[0] = 2; }}
      int main() {{ int* a; cudaMalloc(&a, {1}); one<<<1, 2>>>(a); two<<<1, 5>>>(a); }})",
                                                 name, bytes));
  };
  write_source("a", 12);
  app::Scene slide = app::open_input(folder / "k.cu");
  slide.setup = trace({.input = folder / "k.cu"}).setup;
  const std::string text = app::format_scene(app::with_pinned_launch(slide), folder.path);
  app::write_file(folder / "k.toml", text + "[[steps]]\nkernel = 'two'\n");
  EXPECT_EQ(app::open_lesson(folder / "k.toml").scene.setup.block, Dim3{2});
  EXPECT_EQ(app::open_lesson(folder / "k.toml").steps.at(0).setup.block, std::nullopt);
  write_source("out", 40);
  EXPECT_EQ(trace({.input = folder / "k.toml"}).run().shape_of(0), Shape{10});
}

TEST_F(Pictures, APngBringsBackItsSceneEvenOnceTheSourceHasChanged) {
  const std::string source = app::read_file("assets/lessons/02-vector-add.cu");
  app::write_file(folder / "a b.cu", source);
  const std::string first =
      bytes_of(fmt::format("figure '{}' --block 48 --arg n=200 --pin c=77 --zoom 2 --compare block.x=32 --size 640x360",
                           folder / "a b.cu"),
               "first.png");
  EXPECT_EQ(bytes_of(fmt::format("figure '{}' --size 640x360", folder / "first.png"), "second.png"), first);
  EXPECT_FALSE(app::open_input(folder / "first.png").is_edited);

  app::write_file(folder / "a b.cu", "// emptied");
  const app::Scene scene = app::open_input(folder / "first.png");
  EXPECT_TRUE(scene.is_edited);
  EXPECT_EQ(scene.setup.input.text, source);
  EXPECT_EQ(scene.setup.block->x, 32);
  EXPECT_EQ(scene.compared->setup.block->x, 48);
  EXPECT_EQ(scene.view.selection.pin->element, 77);
  EXPECT_EQ(scene.view.camera.zoom, 2);

  EXPECT_THAT(bytes_of("figure lesson:vector-add --no-scene --size 64x64", "bare.png"), Not(HasSubstr("__global__")));
  EXPECT_THAT(run_program(fmt::format("report '{}'", folder / "bare.png")).error, HasSubstr("carries no scene"));
}

TEST_F(Pictures, TheSameSceneGivesTheSameBytesInEachFormat) {
  app::Worker worker(program_path());
  for (const std::string input : {"lesson:image-grid", "lesson:block-3d"}) {
    const app::Study study = app::study_scene(app::open_input(input), worker, app::EngineChoice::kAuto);
    for (const std::string name : {"f.png", "f.svg", "f.pdf"}) {
      // This process has drawn other figures before; the command has not.
      EXPECT_TRUE(app::export_figure(study, app::figure_format(name), {640, 360}) ==
                  bytes_of("figure --size 640x360 " + input, name))
          << input << " " << name;
    }
  }
}

TEST_F(Pictures, ASmallMapIsVectorsAndAHugeOneAnImage) {
  const std::string small = bytes_of("figure lesson:vector-add", "small.svg");
  EXPECT_EQ(count_of(small, "<image"), 0);
  EXPECT_GT(count_of(small, "<path"), 100);
  const std::string full = bytes_of("figure lesson:image-grid --arg w=128 --arg h=80", "full.svg");
  EXPECT_EQ(count_of(full, "<image"), 0);
  EXPECT_LT(full.size(), 500'000);
  const std::string huge = bytes_of("figure lesson:vector-add --arg n=200000", "huge.svg");
  EXPECT_EQ(count_of(huge, "<image"), 1);
  EXPECT_THAT(huge, HasSubstr("glyph"));
}

TEST_F(Pictures, LettersThatOurFontsLackComeFromTheSystems) {
  if (render::system_font_for(U'线') == nullptr) GTEST_SKIP() << "this system has no Chinese font";
  const auto titled = [&](const std::string& title) {
    app::write_file(folder / "s.toml", fmt::format("source = 'lesson:vector-add'\ntitle = '{}'", title));
    return image_of(fmt::format("figure '{}' --size 640x360", folder / "s.toml")).pixels;
  };
  EXPECT_FALSE(titled("线") == titled("网"));  // two missing letters would look alike
}

TEST_F(Pictures, CroppingCutsOnlyPaper) {
  const std::string words = "figure lesson:image-grid --color block --theme light --size 1040x900";
  const Image whole = image_of(words), cropped = image_of(words + " --crop");
  EXPECT_LT(cropped.height, whole.height - 100);
  for (uint32_t index = 0; index < render::kHues; ++index) {
    EXPECT_GT(whole.count(render::hue(index)), 1000);
    EXPECT_NEAR(cropped.count(render::hue(index)), whole.count(render::hue(index)), 50);
  }
  EXPECT_LT(image_of("figure lesson:image-grid --size 1040x585 --crop").width, 900);
}

TEST_F(Pictures, ATransparentFigureHasNoPaperEvenInItsMap) {
  const std::vector<render::Color> pixels =
      image_of("figure lesson:vector-add --color block --theme transparent --size 640x360").pixels;
  EXPECT_EQ(pixels[0] >> 24, 0);
  EXPECT_EQ(std::ranges::count(pixels, render::kLight.paper), 0);
  EXPECT_GT(std::ranges::count(pixels, render::hue(0)), 1000);
}

TEST_F(Pictures, WrongValuesAreRedAndTheirCureIsNot) {
  EXPECT_GT(image_of("figure lesson:bug-results --size 640x360").count(render::kFault), 7 * 36);
  EXPECT_EQ(image_of("figure lesson:bug-results --lesson-step 3 --size 640x360").count(render::kFault), 0);
}

TEST_F(Pictures, TheSourceStandsBesideTheViewWhenAskedAndAPngRemembersThat) {
  const std::string figure = "figure lesson:vector-add --color block --size 640x360";
  const size_t alone = image_of(figure).count(render::hue(1)),
               beside = image_of(figure + " --source").count(render::hue(1));
  EXPECT_GT(beside, 0);
  EXPECT_LT(beside, alone);
  EXPECT_TRUE(app::open_input(folder / "image.png").view.shows_source);
}

const std::string kSweep = "record lesson:vector-add --sweep block.x=32:128:32 --size 321x181";

TEST_F(Pictures, ARecordedPageHasAFrameForEachValueAndKeepsNamesAsText) {
  app::write_file(folder / "s.toml", "source = 'lesson:vector-add'\ntitle = '</title><b>{{images}}'");
  const std::string html =
      bytes_of(fmt::format("record --sweep block.x=32:128:32 --size 320x180 '{}'", folder / "s.toml"), "r.html");
  EXPECT_EQ(count_of(html, "src=\"data:image/png;base64,iVBORw0KGgo"), 4);
  EXPECT_THAT(html, AllOf(HasSubstr("alt=\"block.x = 96\""), HasSubstr("type=\"range\""), Not(HasSubstr("<b>")),
                          Not(HasSubstr("http"))));
}

TEST_F(Pictures, PlayingAndStepsGiveAFrameEach) {
  // A frame for each of the 7 barriers, and one for the end.
  EXPECT_EQ(count_of(bytes_of("record lesson:reduction --play --size 320x180", "r.html"), "<img"), 8);
  EXPECT_EQ(count_of(bytes_of("record lesson:reduction --steps --size 320x180", "r.html"), "<img"), 3);
  EXPECT_THAT(bytes_of(kSweep, "r.pdf"), StartsWith("%PDF"));
}

TEST_F(Pictures, VideosAreEncoded) {
  if (run_program(fmt::format("{} -o '{}'", kSweep, folder / "r.gif")).error.find("need ffmpeg") != std::string::npos)
    GTEST_SKIP() << "there is no ffmpeg";
  const std::string gif = app::read_file(folder / "r.gif");
  EXPECT_THAT(gif, StartsWith("GIF89a"));
  EXPECT_EQ(count_of(gif, std::string("\0\x21\xf9\x04", 4)), 4);  // a graphic control block before each frame
  EXPECT_THAT(bytes_of(kSweep, "r.mp4"), AllOf(HasSubstr("ftyp"), HasSubstr("avc1")));
}

TEST_F(Pictures, ACancelledOrRefusedRecordingLeavesTheFile) {
  app::write_file(folder / "r.pdf", "old");
  const app::Recording recording{.scene = app::open_input("lesson:vector-add"),
                                 .sweep = "block.x=32:128:32",
                                 .style = {320, 180},
                                 .worker_program = program_path()};
  EXPECT_FALSE(app::record(recording, folder / "r.pdf", [](float done) { return done < 0.3F; }));
  const Finished refused = run_program(
      fmt::format("record lesson:vector-add --sweep block.x=1024:2048:1024 --size 64x64 -o '{}'", folder / "r.pdf"));
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.error, HasSubstr("cannot record block.x = 2048"));
  EXPECT_EQ(app::read_file(folder / "r.pdf"), "old");
}

}  // namespace
}  // namespace warplens::testing
