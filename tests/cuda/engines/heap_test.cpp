// malloc and free in kernels.

#include <gmock/gmock.h>

#include "cuda/analysis/insight.h"
#include "tests/cuda/engines/support.h"

namespace warplens::testing {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

class Heap : public EngineTest {};
WARPLENS_ON_BOTH_ENGINES(Heap);

// 512 threads take about four heaps in all. Each keeps one block throughout, and signs both ends of the others.
TEST_P(Heap, GivesFreedMemoryAgainAndNeverWhatIsInUse) {
  const char* text = R"(__global__ void k(int* wrong) {
    const int id = blockIdx.x * blockDim.x + threadIdx.x;
    int *kept = new int(id), *held[3] = {}, last[3] = {};
    for (int round = 0; round < 66; ++round) {
      int*& block = held[round % 3];
      int& end = last[round % 3];
      if (block) wrong[id] += block[0] != id || block[end / 2] != id || block[end] != id;
      free(block);
      end = (id * 131 + round * 977) % 2000;
      block = (int*)malloc(sizeof(int) * (end + 1));
      block[0] = block[end / 2] = block[end] = id;
    }
    wrong[id] += *kept != id;
  })";
  for (const Build build : kBuilds) {
    const analysis::Run run =
        trace(setup_of_text(text, "--grid 8 --block 64 --buffer wrong=512:zeros", build), GetParam());
    EXPECT_THAT(values_of<int>(run, "wrong"), Each(0));
    EXPECT_THAT(analysis::Insight(std::make_shared<analysis::Run>(run)).found, IsEmpty());
  }
}

TEST_P(Heap, IsFullUntilSomethingIsFreed) {
  const char* text = R"(__global__ void k(int* got) {
    void* most = malloc(20 << 20);
    got[0] = most != nullptr;
    got[1] = malloc(20 << 20) != nullptr;
    free(most);
    free(most);
    free(got);
    got[2] = malloc(20 << 20) != nullptr;
    got[3] = malloc(20 << 20) != nullptr;
    got[4] = malloc(1) != nullptr;
    got[5] = malloc(size_t(1) << 36) != nullptr;
  })";
  const analysis::Run run = trace(setup_of_text(text, "--grid 1 --block 1 --buffer got=6 --timeout 60"), GetParam());
  EXPECT_THAT(values_of<int>(run, "got"), ElementsAre(1, 0, 1, 0, 1, 0));
  EXPECT_THAT(run.trace.faults, IsEmpty());
}

TEST_P(Heap, OrdersNoOtherAccesses) {
  const char* text = R"(__global__ void k(int* out) {
    int* own = new int(blockIdx.x);
    *out = *own;
    delete own;
  })";
  const analysis::Run run = trace(setup_of_text(text, "--grid 4 --block 1 --buffer out=1"), GetParam());
  EXPECT_THAT(analysis::Insight(std::make_shared<analysis::Run>(run)).found,
              ElementsAre(::testing::Field(&analysis::Finding::kind, "race")));
}

}  // namespace
}  // namespace warplens::testing
