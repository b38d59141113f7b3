#include "render/views/subject.h"
#include "tests/app/window/fixtures.h"

namespace warplens::testing {
namespace {

using render::hue;

app::Start with_input(const std::string& input, app::EngineChoice engine = app::EngineChoice::kAuto) {
  app::Start start{.scene = app::open_input(input), .engine = engine};
  start.scene.view.color = render::ColorBy::kBlock;
  start.scene.panels.clear();
  return start;
}

std::vector<int> expected_columns(int block) {
  std::vector<int> columns(52 / block, block);
  if (52 % block != 0) columns.push_back(52 % block);
  return columns;
}

struct Path {
  std::string name;
  app::EngineChoice engine;
  bool forces_copy;
  std::string status;
};

class EachPath : public ::testing::TestWithParam<Path> {};

TEST_P(EachPath, DraggingTheBlockSliderRedrawsTheMap) {
  if (GetParam().engine == app::EngineChoice::kGpu) {
    WARPLENS_NEEDS_GPU()
  }
  Robot robot(with_input("lesson:image-grid", GetParam().engine));
  if (GetParam().forces_copy) robot.click("Force the copy path");
  EXPECT_THAT(block_columns(robot.picture_of("view")), ElementsAre(16, 16, 16, 4));
  if (GetParam().name != "interop" || requires_gpu()) {  // a desktop's tests draw on software GL
    EXPECT_THAT(robot.window.status(), HasSubstr(GetParam().status));
  }

  robot.drag("block.x", 0.14F);
  const Geometry geometry = robot.workspace.insight->run->geometry();
  ASSERT_THAT(geometry.block.x, ::testing::AllOf(::testing::Gt(4), ::testing::Lt(16)));
  EXPECT_EQ(geometry.grid.x, (52 + geometry.block.x - 1) / geometry.block.x);
  EXPECT_EQ(block_columns(robot.picture_of("view")), expected_columns(static_cast<int>(geometry.block.x)));

  robot.enter("block.x value", "20");
  robot.press(ImGuiKey_F12);
  const Image slide = read_png(robot.folder / "brighten-map-1.png");
  EXPECT_EQ(slide.width, 1920);
  EXPECT_THAT(block_columns(slide), ElementsAre(20, 20, 12));
}

INSTANTIATE_TEST_SUITE_P(Window, EachPath,
                         ::testing::Values(Path{"cpu", app::EngineChoice::kCpu, false, "painted on the CPU"},
                                           Path{"interop", app::EngineChoice::kGpu, false, "interop"},
                                           Path{"copy", app::EngineChoice::kGpu, true, "copied through the host"}),
                         [](const auto& test) { return test.param.name; });

TEST(Window, AllThreePathsGiveTheSamePixels) {
  WARPLENS_NEEDS_GPU()
  for (const char* input : {"lesson:image-grid", "lesson:vector-add", "lesson:block-3d"}) {
    Robot robot({.scene = app::open_input(input)});
    const Image interop = robot.picture_of("view");
    robot.click("Force the copy path");
    EXPECT_TRUE(robot.picture_of("view").pixels == interop.pixels) << input;
    robot.click("Use the CPU engine");
    EXPECT_THAT(robot.window.status(), HasSubstr("CPU engine"));
    EXPECT_TRUE(robot.picture_of("view").pixels == interop.pixels) << input;
  }
}

TEST(Window, ALaunchTooSmallToTimeOffersAFullSizeOne) {
  WARPLENS_NEEDS_GPU()
  Robot robot(with_input("lesson:vector-add"));
  const auto timing = [&] {
    robot.frames_until([&] { return robot.workspace.insight->timing.has_value(); });
    robot.settle();
    return *robot.workspace.insight->timing;
  };
  EXPECT_GT(timing().empty_launch, 0);
  if (!timing().is_too_short()) GTEST_SKIP() << "on this GPU even the lesson takes long enough to time";
  robot.click("Try it at full size");
  EXPECT_GE(robot.workspace.insight->run->threads(), 3'000'000);
  EXPECT_EQ(timing().bytes_to_host, robot.workspace.insight->run->shape_of(2)[0] * sizeof(float));
}

TEST(Window, ANullPointerThatIsGivenContentsGetsASize) {
  const TemporaryFolder folder;
  app::write_file(folder / "k.cu", R"(__global__ void k(float* a) { if (a) a[threadIdx.x] += 1; }
                                      int main() { k<<<1, 24>>>(nullptr); })");
  Robot robot(start_with(folder / "k.cu"));
  EXPECT_EQ(run_of(robot).trace.buffers[0].survey.writes.touched, 0);
  robot.enter("a fill", "formula(i*i)");
  EXPECT_THAT(run_of(robot).shape_of(0), ElementsAre(24));
  EXPECT_EQ(run_of(robot).trace.buffers[0].survey.writes.touched, 24);
}

TEST(Window, ADataFileReplacesASizeThatTheUserDidNotChoose) {
  const TemporaryFolder folder;
  app::write_file(folder / "a.csv", "1,2,3\n4,5,6\n");
  for (const char* host :
       {"", "int main() { float* a; int w = 8, h = 9; cudaMalloc(&a, w * h * 4); k<<<1, dim3(8, 9)>>>(a, w, h); }"}) {
    app::write_file(folder / "k.cu", std::string(R"(__global__ void k(float* a, int w, int h) {
        if (threadIdx.x < w && threadIdx.y < h) a[threadIdx.y * w + threadIdx.x] += 1; })") +
                                         host);
    Robot robot(start_with(folder / "k.cu"));
    robot.enter("a fill", folder / "a.csv");
    EXPECT_THAT(run_of(robot).shape_of(0), ElementsAre(2, 3));
    EXPECT_EQ(run_of(robot).trace.buffers[0].survey.writes.touched, 6);
    EXPECT_TRUE(run_of(robot).trace.faults.empty());
    EXPECT_THAT(robot.workspace.scene.setup.arguments,
                ElementsAre(::testing::Pair("h", "2"), ::testing::Pair("w", "3")));
  }
}

TEST(Window, AnIllegalLaunchKeepsThePictureAndNamesTheLimit) {
  Robot robot(with_input("lesson:image-grid"));
  robot.enter("block.x value", "200");
  EXPECT_THAT(robot.workspace.answer.refusal, ::testing::AllOf(HasSubstr("2000"), HasSubstr("1024")));
  EXPECT_EQ(robot.workspace.insight->run->geometry().block.x, 16);
  robot.enter("block.x value", "26");
  EXPECT_THAT(block_columns(robot.picture_of("view")), ElementsAre(26, 26));
}

TEST(Window, ShapesFollowTheScalarsAndAGridSliderEndsFitting) {
  Robot robot(with_input("lesson:image-grid"));
  robot.enter("w value", "70");
  EXPECT_THAT(robot.workspace.insight->run->shape_of(1), ElementsAre(37, 70));
  robot.wheel(robot.place("grid.x").center(), -1);
  EXPECT_EQ(robot.workspace.insight->run->trace.buffers[1].survey.untouched, (70 - 64) * 37);
  robot.click("Fit grid to data");
  EXPECT_EQ(robot.workspace.insight->run->trace.buffers[1].survey.untouched, 0);
}

TEST(Window, AClickPinsTheCellUnderThePointerAtAnyZoom) {
  Robot robot(with_input("lesson:image-grid"));
  const Image view = robot.picture_of("view");
  const float cell = std::round(
      static_cast<float>(hue_runs(view, corner_of(view).y, 0, static_cast<float>(view.width))[1].second + 3) / 16);
  const render::Point point = render::Point{robot.place("view").x, robot.place("view").y} + corner_of(view) +
                              cell * render::Point{30.5F, 13.5F};
  robot.wheel(point, 4);
  EXPECT_GT(robot.workspace.scene.view.camera.zoom, 2);
  robot.click(point);
  render::View& shown = robot.workspace.scene.view;
  EXPECT_EQ(shown.selection.pin, (render::Pin{"out", 13 * 52 + 30}));
  const render::Subject subject(*robot.workspace.insight, shown);
  EXPECT_EQ(subject.selected_id(), (1 * 4 + 1) * 160 + 3 * 16 + 14);
  EXPECT_NE(subject.replay, nullptr);
  EXPECT_EQ(robot.workspace.insight->run->trace.watched.size(), 1);
}

TEST(Window, FollowsTheFileOnDiskAndShowsErrorsAtTheirLine) {
  const TemporaryFolder folder;
  const auto kernel = [](const std::string& index) {
    return "__global__ void k(int* out) {\n  out[" + index + "] = 1;\n}\n";
  };
  app::write_file(folder / "k.cu", kernel("threadIdx.x"));
  Robot robot(with_input("lesson:vector-add"));
  robot.window.drop(folder / "k.cu");
  robot.settle();
  EXPECT_EQ(robot.workspace.insight->run->trace.buffers[0].survey.writes.max_count, 1);

  app::write_file(folder / "k.cu", kernel("threadidx.x"));
  robot.frames_until([&] { return !robot.workspace.answer.refusal.empty(); });
  EXPECT_EQ(robot.workspace.answer.diagnostics.at(0).line, 2);
  EXPECT_TRUE(robot.workspace.insight.has_value());

  app::write_file(folder / "k.cu", kernel("threadIdx.x / 2"));
  robot.frames_until([&] { return robot.workspace.answer.refusal.empty(); });
  EXPECT_EQ(robot.workspace.insight->run->trace.buffers[0].survey.writes.max_count, 2);
}

TEST(Window, EditsRecompileUndoAndAreNeverSilentlyLost) {
  const TemporaryFolder folder;
  const std::string text = "__global__ void k(int* out) { out[0] = 1; }";
  app::write_file(folder / "k.cu", text);
  Robot robot(with_input(folder / "k.cu"));
  const auto value = [&] { return robot.workspace.insight->run->trace.buffers[0].survey.highest_value; };
  robot.click("editor");
  robot.press(ImGuiKey_End, ImGuiMod_Ctrl);
  for (int left = 0; left < 3; ++left) robot.press(ImGuiKey_LeftArrow);
  robot.type("7");
  EXPECT_EQ(value(), 17);
  robot.press(ImGuiKey_Z, ImGuiMod_Ctrl);
  EXPECT_EQ(value(), 1);
  robot.type("5");
  robot.press(ImGuiKey_Escape);
  EXPECT_EQ(value(), 15);
  robot.click("editor");
  robot.press(ImGuiKey_Z, ImGuiMod_Ctrl);
  EXPECT_EQ(value(), 1);
  robot.press(ImGuiKey_Y, ImGuiMod_Ctrl);

  app::write_file(folder / "k.cu", text + "\n// from elsewhere\n");
  robot.frames_until([&] { return robot.workspace.document.has_conflict(); });
  robot.press(ImGuiKey_S, ImGuiMod_Ctrl);
  EXPECT_THAT(app::read_file(folder / "k.cu"), HasSubstr("from elsewhere"));
  robot.window.ask_to_close();
  robot.settle();
  robot.click("Cancel##unsaved");
  EXPECT_FALSE(robot.window.state.wants_to_close);
  robot.click("Keep my edits");
  robot.click("Save");
  EXPECT_EQ(app::read_file(folder / "k.cu"), "__global__ void k(int* out) { out[0] = 15; }");
}

TEST(Window, AHalfTypedKernelShowsNoErrorAndKeepsWhatWasChosen) {
  const TemporaryFolder folder;
  Robot robot(start_with(write_lesson(folder)));
  app::Workspace& workspace = robot.workspace;
  const auto type = [&](const std::string& text) {
    workspace.document.text = text;
    while (workspace.scene.setup.input.text != text) workspace.update();
  };
  type("__global__ void fill(int* out) { out[0] = 1; }");
  type("__global__ void fill(int* out, int n) { if (threadIdx.x < n) out[threadIdx.x] = 1; }");
  robot.settle();
  EXPECT_EQ(workspace.scene.setup.arguments.at("n"), "100");
  const auto typed_at = app::Workspace::Clock::now();
  type("__global__ void fill(int* out, int n) { out[");
  robot.frames_until([&] { return !workspace.answer.refusal.empty(); });
  EXPECT_GE(app::Workspace::Clock::now() - typed_at, std::chrono::milliseconds(500));
}

TEST(Window, OpensAFileFromTheBrowserAndSwitchesKernel) {
  Robot robot(with_input(kBlur));
  robot.click("File");
  robot.click("Open…");
  robot.click("shapes.cu");
  EXPECT_EQ(robot.workspace.scene.setup.kernel, "product");
  robot.enter("K value", "5");
  robot.click("kernel");
  robot.click("to_gray");
  EXPECT_EQ(robot.workspace.insight->run->program->signature.kernel, "to_gray");
  robot.click("kernel");
  robot.click("product");
  EXPECT_EQ(robot.workspace.insight->run->shape_of(0).back(), 5);
}

TEST(Window, EveryViewShowsSomethingOfItsOwnAndPicturesAreNotOverwritten) {
  app::Start start = with_input(kReference);
  start.scene.setup.kernel = "reduce_modulo";
  Robot robot(start);
  std::set<std::vector<render::Color>> seen;
  for (const char* tab : {"Grid", "Warps", "Memory", "Occupancy", "Timeline", "Steps", "Latency", "Source", "Index",
                          "Spaces", "Cards", "Paint", "Copies", "Map", "Sweep"}) {
    robot.show_view(tab);
    EXPECT_TRUE(seen.insert(robot.picture_of("view").pixels).second) << tab;
    EXPECT_EQ(robot.workspace.notice, "") << tab;
  }
  const auto first_sectors = [&] {
    return robot.workspace.insight->sweep->points.at(0).totals.of(Space::kGlobal).passes;
  };
  EXPECT_EQ(robot.workspace.insight->sweep->points.size(), 6);  // it overruns unless the block is a power of two
  EXPECT_EQ(first_sectors(), 4 * (4 + 1));
  robot.enter("grid.x value", "7");
  EXPECT_EQ(first_sectors(), 7 * (4 + 1));
  robot.press(ImGuiKey_F12, ImGuiMod_Shift);
  robot.press(ImGuiKey_F12, ImGuiMod_Shift);
  EXPECT_EQ(read_png(robot.folder / "reduce_modulo-window-1.png").width, 1600);
  EXPECT_EQ(read_png(robot.folder / "reduce_modulo-window-2.png").height, 940);
}

TEST(Window, SteppingFillsTheMapAndComparingShowsBoth) {
  Robot robot(with_input("lesson:vector-add"));
  const size_t finished = robot.picture_of("view").count(hue(0));
  robot.click("Step");
  const size_t legend_only = robot.picture_of("view").count(hue(0));
  EXPECT_LT(legend_only, finished / 20);
  robot.drag("scrub", 1);
  EXPECT_GT(robot.picture_of("view").count(hue(5)),
            10 * legend_only);  // block 5 hangs over the end, so it is the one shown
  robot.click("End");

  robot.click("Compare");
  robot.enter("block.x value", "48");
  const auto differences = analysis::differences(*robot.workspace.pinned, *robot.workspace.insight);
  const auto threads = std::ranges::find(differences, "threads", &analysis::Difference::name);
  EXPECT_EQ(threads->before, "576");
  EXPECT_EQ(threads->after, "528");
}

TEST(Window, AnEndlessKernelCanBeCancelledAndTheNextOneRuns) {
  Robot robot(with_input("lesson:vector-add"));
  app::Scene endless = app::open_input(kShapes);
  endless.setup.kernel = "forever";
  endless.setup.buffers["flag"] = {{"1"}, "zeros"};
  endless.setup.timeout_seconds = 1000;
  robot.workspace.open(endless);
  robot.frames_until([&] {
    return robot.workspace.progress() && robot.workspace.progress()->stage == app::Progress::Stage::kRunning;
  });
  robot.press(ImGuiKey_Escape);
  EXPECT_EQ(robot.workspace.answer.refusal, "Cancelled.");
  EXPECT_NE(robot.workspace.program, nullptr);  // so its form is there to change
  robot.click("Lessons");
  robot.click("A 2D grid over an image");
  EXPECT_EQ(robot.workspace.insight->run->trace.blocks.divergent_warps, 22);
}

}  // namespace
}  // namespace warplens::testing
