// A launch that only the file's constants measure opens whole, with smaller ones.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "app/project/scene.h"
#include "app/scene/origin.h"
#include "tests/app/scene/opened.h"

namespace warplens::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Key;

struct Copy {
  std::string size = "#define N 16384";
  std::string guard = "x < N && y < N";
  std::string row = "N";
  std::string blocks = "(N + 15) / 16";

  std::string text() const {
    return fmt::format(R"(
      {0}
      __global__ void copy(const float* in, float* out) {{ {1} if ({2}) out[y * {3} + x] = in[y * {3} + x]; }}
      int main() {{
        float *in, *out;
        cudaMalloc(&in, sizeof(float) * N * N), cudaMalloc(&out, sizeof(float) * N * N);
        copy<<<dim3({4}, {4}), dim3(16, 16)>>>(in, out);
      }})",
                       size, kPixel, guard, row, blocks);
  }
};

uint64_t side_of(const Traced& traced) { return app::constants_of(traced.setup).at("N"); }

TEST(SmallerConstants, EveryWayToNameASizeGivesAWholeMatrix) {
  for (const char* size : {"#define N 16384", "#define N (1 << 14)", "const int N = 16384;",
                           "constexpr size_t kOther = 3, N = 1 << 14;", "static const unsigned N{16384};"}) {
    SCOPED_TRACE(size);
    const Traced traced = opened(Copy{.size = size}.text());
    const uint64_t side = side_of(traced);
    EXPECT_LE(side, 1024);
    EXPECT_THAT(traced.run().shape_of(0), ElementsAre(side, side));
    EXPECT_EQ(traced.run().geometry().grid.volume() * 16 * 16, side * side);
    expect_exact_cover(traced);
    EXPECT_THAT(app::file_launch_sentence(traced.setup), HasSubstr("<<<(1024, 1024), (16, 16)>>> with N = 16384"));
    EXPECT_THAT(app::reduction_sentence(traced.setup), HasSubstr(fmt::format("N = {}", side)));
  }
}

TEST(SmallerConstants, AMistakeAtTheEdgeStays) {
  const Traced traced = opened(Copy{.size = "#define N 16389", .guard = "true"}.text());
  EXPECT_EQ(side_of(traced) % 16, 16389 % 16);
  EXPECT_THAT(traced.insight.found, Contains(Field(&analysis::Finding::kind, "out-of-bounds")));
}

TEST(SmallerConstants, ASizeThatIsAlsoSpelledAsANumberAccusesNoKernel) {
  for (const Copy& file : {Copy{.row = "16384"}, Copy{.guard = "true", .blocks = "1024"},
                           Copy{.guard = "x < N && y < N && (x + y > 0 || in[N * 1000] < 2)"}}) {
    const Traced traced = opened(file.text());
    EXPECT_THAT(app::constants_of(traced.setup), IsEmpty());
    EXPECT_THAT(traced.run().trace.faults, IsEmpty());
  }
}

// N * sizeof(float) is then 1 << 112, and one number in the macro's place would hide that.
TEST(SmallerConstants, AMacroWithoutBracketsIsLeftAsItIs) {
  const auto constants = [](const std::string& size) {
    return source::Unit({.path = "a.cu", .text = size}).constants();
  };
  EXPECT_THAT(constants("#define N 1 << 28\n#define M (1 << 28)\n#define F(x) (4)\n"), ElementsAre(Key("M")));
  EXPECT_THAT(constants("void f() { const int n = 4, m = 2; } void g() { const int n = 5, m = 2; }"),
              ElementsAre(Key("m")));
}

TEST(SmallerConstants, ALibrarysUnusedMacrosDoNotHideTheSize) {
  const TemporaryFolder folder;
  std::string header = "#define N 16384\n";
  for (int code = 0x8000; code < 0x8020; ++code) header += fmt::format("#define CODE_{0} {0}\n", code);
  app::write_file(folder / "codes.h", header);
  app::write_file(folder / "k.cu", Copy{.size = "#include \"codes.h\""}.text());
  EXPECT_LT(side_of(trace({.input = folder / "k.cu", .engine = "cpu"})), 16384);
}

TEST(SmallerConstants, AScalarOfTheSameNameIsMadeSmallerInstead) {
  const Traced traced = opened(R"(
    __global__ void fill(float* a, int N) {
      for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < N; i += gridDim.x * blockDim.x) a[i] = 1;
    }
    int main() { const int N = 1 << 28; float* a; cudaMalloc(&a, N * sizeof(float)); fill<<<1024, 256>>>(a, N / 4); })");
  EXPECT_THAT(app::constants_of(traced.setup), IsEmpty());
  EXPECT_LT(number(traced, "N"), 1 << 26);
}

TEST(SmallerConstants, ChosenBlocksAreThoseOfTheFilesOwnLaunch) {
  const Traced traced = opened(Copy{.size = "#define N 2048"}.text(), {.scale = "small", .only_blocks = "0"});
  EXPECT_THAT(app::constants_of(traced.setup), IsEmpty());
  EXPECT_EQ(traced.run().geometry().grid, (Dim3{128, 128}));
}

