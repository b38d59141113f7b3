#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "app/scene/expression.h"
#include "app/scene/files.h"
#include "app/scene/npy.h"
#include "app/scene/numbers.h"
#include "tests/app/support/launches.h"

namespace warplens::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

const DataType kInt{"int", 4, {{"", 0, Scalar::kI32}}};

auto refused_with(const std::string& words) { return ThrowsMessage<Error>(HasSubstr(words)); }

TEST(Expressions, FollowTheRulesOfC) {
  const app::Variables known{{"n", 1000}, {"block.x", 96}};
  EXPECT_EQ(app::evaluate("(n + block.x - 1) / block.x", known), 11);
  EXPECT_EQ(app::evaluate("2+3*4 - -7%4", known), 2 + 3 * 4 - -7 % 4);
  EXPECT_THAT([&] { app::evaluate("n / (n - n)", known); }, refused_with("divides by zero"));
  EXPECT_THAT([&] { app::evaluate("m", known); }, refused_with("m is neither"));
  EXPECT_THAT([&] { app::evaluate("n*n*n*n*n*n*n", known); }, refused_with("too large"));
  EXPECT_THAT([&] { app::evaluate(std::string(100000, '('), known); }, refused_with("too deeply"));
}

// A random expression beside the value that C gives it. Nothing where it divides by zero or overflows.
std::pair<std::string, std::optional<int64_t>> random_expression(std::mt19937& random, int depth) {
  if (depth == 0 || random() % 5 == 0) {
    const int64_t number = random() % 4 == 0 ? random() : random() % 9;
    return number == 8 ? std::pair{std::string("-n"), int64_t{-1000}} : std::pair{std::to_string(number), number};
  }
  const auto [left_text, left] = random_expression(random, depth - 1);
  const auto [right_text, right] = random_expression(random, depth - 1);
  const char mark = "+-*/%"[random() % 5];
  const std::string text = fmt::format("({} {}{})", left_text, mark, right_text);
  if (!left || !right || (right == 0 && (mark == '/' || mark == '%'))) return {text, std::nullopt};
  const long double a = *left, b = *right;  // exact for 64 bits
  const long double value = mark == '+'   ? a + b
                            : mark == '-' ? a - b
                            : mark == '*' ? a * b
                            : mark == '/' ? *left / *right
                                          : *left % *right;
  return {text, value >= -0x1p63L && value < 0x1p63L ? std::optional(static_cast<int64_t>(value)) : std::nullopt};
}

TEST(Expressions, RandomOnesGiveTheirValueAndDamagedOnesAValueOrARefusal) {
  const app::Variables known{{"n", 1000}};
  for (uint32_t seed = 0; seed < 5000; ++seed) {
    std::mt19937 random(seed);
    auto [text, value] = random_expression(random, 4);
    ASSERT_EQ(app::try_evaluate(text, known), value) << text;
    text[random() % text.size()] = random() % 2 == 0 ? "()-/ 9n."[random() % 8] : static_cast<char>(random());
    const std::optional<int64_t> damaged = app::try_evaluate(text, known);
    if (std::ranges::count(text, '(') != std::ranges::count(text, ')')) {
      ASSERT_FALSE(damaged) << text;
    }
  }
}

TEST(Numbers, MustFitTheirType) {
  uint64_t bits = 0;
  EXPECT_TRUE(app::store_text(&bits, Scalar::kU64, "18446744073709551615"));
  EXPECT_EQ(bits, UINT64_MAX);
  EXPECT_TRUE(app::store_text(&bits, Scalar::kF32, "1.5f"));
  EXPECT_EQ(load_as<float>(&bits), 1.5F);
  EXPECT_TRUE(app::store_text(&bits, Scalar::kI32, "-2147483648"));
  for (const char* text : {"2147483648", "1.5", "ten", "", "1,000"})
    EXPECT_FALSE(app::store_text(&bits, Scalar::kI32, text)) << text;
  EXPECT_FALSE(app::store_text(&bits, Scalar::kU32, "-1"));
}

TEST(NumPy, FilesHaveTheHeaderOfVersion1) {
  const std::string file = app::format_npy({3}, kInt, "aaaabbbbcccc");
  EXPECT_THAT(file, ::testing::StartsWith(std::string("\x93NUMPY\1\0\x76\0", 10) +
                                          "{'descr': '<i4', 'fortran_order': False, 'shape': (3,), }"));
  EXPECT_EQ(file.substr(127), "\naaaabbbbcccc");
  const DataType padded{"Item", 8, {{"tag", 0, Scalar::kU8}, {"x", 4, Scalar::kF32}}};
  EXPECT_THAT(app::format_npy({0}, padded, ""), HasSubstr("[('tag', '|u1'), ('', '|V3'), ('x', '<f4')]"));
}

