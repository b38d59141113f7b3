// The language's families against what the hardware gave: see tests/data/hardware/README.md.

#include <bit>
#include <cmath>
#include <fstream>
#include <sstream>

#include "app/scene/resolve.h"
#include "cuda/cpu/engine.h"
#include "cuda/gpu/engine.h"
#include "cuda/trace/texture.h"
#include "tests/cuda/engines/support.h"
#include "tests/data/hardware/answers.h"
#include "tests/data/hardware/texture_cases.h"

namespace warplens::testing {
namespace {

using app::EngineChoice;

// A trial, loaded on one engine.
struct Trial {
  std::shared_ptr<const ptx::Kernel> kernel;
  std::unique_ptr<Executable> executable;
  Launch launch;
};

template <class T>
std::vector<T> contents(const Code& code, const Layout& layout, const Arena& arena, const std::string& name) {
  const auto& region = layout.regions.at(std::ranges::find(code.regions, name, &Region::name) - code.regions.begin());
  return arena.read_array<T>(region.values, region.bytes / sizeof(T));
}

void expect_row(const Note& note, const unsigned long long* values, const std::string& answer) {
  if (note.tolerance == 0) {
    EXPECT_EQ(fmt::format("{:016x}", digest_of(values)), answer);
    return;
  }
  std::istringstream words(answer);
  for (int thread = 0; thread < kNearThreads; ++thread) {
    std::string word;
    ASSERT_TRUE(words >> word);
    const double theirs = std::stod(word), ours = std::bit_cast<double>(values[thread]);
    if (ours == theirs) continue;
    ASSERT_NEAR(ours, theirs, note.tolerance * std::max(std::abs(theirs), 1.0)) << "thread " << thread;
  }
}

void run_and_compare(Engine& engine, const Trial& trial, std::istream& answers) {
  const Code& code = trial.kernel->code;
  const Layout layout = plan_layout(code, trial.launch);
  const std::unique_ptr<Arena> arena = engine.allocate(layout.arena_bytes);
  RunControl control;
  const Trace trace = trial.executable->run(trial.launch, layout, *arena, control);
  ASSERT_EQ(trace.ending, Ending::kFinished);
  for (const Fault& fault : trace.faults) ADD_FAILURE() << "a fault at line " << code.sites[fault.site].location.line;
  const auto values = contents<unsigned long long>(code, layout, *arena, "values");
  const auto notes = contents<Note>(code, layout, *arena, "notes");
  ASSERT_NE(notes[0].line, 0);
  for (size_t row = 0; row < notes.size() && notes[row].line != 0; ++row) {
    SCOPED_TRACE(fmt::format("result {}, at line {}", row, notes[row].line));
    std::string answer;
    std::getline(answers, answer);
    expect_row(notes[row], &values[row * kThreads], answer);
  }
}

// As a program's runtime gives a texture to a kernel: the handle is a plain number.
void give_texture(Trial& trial, const TextureCase& of) {
  const Code& code = trial.kernel->code;
  constexpr Scalar kIntegers[][3] = {{Scalar::kU8, Scalar::kU16, Scalar::kU32},
                                     {Scalar::kI8, Scalar::kI16, Scalar::kI32}};
  const Scalar real = of.format == kHalf ? Scalar::kF16 : Scalar::kF32;
  const auto edge = static_cast<Addressing>(of.edge);
  const Texture texture{.handle = 5,
                        .address = region_address(0, Space::kGlobal, code.region_count),
                        .size = {uint32_t(of.width), uint32_t(of.height), uint32_t(of.depth)},
                        .row_bytes = uint32_t(row_bytes(of)),
                        .channel = of.format <= kHalf ? real : kIntegers[of.format - kUnsigned][of.bits / 16],
                        .channels = uint32_t(of.channels),
                        .reads_normalized = (of.flags & kAsFloat) != 0,
                        .sampling = {(of.flags & kFiltered) != 0, (of.flags & kNormalized) != 0, {edge, edge, edge}},
                        .border = std::to_array(kBorderColor)};
  std::vector<uint8_t>& parameters = trial.launch.parameters;
  set_texture(parameters, code, 0, {.handle = 4});
  set_texture(parameters, code, 1, texture);
  store_as(&parameters[code.parameter_offsets[0]], texture.handle);
  store_as(&parameters[code.parameter_offsets[1]], of);
  std::vector<uint8_t> bytes(size_t{texture.row_bytes} * of.height * of.depth);
  for (uint32_t at = 0; at < bytes.size(); ++at) bytes[at] = texture_byte(of, at);
  trial.launch.buffers[0] = {{bytes.size()}, {.bytes = SharedBytes(bytes)}};
}

class Hardware : public ::testing::TestWithParam<std::tuple<std::string, EngineChoice>> {
  void SetUp() override { require(std::get<EngineChoice>(GetParam())); }
};

TEST_P(Hardware, GaveTheSameResults) {
  const auto& [family, choice] = GetParam();
  const std::unique_ptr<Engine> engine = choice == EngineChoice::kCpu ? cpu::make_engine() : gpu::make_engine();
  app::Setup setup = setup_of("tests/data/hardware/" + family + ".cu", fmt::format("--block {}", kThreads));
  if (!std::ifstream("tests/data/hardware/answers/" + family + ".txt")) GTEST_SKIP() << "no answers are recorded";
  source::Unit unit(setup.input);
  for (const Build build : kBuilds) {
    SCOPED_TRACE(name_of(build));
    const source::Compiled& compiled = unit.compile("trial", build);
    for (const Argument& argument : compiled.signature.arguments) setup.arguments[argument.name] = "0";
    Trial trial{std::make_shared<ptx::Kernel>(ptx::lower(
        compiled.ptx, {compiled.signature, build, compiled.user_files, compiled.user_paths, {}, /*texture_slots=*/2}))};
    trial.executable = engine->load(trial.kernel);
    app::KeptFills fills;
    trial.launch = app::launch_of(setup, compiled.signature, trial.kernel->code, fills);
    std::ifstream answers("tests/data/hardware/answers/" + family + ".txt");
    if (family != "textures") run_and_compare(*engine, trial, answers);
    for (size_t index = 0; family == "textures" && index < std::size(kTextureCases); ++index) {
      SCOPED_TRACE(fmt::format("texture {}", index));
      give_texture(trial, kTextureCases[index]);
      run_and_compare(*engine, trial, answers);
    }
    EXPECT_EQ(answers.peek(), EOF) << "the hardware gave more results";
  }
}

INSTANTIATE_TEST_SUITE_P(
    , Hardware,
    ::testing::Combine(::testing::Values("assembly", "atomics", "bfloats", "cpp", "cub", "doubles", "floats", "groups",
                                         "halves", "integers", "matrices", "pipelines", "random", "textures", "warps"),
                       ::testing::Values(EngineChoice::kCpu, EngineChoice::kGpu)),
    [](const auto& instance) { return std::get<0>(instance.param) + "_" + name_of(std::get<1>(instance.param)); });

}  // namespace
}  // namespace warplens::testing