TEST(SmallerConstants, ASlideKeepsThemUntilTheFileIsEdited) {
  const TemporaryFolder folder;
  app::write_file(folder / "k.cu", Copy().text());
  app::Scene slide = app::open_input(folder / "k.cu");
  slide.setup = trace({.input = folder / "k.cu", .engine = "cpu"}).setup;
  slide.setup.file_launch->constants["N"] = 64;
  slide.setup.file_launch->reduced["N"] = "64";
  slide.setup.grid = Dim3{4, 4};
  for (auto& [name, buffer] : slide.setup.buffers) buffer.shape = {"64", "64"};
  app::write_file(folder / "k.toml", app::format_scene(app::with_pinned_launch(slide), folder.path));
  const Traced kept = trace({.input = folder / "k.toml", .engine = "cpu"});
  EXPECT_EQ(side_of(kept), 64);
  expect_exact_cover(kept);

  app::write_file(folder / "k.cu", Copy{.size = "#define N 64"}.text());
  EXPECT_THAT(app::constants_of(trace({.input = folder / "k.toml", .engine = "cpu"}).setup), IsEmpty());
}

TEST(SmallerConstants, TheReportNamesThem) {
  const TemporaryFolder folder;
  app::write_file(folder / "k.cu", Copy().text());
  std::string json = run_program(fmt::format("report '{}' --engine cpu --json", folder / "k.cu")).out;
  std::erase_if(json, [](char letter) { return letter == ' ' || letter == '\n'; });
  EXPECT_THAT(json, HasSubstr(fmt::format(R"("constants":{{"N":{}}})", side_of(opened(Copy().text())))));
  EXPECT_THAT(json, HasSubstr(R"("reduced":["N"])"));
}

TEST(SmallerConstants, AGridThatFollowsThemAlongOneAxisIsNotLeftIdle) {
  std::string text = Copy().text();
  text.replace(text.rfind("(N + 15) / 16"), std::string_view("(N + 15) / 16").size(), "1024");
  EXPECT_THAT(opened(text).insight.hints, ::testing::Not(Contains(Field(&analysis::Finding::kind, "idle-blocks"))));
}

TEST(SmallerConstants, SidesThatDifferStayUnequal) {
  const Traced traced = opened("const int kRows = 8192, kColumns = 16384; __global__ void k(int* a) {" + kPixel + R"(
      a[y * kRows + x] = y; }
    int main() { int* a; cudaMalloc(&a, 4UL * kRows * kColumns); k<<<dim3(kColumns / 16, kRows / 16), dim3(16, 16)>>>(a); })");
  EXPECT_THAT(app::constants_of(traced.setup), ElementsAre(Key("kColumns"), Key("kRows")));
  EXPECT_THAT(traced.insight.found, Contains(Field(&analysis::Finding::kind, "race")));
}

TEST(SmallerConstants, ASharedArrayKeepsItsSizeAndItsOverrun) {
  const auto with_array_of = [](const std::string& size) {
    return opened("const int N = 8192; __global__ void k(float* a) { __shared__ float s[" + size + R"(];
        for (int j = threadIdx.x; j < N; j += 256) s[j] = j;
        __syncthreads();
        for (int j = 0; j < N; ++j) a[blockIdx.x * 256 + threadIdx.x] += s[j]; }
      int main() { float* a; cudaMalloc(&a, 4 * N * 16); k<<<N / 16, 256>>>(a); })");
  };
  EXPECT_EQ(with_array_of("N").run().program->resources.static_shared_bytes, 8192 * sizeof(float));
  EXPECT_THAT(with_array_of("4096").insight.found, Contains(Field(&analysis::Finding::kind, "out-of-bounds")));
}

TEST(SmallerConstants, AGridThatNoCardTakesIsStillRefused) {
  for (const char* rows : {"const int rows = 100000; __global__ void k(float* a, int)",
                           "int rows = 100000; __global__ void k(float* a, int rows)"}) {
    EXPECT_THAT(
        [&] {
          opened(rows + std::string(R"({ a[blockIdx.y * 1024 + threadIdx.x] = 1; }
      int main() { float* a; cudaMalloc(&a, 4096UL * rows); k<<<dim3(1, rows), 1024>>>(a, rows); })"));
        },
        ::testing::ThrowsMessage<Error>(HasSubstr("grid.y = 100000")));
  }
}

TEST(SmallerConstants, APlaceThatOnlyTheFilesOwnLaunchHasIsANote) {
  const TemporaryFolder folder;
  for (const auto& [size, status] : {std::pair("#define N 16384", 0), std::pair("#define N 64", 2)}) {
    app::write_file(folder / "k.cu", Copy{.size = size}.text());
    const Finished finished =
        run_program(fmt::format("figure '{}' --engine cpu --pin out=200000000 --select block=900000 --slice 3 -o '{}'",
                                folder / "k.cu", folder / "k.png"));
    EXPECT_EQ(finished.status, status) << finished.error;
    EXPECT_THAT(finished.error, HasSubstr("cannot pin element 200000000 of out"));
  }
}

}  // namespace
}  // namespace warplens::testing
