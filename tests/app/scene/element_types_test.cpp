// What the elements of a void* are.

#include "app/project/scene.h"
#include "tests/app/scene/opened.h"

namespace warplens::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

std::string doubling(const std::string& type) {
  return fmt::format(R"(
    __global__ void k(void* p, int n) {{
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) static_cast<{0}*>(p)[i] *= 3;
    }}
    int main() {{ int n = 100; void* p; cudaMalloc(&p, n * sizeof({0})); k<<<4, 32>>>(p, n); }})",
                     type);
}

const std::string& type_of(const Traced& traced) { return traced.run().code().regions[0].type.name; }

// With this text after the source's name.
Traced scene_of(const std::string& source, const std::string& keys) {
  const TemporaryFolder folder;
  app::write_file(folder / "a.cu", source);
  app::write_file(folder / "a.toml", "format = 2\nsource = \"a.cu\"\n" + keys);
  return trace({.input = folder / "a.toml", .engine = "cpu"});
}

TEST(ElementTypes, AreThoseThatTheKernelUses) {
  for (const char* type : {"float", "double", "int"}) {
    const Traced traced = opened(doubling(type), {.arguments = {"n=70"}});
    EXPECT_EQ(type_of(traced), type);
    EXPECT_THAT(traced.run().shape_of(0), ElementsAre(70)) << type;
    expect_exact_cover(traced);
  }
}

TEST(ElementTypes, AreBytesWhereTheKernelMixesSizes) {
  const Traced traced = opened(R"(
    __global__ void k(void* p) { ((float*)p)[threadIdx.x] = ((short*)p)[64 + threadIdx.x]; }
    int main() { void* p; cudaMalloc(&p, 192); k<<<1, 32>>>(p); })");
  EXPECT_THAT(traced.run().shape_of(0), ElementsAre(192));
}

TEST(ElementTypes, AShapeWithoutATypeCountsBytes) {
  const Traced given = opened(doubling("float"), {.buffers = {"p=400"}});
  EXPECT_EQ(given.run().code().regions[0].type.bytes, 1);
  expect_exact_cover(given);
  expect_exact_cover(scene_of(doubling("float"), "[buffers.p]\nshape = [400]"));
}

TEST(ElementTypes, AreSavedWithTheShapeThatCountsThem) {
  const Traced traced = scene_of(doubling("double"), "[buffers.p]\ntype = \"double\"\nshape = [100]");
  EXPECT_EQ(type_of(traced), "double");
  expect_exact_cover(traced);

  const TemporaryFolder folder;
  app::write_file(folder / "a.cu", "__global__ void k(void* p) { ((float*)p)[threadIdx.x] *= 3; }");
  app::Scene scene;
  scene.setup = trace({.input = folder / "a.cu", .engine = "cpu"}).setup;
  EXPECT_EQ(app::parse_scene(app::format_scene(scene, "/"), "a.toml", "/").setup.buffers.at("p").type, "float");
}

TEST(ElementTypes, ThatDoNotFitAreRefused) {
  EXPECT_THAT([] { scene_of(doubling("float"), "[buffers.p]\ntype = \"real\""); },
              ThrowsMessage<Error>(HasSubstr("can be: float, double, int")));
  EXPECT_THAT([] { scene_of("__global__ void k(int* p) { *p = 1; }", "[buffers.p]\ntype = \"float\""); },
              ThrowsMessage<Error>(HasSubstr("only a void* takes a type")));
}

}  // namespace
}  // namespace warplens::testing
