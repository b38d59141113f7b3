// The user's own files: nothing is lost, and each opens as it was saved.

#include <sys/resource.h>

#include <csignal>
#include <thread>

#include "app/program/kept_launches.h"
#include "app/scene/origin.h"
#include "cuda/gpu/handles.h"
#include "render/canvas/fonts.h"
#include "tests/app/support/launches.h"
#include "tests/app/window/fixtures.h"

namespace warplens::testing {
namespace {

namespace fs = std::filesystem;

const std::string kOne = "__global__ void k(int* out) { out[0] = 1; }\n";

// A window's state with no screen, so that two can be open.
struct Unseen {
  explicit Unseen(const app::Start& start) : workspace(start, [] {}), keeper(start, workspace) {}

  app::Workspace workspace;
  app::Keeper keeper;
};

struct Drafts : ::testing::Test {
  app::Start start_for(const std::string& name) const {
    if (!fs::exists(folder / name)) app::write_file(folder / name, kOne);
    app::Start start = start_with(folder / name);
    start.folders.state = folder / "state";
    start.worker_program = program_path();
    return start;
  }

  // Leaves on disk what a window has there in the middle of its work, as if it had been killed.
  void crash_with(const std::string& name, const std::string& text) const {
    {
      Unseen window(start_for(name));
      window.workspace.document.text = text;
      window.keeper.update();
      fs::copy(folder / "state", folder / "killed", fs::copy_options::recursive);
    }
    fs::remove_all(folder / "state");
    fs::rename(folder / "killed", folder / "state");
  }

