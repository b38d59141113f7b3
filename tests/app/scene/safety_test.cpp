// The real program where memory or disk runs out, and with names that mean something to a shell or a markup language.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <sys/resource.h>
#include <unistd.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "app/scene/files.h"
#include "tests/app/support/launches.h"

namespace warplens::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

std::string in_quotes(const std::string& path) { return "'" + path + "'"; }

TEST(Names, StayTextInEveryOutput) {
  const TemporaryFolder folder;
  const std::string name = "<b>&\"$(touch made)`touch made`\\\xFF.cu", source = folder / name;
  app::write_file(source, R"(
    template <class T> struct Box { T* items; };
    template <class T, char kMark> __global__ void k(Box<T> box) {  // </text></script><b>
      box.items[threadIdx.x] = printf("</script><b>\"\\\1\xFF");
    })");
  const auto run = [&](const std::string& command, const std::string& more) {
    const Finished finished =
        run_program(fmt::format(R"({} '{}' --kernel "k<int,'/'>" --block 1 {})", command, source, more));
    EXPECT_EQ(finished.status, 0) << finished.error;
    return finished.out;
  };
  const auto report = nlohmann::json::parse(run("report", fmt::format("--json --dump '{}'", folder / "dump")));
  EXPECT_EQ(report["output"], "</script><b>\"\\\1\uFFFD");
  EXPECT_EQ(report["lines"][0]["file"], "<b>&\"$(touch made)`touch made`\\\uFFFD.cu");
  EXPECT_TRUE(fs::exists(folder / "dump/box.items.values.npy"));
  run("figure", fmt::format("--view source --caption -o '{}'", folder / "a.svg"));
  run("record", fmt::format("--sweep block.x=1:2:1 --size 320x180 -o '{}'", folder / "a.html"));
  EXPECT_THAT(app::read_file(folder / "a.svg"),
              AllOf(HasSubstr("</svg>"), Not(HasSubstr("<b>")), Not(HasSubstr("script>"))));
  EXPECT_THAT(app::read_file(folder / "a.html"),
              AllOf(HasSubstr("</html>"), Not(HasSubstr("<b>")), Not(HasSubstr("<int"))));
  EXPECT_FALSE(fs::exists("made") || fs::exists(folder / "made"));
}

TEST(Opening, NeverRunsHostCode) {
  const TemporaryFolder folder;
  app::write_file(folder / "a.cu", fmt::format(R"(#include <cstdio>
    static FILE* early = fopen("{0}", "w");
    __global__ void k(int* a) {{ *a = 1; }}
    int main() {{ fopen("{0}", "w"); k<<<1, 1>>>(nullptr); }})",
                                               folder / "made"));
  EXPECT_THAT(run_program("report " + in_quotes(folder / "a.cu")).out, HasSubstr("The file launches k<<<1, 1>>>"));
  EXPECT_FALSE(fs::exists(folder / "made"));
}

TEST(Limits, AFileOfAnySizeIsRefusedUnread) {
  const TemporaryFolder folder;
  app::write_file(folder / "a.cu", "");
  fs::resize_file(folder / "a.cu", 900 << 20);
  for (const char* command : {"report ", "kernels ", "run "}) {
    const Finished finished = run_program(command + in_quotes(folder / "a.cu"));
    EXPECT_EQ(finished.status, 2);
    EXPECT_THAT(finished.error, HasSubstr("a.cu is larger than the limit of 8 MiB"));
  }
}

