// Kernels and users that misbehave.

#include <imgui_internal.h>

#include <random>

#include "tests/app/window/fixtures.h"

namespace warplens::testing {
namespace {

struct Mistake {
  std::string kernel;
  app::Options launch;
  std::string kind;  // of its first finding or hint
};

// As the comments in that file have them.
const std::vector<Mistake> kEveryMistake = {
    {"fill", {.grid = "3", .block = "256", .arguments = {"n=1000"}, .buffers = {"out=1000"}}, "unwritten"},
    {"no_guard", {.grid = "4", .block = "256", .buffers = {"out=1000"}}, "out-of-bounds"},
    {"swapped_axes",
     {.grid = "4,2", .block = "16,16", .arguments = {"rows=32", "cols=64"}, .buffers = {"out=32x64"}},
     "unwritten"},
    {"local_index", {.grid = "4", .block = "64", .buffers = {"out=256"}}, "race"},
    {"lost_update", {.grid = "2", .block = "128", .buffers = {"bins=8:zeros"}}, "race"},
    {"reverse_no_barrier", {.grid = "1", .block = "128", .buffers = {"data=128"}}, "race"},
    {"early_return",
     {.grid = "1", .block = "128", .arguments = {"n=100"}, .buffers = {"data=128"}},
     "barrier-divergence"},
    {"split_barrier", {.grid = "1", .block = "64", .buffers = {"data=64"}}, "barrier-divergence"},
    {"dot_rows",
     {.grid = "1",
      .block = "20",
      .arguments = {"n=30"},
      .buffers = {"a=20x30", "out=20"},
      .reference = "dot_rows_right"},
     "wrong-value"},
    {"wait_forever", {.grid = "1", .block = "32", .buffers = {"flag=1:zeros"}, .timeout = 0.5}, "timeout"}};

app::Scene scene_of(const std::string& kernel) {
  app::Options options = std::ranges::find(kEveryMistake, kernel, &Mistake::kernel)->launch;
  options.kernel = kernel;
  return app::with_options(app::open_input(kMistakes), options);
}

std::vector<std::string> kinds_in(const Robot& robot) {
  std::vector<std::string> kinds;
  for (const analysis::Finding& finding : robot.workspace.insight.value().found) kinds.push_back(finding.kind);
  return kinds;
}

class EachEngine : public ::testing::TestWithParam<app::EngineChoice> {};

TEST_P(EachEngine, AfterEveryMistakeAGoodKernelHasTheSamePicture) {
  if (GetParam() == app::EngineChoice::kGpu) {
    WARPLENS_NEEDS_GPU()
  }
  app::Scene good = app::open_input("lesson:image-grid");
  good.view.color = render::ColorBy::kBlock;
  Robot robot({.scene = good, .engine = GetParam()});
  const Image before = robot.picture_of("view");
  for (const Mistake& mistake : kEveryMistake) {
    SCOPED_TRACE(mistake.kernel);
    robot.workspace.open(scene_of(mistake.kernel));
    robot.settle();
    ASSERT_EQ(robot.workspace.answer.refusal, "");
    const analysis::Insight insight = *robot.workspace.insight;
    ASSERT_EQ(insight.found.empty(), mistake.kind == "unwritten");
    const analysis::Finding& first = insight.found.empty() ? insight.hints.at(0) : insight.found[0];
    EXPECT_EQ(first.kind, mistake.kind);
    if (!insight.found.empty()) {
      robot.click("finding 0");
      EXPECT_EQ(robot.workspace.scene.view.selection.line, first.location);
    }
    EXPECT_EQ(robot.workspace.notice, "");
  }
  robot.workspace.open(good);
  robot.settle();
  const Image after = robot.picture_of("view");
  EXPECT_TRUE(after.pixels == before.pixels);
  EXPECT_THAT(block_columns(after), ElementsAre(16, 16, 16, 4));
  EXPECT_THAT(kinds_in(robot), ElementsAre());
  EXPECT_EQ(run_of(robot).trace.engine == EngineKind::kGpu, GetParam() == app::EngineChoice::kGpu);
}

INSTANTIATE_TEST_SUITE_P(Mistakes, EachEngine, ::testing::Values(app::EngineChoice::kCpu, app::EngineChoice::kGpu),
                         [](const auto& test) { return test.param == app::EngineChoice::kCpu ? "cpu" : "gpu"; });

TEST(Mistakes, AClickOnAFindingSelectsItsThreadAndElement) {
  Robot robot({.scene = scene_of("no_guard")});
  const render::View& view = robot.workspace.scene.view;
  robot.click("Warps");
  robot.click("finding 0");
  EXPECT_EQ(std::tuple(view.kind, view.selection.block, view.selection.thread),
            std::tuple(render::ViewKind::kMap, 3, 232));
  robot.workspace.open(scene_of("local_index"));
  robot.settle();
  robot.click("finding 0");
  EXPECT_EQ(view.selection.pin, (render::Pin{"out", 0}));
}

TEST(Mistakes, AClickOnAFindingLeavesItInSightInAMatrixOfAnyShape) {
  for (const char* shape : {"out=1000x10", "out=10x1000", "out=250x400"}) {
    Robot robot({.scene = app::with_options(scene_of("no_guard"), {.grid = "391", .buffers = {shape}})});
    robot.click("finding 0");
    const Image view = robot.picture_of("view");
    const std::span above_legend(view.pixels.begin(), view.pixels.end() - 28 * view.width);
    EXPECT_GT(std::ranges::count(above_legend, render::kFault), 0) << shape;
  }
}

TEST(Mistakes, WhatIsExpectedIsChosenInTheWindow) {
  app::Scene scene = scene_of("dot_rows");
  scene.setup.reference.clear();
  scene.setup.buffers["a"].fill = "2";
  scene.panels = {app::Panel::kFindings};
  Robot robot({.scene = scene});
  EXPECT_THAT(kinds_in(robot), ElementsAre());
  robot.click("Checks…");
  robot.click("reference");
  robot.click("dot_rows_right");
  EXPECT_THAT(kinds_in(robot), ElementsAre("wrong-value"));
  robot.click("reference");
  robot.click("None");

  std::string values;
  for (int row = 0; row < 20; ++row) values += row == 7 ? "2.1\n" : "2\n";
  app::write_file(robot.folder / "out.csv", values);
  robot.click("Choose a file…##expected out");
  robot.choose(robot.folder / "out.csv");
  EXPECT_EQ(robot.workspace.insight->found.at(0).element, 7);
  robot.enter("tolerance", "0.2");
  EXPECT_THAT(kinds_in(robot), ElementsAre());
  robot.enter("timeout", "3");
  EXPECT_EQ(robot.workspace.scene.setup.timeout_seconds, 3);
}

TEST(Mistakes, RacesAreCheckedOnceADragRests) {
  app::Scene scene = scene_of("local_index");
  scene.setup.grid = Dim3{20000, 1, 1};  // too slow to check on the way
  Robot robot({.scene = scene, .engine = app::EngineChoice::kCpu});
  const render::Rect track = robot.place("block.x");
  robot.move({track.x + 0.2F * track.w, track.center().y});
  robot.button(true);
  robot.frames_until([&] { return run_of(robot).geometry().block.x != 64; });
  EXPECT_EQ(run_of(robot).trace.check.reach, Check::Reach::kNotAsked);
  robot.frames_until([&] { return !kinds_in(robot).empty(); });
  EXPECT_TRUE(robot.workspace.is_held);
  EXPECT_THAT(kinds_in(robot), ElementsAre("race"));
}

// Clicks, drags, keys and text at random, without waiting for the worker.
class Monkey {
 public:
  Monkey(Robot& robot, unsigned seed) : robot_(robot), random_(seed) {}

