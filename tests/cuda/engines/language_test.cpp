// What is said about old or unsupported code, and the choices that a texture leaves to the user.

#include <gmock/gmock.h>

#include "cuda/gpu/timing.h"
#include "cuda/trace/texture.h"
#include "tests/cuda/engines/support.h"

namespace warplens::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string refusal_of(const app::Setup& setup) {
  return Bench().ask({.setup = setup, .engine = app::EngineChoice::kCpu}).answer.refusal;
}

TEST(Language, NamesTheReplacementOfATextureReference) {
  const std::string text = "texture<float, 2> image;\n__global__ void k(float* out) { *out = tex2D(image, 1, 2); }";
  for (const char* prefix : {"", "static ", "__align__(8) "}) {
    EXPECT_THAT(
        refusal_of(setup_of_text(prefix + text, "")),
        HasSubstr("2: error: \"image\" is a texture reference, which CUDA 12 removed. Create a cudaTextureObject_t"));
  }
}

class Frames : public EngineTest {};
WARPLENS_ON_BOTH_ENGINES(Frames);

TEST_P(Frames, ALocalArrayIsAlignedForAWiderType) {
  const char* text = R"(__global__ void k(float* out) {
    int t[3] = {1, 2, 3};
    float r[4];
    *(float4*)r = make_float4(5, 6, 7, 8);
    out[threadIdx.x] = r[threadIdx.x] * t[threadIdx.x % 3];
  })";
  const analysis::Run run = trace(setup_of_text(text, "--block 4 --buffer out=4"), GetParam());
  EXPECT_THAT(values_of<float>(run, "out"), ElementsAre(5, 12, 21, 8));
  EXPECT_THAT(run.trace.faults, ::testing::IsEmpty());
}

class ChildGrids : public EngineTest {};
WARPLENS_ON_BOTH_ENGINES(ChildGrids);

TEST_P(ChildGrids, AreLeftOutAndTheirOperandsWorkedOut) {
  const char* text = R"(namespace ns { template <int N> __global__ void child(int* a, int) { a[1] = N; } }
    __global__ void parent(int* a) {
      if (a[0] < 0) return;
      else ns::child<4><<<++a[0], 1>>>(a, ++a[0]);
      a[2] = cudaDeviceSynchronize() == cudaSuccess;
    })";
  for (const Build build : kBuilds) {
    const analysis::Run run =
        trace(setup_of_text(text, "--kernel parent --block 1 --buffer a=3:zeros", build), GetParam());
    EXPECT_THAT(values_of<int>(run, "a"), ElementsAre(2, 0, 1));
    EXPECT_TRUE(run.program->launches_kernels);
  }
}

TEST(Language, SaysWhereAGridIsNotRun) {
  source::Unit unit({"a.cu", "__global__ void child() {}\n__global__ void parent() { child<<<1, 1>>>(); }"});
  EXPECT_THAT(unit.compile("parent", Build::kWritten).warnings,
              ElementsAre(::testing::FieldsAre("a.cu", 2, false, HasSubstr("is not run"))));
  EXPECT_FALSE(unit.compile("child", Build::kWritten).launches_kernels);
}

TEST(Language, NamesAFunctionThatIsDefinedElsewhere) {
  const char* text = "__device__ float twice(float a);\n__global__ void k(float* a) { *a = twice(*a); }";
  EXPECT_THAT(refusal_of(setup_of_text(text, "")), HasSubstr("calling twice(float), which has no code in this file"));
}

TEST(Language, GivesOneNoticeForAShuffleWithoutSync) {
  source::Unit unit({"a.cu", "__global__ void k(int* a) {\n  *a = __shfl_up(*a, 1);\n  *a = __shfl_up(*a, 2);\n}"});
  const std::vector<source::Diagnostic>& warnings = unit.compile("k", Build::kWritten).warnings;
  ASSERT_EQ(warnings.size(), 1);
  EXPECT_EQ(warnings[0].line, 2);
  EXPECT_THAT(warnings[0].message, HasSubstr("Write __shfl_up_sync"));
}

