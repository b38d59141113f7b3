// Files that do not compile alone.

#include <atomic>
#include <memory>
#include <queue>
#include <set>
#include <unordered_map>

#include "tests/cuda/source/support.h"

namespace warplens::source {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;

const std::string kTiled = "__global__ void k(float* a) {\n  __shared__ float t[TILE];\n  *a = t[threadIdx.x];\n}\n";

std::vector<std::string> guesses_in(Input input) {
  Unit unit(std::move(input));
  unit.kernels();
  return unit.guessed_macros();
}

TEST(Gaps, AListingsConstantIsGuessedWithAWarning) {
  Unit unit(input_of(kTiled));
  unit.kernels();
  EXPECT_THAT(unit.guessed_macros(), ElementsAre("TILE=256"));
  EXPECT_THAT(unit.compile("k", Build::kWritten).warnings, ElementsAre(is_at("test.cu", 2, "TILE is not defined")));
}

TEST(Gaps, ASquareTileFitsInABlock) {
  EXPECT_THAT(guesses_in(input_of("__global__ void k(int* a) { a[threadIdx.y * TILE_WIDTH + threadIdx.x] = 1; }")),
              ElementsAre("TILE_WIDTH=16"));
}

TEST(Gaps, AMistakeIsNotGuessedAway) {
  for (const std::string& text :
       {kTiled + "int main() {}", "#define TILES 4\n" + kTiled, kTiled + "__global__ void j(int* a) { *a = count; }"})
    EXPECT_THAT(errors_of(input_of(text)), Contains(testing::Field(&Diagnostic::message, testing::HasSubstr("TILE"))));
}

TEST(Gaps, AGivenConstantIsNoGuess) {
  Input input = input_of(kTiled);
  input.defines = {"TILE=8"};
  EXPECT_THAT(guesses_in(input), IsEmpty());
}

TEST(Gaps, AMakefileGivesAProgramsConstant) {
  const Folder folder;
  folder.write("Makefile", "SIDE ?= 24\n# nvcc -DTILE=3\nall:\n\tnvcc -DTILE=$(SIDE) lab/a.cu\n");
  const std::string text = kTiled + "int main() {}";
  EXPECT_THAT(guesses_in({folder.write("lab/a.cu", text), text}), ElementsAre("TILE=24"));
}

TEST(Gaps, AConstantThatAMakefileOnlyPassesOnIsGuessed) {
  const Folder folder;
  folder.write("Makefile", "all:\n\tnvcc -D TILE=$(TILE) a.cu\n");
  const std::string text = kTiled + "int main() {}";
  EXPECT_THAT(guesses_in({folder.write("a.cu", text), text}), ElementsAre(testing::StartsWith("TILE=")));
}

TEST(Gaps, AKernelsTypesMayBeThoseOfAHostVector) {
  const Compiled kernel = compiled(
      "using Row = std::vector<double>;\n__global__ void k(Row::value_type* a, Row::size_type n) { a[n] = 0; }");
  EXPECT_EQ(kernel.signature.arguments.at(0).type.bytes, sizeof(double));
  EXPECT_EQ(kernel.signature.arguments.at(1).type.bytes, sizeof(size_t));
}

TEST(Gaps, TheNearestHeaderInTheProjectIsTaken) {
  const Folder folder;
  folder.write(".git/HEAD", "");
  folder.write("week1/tools/sizes.h", "#error too far");
  const std::string near = folder.write("week2/tools/sizes.h", "#define TILE 12");
  const std::string text = "#include \"sizes.h\"\n" + kTiled;
  Unit unit({folder.write("week2/lab/a.cu", text), text});
  EXPECT_EQ(unit.kernels().size(), 1);
  EXPECT_THAT(unit.headers(), ElementsAre(near));
  EXPECT_THAT(unit.guessed_macros(), IsEmpty());
}

TEST(Gaps, AHeaderThatTheProjectHasIsNotCalledMissing) {
  const Folder folder;
  folder.write(".git/HEAD", "");
  folder.write("week2/tools/sizes.h", "#define TILE 12");
  const std::string text = "#include \"sizes.h\"\n__global__ void k(int* a) { a[TILE] = count; }";
  EXPECT_THAT(errors_of({folder.write("week2/lab/a.cu", text), text}),
              ElementsAre(testing::Field(&Diagnostic::message, "identifier \"count\" is undefined")));
}

TEST(Gaps, ATemplateGetsTheProjectsHeaderToo) {
  const Folder folder;
  folder.write(".git/HEAD", "");
  folder.write("week2/tools/sizes.h", "const int tile = 12;");
  const std::string text = "#include \"sizes.h\"\ntemplate <class T> __global__ void k(T* a) { a[T(tile) > 0] = 1; }";
  Unit unit({folder.write("week2/lab/a.cu", text), text});
  EXPECT_FALSE(unit.kernels().at(0).is_broken);
}

TEST(Gaps, AGuessNamesTheHeaderThatMayHoldIt) {
  Unit unit(input_of("#include \"sizes.h\"\n" + kTiled));
  unit.kernels();
  EXPECT_THAT(unit.compile("k", Build::kWritten).warnings, Contains(is_at("test.cu", 3, "\"sizes.h\" was not found")));
}

TEST(Gaps, AClassKeepsItsLayoutAroundTheHostsContainers) {
  const std::string layout =
      fmt::format("static_assert(sizeof(Mesh) == {});",
                  sizeof(std::vector<int>) + sizeof(std::string) + sizeof(std::set<int>) +
                      sizeof(std::unordered_map<int, int>) + sizeof(float*) + sizeof(std::unique_ptr<int>) +
                      sizeof(std::shared_ptr<int>) + sizeof(std::queue<int>) + 2 * sizeof(std::atomic<int>));
  EXPECT_THAT(
      errors_of(input_of(
          "struct Mesh { std::vector<int> faces; std::string name; std::set<int> seen;\n"
          "std::unique_ptr<int> own; std::shared_ptr<int> common; std::queue<int> next; std::atomic<int> uses, locks;\n"
          "std::unordered_map<int, int> edges; float* points; };\n__global__ void k(Mesh* mesh) { " +
          layout + " mesh->points[0] = 1; }")),
      IsEmpty());
}

TEST(Gaps, AKernelCannotUseTheHostsContainers) {
  for (const std::string code : {"std::vector<int> mine;", "given.size();", "given[0] = 1;"}) {
    EXPECT_THAT(errors_of(input_of("__global__ void k(std::vector<int> given) {\n" + code + "}")),
                Contains(is_at("test.cu", 2, "for host code")));
  }
}

TEST(Gaps, AStringMayComeFromAUsingDirective) {
  EXPECT_THAT(errors_of(input_of("#include <iostream>\nusing namespace std;\nstruct Pupil { int id; string name; };\n"
                                 "__global__ void k(Pupil* pupil, char* string) { pupil->id = string[0]; }")),
              IsEmpty());
}

TEST(Gaps, ThrustSwapsTwoTypes) {
  EXPECT_THAT(
      errors_of(input_of("__global__ void k(int* a, unsigned* b) { thrust::swap(*a, *b); thrust::swap(a[1], a[2]); }")),
      IsEmpty());
}

TEST(Gaps, AnOldFileMayAddItsOwnShuffleForDoubles) {
  EXPECT_THAT(errors_of(input_of(R"(
    __device__ double __shfl_down(double value, int by, int width = 32) {
      return __hiloint2double(__shfl_down(__double2hiint(value), by, width),
                              __shfl_down(__double2loint(value), by, width));
    }
    __global__ void k(double* a) { a[threadIdx.x] = __shfl_down(a[threadIdx.x], 1) + __shfl(1.f, 0); })")),
              IsEmpty());
}

TEST(Gaps, KernelsBehindASwitchForTheGpuAreFound) {
  Unit unit(input_of("#ifdef USE_CUDA\n__global__ void k(int* a) { *a = 1; }\n#endif"));
  EXPECT_EQ(unit.kernels().size(), 1);
  EXPECT_THAT(unit.guessed_macros(), testing::ElementsAre("USE_CUDA=1"));
}

TEST(Gaps, AKernelThatLacksItsSurroundingsDoesNotBlockAnother) {
  const std::string whole = "\n__global__ void whole(float* a) { *a = 1; }";
  for (const std::string broken : {"texture<float> t;\n__global__ void k(float* a) { *a = tex1Dfetch(t, 0); }",
                                   "#include \"gone.h\"\n__global__ void k(float* a) { *a = gone(); }"}) {
    Unit unit(input_of(broken + whole));
    ASSERT_EQ(unit.kernels().size(), 2);
    EXPECT_TRUE(unit.kernels()[0].is_broken && !unit.kernels()[1].is_broken);
    EXPECT_THAT(unit.compile("whole", Build::kWritten).warnings, Contains(is_at("test.cu", 2, "not every kernel")));
    EXPECT_THROW(unit.compile("k", Build::kWritten), CompileError);
  }
  for (const std::string slip :
       {"__global__ void k(float* a) { *a = slip; }", "#include \"gone.h\"\n__global__ void k(float* a) { *a = slip; }",
        "__global__ void k(float* a) {\n#ifdef GPU_DEBUG\n*a = 1;\n#else\n*a = 2\n#endif\n}"})
    EXPECT_THROW(Unit(input_of(slip + whole)).kernels(), CompileError) << slip;
}

TEST(Gaps, AConstantThatAnErrorDemandsIsGuessed) {
  const std::string program = kTiled + "int main() {}";
  for (const std::string condition : {"#ifndef TILE", "#if !defined(TILE)"})
    EXPECT_THAT(guesses_in(input_of(fmt::format("{}\n#error give it\n#endif\n{}", condition, program))),
                ElementsAre("TILE=256"));
  EXPECT_THAT(errors_of(input_of("#ifndef LICENSED\n#error no\n#endif\n#define TILE 4\n" + program)),
              ElementsAre(is_at("test.cu", 2, "#error no")));
}

TEST(Gaps, AKernelThatIsOnlyLaunchedComesFromTheFileThatDefinesIt) {
  const Folder folder;
  const std::string body = "__global__ void k(float* a) { a[threadIdx.x] = 1; }\n";
  folder.write("another_program.cu", body + "int main() {}");
  const std::string definer = folder.write("src/k.cu", body);
  const std::string prototype = "__global__ void k(float* a);\n";
  const std::string text = prototype + "int main() { float* a; k<<<3, 64>>>(a); }";
  Unit unit({folder.write("main.cu", text), text});
  ASSERT_THAT(unit.kernels(), ElementsAre(testing::Field(&Kernel::file, definer)));
  EXPECT_EQ(unit.host_launch(unit.compile("k", Build::kWritten).signature).value_or(HostLaunch{}).block[0], "64");
  // A listing that has lost its body gets no stranger's.
  EXPECT_THAT(errors_of({folder.write("pasted.cu", prototype), prototype}),
              Contains(testing::Field(&Diagnostic::message, testing::HasSubstr("has no body"))));
}

TEST(Gaps, CMakeGivesAConstantToAllTargets) {
  const Folder folder;
  folder.write(
      "CMakeLists.txt",
      "if(NOT DEFINED TILE)\n  set(TILE 20)\nendif()\nadd_compile_definitions(A=1 # TILE=3\n  TILE=${TILE})\n");
  EXPECT_THAT(guesses_in({folder.write("src/a.cu", kTiled), kTiled}), ElementsAre("TILE=20"));
}

}  // namespace
}  // namespace warplens::source