  void act() {
    const size_t kind = below(20);
    if (kind < 13) return use_mouse(kind);
    if (kind < 18) return press_key();
    constexpr const char* kTexts[] = {"0",  "7",  "48",   "-3", "2000",        "1e99",
                                      "n*", "线", "%s##", "{",  "threadIdx.x", " "};
    ImGui::GetIO().AddInputCharactersUTF8(kTexts[below(std::size(kTexts))]);
    robot_.press(ImGuiKey_Enter, ImGuiKey_None, false);
  }

 private:
  size_t below(size_t end) { return random_() % end; }
  float share() { return static_cast<float>(below(1000)) / 1000; }

  void use_mouse(size_t kind) {
    // In the browser it could leave its folder.
    if (robot_.window.state.browsing) return robot_.press(ImGuiKey_Escape, ImGuiKey_None, false);
    const auto& places = robot_.window.state.places;
    const render::Rect place = std::next(places.begin(), static_cast<ptrdiff_t>(below(places.size())))->second;
    const auto somewhere = [&] { return render::Point{place.x + share() * place.w, place.y + share() * place.h}; };
    robot_.move(somewhere());
    if (kind < 2) {
      ImGui::GetIO().AddMouseWheelEvent(0, kind == 0 ? 3 : -1);
      return robot_.frame();
    }
    robot_.button(true);
    if (kind < 5) robot_.move(somewhere());
    robot_.button(false);
  }

