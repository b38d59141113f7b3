// Damaged PTX and debug information are run or refused, and nothing else happens. WARPLENS_FUZZ_RUNS makes it longer.

#include <cstdlib>
#include <random>

#include "cuda/cpu/program.h"
#include "cuda/gpu/instrument.h"
#include "cuda/ptx/listing_by_line.h"
#include "cuda/ptx/parser/tokens.h"
#include "cuda/source/builder.h"
#include "cuda/source/describe.h"
#include "tests/cuda/engines/support.h"

namespace warplens::testing {
namespace {

// Each has what a parser or a pass treats specially.
constexpr const char* kSeeds[] = {
    R"(struct Item { float3 at; union { int whole; char parts[4]; }; short grid[2][2]; Item* next; };
       __constant__ int table[2] = {1, 2};
       __device__ int count(int n) { return n < 1 ? table[n & 1] : count(n - 1) + 1; }
       __device__ int (*choices[])(int) = {count};
       __global__ void k(Item item, Item* items, const double rows[][4]) {
         __shared__ int tile[4][8];
         int local[3] = {item.whole, choices[0](2)};
         for (int i = 0; i < item.grid[0][1]; ++i) tile[i][0] = __shfl_sync(~0u, local[i], 1);
         __syncthreads();
         atomicAdd(&items->whole, tile[0][1] + rows[1][1]);
         printf("%p", malloc(4));
       })",
    R"(__global__ void k(cudaTextureObject_t image, cudaSurfaceObject_t canvas, int* out, int a, float x) {
         surf2Dwrite(tex2D<float>(image, x, x), canvas, a, a);
         asm volatile("{ .reg .b32 t<8>; .reg .pred p; .reg .b64 state;\n"
                      "cp.async.ca.shared.global [%0], [%1 + 2 * 2], 4, %0;\n"
                      "ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {t0, t1}, [%0];\n"
                      "mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {t2, t3}, {t0, t1}, {t0}, {t2, t3};\n"
                      "wmma.load.b.sync.aligned.row.m32n8k16.bf16 {t4, t5}, [%1], 8;\n"
                      "vabsdiff4.u32.u32.u32.add t6, t2, t4, (1 << 2);\n"
                      "mbarrier.arrive.shared.b64 state, [%0];\n"
                      "mbarrier.test_wait.shared.b64 p, [%0], state;\n"
                      "@p bar.sync 1, 32;\n"
                      "elect.sync t7|p, -1;\n"
                      "alloca.u64 state, 1 < 2 ? 16 : 8U, 16; st.local.b32 [state], t7;\n"
                      "mma.sync.aligned.m8n8k4.row.row.f16.f16.f16.f16 {t4, t5, t6, t7}, {t0, t1}, {t2, t3}, "
                      "{t4, t5, t6, t7};\n"
                      "st.global.v2.b32 [%1], {t6, t7}; }" :: "r"(a), "l"(out));
       })"};

int runs() {
  const char* asked = std::getenv("WARPLENS_FUZZ_RUNS");
  return asked != nullptr ? std::stoi(asked) : 400;
}

std::vector<std::string_view> tokens_of(std::string_view text) {
  std::vector<std::string_view> all;
  for (ptx::Tokens tokens(text); !tokens.peek().empty();) all.push_back(tokens.next());
  return all;
}

// Changes one token, or the rest of its line.
std::string mutated(const std::string& text, size_t start, std::mt19937& random) {
  constexpr std::string_view kOdd[] = {"0", "-1", "255", "4294967295", "9223372036854775807",
                                       "_", "{}", "()",  "0f7FC00000"};
  const std::vector<std::string_view> tokens = tokens_of(std::string_view(text).substr(start));
  const auto any = [&] { return tokens[random() % tokens.size()]; };
  const std::string_view token = any(), other = any();
  const size_t at = token.data() - text.data();
  const auto line_from = [&](size_t from) { return text.substr(from, text.find('\n', from) - from); };
  const auto replaced = [&](size_t length, std::string_view with) {
    return std::string(text).replace(at, length, with);
  };
  switch (random() % 8) {
    case 0:
      return replaced(token.size(), "");
    case 1:
      return replaced(token.size(), kOdd[random() % std::size(kOdd)]);
    case 2:
      return replaced(token.size(), std::to_string(random() % 256));
    case 3:
      return replaced(line_from(at).size(), random() % 2 == 0 ? ";" : line_from(other.data() - text.data()));
    case 4:  // another last modifier, or none
      return replaced(token.size(), fmt::format("{}{}", token.substr(0, token.rfind('.')),
                                                other.substr(std::min(other.rfind('.'), other.size()))));
    default:  // one of its own kind, so that the parser lets it through to the passes
      for (int tries = 0; tries < 50; ++tries) {
        const std::string_view alike = any();
        if (alike[0] == token[0] || (alike[0] >= 'a' && token[0] >= 'a')) return replaced(token.size(), alike);
      }
      return replaced(token.size(), other);
  }
}

// Some of the damage must be harmless and some not, or the runs reach too little.
template <class Read>
void expect_read_or_refused(const std::string& text, size_t start, const Read& read) {
  read(text);
  int refused = 0;
  for (int run = 0; run < runs(); ++run) {
    std::mt19937 random(run);
    std::string damaged = text;
    for (int changes = 0; changes <= run % 3; ++changes) damaged = mutated(damaged, start, random);
    try {
      read(damaged);
    } catch (const Error&) {
      ++refused;
    } catch (const std::exception& error) {
      ADD_FAILURE() << "run " << run << ": " << error.what();
    }
  }
  EXPECT_GT(refused, runs() / 50);
  EXPECT_LT(refused, runs() - runs() / 50);
}

TEST(Fuzz, Ptx) {
  for (const char* seed : kSeeds) {
    source::Unit unit({"seed.cu", seed});
    const source::Compiled& compiled = unit.compile("k", Build::kOptimized);
    const ptx::Lowering lowering{compiled.signature, Build::kOptimized, compiled.user_files, compiled.user_paths};
    expect_read_or_refused(compiled.ptx, 0, [&](const std::string& text) {
      const ptx::Kernel kernel = ptx::lower(text, lowering);
      ptx::list_by_line(text, lowering);
      gpu::instrument(kernel);
      cpu::decode(kernel, true);
    });
  }
}

TEST(Fuzz, DebugInformation) {
  for (const char* seed : kSeeds) {
    source::Builder builder({"seed.cu", seed});
    const source::Built built = builder.build({{}}, source::Goal::kWritten);
    const std::string& ptx = built.output.ptx;
    const std::string entry = source::find_entry(ptx, "k");
    expect_read_or_refused(ptx, ptx.find(".section"), [&](const std::string& text) {
      source::describe(text, entry, *built.program);
      source::local_bindings(text, *built.program);
      source::frame_arrays(text, *built.program);
    });
  }
}

}  // namespace
}  // namespace warplens::testing
