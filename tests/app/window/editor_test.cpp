#include "tests/app/window/fixtures.h"

namespace warplens::testing {
namespace {

struct Editor : ::testing::Test {
  app::Start start_of(const std::string& text) const {
    app::write_file(folder / "k.cu", text);
    app::Start start = start_with(folder / "k.cu");
    std::tie(start.width, start.height) = std::pair(1280, 720);
    return start;
  }

  TemporaryFolder folder;
};

TEST_F(Editor, ALongLineGoesOnInTheNextRowsAndAClickFindsWhatIsDrawnBelowThem) {
  std::string sum = "0";
  for (int term = 0; term < 25; ++term) sum += " + 1";
  Robot robot(start_of("__global__ void k(int* out) {\n  out[0] = " + sum + ";\n  wrong;\n}\n"));
  const Image picture = robot.picture_of("editor");
  // Only the line with the error is tinted, as far as the right edge.
  const auto is_tinted = [&](float y) {
    const render::Color color = picture.at(static_cast<float>(picture.width - 20), y);
    return (color & 0xff) > (color >> 8 & 0xff) + 20 &&
           color == picture.at(static_cast<float>(picture.width - 60), y + 4);
  };
  float y = 0;
  while (!is_tinted(y)) ++y;
  EXPECT_GT(y, 50);  // a row is 14 high
  robot.click(render::Point{robot.place("editor").center().x, robot.place("editor").y + y + 6});
  robot.type("!");
  EXPECT_THAT(robot.workspace.document.text, HasSubstr("wrong;!\n"));
  EXPECT_EQ(robot.workspace.scene.view.selection.line, (Location{0, 3}));

  const render::Rect usual = robot.place("editor");
  robot.click("Wide");
  EXPECT_GT(robot.place("editor").w, 1.4F * usual.w);
}

TEST_F(Editor, ANewLineKeepsTheIndentAndSavingTwiceLeavesNoOtherFile) {
  Robot robot(start_of("__global__ void k(int* out) {\n \tout[0] = 1;"));
  robot.click("editor");
  robot.press(ImGuiKey_End, ImGuiMod_Ctrl);
  robot.press(ImGuiKey_Enter);
  robot.type("}");
  for (int press = 0; press < 2; ++press) robot.press(ImGuiKey_S, ImGuiMod_Ctrl);
  EXPECT_EQ(app::read_file(folder / "k.cu"), "__global__ void k(int* out) {\n \tout[0] = 1;\n \t}");
  EXPECT_TRUE(std::filesystem::is_empty(robot.folder.path));
}

TEST_F(Editor, MarksAnErrorInHostCodeOnceTheProgramHasBeenBuilt) {
  Robot robot(start_of("int main() { oops; }\n__global__ void k(int* out) { out[threadIdx.x] = 1; }\n"));
  const auto told_of_first_line = [&] {
    robot.move({robot.place("editor").x + 4, robot.place("editor").y + 6});
    return robot.window.tooltip ? robot.window.tooltip->lines.at(0) : "";
  };
  robot.click("Run program");
  EXPECT_THAT(told_of_first_line(), HasSubstr("oops"));
  robot.workspace.document.text.replace(13, 5, "");
  robot.settle();
  EXPECT_EQ(told_of_first_line(), "");
}

}  // namespace
}  // namespace warplens::testing
