#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <signal.h>

#include "app/scene/files.h"
#include "tests/app/scene/opened.h"

namespace warplens::testing {
namespace {

using ::testing::ElementsAre;

TEST(Guesses, ALoneKernelGetsAnImageAndAGridOverIt) {
  const TemporaryFolder folder;
  const std::string program = app::read_file(kBlur);
  app::write_file(folder / "a.cu", program.substr(0, program.find("int main")));
  const Traced traced = trace({.input = folder / "a.cu"});
  EXPECT_THAT(traced.setup.fit, ElementsAre("width", "height"));
  EXPECT_THAT(traced.setup.buffers.at("dst").shape, ElementsAre("height", "width"));
  EXPECT_THAT(traced.setup.guessed, ElementsAre("block", "dst", "grid", "height", "src", "width"));
  expect_exact_cover(traced);
}

TEST(Guesses, TheTraceTellsWhichSizeGoesWithWhichAxis) {
  const Traced traced = trace({.input = kShapes, .kernel = "product"});
  EXPECT_THAT(traced.setup.fit, ElementsAre("M", "N"));
  EXPECT_THAT(traced.setup.buffers.at("a").shape, ElementsAre("M", "K"));
  EXPECT_THAT(traced.setup.buffers.at("b").shape, ElementsAre("K", "N"));
  expect_exact_cover(traced);
}

TEST(Guesses, ChannelsWidenARow) {
  EXPECT_THAT(trace({.input = kShapes, .kernel = "to_gray"}).setup.buffers.at("rgb").shape,
              ElementsAre("height", "width*3"));
}

TEST(Guesses, SharedMemoryAndUnguardedSizesFitTheBlock) {
  const Traced reduction = trace({.input = kReference, .kernel = "reduce_sequential", .block = "64"});
  EXPECT_EQ(reduction.run().geometry().shared_bytes, 64 * sizeof(float));
  expect_exact_cover(reduction);
  const Traced product = trace({.input = kReference, .kernel = "matmul", .arguments = {"swap=0"}});
  EXPECT_EQ(product.run().trace.buffers[2].survey.writes.max_count, 1);
  expect_exact_cover(product);
}

TEST(Guesses, FollowWhatIsGiven) {
  const Traced traced = trace({.input = kReference, .kernel = "add_guarded", .block = "50", .buffers = {"a=777"}});
  EXPECT_EQ(traced.setup.arguments.at("n"), "777");
  EXPECT_EQ(traced.run().geometry().grid.x, 16);
  expect_exact_cover(traced);
}

TEST(Guesses, AGuessedSizeNeverAccusesTheKernel) {
  app::Worker worker(program_path());
  app::Request request{.setup = trace({.input = kReference, .kernel = "copy_strided"}).setup};
  app::set_slider(request.setup, "offset", 5000);
  EXPECT_THAT(worker.demand(request).run->trace.faults, ::testing::IsEmpty());
  request.setup.guessed.erase("in");
  EXPECT_THAT(worker.demand(request).run->trace.faults, ::testing::SizeIs(1));
}

TEST(Sliders, AFullSizeLaunchGrowsTheDataWithTheGrid) {
  const app::Setup large = app::at_full_size(app::open_input("lesson:image-grid").setup).value();
  EXPECT_EQ(large.arguments.at("w"), std::to_string(52 * 41));  // 41 * 41 times 2,560 threads passes 2^22
  EXPECT_EQ(large.arguments.at("h"), std::to_string(37 * 41));
  EXPECT_FALSE(app::at_full_size(
      trace({.input = kShapes, .kernel = "unguarded", .grid = "2", .block = "32", .buffers = {"out=64"}}).setup));
}

TEST(Worker, StartsAgainAfterItDiesAndOldTracesStayReadable) {
  app::Worker worker(program_path());
  const app::Request request{.setup = app::open_input("lesson:vector-add").setup};
  const app::Outcome first = worker.demand(request);
  app::Request endless{
      .setup = app::with_options(app::open_input(kShapes), {.kernel = "forever", .buffers = {"flag=1:zeros"}}).setup};
  const app::Outcome killed = worker.ask(endless, [&](const app::Progress& progress) {
    if (progress.stage == app::Progress::Stage::kRunning) kill(worker.process(), SIGKILL);
    return app::Patience::kWait;
  });
  EXPECT_THAT(killed.refusal, ::testing::HasSubstr("ended unexpectedly"));
  EXPECT_EQ(worker.demand(request).run->trace.buffers[2].survey.writes.accesses, 500);
  EXPECT_EQ(analysis::read_owners(*first.run, 2, Direction::kWrite, 499, 1)[0].lowest, 499);
}

}  // namespace
}  // namespace warplens::testing