  void press_key() {
    constexpr ImGuiKey kPlain[] = {ImGuiKey_Escape, ImGuiKey_Escape,    ImGuiKey_F5,    ImGuiKey_PageDown,
                                   ImGuiKey_PageUp, ImGuiKey_DownArrow, ImGuiKey_Space, ImGuiKey_V,
                                   ImGuiKey_C,      ImGuiKey_S,         ImGuiKey_T,     ImGuiKey_Backspace};
    constexpr ImGuiKey kWithControl[] = {ImGuiKey_Z, ImGuiKey_Z,     ImGuiKey_Y,     ImGuiKey_K,
                                         ImGuiKey_E, ImGuiKey_Equal, ImGuiKey_Minus, ImGuiKey_N};
    if (below(4) == 0) return robot_.press(kWithControl[below(std::size(kWithControl))], ImGuiMod_Ctrl, false);
    robot_.press(kPlain[below(std::size(kPlain))], ImGuiKey_None, false);
  }

  Robot& robot_;
  std::mt19937 random_;
};

// WARPLENS_MONKEY=SEED tries another.
TEST(Mistakes, AMonkeyLeavesTheWindowWorking) {
  const char* chosen = std::getenv("WARPLENS_MONKEY");
  const TemporaryFolder folder;
  const WithVariable lessons("XDG_DATA_HOME", folder.path), no_more("WARPLENS_LESSONS", "");
  const WithVariable display("DISPLAY", ""), wayland("WAYLAND_DISPLAY", "");  // nor the real clipboard
  app::Start start = start_with(write_lesson(folder));
  std::tie(start.width, start.height) = std::pair(960, 540);
  start.folders.state = folder / "state";
  Robot robot(start);
  robot.click("All panels");
  Monkey monkey(robot, chosen != nullptr ? std::stoul(chosen) : 1);
  for (int act = 0; act < 400; ++act) {
    monkey.act();
    ASSERT_THAT(robot.workspace.notice, ::testing::Not(HasSubstr("A fault in Warplens"))) << "at act " << act;
    ASSERT_EQ(ImGui::GetCurrentContext()->ErrorCountCurrentFrame, 0) << "at act " << act;
  }
  if (app::Job* recording = robot.window.outputs.recording()) recording->cancel();
  robot.workspace.cancel();
  for (int press = 0; press < 6; ++press) robot.press(ImGuiKey_Escape, ImGuiKey_None, false);
  robot.window.preferences = {};
  app::Scene good = app::open_input("lesson:image-grid");
  good.view.color = render::ColorBy::kBlock;
  robot.workspace.open(good);
  robot.workspace.notice.clear();
  robot.settle();
  if (robot.workspace.pinned) robot.click("Compare");
  EXPECT_EQ(run_of(robot).trace.buffers[1].survey.writes.touched, 52 * 37);
  EXPECT_GT(robot.picture_of("view").count(render::hue(1)), 1000);
}

}  // namespace
}  // namespace warplens::testing