  TemporaryFolder folder;
};

TEST_F(Drafts, TwoWindowsKeepTheirOwnAndBothComeBack) {
  {
    Unseen first(start_for("a.cu"));
    first.workspace.document.text += "// first";
    first.keeper.update();
    Unseen second(start_for("a.cu"));
    EXPECT_EQ(second.keeper.offer(), nullptr);
    EXPECT_EQ(second.workspace.document.text, kOne);
    second.workspace.document.text += "// second";
    second.keeper.update();
  }
  Robot robot(start_for("a.cu"));
  const std::string one = robot.workspace.document.text;
  EXPECT_FALSE(robot.workspace.document.has_conflict());
  robot.click("Save");
  robot.click("Bring them back");
  EXPECT_THAT((std::set{one, robot.workspace.document.text}), ElementsAre(kOne + "// first", kOne + "// second"));
  robot.press(ImGuiKey_S, ImGuiMod_Ctrl);
  EXPECT_EQ(app::read_file(folder / "a.cu"), one);  // the other window's edits are not saved over without a word
  EXPECT_TRUE(robot.shows("Keep my edits"));
}

TEST_F(Drafts, WaitWhileOtherFilesAreOpenedAndEndOnlyWhenSavedOrDiscarded) {
  crash_with("a.cu", kOne + "// lost?");
  {
    Robot robot(start_for("b.cu"));
    EXPECT_EQ(robot.workspace.document.text, kOne);
    robot.click("Ask next time");
  }
  {
    app::Start start = start_for("b.cu");
    start.resumes = true;
    Robot robot(start);
    EXPECT_EQ(robot.workspace.document.text, kOne + "// lost?");
    robot.window.ask_to_close();
    robot.settle();
    robot.click("Discard them");
    EXPECT_TRUE(robot.window.state.wants_to_close);
  }
  EXPECT_TRUE(fs::is_empty(folder / "state/drafts"));
}

TEST_F(Drafts, KnowThatTheFileChangedMeanwhile) {
  crash_with("a.cu", kOne + "// mine");
  app::write_file(folder / "a.cu", kOne + "// theirs");
  Unseen window(start_for("a.cu"));
  EXPECT_EQ(window.workspace.document.text, kOne + "// mine");
  EXPECT_THROW(window.workspace.document.save(), Error);
  EXPECT_EQ(app::read_file(folder / "a.cu"), kOne + "// theirs");
}

TEST_F(Drafts, AFullDiskAndAFolderThatCannotBeWrittenAreMessages) {
  app::Start start = start_for("a.cu");
  start.folders.state = folder / "a.cu/state";
  Robot robot(start);
  robot.workspace.document.text += "// edited";
  robot.frames_until([&] { return !robot.window.keeper.trouble().empty(); });
  EXPECT_THAT(robot.window.keeper.trouble(), HasSubstr("a.cu/state"));
  robot.settle();

  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit full{16, usual.rlim_max};
  {
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &full);
    const gpu::Release restore([&] {
      setrlimit(RLIMIT_FSIZE, &usual);
      std::signal(SIGXFSZ, handler);
    });
    robot.press(ImGuiKey_F12);
    robot.window.ask_to_close();
    robot.settle();
    robot.click("Save them");
  }
  EXPECT_THAT(robot.workspace.notice, HasSubstr("cannot write " + folder / "a.cu"));
  EXPECT_FALSE(robot.window.state.wants_to_close);
  EXPECT_TRUE(robot.workspace.document.is_edited());
  EXPECT_EQ(app::read_file(folder / "a.cu"), kOne);
  EXPECT_TRUE(fs::is_empty(robot.folder.path));
}

TEST(Files, PastedStatementsRunWithNoFileAndAreSavedUnderAName) {
  Robot robot(start_with("lesson:vector-add"));
  ImGui::SetClipboardText("out[threadIdx.x] = 7;");
  robot.press(ImGuiKey_V, ImGuiMod_Ctrl);
  EXPECT_EQ(run_of(robot).trace.buffers[0].survey.highest_value, 7);
  EXPECT_TRUE(fs::is_empty(robot.folder.path));
  robot.press(ImGuiKey_N, ImGuiMod_Ctrl);
  robot.click("Save them");
  robot.choose(robot.folder / "mine");
  EXPECT_THAT(app::read_file(robot.folder / "mine.cu"), ::testing::AllOf(HasSubstr("__global__"), HasSubstr("= 7;")));
  EXPECT_EQ(robot.workspace.document.name(), "untitled.cu");
  EXPECT_THAT(robot.workspace.insight.value().found, ElementsAre());
}

TEST(Files, AreSavedInTheirOwnEncodingAndChineseIsReadable) {
  const TemporaryFolder folder;
  const auto gbk = [](const std::string& value) {
    return "// \xcf\xdf\xb3\xcc\xbf\xe9\xb5\xc4\xb4\xf3\xd0\xa1\r\n__global__ void k(int* out) { out[0] = " + value +
           "; }";
  };
  app::write_file(folder / "k.cu", gbk("1"));
  Robot robot(start_with(folder / "k.cu"));
  EXPECT_THAT(robot.workspace.document.text, ::testing::StartsWith("// 线程块的大小\n__"));
  EXPECT_FALSE(robot.workspace.document.is_edited());
  robot.click("editor");
  robot.press(ImGuiKey_End, ImGuiMod_Ctrl);
  for (int left = 0; left < 3; ++left) robot.press(ImGuiKey_LeftArrow);
  robot.type("2");
  robot.press(ImGuiKey_S, ImGuiMod_Ctrl);
  EXPECT_EQ(app::read_file(folder / "k.cu"), gbk("12"));

  if (render::system_font_for(U'线') == nullptr) GTEST_SKIP() << "this system has no Chinese font";
  const Image before = robot.picture_of("editor");
  robot.workspace.document.text.replace(3, 3, "网");  // two missing letters would look alike
  robot.settle();
  const Image after = robot.picture_of("editor");
  EXPECT_FALSE(std::equal(before.pixels.begin(), before.pixels.begin() + 15 * before.width, after.pixels.begin()));
}

TEST(Files, GuessedSizesAreNotCheckedUntilTheyAreConfirmed) {
  const TemporaryFolder folder;
  write_lesson(folder);
  Robot robot(start_with(folder / "own.cu"));
  EXPECT_FALSE(robot.shows("file launch") || robot.shows("Run program"));
  robot.click("Confirm sizes");
  EXPECT_FALSE(robot.shows("Confirm sizes"));
  robot.click("Undo");
  EXPECT_THAT(app::guessed_sizes(robot.workspace.scene.setup), ElementsAre("out"));
}

TEST(Files, SomeBlocksOfALargeLaunchAreTracedAtItsFullSize) {
  const TemporaryFolder folder;
  app::write_file(folder / "big.cu", R"(
    __global__ void grind(float* a, int n) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      for (int round = 0; round < 3000 && i < n; ++round) a[i] += 1;
    }
    int main() { int n = 1 << 20; float* a; cudaMalloc(&a, n * sizeof(float)); grind<<<n / 64, 64>>>(a, n); })");
  app::Start start = start_with(folder / "big.cu");
  start.engine = app::EngineChoice::kCpu;
  Robot robot(start);
  robot.click("Some blocks");
  robot.enter("only blocks", "blocks-2..blocks-1");
  const analysis::Run& run = *robot.workspace.insight->run;
  EXPECT_EQ(run.trace.traced, (BlockRange{16382, 2}));
  EXPECT_EQ(run.trace.buffers[0].survey.untouched, (1 << 20) - 128);
  EXPECT_TRUE(robot.shows("All blocks"));
  robot.click("Undo");
  EXPECT_EQ(robot.workspace.insight->run->trace.traced, (BlockRange{0, 8}));
}

