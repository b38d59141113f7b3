// A program's record, and its launches as scenes.

#include "app/program/record.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "app/program/modules.h"
#include "app/project/lasting.h"
#include "app/scene/files.h"
#include "tests/app/support/launches.h"

namespace warplens::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Record : public ::testing::Test {
 protected:
  Record() { setenv("XDG_STATE_HOME", state_.path.c_str(), 1); }
  ~Record() override { unsetenv("XDG_STATE_HOME"); }

  static app::ProgramRequest request_for(const std::string& name, const std::string& argument = {}) {
    const std::string path = "tests/data/whole/" + name;
    return {.sources = {{path, app::read_file(path)}}, .arguments = {argument}};
  }

  analysis::Insight traced(const app::Scene& scene) {
    return analysis::Insight(worker_.demand({.setup = scene.setup}).run);
  }

  template <class T>
  static T value_of(const analysis::Insight& insight, const std::string& name, uint64_t element) {
    const std::vector<Region>& regions = insight.run->code().regions;
    const size_t region = std::ranges::find(regions, name, &Region::name) - regions.begin();
    return insight.run->arena->read_array<T>(insight.run->trace.layout.regions.at(region).values + element * sizeof(T),
                                             1)[0];
  }

  TemporaryFolder state_;
  app::Worker worker_{program_path()};
};

TEST_F(Record, OpensALaunchThatAKernelMade) {
  app::ProgramRequest request = request_for("children.cu");
  request.engine = app::EngineChoice::kCpu;  // on which a warp's lanes queue their launches in order
  app::ProgramRecord record = app::record_program(request, {}, program_path());
  ASSERT_EQ(record.refusal, "");
  const auto first = std::ranges::find(record.log.steps, "reverse<int>", &ProgramStep::name);
  ASSERT_NE(first, record.log.steps.end());
  EXPECT_EQ(first->parent, first->launch - 1);
  const uint64_t second = first->launch + 1;
  record.kept.erase(second);
  const analysis::Insight child = traced(app::scene_of_launch(record, second, {}, program_path()).value());
  EXPECT_EQ(value_of<int>(child, "row", 0), 69);  // the first has turned its row
  EXPECT_EQ(value_of<int>(child, "row", 70), 139);
  EXPECT_EQ(value_of<int>(child, "row", 140), 140);
  const analysis::Insight parent = traced(app::scene_of_launch(record, 0, {}, program_path()).value());
  EXPECT_TRUE(parent.found.empty());
  EXPECT_EQ(value_of<int>(parent, "launches", 0), 1);
}

TEST_F(Record, OpensLaunchesOnTheHeapAndOnPartsOfElements) {
  const app::ProgramRecord record = app::record_program(request_for("addresses.cu"), {}, program_path());
  ASSERT_EQ(record.refusal, "");
  std::string printed;
  for (uint64_t launch = 0; launch < record.log.launches; ++launch) {
    const analysis::Insight insight = traced(app::scene_of_launch(record, launch, {}, program_path()).value());
    EXPECT_TRUE(insight.found.empty()) << launch;
    printed += insight.run->trace.output;
  }
  EXPECT_EQ(printed, "heap: 0 wrong\nlist: 6\nlist: 30\nderived: 9\n");
}

