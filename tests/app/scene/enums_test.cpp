// Parameters whose type is an enum.

#include "app/project/sliders.h"
#include "tests/app/scene/opened.h"

namespace warplens::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

const std::string kEnums = R"(
  namespace edge { enum class Mode : short { kWrap = -3, kClamp, kZero = 300 }; }
  enum Wide : unsigned long long { kNone, kAll = ~0ULL };
  typedef enum { LOW = -200, HIGH = 200 } Level;
  struct Job { Level level; };
  __global__ void k(edge::Mode m, Wide size, Job job) { printf("%d %llu %d", int(m), size, job.level); })";

TEST(Enums, AreGuessedAsTheirFirstName) { EXPECT_EQ(opened(kEnums).run().trace.output, "-3 0 -200"); }

TEST(Enums, AreGivenByNameOrByNumber) {
  const auto printed = [](const std::vector<std::string>& arguments) {
    return opened(kEnums, {.arguments = arguments}).run().trace.output;
  };
  EXPECT_EQ(printed({"m=edge::Mode::kZero", "size=kAll", "job.level=HIGH"}), "300 18446744073709551615 200");
  EXPECT_EQ(printed({"m=kClamp", "size=7"}), "-2 7 -200");
  EXPECT_THAT([&] { printed({"m=kMirror"}); }, ThrowsMessage<Error>(HasSubstr("It has: kWrap, kClamp, kZero.")));
}

TEST(Enums, AreSweptAndComparedByTheirOwnValues) {
  const Traced traced = opened(kEnums);
  EXPECT_THAT(app::plan_sweep("m", traced.setup, traced.run().program->signature).values, ElementsAre(-3, -2, 300));
  const TemporaryFolder folder;
  app::write_file(folder / "a.cu", R"(enum Step { kDense = 1, kSparse = 8 };
    __global__ void k(int* a, Step by) { a[threadIdx.x * by] = 1; })");
  const Finished finished = run_program(
      fmt::format("report '{}' --engine cpu --block 32 --buffer a=256 --compare by=kSparse", folder / "a.cu"));
  // A sector holds eight ints.
  EXPECT_THAT(finished.out, HasSubstr("global sectors: 4 to 32")) << finished.error;
}

TEST(Enums, LeaveComparingTwoBuildsAsItIs) {
  const TemporaryFolder folder;
  app::write_file(folder / "a.cu", "enum Code { kA };\n__global__ void k(int* a, Code code) { *a = code; }");
  const Finished finished =
      run_program(fmt::format("report '{}' --engine cpu --compare code=optimized", folder / "a.cu"));
  EXPECT_THAT(finished.out, HasSubstr("Compared")) << finished.error;
}

TEST(Enums, SizeNothing) {
  const Traced traced = opened(R"(enum Rows { kFew = 37 };
    __global__ void k(Rows rows, float* a) { if (threadIdx.x < 37) a[threadIdx.x] = rows; })");
  EXPECT_THAT(traced.setup.buffers.at("a").shape, ElementsAre("37"));
}

}  // namespace
}  // namespace warplens::testing