TEST(Files, SmallerConstantsOutlastASliderButNotAnEditOfThem) {
  const TemporaryFolder folder;
  const auto text_with = [](const std::string& count) {
    return "const int N = " + count + R"(;
      __global__ void grind(float* a) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        for (int round = 0; round < 3000 && i < N; ++round) a[i] += 1;
      }
      int main() { float* a; cudaMalloc(&a, N * sizeof(float)); grind<<<N / 64, 64>>>(a); })";
  };
  app::write_file(folder / "big.cu", text_with("1 << 20"));
  app::Start start = start_with(folder / "big.cu");
  start.engine = app::EngineChoice::kCpu;
  Robot robot(start);
  const auto written = [&] { return run_of(robot).trace.buffers[0].survey.writes.touched; };
  const auto constants = [&] { return app::constants_of(robot.workspace.scene.setup); };
  const uint64_t smaller = constants().at("N");
  EXPECT_EQ(written(), smaller);

  robot.click("Some blocks");
  EXPECT_EQ(run_of(robot).geometry().grid.x, (1 << 20) / 64);
  EXPECT_TRUE(constants().empty());
  robot.click("Undo");
  EXPECT_EQ(written(), smaller);

  robot.drag("block.x", 0.5);
  EXPECT_NE(run_of(robot).geometry().block.x, 64);
  EXPECT_EQ(constants().at("N"), smaller);
  EXPECT_TRUE(run_of(robot).trace.faults.empty());
  robot.click("Undo");

  robot.workspace.document.text = text_with("128");
  robot.frames_until([&] { return constants().empty(); });
  robot.settle();
  EXPECT_EQ(written(), 128);
  EXPECT_EQ(run_of(robot).threads(), 128);
}

TEST(Files, GuessedContentsAreMarkedWhereTheSizeIsTheFiles) {
  const TemporaryFolder folder;
  app::write_file(
      folder / "w.cu",
      R"(__global__ void count(const char* text, int* spaces) { spaces[threadIdx.x] = text[threadIdx.x] == ' '; }
    int main() { char* text; int* spaces; cudaMalloc(&text, 64); cudaMalloc(&spaces, 256); count<<<1, 64>>>(text, spaces); })");
  Robot robot(start_with(folder / "w.cu"));
  const auto remark_on = [&](const std::string& name) {
    robot.move(robot.place(name + " name").center());
    return robot.window.tooltip.value().aside;
  };
  EXPECT_EQ(remark_on("text"), "its contents are guessed");
  EXPECT_EQ(remark_on("spaces"), "as in the file");
}