TEST_F(Record, OpensAnyLaunchWithItsRealData) {
  const app::ProgramRecord record = app::record_program(request_for("steps.cu", "1500"), {}, program_path());
  ASSERT_EQ(record.refusal, "");
  EXPECT_EQ(record.output, "1499 600500\n");
  EXPECT_EQ(record.log.launches, 1500);
  EXPECT_EQ(record.log.bytes_to_device, 2408);
  EXPECT_EQ(record.log.bytes_to_host, 2400);
  EXPECT_EQ(record.log.allocations.at(0).name, "picture.pixels");
  ASSERT_EQ(record.log.steps.at(opening_step(record.log).value()).launch, 1498);

  ASSERT_TRUE(record.kept.contains(1498));
  app::Scene scene = app::scene_of_launch(record, 1498, {}, program_path()).value();
  const analysis::Insight faulty = traced(scene);
  EXPECT_EQ(faulty.found.at(0).kind, "out-of-bounds");
  EXPECT_THAT(faulty.array_named("picture.pixels")->shape, ElementsAre(20, 30));
  EXPECT_EQ(value_of<int>(faulty, "picture.pixels", 0), 1498);
  EXPECT_EQ(value_of<int>(faulty, "picture.pixels", 7), 7000 + 1499);

  scene.setup.arguments["shift"] = "0";
  scene.setup.block = {32, 7};
  EXPECT_FALSE(analysis::has_errors(traced(scene).found));
  scene.setup.build = Build::kOptimized;
  EXPECT_EQ(value_of<int>(traced(scene), "picture.pixels", 0), 1499);
  std::string& text = scene.setup.input.text;
  text.replace(text.find("+= 1"), 4, "+= 5");
  EXPECT_EQ(value_of<int>(traced(scene), "picture.pixels", 0), 1503);

  ASSERT_FALSE(record.kept.contains(700));
  EXPECT_EQ(value_of<int>(traced(app::scene_of_launch(record, 700, {}, program_path()).value()), "picture.pixels", 1),
            1701);
  EXPECT_THROW(app::scene_of_launch(record, 1500), Error);
}

TEST_F(Record, ASavedSceneOutlastsTheRunAndMayBeMoved) {
  const app::ProgramRecord record = app::record_program(request_for("steps.cu", "2"), {}, program_path());
  const TemporaryFolder home;
  const app::Scene kept = app::lasting(app::scene_of_launch(record, 1).value(), home / "talk");
  app::write_file(home / "talk/a.toml", app::format_scene(kept, home / "talk"));
  const app::Scene fleeting = app::scene_of_launch(record, 0).value();
  std::filesystem::remove_all(record.folder);
  EXPECT_THROW(app::lasting(fleeting, home.path), Error);
  std::filesystem::rename(home / "talk", home / "moved");
  const app::Scene again = app::lasting(app::open_input(home / "moved/a.toml"), home / "other");
  std::filesystem::remove_all(home / "moved/warplens-launches");
  EXPECT_EQ(value_of<int>(traced(again), "picture.pixels", 7), 7000 + 2);
}

TEST_F(Record, AnEditedKernelKeepsTheFunctionThatItWasPassed) {
  const std::string path = "tests/data/programs/operations.cu";
  const app::ProgramRecord record =
      app::record_program({.sources = {{path, app::read_file(path)}}}, {}, program_path());
  app::Scene scene = app::scene_of_launch(record, 0).value();
  EXPECT_EQ(value_of<int>(traced(scene), "out", 2), 6);
  scene.setup.input.text.replace(scene.setup.input.text.find(", 3)"), 4, ", 5)");
  EXPECT_EQ(value_of<int>(traced(scene), "out", 2), 10);
}

// Aliases, variables and function pointers all come through.
TEST_F(Record, EveryKeptLaunchTracesAgainWithoutError) {
  for (const char* name : {"memory.cu", "pointers.cu"}) {
    const app::ProgramRecord record = app::record_program(request_for(name), {}, program_path());
    ASSERT_GT(record.log.launches, 5) << record.refusal;
    for (uint64_t launch = 0; launch < record.log.launches; ++launch) {
      const analysis::Insight insight = traced(app::scene_of_launch(record, launch).value());
      EXPECT_FALSE(analysis::has_errors(insight.found)) << name << launch << insight.found[0].message;
    }
  }
}

TEST_F(Record, ACancelKeepsWhatCameBefore) {
  const auto until_it_runs = [](const app::ProgramProgress& progress) { return progress.launches < 3; };
  const app::ProgramRecord record =
      app::record_program(request_for("steps.cu", "2000000000"), until_it_runs, program_path());
  EXPECT_TRUE(record.is_cancelled);
  EXPECT_GE(record.log.launches, 3);
  EXPECT_TRUE(record.kept.contains(0));
  EXPECT_TRUE(app::record_program(record.request, [](const auto&) { return false; }, program_path()).is_cancelled);
}