TEST(Files, ANewFileNeverReplacesAnother) {
  const TemporaryFolder folder;
  EXPECT_EQ(app::write_new_file(folder.path, app::safe_file_name("ns::k<float,8>"), "png", "first").filename(),
            "ns-k-float-8-1.png");
  EXPECT_EQ(app::write_new_file(folder.path, "ns-k-float-8", "png", "second").filename(), "ns-k-float-8-2.png");
  EXPECT_EQ(app::read_file(folder / "ns-k-float-8-1.png"), "first");
  EXPECT_THAT([&] { app::write_file(folder / "missing/a", ""); }, refused_with("No such file"));
}

TEST(Scenes, Format1OpensWhole) {
  const app::Scene scene = app::open_input("tests/data/scenes/format-1.toml");
  const app::Setup setup{
      .input = {"tests/data/scenes/../programs/shapes.cu",
                app::read_file(kShapes),
                {"TILE=8"},
                {"tests/data/scenes/headers"}},
      .kernel = "product",
      .build = Build::kOptimized,
      .gpu = "rtx-4090",
      .block = Dim3{8, 4},
      .grid = Dim3{2, 3},
      .fit = {"M", "N"},
      .shared = "4*threads_per_block",
      .arguments = {{"M", "12"}, {"N", "10"}, {"K", "6"}},
      .buffers = {{"a", {{"M", "K"}, "iota"}}, {"b", {{"K", "10"}, "0.5"}}, {"c", {{}, "tests/data/scenes/start.npy"}}},
      .guessed = {"K"},
      .timeout_seconds = 2.5};
  const render::View view{render::ViewKind::kMemory,
                          render::ColorBy::kLane,
                          Direction::kRead,
                          "a",
                          true,
                          1,
                          {2, 0.25, 0.75, 0.5, 0.25},
                          {render::Scope::kWarp, 3, 5, render::Pin{"c", 17}, Location{0, 7}},
                          4,
                          2,
                          0.5,
                          40,
                          1024,
                          4,
                          8,
                          200};
  EXPECT_TRUE(scene == (app::Scene{{"", false, setup}, "A title", "A sentence", view}));

  const std::string folder = "tests/data/scenes";
  EXPECT_THAT(app::format_scene(scene, folder), HasSubstr("../programs/shapes.cu"));
  EXPECT_TRUE(app::parse_scene(app::format_scene(scene, folder), "saved", folder) == scene);
}

TEST(Scenes, Format2OpensWhole) {
  const app::FileLaunch wanted{"main.cu",      12,  "k<<<1024, 64>>> with n = 65536", {{"block", "64,1,1"}},
                               {{"n", "256"}}, "1f"};
  const app::Scene scene = app::open_input("tests/data/scenes/format-2.toml");
  EXPECT_EQ(scene.setup.file_launch, wanted);
  EXPECT_EQ(app::parse_scene(app::format_scene(scene, ""), "", "").setup.file_launch, wanted);
}

TEST(Scenes, KeepEditsWhateverTheirBytes) {
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): the same cases every time
  app::Scene scene = app::open_input("lesson:vector-add");
  scene.is_edited = true;
  for (const std::string text :
       {"", "a\r\nb\n", "\n'''\"\"\"\\", "// 线程\t\n", "\xEF\xBB\xBF// marked", "// Latin-1: \xE9\xFF\n"}) {
    scene.setup.input.text = text;
    EXPECT_EQ(app::parse_scene(app::format_scene(scene, ""), "saved", "").setup.input.text, text);
  }
  for (int round = 0; round < 200; ++round) {
    scene.setup.input.text.resize(random() % 12);
    for (char& letter : scene.setup.input.text) letter = static_cast<char>(random() % (round % 2 == 0 ? 128 : 256));
    EXPECT_EQ(app::parse_scene(app::format_scene(scene, ""), "saved", "").setup.input.text, scene.setup.input.text);
  }
}

TEST(Scenes, MistakesAreNamedWithTheirLine) {
  const auto parse = [](const std::string& more) {
    return [more] { app::parse_scene("source = 'lesson:vector-add'\n" + more, "s.toml", ""); };
  };
  EXPECT_THAT(parse("format = 3\nnew_key = 1"), refused_with("format 3, from a newer Warplens"));
  EXPECT_THAT(parse("[launch]\nblocks = 4"), refused_with("s.toml:3: a scene has no key \"blocks\""));
  EXPECT_THAT(parse("[launch]\nblock = [-1]"), refused_with("s.toml:3: a whole number"));
  EXPECT_THAT(parse("[view]\ncolor = 'red'"), refused_with("thread, lane, warp"));
  EXPECT_THAT(parse("title = "), refused_with("s.toml:2"));
}

}  // namespace
}  // namespace warplens::testing
