// Lessons, presenting, and what a lecturer takes away from the window.

#include <sys/stat.h>

#include "app/window/actions.h"
#include "tests/app/window/fixtures.h"

namespace warplens::testing {
namespace {

namespace fs = std::filesystem;
using render::hue;

std::vector<std::string> files_in(const fs::path& folder) {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) names.push_back(entry.path().filename());
  return names;
}

TEST(Lessons, StepsSetTheLaunchAndOnlyTheNamedPanelsShow) {
  const TemporaryFolder folder;
  Robot robot(start_with(write_lesson(folder)));
  EXPECT_TRUE(robot.shows("memory readout") && robot.shows("block.x"));
  EXPECT_FALSE(robot.shows("editor") || robot.shows("lanes") || robot.shows("occupancy readout") || robot.shows("n"));
  robot.click("Start##page");
  EXPECT_EQ(run_of(robot).threads(), 2 * 50);
  robot.press(ImGuiKey_PageDown);
  EXPECT_EQ(run_of(robot).trace.buffers[0].survey.untouched, 50);
  robot.press(ImGuiKey_RightArrow);
  EXPECT_EQ(run_of(robot).geometry().block.x, 32);
  EXPECT_EQ(robot.workspace.pinned.value().run->geometry().block.x, 64);

  robot.press(ImGuiKey_PageDown);
  robot.enter("block.x value", "25");
  for (int press = 0; press < 3; ++press) robot.press(ImGuiKey_PageDown);
  EXPECT_EQ(robot.workspace.page, 5);
  EXPECT_EQ(run_of(robot).geometry().block.x, 25);  // what was tried stays beside the answer
  for (int press = 0; press < 4; ++press) robot.press(ImGuiKey_PageUp);
  EXPECT_EQ(run_of(robot).geometry().block.x, 50);
  EXPECT_FALSE(robot.workspace.pinned);
  robot.click("All panels");
  EXPECT_TRUE(robot.shows("editor") && robot.shows("lanes") && robot.shows("n"));
}

TEST(Lessons, ALongSourceLeavesRoomForTheReadouts) {
  Robot robot(start_with("lesson:transpose"));
  // A GPU adds the time, and then they need a side of their own.
  EXPECT_EQ(robot.place("readout panel").x == robot.place("source panel").x, robot.workspace.answer.device.empty());
  EXPECT_GE(robot.place("readout panel").h, robot.window.state.heights.at("readout panel"));
}

TEST(Lessons, AStepsWordsStayOffAnotherLaunchUntilItIsReset) {
  const TemporaryFolder folder;
  Robot robot(start_with(write_lesson(folder)));
  robot.click("Start##page");
  EXPECT_FALSE(robot.shows("Reset##page"));
  robot.enter("block.x value", "25");
  EXPECT_EQ(robot.workspace.study().scene.title, "Filling");
  robot.press(ImGuiKey_Z, ImGuiMod_Ctrl);
  EXPECT_EQ(robot.workspace.study().scene.title, "Wider");
  robot.enter("block.x value", "20");
  robot.click("Reset##page");
  EXPECT_EQ(run_of(robot).geometry().block.x, 50);
  EXPECT_EQ(robot.workspace.study().scene.title, "Wider");
  EXPECT_FALSE(robot.shows("Reset##page"));
}

TEST(Lessons, ATermIsExplainedWithItsOpenClName) {
  const TemporaryFolder folder;
  Robot robot(start_with(write_lesson(folder)));
  const render::Rect text = robot.place("page text");
  robot.move({text.x + 10, text.y + 10});  // "Warps"
  EXPECT_THAT(robot.window.tooltip.value().formula, HasSubstr("sub-group"));
  robot.move({text.right() - 10, text.y + 10});
  EXPECT_FALSE(robot.window.tooltip);
}

TEST(Lessons, AFolderJoinsTheGalleryWithPicturesThatAreCachedAndFollowTheSource) {
  const TemporaryFolder folder, home;
  write_lesson(folder);
  app::Start start = start_with("lesson:vector-add");
  start.folders = {.config = home / "config", .cache = home / "cache"};
  const auto thumbnail = [&](bool adds_folder) {
    Robot robot(start);
    robot.click("Lessons");
    if (adds_folder) {
      robot.click("Add a folder…");
      robot.choose(folder.path);
    }
    robot.click("search");
    robot.type("another KERNEL side");
    robot.frames_until([&] { return robot.shows("picture of own"); });
    const Image picture = robot.picture_of("picture of own");
    robot.click("Filling");
    EXPECT_EQ(robot.workspace.lesson.steps.size(), 3);
    return picture;
  };
  const Image first = thumbnail(true);
  EXPECT_GT(first.count(hue(2)), 100);

  const fs::path cache = fs::directory_iterator(home / "cache/thumbnails")->path();
  const std::vector<render::Color> marked(16 * 9, hue(5));
  for (const std::string& name : files_in(cache)) app::write_file(cache / name, render::encode_png(marked, 16, 9));
  EXPECT_GT(thumbnail(false).count(hue(5)), first.pixels.size() / 2);
  app::write_file(folder / "own.cu",
                  "__global__ void fill(int* out, int n) { if (blockIdx.x == 0) out[threadIdx.x] = n; }");
  const Image changed = thumbnail(false);
  EXPECT_GT(changed.count(hue(0)), 100);
  EXPECT_LT(changed.count(hue(2)), 10);  // a blend of two other colors may happen on it
}

TEST(Lessons, SlidesFromSeveralLessonsMakeALectureThatCanBeRearranged) {
  const TemporaryFolder folder;
  Robot robot(start_with(write_lesson(folder)));
  const auto keep = [&](const std::string& title) {
    robot.click("Keep slide");
    robot.enter("slide title", title);
  };
  robot.enter("block.x value", "20");
  keep("Mine");
  robot.window.drop("lesson:image-grid");
  robot.settle();
  robot.enter("block.x value", "13");
  keep("Borrowed");

  const std::string lecture = robot.folder / "lectures/My-lecture-1.toml";
  robot.window.drop(lecture);
  robot.settle();
  robot.click("Edit");
  robot.enter("slide title", "Week 3");
  EXPECT_EQ(app::open_lesson(lecture).scene.title, "Week 3");
  for (int press = 0; press < 2; ++press) robot.press(ImGuiKey_PageDown);
  EXPECT_EQ(run_of(robot).program->signature.kernel, "brighten");
  EXPECT_EQ(run_of(robot).geometry().grid.x, 52 / 13);
  robot.click("Edit");
  robot.click("Move earlier");
  robot.press(ImGuiKey_PageDown);
  EXPECT_EQ(run_of(robot).geometry().grid.x, 100 / 20);
  robot.click("Edit");
  robot.click("Delete");
  EXPECT_EQ(app::open_lesson(lecture).steps.size(), 2);
  robot.click("Delete for good?");
  EXPECT_THAT(app::open_lesson(lecture).steps, ElementsAre(::testing::Field(&app::Scene::title, "Borrowed")));
}

TEST(Lessons, ASlideMayHaveEditsWithMacrosButALectureKeepsItsComments) {
  const TemporaryFolder folder;
  app::write_file(folder / "k.cu", "__global__ void k(int* a) { a[threadIdx.x] = 1; }\n");
  Robot robot(start_with(folder / "k.cu"));
  robot.workspace.document.text += "#define QUOTE '\"'\n";
  robot.settle();
  const std::string lecture = robot.folder / "lectures/My-lecture-1.toml";
  const auto slides_after = [&](const std::string& title) {
    robot.click("Keep slide");
    robot.enter("slide title", title);
    return app::open_lesson(lecture).steps.size();
  };
  EXPECT_EQ(slides_after("#1"), 1);
  EXPECT_EQ(slides_after("It's \"#2\""), 2);
  const std::string noted = app::read_file(lecture) + "  # ask them first\n";
  app::write_file(lecture, noted);
  slides_after("Refused");
  EXPECT_EQ(app::read_file(lecture), noted);
}

TEST(Lessons, AMissingFileTakesOnlyItsOwnSlides) {
  const TemporaryFolder folder;
  const std::string text = R"(__global__ void gone(int* a, int n) { if (threadIdx.x < n) a[threadIdx.x] = 1; }
    int main() { int* a; cudaMalloc(&a, 80); gone<<<1, 24>>>(a, 20); })";
  app::write_file(folder / "k.cu", text);
  Robot robot(start_with(folder / "k.cu"));
  const auto open = [&](const std::string& input) {
    robot.window.drop(input);
    robot.settle();
  };
  robot.click("Keep slide");
  robot.enter("slide title", "Mine");
  open("lesson:image-grid");
  robot.click("Keep slide");
  robot.enter("slide title", "Borrowed");
  const std::string lecture = robot.folder / "lectures/My-lecture-1.toml";
  const app::Setup kept = app::open_lesson(lecture).steps.at(0).setup;