TEST_F(Record, ABuildErrorHasItsLine) {
  const app::ProgramRecord record =
      app::record_program({.sources = {{"unsaved.cu", "\nint main() { oops }"}}}, {}, program_path());
  EXPECT_THAT(record.refusal, HasSubstr("does not build"));
  EXPECT_EQ(record.diagnostics.at(0).file, "unsaved.cu");
  EXPECT_EQ(record.diagnostics.at(0).line, 2);
}

TEST_F(Record, ABuildEndsAtItsLimit) {
  app::ProgramRequest request = request_for("steps.cu", "1");
  request.build_seconds = 0;
  const app::ProgramRecord record = app::record_program(request, {}, program_path());
  EXPECT_EQ(record.refusal, "building the program took longer than the limit of 0 s.");
  EXPECT_EQ(record.output, "");
}

TEST(KernelName, IsAsInTheSource) {
  EXPECT_EQ(app::kernel_name("_ZN2ns6reduceIfLj256EEEvPT_"), "ns::reduce<float,256>");
  EXPECT_EQ(app::kernel_name("_ZN12_GLOBAL__N_15sum2uEPi"), "sum2u");
  EXPECT_EQ(app::kernel_name("plain"), "plain");
}

TEST(UnwrittenRanges, AgreeWithAByteMap) {
  std::mt19937 random(6);  // NOLINT(bugprone-random-generator-seed): every run is to be the same
  for (int trial = 0; trial < 100; ++trial) {
    app::Allocation allocation{.bytes = 64, .unwritten = {{0, 64}}};
    uint64_t expected = UINT64_MAX;
    for (int round = 0; round < 4; ++round) {
      std::vector<ByteRange> written;
      for (uint64_t first = random() % 30; first < 64; first = written.back().end + random() % 30) {
        written.push_back({first, std::min<uint64_t>(first + 1 + random() % 9, 64)});
        for (uint64_t byte = first; byte < written.back().end; ++byte) expected &= ~(uint64_t{1} << byte);
      }
      app::mark_written(allocation, written);
      uint64_t found = 0;
      for (const ByteRange& range : allocation.unwritten) {
        for (uint64_t byte = range.first; byte < range.end; ++byte) found |= uint64_t{1} << byte;
      }
      ASSERT_EQ(found, expected);
    }
  }
}

TEST_F(Record, ShapesAMatrixAsItsKernelIndexesIt) {
  const std::string text = R"(#include <initializer_list>
    __global__ void rows(const int* a, const int* b, const int* x, int* sums, int m, int n, int area) {
      int row = threadIdx.x;
      if (row >= m) return;
      for (int j = 0; j < n; ++j) sums[row] += a[row * n + j] * b[j * m + row];
      for (int j = 0; j < area; ++j) sums[row] += x[j];
    }
    int main() {
      int *a, *b, *x, *sums;
      for (int** buffer : {&a, &b, &x}) cudaMalloc(buffer, 12 * sizeof(int));
      cudaMalloc(&sums, 3 * sizeof(int));
      rows<<<1, 3>>>(a, b, x, sums, 3, 4, 12);
    })";
  const app::ProgramRecord record = app::record_program({.sources = {{"rows.cu", text}}}, {}, program_path());
  ASSERT_EQ(record.refusal, "");
  const auto& buffers = record.kept.at(0).setup.buffers;
  EXPECT_THAT(buffers.at("a").shape, ElementsAre("3", "4"));
  EXPECT_THAT(buffers.at("b").shape, ElementsAre("4", "3"));
  EXPECT_THAT(buffers.at("x").shape, ElementsAre("12"));
}

TEST(Console, AWaitThatHasBeenAnsweredIsNoNewQuestion) {
  app::Console console;
  const int64_t first_wait = app::Console::now();
  console.exchange(first_wait);
  EXPECT_TRUE(console.is_asking());
  console.type("7");
  console.exchange(first_wait);
  char letter = 0;
  ASSERT_EQ(read(console.program_input(), &letter, 1), 1);
  EXPECT_EQ(letter, '7');
  console.exchange(first_wait);
  EXPECT_FALSE(console.is_asking());
  console.exchange(app::Console::now() + 1);
  EXPECT_TRUE(console.is_asking());
}

}  // namespace
}  // namespace warplens::testing
