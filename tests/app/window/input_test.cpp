// Programs that read their input, run from the window.

#include "tests/app/window/fixtures.h"

namespace warplens::testing {
namespace {

app::Start start_of(const TemporaryFolder& folder, const std::string& body) {
  app::write_file(folder / "p.cu", R"(#include <cstdio>
#include <iostream>
__global__ void put(int* data, int value) { data[threadIdx.x] = value; }
int main() {
  int n = 0, *data;
  cudaMalloc(&data, 64 * sizeof(int));
)" + body + "}\n");
  return start_with(folder / "p.cu");
}

void answer(Robot& robot, const std::string& line) {
  robot.type(line);
  robot.press(ImGuiKey_Enter);
}

TEST(Input, IsTypedAfterEachPromptAndCanBeGivenAgain) {
  const TemporaryFolder folder;
  Robot robot(start_of(folder, R"(int value = 0;
    printf("Threads: ");
    scanf("%d", &n);
    std::cout << "Value: ";
    std::cin >> value;
    put<<<1, n>>>(data, value);)"));
  const app::ProgramRun& program = robot.window.program;
  robot.click("Run program");
  ASSERT_TRUE(program.is_asking());
  EXPECT_EQ(program.console()->output(), "Threads: ");
  EXPECT_FALSE(robot.shows("Same as before"));
  answer(robot, "12");
  ASSERT_TRUE(program.is_asking());
  answer(robot, "7");
  ASSERT_TRUE(program.record);
  EXPECT_EQ(program.record->output, "Threads: 12\nValue: 7\n");
  EXPECT_EQ(run_of(robot).geometry().block.x, 12);
  EXPECT_EQ(run_of(robot).trace.buffers[0].survey.highest_value, 7);

  robot.click("Run again##program");
  robot.click("Same as before");
  EXPECT_FALSE(program.progress());
  EXPECT_EQ(program.record->request.input, "12\n7\n");
}

TEST(Input, EndsWhenAskedAndServesTheRunToALaunchThatWasNotKept) {
  const TemporaryFolder folder;
  Robot robot(start_of(folder, R"(for (int value; scanf("%d", &value) == 1;) n += value;
    for (int round = 0; round < 210; ++round) put<<<1, n>>>(data, round);)"));
  app::ProgramRun& program = robot.window.program;
  robot.click("Run program");
  answer(robot, "3 4");
  robot.type("5");
  robot.click("End input");
  ASSERT_TRUE(program.record);
  ASSERT_FALSE(program.record->kept.contains(209));
  program.pick(program.record->log.steps.size() - 1);
  robot.settle();
  EXPECT_EQ(run_of(robot).geometry().block.x, 12);
  EXPECT_EQ(run_of(robot).trace.buffers[0].survey.highest_value, 209);
}

TEST(Input, AProgramThatWaitsCanBeStopped) {
  const TemporaryFolder folder;
  Robot robot(start_of(folder, "put<<<1, 5>>>(data, 1); n = (char)getchar();"));
  robot.click("Run program");
  ASSERT_TRUE(robot.window.program.is_asking());
  robot.click("Stop##program");
  robot.frames_until([&] { return !robot.window.program.progress(); });
  EXPECT_TRUE(robot.window.program.record->is_cancelled);
  EXPECT_EQ(robot.window.program.record->log.launches, 1);
}

TEST(Input, APauseForAKeyNeedsNone) {
  const TemporaryFolder folder;
  Robot robot(start_of(folder, "put<<<1, 5>>>(data, 1); getchar(); std::cin.get();"));
  robot.click("Run program");
  ASSERT_TRUE(robot.window.program.record);
  EXPECT_EQ(robot.window.program.record->exit_status, 0);
}

}  // namespace
}  // namespace warplens::testing