  std::filesystem::remove(folder / "k.cu");
  open(lecture);
  robot.press(ImGuiKey_PageDown);
  EXPECT_THAT(robot.workspace.answer.refusal, HasSubstr("k.cu"));
  EXPECT_FALSE(robot.workspace.insight);
  robot.click("Edit");
  robot.enter("slide title", "Renamed");
  EXPECT_THAT(robot.workspace.notice, HasSubstr("no picture"));
  EXPECT_EQ(app::open_lesson(lecture).steps.at(0).title, "Renamed");
  robot.click("Edit");
  robot.click("Move later");
  robot.press(ImGuiKey_PageUp);
  EXPECT_EQ(run_of(robot).program->signature.kernel, "brighten");

  app::write_file(folder / "k.cu", text);
  robot.press(ImGuiKey_PageDown);
  robot.frames_until([&] { return robot.workspace.insight && run_of(robot).geometry().block.x == 24; });
  EXPECT_TRUE(app::open_lesson(lecture).steps.at(1).setup == kept);
}

TEST(Presenting, LooksTheSameOnAnyScreen) {
  const TemporaryFolder folder;
  std::vector<double> shares;
  for (const auto& [width, scale] : {std::pair{1280, 1.0F}, {2400, 1.25F}, {3840, 2.0F}}) {
    app::Start start = start_with(write_lesson(folder));
    std::tie(start.width, start.height) = std::pair(width, width * 9 / 16);
    Robot robot(start);
    robot.desktop_scale = scale;
    robot.press(ImGuiKey_F5);
    const Image screen = robot.picture();
    shares.push_back(static_cast<double>(screen.count(hue(1))) / static_cast<double>(screen.pixels.size()));
    EXPECT_EQ(screen.at(static_cast<float>(width - 1), 0), render::kDark.paper);
    EXPECT_NEAR(robot.place("view").w, 980, 1);
  }
  EXPECT_GT(shares[0], 0.02);
  EXPECT_THAT(shares, ::testing::Each(::testing::DoubleNear(shares[0], shares[0] * 0.25)));
}