TEST(Language, CompilesAlikeFromPrecompiledHeaders) {
  const auto compiled = [] {
    source::Unit unit({"a.cu", "__global__ void k(cuFloatComplex* a) { a[0] = cuCmulf(a[1], a[2]); }"});
    const source::Compiled& result = unit.compile("k", Build::kWritten);
    EXPECT_THAT(result.warnings, ::testing::IsEmpty());
    return std::pair(result.signature, std::ranges::count(result.ptx, ';'));
  };
  const auto plain = compiled();
  EXPECT_EQ(compiled(), plain);  // makes the precompiled header
  EXPECT_EQ(compiled(), plain);  // uses it
}

TEST(Language, FlushesASubnormalPowerOfTwoInBfloat) {
  // The operands are -126 and -130. The second instruction only raises the target to sm_90.
  const char* text = R"(__global__ void k(unsigned* out) {
    asm("ex2.approx.ftz.bf16x2 %0, %1; griddepcontrol.wait;" : "=r"(*out) : "r"(0xc302c2fcu)); })";
  const analysis::Run run = Bench().trace(setup_of_text(text, "--buffer out=1"), app::EngineChoice::kCpu);
  EXPECT_THAT(values_of<uint32_t>(run, "out"), ElementsAre(0x0080));
}

TEST(Language, DoesNotTimeWhatWouldFaultUntouched) {
  const auto refusal = [](const std::string& text) -> std::string {
    app::Builds builds;
    builds.open({"a.cu", text});
    const app::Built& built = builds.get("k", Build::kOptimized, 90, {});
    try {
      gpu::time_kernel(built.compiled->ptx, built.program->signature, built.kernel->code, {});
    } catch (const Error& error) {
      return error.what();
    }
    return "";
  };
  EXPECT_THAT(refusal("__global__ void k(float** a) { a[0][0] = 1; }"), HasSubstr("pointers in memory, as to a.rows"));
  EXPECT_THAT(refusal(R"(__global__ void k(unsigned* a) { asm("mov.u32 %0, %%envreg2;" : "=r"(*a)); })"),
              HasSubstr("cooperative launch"));
}

app::Setup sampled(const std::string& sampling, const std::string& shape = "1x2") {
  const char* text =
      "__global__ void k(cudaTextureObject_t t, float* out) { out[threadIdx.x] = tex2D<float>(t, 0.75f * threadIdx.x, "
      "0.5f); }";
  app::Setup setup = setup_of_text(text, "--block 4 --buffer out=4 --buffer t=" + shape + ":iota");
  setup.buffers["t"].sampling = sampling;
  return setup;
}

TEST(Texture, IsSampledAsTheSetupSays) {
  Bench bench;
  const auto values = [&](const std::string& sampling) {
    return values_of<float>(bench.trace(sampled(sampling), app::EngineChoice::kCpu), "out");
  };
  EXPECT_THAT(values(""), ElementsAre(0, 0, 1, 1));
  EXPECT_THAT(values("linear"), ElementsAre(0, 0.25, 1, 1));
  EXPECT_THAT(values("linear border"), ElementsAre(0, 0.25, 1, 0.25));
  EXPECT_THAT(values("normalized,wrap"), ElementsAre(0, 1, 1, 0));
}

TEST(Texture, RefusesWhatDoesNotFit) {
  EXPECT_THAT(refusal_of(sampled("cubic")), HasSubstr("\"cubic\" is no way to sample a texture"));
  EXPECT_THAT(refusal_of(sampled("", "2")), HasSubstr("t is used as a texture of 2 dimensions, and its shape has 1"));
}

TEST(Texture, SamplingReadsBackFromItsWords) {
  for (const char* words : {"point,clamp", "linear,wrap,normalized", "point,mirror,border", "linear,wrap,wrap,clamp"}) {
    EXPECT_EQ(text_of(parse_sampling(words)), words);
  }
}

}  // namespace
}  // namespace warplens::testing