TEST(Limits, ACompileThatGrowsWithoutEndIsStoppedAndTheNextOneWorks) {
  const app::Request endless{.setup = {.input = {"a.cu", R"(
    template <int N, long K> struct Tree { static constexpr int size = Tree<N - 1, 2 * K>::size + Tree<N - 1, 2 * K + 1>::size; };
    template <long K> struct Tree<0, K> { static constexpr int size = 1; };
    __global__ void k(int* a) { *a = Tree<40, 1>::size; })"}}};
  EXPECT_THAT(app::Worker(program_path(), {.compile_time = std::chrono::seconds(1)}).ask(endless).refusal,
              HasSubstr("compiling took longer than the limit of 1 s"));
  app::Worker worker(program_path(), {.compile_mebibytes = 200});
  EXPECT_THAT(worker.ask(endless).refusal, HasSubstr("more than the limit of 200 MiB of memory"));
  EXPECT_EQ(
      worker.demand({.setup = app::open_input("lesson:vector-add").setup}).run->trace.buffers[2].survey.writes.accesses,
      500);
}

TEST(Limits, ALaunchThatEatsTheMachinesLastMemoryIsStoppedAndASmallOneStillRuns) {
  app::Worker worker(program_path(), {.spare_mebibytes = UINT64_MAX});
  app::Request request{.setup = app::open_input("lesson:vector-add").setup, .engine = app::EngineChoice::kCpu};
  const app::Request small = request;
  request.setup.arguments["n"] = "30000000";
  EXPECT_THAT(worker.ask(request).refusal, HasSubstr("memory was running out"));
  EXPECT_EQ(worker.demand(small).run->trace.buffers[2].survey.writes.accesses, 500);
}

class UnderAMemoryCap : public ::testing::Test {
 protected:
  void SetUp() override {
    getrlimit(RLIMIT_AS, &usual_);
    const rlimit capped{uint64_t{8} << 30, usual_.rlim_max};
    uint64_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    if (pages * getpagesize() > capped.rlim_cur / 2) GTEST_SKIP() << "a sanitizer or a driver needs more addresses";
    ASSERT_EQ(setrlimit(RLIMIT_AS, &capped), 0);
  }
  void TearDown() override { setrlimit(RLIMIT_AS, &usual_); }

 private:
  rlimit usual_{};
};

TEST_F(UnderAMemoryCap, ALaunchWhoseMapsDoNotFitRunsWithoutThem) {
  const TemporaryFolder folder;
  app::write_file(folder / "a.cu", R"(#include <cstdio>
    __global__ void spread(char* big) { big[threadIdx.x * 10000000] = threadIdx.x + 1; }
    __global__ void gather(char* big, int* sum) { if (threadIdx.x < 30) atomicAdd(sum, big[threadIdx.x * 10000000]); }
    __global__ void show(int* sum) { printf("%d", *sum); }
    int main() {
      char* big;
      int* sum;
      cudaMalloc(&big, 300000000);
      cudaMalloc(&sum, 4);
      cudaMemset(sum, 0, 4);
      spread<<<1, 31>>>(big);
      gather<<<1, 32>>>(big, sum);
      show<<<1, 1>>>(sum);
      return cudaDeviceSynchronize();
    })");
  const Finished finished =
      run_program(fmt::format("run --engine cpu '{}' --json '{}'", folder / "a.cu", folder / "a.json"));
  EXPECT_EQ(finished.out, std::to_string(30 * 31 / 2));
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.error, AllOf(HasSubstr("launch 1 runs without maps"), HasSubstr("1 write outside big")));
  const auto launches = nlohmann::json::parse(app::read_file(folder / "a.json"))["launches"];
  EXPECT_EQ(launches[0]["buffers"][0]["writes"], nullptr);
  EXPECT_EQ(launches[0]["totals"]["global_store_sectors"], 30);
  EXPECT_EQ(launches[0]["checked"]["races"], false);
  EXPECT_EQ(launches[2]["buffers"][0]["reads"], 1);
  EXPECT_EQ(launches[2]["checked"]["races"], true);
}

TEST_F(UnderAMemoryCap, AProgramIsToldOfIt) {
  const TemporaryFolder folder;
  app::write_file(folder / "a.cu", R"(#include <cstdio>
    __global__ void k(int* a) { *a = 42; }
    int main() {
      int *a, *b;
      cudaMallocManaged(&a, 4);
      k<<<1, 1>>>(a);
      cudaDeviceSynchronize();
      printf("%d %s", *a, cudaGetErrorName(cudaMalloc(&b, 1 << 30)));
    })");
  const Finished finished = run_program("run --engine cpu " + in_quotes(folder / "a.cu"));
  EXPECT_EQ(finished.out, "42 cudaErrorMemoryAllocation");
  EXPECT_THAT(finished.error, HasSubstr("ulimit -v"));
}

TEST(Opening, TellsOfOldShufflesAndLostLaunches) {
  const TemporaryFolder folder;
  app::write_file(folder / "a.cu",
                  "__global__ void k(int* a) { a[threadIdx.x] = __shfl(1, 0); }\nint main() { k<<>>(0); }");
  EXPECT_THAT(run_program("report " + in_quotes(folder / "a.cu")).error,
              AllOf(HasSubstr("a.cu:1: note: __shfl"), HasSubstr("a.cu:2: note: this launch has lost")));
}

TEST(Limits, AFullDiskIsAMessage) {
  const TemporaryFolder folder;
  for (const char* name : {"a.png", "a.html", "a.values.npy"}) fs::create_symlink("/dev/full", folder / name);
  for (const std::string& words : {"figure lesson:vector-add -o " + in_quotes(folder / "a.png"),
                                   "record lesson:vector-add --sweep n=1:2:1 -o " + in_quotes(folder / "a.html"),
                                   "report lesson:vector-add --dump " + in_quotes(folder / "")}) {
    const Finished finished = run_program(words);
    EXPECT_EQ(finished.status, 2) << words;
    EXPECT_THAT(finished.error, HasSubstr("No space left on device")) << words;
  }
}

}  // namespace
}  // namespace warplens::testing