TEST(Presenting, ShowsTheChosenSlidersAndTheRestIsAKeyAway) {
  const TemporaryFolder folder;
  Robot robot(start_with(write_lesson(folder)));
  robot.click("Present");
  EXPECT_FALSE(robot.shows("editor") || robot.shows("memory readout") || robot.shows("n") || robot.shows("Map"));
  robot.press(ImGuiKey_C);
  robot.wheel(robot.place("block.x").center(), 1);
  EXPECT_EQ(run_of(robot).geometry().block.x, 33);
  EXPECT_EQ(robot.workspace.pinned.value().run->geometry().block.x, 32);
  robot.press(ImGuiKey_S);
  EXPECT_TRUE(robot.shows("editor"));
  robot.move({500, 10});
  robot.click("Sliders");
  robot.click("n ");
  robot.press(ImGuiKey_Escape);
  EXPECT_THAT(robot.workspace.scene.sliders, ElementsAre("block.x", "n"));

  robot.press(ImGuiKey_L);
  robot.move({4, 4});
  const std::vector<render::Color> lit = render::read_screen(1600, 940);
  EXPECT_EQ(lit.front(), render::kDark.paper);
  EXPECT_LT(lit.back() & 0xff, (render::kDark.paper & 0xff) / 2);
  robot.press(ImGuiKey_Period);
  EXPECT_EQ(robot.picture().count(render::rgb(0)), 1600 * 940);
  for (int press = 0; press < 3; ++press) robot.press(ImGuiKey_Escape);
  EXPECT_TRUE(robot.shows("Map"));
}

TEST(Keys, TheSheetOpensAndFitsAPresentation) {
  const TemporaryFolder folder;
  Robot robot(start_with(write_lesson(folder)));
  robot.press(ImGuiKey_F5);
  robot.press(ImGuiKey_F1);
  EXPECT_EQ(robot.workspace.notice, "");
  EXPECT_LT(robot.place("keys").bottom(), ImGui::GetIO().DisplaySize.y);
}

TEST(Settings, TheThemeAndRecentFilesComeBack) {
  const TemporaryFolder folder;
  const WithVariable config("XDG_CONFIG_HOME", folder / "config");
  app::Start start = start_with("lesson:vector-add");
  start.folders.config = app::user_folders().config;
  {
    Robot robot(start);
    robot.click("Light");
    robot.window.drop(write_lesson(folder));
  }
  EXPECT_TRUE(fs::exists(folder / "config/warplens/settings.toml"));
  Robot robot(start);
  EXPECT_EQ(robot.picture().at(0, 0), render::kLight.window);
  robot.click("File");
  robot.click("own.toml");
  EXPECT_EQ(run_of(robot).threads(), 128);

  app::write_file(folder / "config/warplens/settings.toml", "theme = light");
  robot.click("Dark");
  EXPECT_THAT(robot.workspace.notice, HasSubstr("settings.toml:1"));
  EXPECT_EQ(app::read_file(folder / "config/warplens/settings.toml"), "theme = light");
  EXPECT_EQ(robot.picture().at(0, 0), render::kDark.window);
}

