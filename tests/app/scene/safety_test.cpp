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

TEST(Limits, AProgramRunsUnderAMemoryCapAndIsToldOfIt) {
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
  rlimit usual{};
  getrlimit(RLIMIT_AS, &usual);
  const rlimit capped{uint64_t{8} << 30, usual.rlim_max};
  uint64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  if (pages * getpagesize() > capped.rlim_cur / 2) GTEST_SKIP() << "a sanitizer or a driver needs more addresses";
  ASSERT_EQ(setrlimit(RLIMIT_AS, &capped), 0);
  const Finished finished = run_program("run --engine cpu " + in_quotes(folder / "a.cu"));
  setrlimit(RLIMIT_AS, &usual);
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