TEST(Program, RunsOnlyWhenAskedAndOpensOnTheLaunchThatWentWrong) {
  const TemporaryFolder folder;
  app::write_file(folder / "p.cu", R"(#include <cstdio>
__global__ void bump(int* data, int by) { data[threadIdx.x] += by; }
int main() {
  fclose(fopen("ran", "w"));
  int* data;
  cudaMalloc(&data, 40 * sizeof(int));
  cudaMemset(data, 0, 40 * sizeof(int));
  bump<<<1, 40>>>(data, 3);
  bump<<<1, 41>>>(data, 4);
  puts("done");
})");
  Robot robot(start_with(folder / "p.cu"));
  EXPECT_FALSE(fs::exists(folder / "ran"));
  robot.click("Run program");
  EXPECT_TRUE(fs::exists(folder / "ran"));
  EXPECT_EQ(robot.window.program.record->output, "done\n");
  EXPECT_EQ(robot.workspace.insight.value().found.at(0).kind, "out-of-bounds");
  EXPECT_EQ(run_of(robot).trace.buffers[0].survey.highest_value, 3 + 4);
  robot.enter("block.x value", "40");
  EXPECT_THAT(robot.workspace.insight->found, ElementsAre());
  EXPECT_EQ(run_of(robot).trace.buffers[0].survey.highest_value, 3 + 4);

  robot.window.program.pick(*robot.window.program.strip.picked - 1);
  robot.settle();
  EXPECT_EQ(run_of(robot).trace.buffers[0].survey.highest_value, 3);
  robot.click("Close##program");
  EXPECT_FALSE(robot.shows("strip"));
}

TEST(Program, ScenesFiguresAndSlidesOfALaunchOutlastItsRun) {
  const TemporaryFolder folder;
  const WithVariable state("XDG_STATE_HOME", folder / "state"), data("XDG_DATA_HOME", folder / "data");
  Robot robot(start_with("tests/data/programs/operations.cu"));
  robot.click("Run program");
  robot.press(ImGuiKey_F12);
  robot.press(ImGuiKey_S, ImGuiMod_Ctrl);
  robot.press(ImGuiKey_K, ImGuiMod_Ctrl);
  robot.enter("lecture name", "talk");
  robot.click("Add the slide");
  fs::remove_all(robot.window.program.record->folder);
  for (const char* saved : {"apply-map-1.png", "apply-1.toml", "lectures/talk-1.toml"}) {
    EXPECT_NE(app::open_input(robot.folder / saved).setup.recorded, "") << saved;
    EXPECT_EQ(trace({.input = robot.folder / saved}).run().trace.buffers[0].survey.highest_value, 7 * 3) << saved;
  }
}

TEST(Program, LaterRunsLeaveTheLaunchThatAWindowShows) {
  const TemporaryFolder folder;
  const WithVariable state("XDG_STATE_HOME", folder / "state");
  std::string shown;
  {
    Robot robot(start_with("tests/data/programs/operations.cu"));
    robot.click("Run program");
    shown = robot.workspace.scene.setup.recorded;
    fs::last_write_time(fs::path(shown).parent_path(), fs::file_time_type::clock::now() - std::chrono::hours(1));
    for (int run = 0; run < 6; ++run) app::make_keeping_folder();
    EXPECT_TRUE(fs::exists(shown));
  }
  app::make_keeping_folder();
  EXPECT_FALSE(fs::exists(shown));
}

TEST(Files, AFunctionIsChosenFromAMenu) {
  Robot robot(start_with("tests/data/programs/operations.cu"));
  EXPECT_EQ(run_of(robot).trace.buffers[0].survey.highest_value, 7 * 3);
  robot.click("operation");
  robot.click("add");
  EXPECT_EQ(run_of(robot).trace.buffers[0].survey.highest_value, 7 + 3);
}

TEST(Files, AnEnumIsChosenFromAMenu) {
  const TemporaryFolder folder;
  app::write_file(folder / "a.cu",
                  "enum Level { kLow = 2, kHigh = 9 };\n__global__ void k(int* a, Level to) { *a = to; }");
  Robot robot(start_with(folder / "a.cu"));
  EXPECT_EQ(run_of(robot).trace.buffers[0].survey.highest_value, 2);
  robot.click("to");
  robot.click("kHigh");
  EXPECT_EQ(run_of(robot).trace.buffers[0].survey.highest_value, 9);
  robot.enter("to value", "kLow");
  EXPECT_EQ(run_of(robot).trace.buffers[0].survey.highest_value, 2);
}