TEST(Undo, ADragIsOneStepAndGuessesAreNone) {
  const TemporaryFolder folder;
  write_lesson(folder);
  Robot robot(start_with(folder / "own.cu"));
  const Geometry first = run_of(robot).geometry();
  EXPECT_FALSE(robot.workspace.history.can_undo());
  robot.drag("block.x", 0.2F);
  const Geometry dragged = run_of(robot).geometry();
  ASSERT_NE(dragged.block.x, first.block.x);
  robot.enter("n value", "7");
  robot.press(ImGuiKey_Z, ImGuiMod_Ctrl);
  EXPECT_EQ(run_of(robot).geometry(), dragged);
  robot.click("Undo");
  EXPECT_EQ(run_of(robot).geometry(), first);
  EXPECT_FALSE(robot.workspace.history.can_undo());
  robot.press(ImGuiKey_Y, ImGuiMod_Ctrl);
  EXPECT_EQ(run_of(robot).geometry(), dragged);
  robot.enter("block.x value", "5");
  EXPECT_FALSE(robot.workspace.history.can_redo());
}

TEST(Export, FollowsTheDialogAndADroppedPictureBringsItsSceneBack) {
  const TemporaryFolder folder;
  Robot robot(start_with(write_lesson(folder)));
  robot.enter("block.x value", "21");
  robot.click("Export");
  EXPECT_GT(robot.picture_of("preview").count(hue(1)), 100);
  robot.enter("width", "1000");
  robot.click("Light##Colors");
  robot.click("Save##export");
  const Image picture = read_png(robot.folder / "fill-map-1.png");
  EXPECT_EQ(std::pair(picture.width, picture.height), std::pair(1000, 1080));
  EXPECT_EQ(picture.at(0, 0), render::kLight.paper);

  robot.click("Export");
  robot.click("Transparent##Background");
  robot.click("Cropped##Shape");
  robot.click("Save##export");
  const render::Bitmap cropped = render::decode_png(app::read_file(robot.folder / "fill-map-2.png"));
  EXPECT_LT(cropped.height, 1080);
  EXPECT_EQ(cropped.pixels[0] >> 24, 0);

  app::write_file(folder / "old.svg", "kept");
  robot.click("Export");
  robot.click("Save as…");
  robot.choose(folder / "old.svg");
  EXPECT_EQ(app::read_file(folder / "old.svg"), "kept");
  robot.click("Replace##browser");
  EXPECT_THAT(app::read_file(folder / "old.svg"), HasSubstr("<svg"));

  robot.enter("block.x value", "64");
  robot.window.drop(robot.folder / "fill-map-1.png");
  robot.settle();
  EXPECT_EQ(run_of(robot).geometry().block.x, 21);
}

TEST(Export, CopiesThroughXclipOrSaysWhatIsMissing) {
  const TemporaryFolder folder;
  Robot robot(start_with(write_lesson(folder)));
  const WithVariable path("PATH", folder.path), wayland("WAYLAND_DISPLAY", "");
  robot.press(ImGuiKey_C, ImGuiMod_Ctrl);
  EXPECT_THAT(robot.workspace.notice, HasSubstr("needs the program xclip"));
  app::write_file(folder / "xclip", "#!/bin/sh\necho \"$*\" >\"$0.words\"\nexec /bin/cat >\"$0.png\"\n");
  chmod((folder / "xclip").c_str(), 0700);
  robot.press(ImGuiKey_C, ImGuiMod_Ctrl);
  EXPECT_EQ(app::read_file(folder / "xclip.words"), "-selection clipboard -target image/png\n");
  EXPECT_GT(read_png(folder / "xclip.png").count(hue(1)), 1000);
}

TEST(Record, ASweepGetsAFrameAValueAndACancelLeavesNoFile) {
  const TemporaryFolder folder;
  Robot robot(start_with(write_lesson(folder)));
  const auto finish = [&] {
    robot.frames_until([&] { return robot.window.outputs.recording() == nullptr; });
    robot.settle();
  };
  robot.click("Record");
  robot.click("A slider##What moves");  // a lecture starts with its steps
  robot.click("HTML##Format");
  robot.enter("by", "1");
  robot.enter("to", "280");
  robot.click("Record##record");
  robot.frames_until([&] { return robot.window.outputs.recording()->progress() > 0; });
  robot.click("Cancel##recording");
  finish();
  EXPECT_THAT(files_in(robot.folder.path), ElementsAre());

  robot.click("Record");
  robot.enter("to", "34");
  robot.click("Record##record");
  finish();
  const std::string page = app::read_file(robot.folder / "fill-block.x-1.html");
  EXPECT_THAT(page, ::testing::AllOf(HasSubstr("block.x = 32"), HasSubstr("block.x = 34"),
                                     ::testing::Not(HasSubstr("block.x = 35"))));
  EXPECT_FALSE(robot.shows("Record##record"));
}

}  // namespace
}  // namespace warplens::testing
