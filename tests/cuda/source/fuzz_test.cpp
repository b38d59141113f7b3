// Damaged programs go through everything that reads source before the compiler does. Each is read, or refused with an
// Error.

#include <fmt/format.h>

#include <random>
#include <sstream>

#include "cuda/source/damage.h"
#include "cuda/source/host/calls.h"
#include "cuda/source/kernels.h"
#include "cuda/source/lambdas.h"
#include "cuda/source/snippet.h"
#include "tests/cuda/source/support.h"

namespace warplens::source {
namespace {

constexpr const char* kTemplates = R"(
#define CHECK(call, ...) do { if ((call) != 0) { printf(#call, ##__VA_ARGS__); exit(1); } } while (0)
#if defined(WIDE) && WIDE > 2
typedef double real;
#else
using real = float;
#endif
namespace lab {
enum Mode { kRows = 2, kColumns };
struct Image { int width, height; real* pixels; __device__ real at(int i) const { return pixels[i]; } void load(); };
template <class T, int kBlock = 64> __global__ void __launch_bounds__(256) k(T* a, int n, int m) {
  __shared__ T tile[kBlock][kBlock + 1];
#pragma unroll
  for (int i = threadIdx.x; i < n; i += kBlock) a[i] = tile[0][i % kBlock] * m;
}
}
template <int kBlock> void go(const lab::Image& image, int extra = 3) {
  auto up = [&](int a) { return (a + kBlock - 1) / kBlock; };
  switch (extra) { case 3: lab::k<real, kBlock><<<dim3(ceil(image.width / 64.0), 2), kBlock, 4 << 2>>>(image.pixels + extra, image.width, 1); break; }
}
int main(int argc, char** argv) {
  lab::Image image = {argc > 1 ? atoi(argv[1]) : 100, 30};
  std::vector<real> host(image.width, 1.5f);
  for (auto& one : host) one = 'a' + rand() % 26;
  CHECK(cudaMalloc((void**)&image.pixels, sizeof(real) * image.width * image.height));
  cudaMemcpy(image.pixels, host.data(), host.size(), cudaMemcpyHostToDevice);
  go<128>(image);
})";

std::string text_of(const std::string& path) { return (std::stringstream() << std::ifstream(path).rdbuf()).str(); }

std::string damaged(std::string text, std::mt19937& random) {
  constexpr const char* kPieces[] = {"(",
                                     ")",
                                     "{",
                                     "}",
                                     "[",
                                     "]",
                                     "<",
                                     ">",
                                     "<<<",
                                     ">>>",
                                     ";",
                                     ",",
                                     "::",
                                     "=",
                                     "*",
                                     "&",
                                     "\"",
                                     "'",
                                     "/*",
                                     "\\\n",
                                     "##",
                                     "...",
                                     "0",
                                     "-1",
                                     "99999999999999999999",
                                     "\n#if ",
                                     "\n#endif\n",
                                     "\n#define ",
                                     " template<",
                                     " struct ",
                                     " operator",
                                     " __global__ ",
                                     " sizeof ",
                                     " main(",
                                     "\xFF",
                                     "“"};
  for (uint32_t edits = 1 + random() % 4; edits > 0 && !text.empty(); --edits) {
    const size_t at = random() % text.size();
    switch (random() % 8) {
      case 0:
        text.resize(at);
        break;
      case 1:
      case 2:
        text.erase(at, 1 + random() % 12);
        break;
      case 3:
      case 4:
        text.insert(at, text.substr(random() % text.size(), random() % 60));
        break;
      default:
        text.insert(at, kPieces[random() % std::size(kPieces)]);
    }
  }
  return text;
}

// Returns whether it found a kernel's launch.
bool read_all(const std::string& text) {
  as_source_file(text);
  Program program{preprocess(input_of(text), 75)};
  program.outline = outline_of(program.text.tokens);
  name_device_lambdas(program);
  lost_kernels(program, text);
  unseen_damage(program);
  slice_of(program, reached_from(program, device_declarations(program), {}, {}), {}, true);
  const std::vector<host::Call> calls = host::read_calls(program);
  const DataType whole{"int", 4, {{"", 0, Scalar::kI32}}};
  bool is_launched = false;
  for (const Definition& definition : definitions_in(program)) {
    if (definition.is_template) named_instances(program, definition);
    const Signature signature{
        .kernel = definition.name,
        .arguments = {{.name = "a", .is_buffer = true, .type = whole}, {.name = "n", .parameter = 1, .type = whole}}};
    is_launched |= host::launch_of(calls, signature, program).has_value();
  }
  return is_launched;
}

TEST(Fuzz, DeviceCodeAndHostLaunches) {
  const std::string seeds[] = {kTemplates, text_of("tests/data/programs/blur.cu"),
                               text_of("tests/data/whole/pointers.cu"), text_of("tests/data/programs/objects.cu")};
  const int rounds = 2000;
  int launched = 0;
  for (int round = 0; round < rounds; ++round) {
    std::mt19937 random(round);
    const std::string text = damaged(seeds[round % std::size(seeds)], random);
    try {
      launched += read_all(text) ? 1 : 0;
    } catch (const Error&) {
      continue;
    } catch (const std::exception& error) {
      FAIL() << error.what() << " in round " << round << ":\n" << text;
    }
  }
  EXPECT_GT(launched, rounds / 4) << "the damage stops most programs before the deeper passes";
}

}  // namespace
}  // namespace warplens::source