TEST(Files, ALaunchThatAsksTheCardFollowsAnotherCard) {
  const TemporaryFolder folder;
  app::write_file(folder / "a.cu", R"(__global__ void k(int* a, int n) { a[blockIdx.x] = n; }
    int main() { cudaDeviceProp p; int* a; cudaGetDeviceProperties(&p, 0); k<<<p.multiProcessorCount, 1>>>(a, 3); })");
  Robot robot(start_with(folder / "a.cu"));
  robot.enter("n value", "5");
  robot.click("card");
  robot.click("T4 (Turing, sm_75)");
  EXPECT_EQ(run_of(robot).geometry().grid.x, 40);  // its SMs, by the data sheet
  EXPECT_EQ(robot.workspace.scene.setup.arguments.at("n"), "5");
}

TEST(Files, BlocksOfOneWarpOpenColoredByThreadUnlessASceneSaysOtherwise) {
  const TemporaryFolder folder;
  const auto color_of = [&](const std::string& name, const std::string& text) {
    app::write_file(folder / name, text);
    return Robot(start_with(folder / name)).workspace.scene.view.color;
  };
  EXPECT_EQ(color_of("wide.cu", kOne + "int main() { int* a; k<<<2, 33>>>(a); }"), render::ColorBy::kWarp);
  EXPECT_EQ(color_of("a.cu", kOne + "int main() { int* a; k<<<2, 32>>>(a); }"), render::ColorBy::kThread);
  EXPECT_EQ(color_of("lone.cu", kOne + "int main() { int* a; k<<<9, 1>>>(a); }"), render::ColorBy::kBlock);
  EXPECT_EQ(color_of("a.toml", "source = \"a.cu\"\n"), render::ColorBy::kWarp);
}

TEST(Program, AFileWithoutMainRunsWithItsNeighborAsThatIsOnDisk) {
  const TemporaryFolder folder;
  app::write_file(folder / "k.cu", "__global__ void k() {}\nvoid start(int n) { k<<<1, n>>>(); }");
  app::write_file(folder / "main.cpp", "void start(int);\nint main() { start(5); return 1; }");
  Robot robot(start_with(folder / "k.cu"));
  robot.click("Run program");
  EXPECT_EQ(robot.window.program.record->exit_status, 1);
  app::write_file(folder / "main.cpp", "void start(int);\nint main() { start(7); }");
  robot.click("Run again##program");
  EXPECT_EQ(robot.window.program.record->exit_status, 0);
  EXPECT_EQ(run_of(robot).threads(), 7);
}

TEST(Files, TheBlockFollowsAScalarThatIsTyped) {
  const TemporaryFolder folder;
  app::write_file(folder / "a.cu", R"(__global__ void k(int* a, int n) { a[threadIdx.x] = n; }
    int main() { int n = 40, *a; cudaMalloc(&a, n * sizeof(int)); k<<<1, n>>>(a, n); })");
  Robot robot(start_with(folder / "a.cu"));
  robot.enter("n value", "2000");
  EXPECT_THAT(robot.workspace.answer.refusal, ::testing::HasSubstr("2000 threads a block"));
  robot.enter("n value", "70");
  EXPECT_EQ(run_of(robot).threads(), 70);
  EXPECT_FALSE(robot.shows("warning 1"));
}

TEST(Files, ACopyThatFailsIsListedWithTheFindings) {
  const TemporaryFolder folder;
  app::write_file(folder / "a.cu", kOne + R"(int main() {
    int h[32], *a; cudaMalloc(&a, 128); cudaMemcpy(h, a, 128, cudaMemcpyHostToDevice); k<<<1, 32>>>(a); })");
  EXPECT_TRUE(Robot(start_with(folder / "a.cu")).shows("warning 1"));
}

}  // namespace
}  // namespace warplens::testing
