#include "tests/cuda/source/host_support.h"

namespace warplens::source {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

TEST(HostLaunch, SizesAreToldInTheKernelsScalars) {
  const HostLaunch launch = launch_in(R"(
    #define ROWS 512
    #define COLS 512
    int main() {
      const size_t bytes = sizeof(float) * ROWS * COLS;
      float *host = (float*)malloc(bytes), *device = NULL;
      CHECK(cudaMalloc((void**)&device, bytes));
      dim3 block(32, 8), grid((COLS + block.x - 1) / block.x, ceil(ROWS / (float)block.y));
      k<<<grid, block, block.x * sizeof(double)>>>(device, COLS, ROWS);
    })");
  EXPECT_EQ(launch.line, 9);
  EXPECT_THAT(launch.arguments, ElementsAre(Pair("m", "512"), Pair("n", "512")));
  EXPECT_THAT(launch.block, ElementsAre("32", "8", "1"));
  EXPECT_THAT(launch.grid, ElementsAre("((n+block.x)-1)/block.x", "((m+block.y)-1)/block.y", "1"));
  EXPECT_EQ(launch.shared, "block.x*8");
  EXPECT_THAT(launch.buffers.at("a").factors, ElementsAre("m", "n"));
}

TEST(HostLaunch, FollowsCallsTemplatesStructsAndFunctionPointers) {
  const std::string code = R"(
    struct Image { int width, height; float* pixels; };
    static void make(Image& image) { cudaMallocManaged(&image.pixels, image.width * image.height * 4); }
    int up(int a, int b) { return a % b ? a / b + 1 : a / b; }
    template <class T, int kBlock> void go(const Image* image, int extra = 3) {
      void (*chosen)(T*, int, int) = nullptr;
      switch (kBlock) { case 64: chosen = k<T, 64>; break; default: chosen = k<T, 128>; }
      chosen<<<up(image->width, kBlock), kBlock>>>(image->pixels + extra, image->width, image->width / 2);
    }
    int main() { Image image = {100, 30}; make(image); go<float, 64>(&image); })";
  const HostLaunch launch = launch_in(code, "k<float,64>");
  EXPECT_THAT(launch.grid, ElementsAre("(n/block.x)+1", "1", "1"));
  EXPECT_THAT(launch.buffers.at("a").factors, ElementsAre("n", "30"));
  EXPECT_EQ(launch.buffers.at("a").start, "3");
  EXPECT_THAT(launch.derived, ElementsAre(Pair("m", "n/2")));
  EXPECT_THROW(launch_in(code, "k<float,128>"), std::bad_optional_access);
}

TEST(HostLaunch, TakesTheCourseOfARunWithoutArguments) {
  EXPECT_EQ(n_after("if (argc > 1) n = atoi(argv[1]);"), "7");
  EXPECT_EQ(n_after("n = argc == 2 ? atoi(argv[1]) : 1 << 10;"), "1024");
  EXPECT_EQ(n_after("if (failed()) { n = 0; exit(1); }"), "7");
  EXPECT_EQ(n_after("int p = 1; while (p < n) p *= 2; n = p;"), "8");
  EXPECT_EQ(n_after("std::vector<int> sizes = {3, 5}; n = sizes[1] * sizes.size();"), "10");
  EXPECT_EQ(n_after("enum { kA = 4, kB }; { int n = 1; } n += kB;"), "12");
  EXPECT_EQ(n_after("n = 2.9 * sizeof(unsigned short);"), "5");
}

TEST(HostLaunch, ClaimsNothingThatOnlyARunWouldShow) {
  for (const char* statements :
       {"scanf(\"%d\", &n);", "std::cin >> n;", "if (rand() % 2) n = 9;", "while (more()) ++n;", "n = n / 0;",
        "if (argc < 2) return 1; n = atoi(argv[1]);", "for (int i = 0; i < 100000; ++i) n += i;",
        "switch (mode()) { case 1: n = 2; }", "auto grow = [&] { n = 9; };"}) {
    EXPECT_EQ(n_after(statements), "") << statements;
  }
  EXPECT_EQ(
      launch_in("void size(int& n); int main() { int n = 1; size(n); k<<<1, 1>>>(0, n, 2); }").arguments.count("n"), 0);
}

TEST(HostLaunch, AnUnknownSizeStillTiesTheGridAndTheBuffer) {
  const HostLaunch launch = launch_in(
      "void add(int size) { float* d; cudaMalloc(&d, size * sizeof *d); k<<<(size + 63) / 64, 64>>>(d, size, 1); }");
  EXPECT_THAT(launch.arguments, ElementsAre(Pair("m", "1")));
  EXPECT_EQ(launch.grid[0], "(n+63)/64");
  EXPECT_THAT(launch.buffers.at("a").factors, ElementsAre("n"));
}

TEST(HostLaunch, KnowsTheUsualWaysToRoundAGridUp) {
  for (const std::string grid : {"size % 64 ? size / 64 + 1 : size / 64", "size % 64 == 0 ? size / 64 : 1 + size / 64",
                                 "util::cdiv(size, 64)", "iDivUp(size, 64)"}) {
    EXPECT_EQ(launch_in("void add(int size) { k<<<" + grid + ", 32>>>(0, size, 1); }").grid[0], "((n+64)-1)/64")
        << grid;
  }
  EXPECT_EQ(launch_in("void add(int size) { k<<<size % 64 ? size / 64 + 2 : size / 64, 32>>>(0, size, 1); }").grid[0],
            "");
}

TEST(HostLaunch, ReadsALaunchFromItsConfiguration) {
  const HostLaunch launch = launch_in(R"(int main() {
    float* d; int n = 500; cudaMalloc(&d, n * sizeof(float));
    cudaLaunchConfig_t config = {0};
    config.gridDim = dim3(4, 2); config.blockDim = 128; config.dynamicSmemBytes = 64;
    CHECK(cudaLaunchKernelEx(&config, k, d, n, 3)); })");
  EXPECT_THAT(launch.arguments, ElementsAre(Pair("m", "3"), Pair("n", "500")));
  EXPECT_THAT(launch.grid, ElementsAre("4", "2", "1"));
  EXPECT_THAT(launch.block, ElementsAre("128", "1", "1"));
  EXPECT_EQ(launch.shared, "64");
  EXPECT_THAT(launch.buffers.at("a").factors, ElementsAre("n"));
}

TEST(HostLaunch, ReadsALaunchThatIsACall) {
  for (const std::string call : {"cudaLaunchKernel", "cudaLaunchCooperativeKernel"}) {
    const HostLaunch launch = launch_in(R"(int main() {
      float* d; int n = 500, m = 3; cudaMalloc(&d, n * sizeof(float));
      void* arguments[] = {(void*)&d, (void*)&n, &m};
      CHECK()" + call + "((void*)k, dim3(4), 128, arguments, 64, 0)); }");
    EXPECT_THAT(launch.arguments, ElementsAre(Pair("m", "3"), Pair("n", "500")));
    EXPECT_THAT(launch.grid, ElementsAre("4", "1", "1"));
    EXPECT_THAT(launch.block, ElementsAre("128", "1", "1"));
    EXPECT_EQ(launch.shared, "64");
    EXPECT_THAT(launch.buffers.at("a").factors, ElementsAre("n"));
  }
}

TEST(HostLaunch, KnowsSimpleContents) {
  const auto fill_after = [](const std::string& statements) {
    return launch_after("float h[7]; cudaMalloc(&d, sizeof h);" + statements +
                        "cudaMemcpy(d, h, 28, cudaMemcpyHostToDevice);")
        .buffers.at("a")
        .fill;
  };
  EXPECT_EQ(fill_after("for (int i = 0; i < n; i++) h[i] = 2.5f;"), "2.5");
  EXPECT_EQ(fill_after("for (int i = 0; i < n; i++) h[i] = (float)i;"), "iota");
  EXPECT_EQ(fill_after("memset(h, 0, sizeof h);"), "0");
  EXPECT_EQ(fill_after("for (int i = 0; i < n; i++) h[i] = 1; h[3] = 2;"), "list(1,1,1,2,1)");
  for (const char* value : {"h[i] = getchar();", "h[i] = 1; load(h);"})
    EXPECT_THAT(fill_after(std::string("for (int i = 0; i < n; i++) ") + value), IsEmpty()) << value;
}

TEST(HostLaunch, FollowsALambdaToWhereItIsCalled) {
  const HostLaunch launch = launch_in(R"(
    template <class Work> void timed(Work work, int size) { work(size); }
    int main() {
      float* d;
      int threads = 0;
      auto blocks = [](int count, int each) { return (count + each - 1) / each; };
      auto run = [&](int count) { k<<<blocks(count, threads), threads>>>(d, count, 3); };
      threads = 64;
      timed(run, 300);
    })");
  EXPECT_THAT(launch.arguments, ElementsAre(Pair("m", "3"), Pair("n", "300")));
  EXPECT_EQ(launch.block[0], "64");
  EXPECT_EQ(launch.grid[0], "((n+block.x)-1)/block.x");
}

TEST(HostLaunch, AnAccessorGivesTheSameSizeEachTime) {
  const HostLaunch launch = launch_in(R"(
    int main() {
      Image image("in.png");
      float* d;
      cudaMalloc(&d, sizeof(float) * image.width() * image.height);
      cudaMemcpy(d, image.data(), 4, cudaMemcpyHostToDevice);
      k<<<1, 1>>>(d, image.width(), image.height);
    })");
  EXPECT_THAT(launch.buffers.at("a").factors, ElementsAre("n", "m"));
}

TEST(HostLaunch, ALambdaKeepsWhatItCopied) {
  for (const auto& [captures, n] : {std::pair{"=", "10"}, {"n, d", "10"}, {"&", "20"}, {"=, &n", "20"}}) {
    HostLaunch launch = launch_in(fmt::format(R"(int main() {{
      float* d; int n = 10; cudaMalloc(&d, 80); cudaMemset(d, 0, 80);
      auto run = [{}] {{ k<<<1, 1>>>(d, n, 0); }};
      n *= 2;
      run();
    }})",
                                              captures));
    EXPECT_EQ(launch.arguments["n"], n) << captures;
    EXPECT_EQ(launch.buffers["a"].fill, "0");
  }
}

TEST(HostLaunch, ALambdaThatUnseenCodeGetsMayChangeABuffer) {
  EXPECT_EQ(
      launch_after("cudaMalloc(&d, 80); cudaMemset(d, 0, 80); timed([&] { other<<<1, 1>>>(d); });").buffers["a"].fill,
      "");
}

TEST(HostLaunch, AWindowsLoopCallsItsDisplayFunctionAfterTheSetUp) {
  const HostLaunch launch = launch_in(R"(
    float* pixels; dim3 block;
    void show() { k<<<2, block>>>(pixels, 1, 2); }
    int main() { glutDisplayFunc(show); block.x = 96; glutMainLoop(); })");
  EXPECT_THAT(launch.block, ElementsAre("96", "1", "1"));
}

TEST(HostLaunch, AKeyMayStartWhatAWindowLaunches) {
  const HostLaunch launch = launch_in(R"(
    float* pixels; dim3 block;
    void show() {}
    void pressed(unsigned char key, int, int) { if (key == 's') k<<<2, block>>>(pixels, 1, 2); }
    int main() { glutKeyboardFunc(pressed); glutDisplayFunc(show); block.x = 96; glutMainLoop(); })");
  EXPECT_THAT(launch.block, ElementsAre("96", "1", "1"));
}

TEST(HostLaunch, AWarmUpWithOneThreadIsPassedOver) {
  EXPECT_EQ(launch_in("int main() { k<<<1, 1>>>(0, 1, 0); k<<<4, 64>>>(0, 256, 0); k<<<8, 64>>>(0, 512, 0); }")
                .arguments["n"],
            "256");
}

TEST(HostLaunch, AMacroTimesItselfIsASquareAndTwoNumbersAreNot) {
  const auto factors_of = [](const std::string& count) {
    return launch_in(
               "#define N 64\n#define KILO 32 * 32\n#define SIDE (N * 3)\nint main() { float* d; cudaMalloc(&d, " +
               count + " * sizeof(float)); k<<<1, 1>>>(d, 1, 2); }")
        .buffers["a"]
        .factors;
  };
  EXPECT_THAT(factors_of("N * N"), ElementsAre("64", "64"));
  EXPECT_THAT(factors_of("SIDE * SIDE"), ElementsAre("192", "192"));
  EXPECT_THAT(factors_of("KILO"), ElementsAre("1024"));
  EXPECT_THAT(factors_of("32 * 32"), ElementsAre("1024"));
}

TEST(HostLaunch, ATemplateThatOnlyATableNamesHasThoseArguments) {
  const HostLaunch launch = launch_in(R"(
    template <int kTile> void go(float* d, int n) { k<kTile><<<n / kTile, 2 * kTile>>>(d, n, 0); }
    void (*const kAll[])(float*, int) = {go<48>, go<96>};)",
                                      "k<48>");
  EXPECT_EQ(launch.block[0], "96");
  EXPECT_EQ(launch.grid[0], "n/48");
}

TEST(HostLaunch, ALoopOverBracesStartsWithTheirFirst) {
  const HostLaunch launch = launch_in("int main() { for (int side : {64, 128}) k<<<1, side>>>(0, 1, 0); }");
  EXPECT_EQ(launch.block[0], "64");
}

TEST(HostLaunch, AnOffsetInBytesCountsElementsAfterACast) {
  EXPECT_EQ(launch_after("cudaMalloc(&d, 400); d = (float*)((char*)d + 48);").buffers.at("a").start, "12");
}

TEST(HostLaunch, AWarmUpOverOneElementIsPassedOver) {
  const std::string head = "int main() { int n = 500, stride = 8; float* d; cudaMalloc(&d, n * stride);";
  EXPECT_EQ(launch_in(head + "k<<<n / 4, 4>>>(d, 1, 0); k<<<n / 4, 4>>>(d, n, 0); }").arguments["n"], "500");
  EXPECT_EQ(launch_in(head + "int w = 1; while (w < n) k<<<n / w, 4>>>(d, n, w), w *= 2; }").arguments["m"], "1");
  EXPECT_EQ(launch_in(head + "k<<<n / 4, 4>>>(d, n, 1); k<<<n / 4, 4>>>(d, 1, n); }").arguments["n"], "500");
  EXPECT_EQ(launch_in(head + "k<<<n / 4, 4>>>(d, n, 1); k<<<n / 4, 4>>>(d, n, stride); }").arguments["m"], "1");
}

TEST(HostLaunch, AProgramThatNeedsArgumentsIsReadAsIfItHadThem) {
  EXPECT_EQ(n_after("if (argc == 2) n = 9; else exit(1);"), "9");
  EXPECT_EQ(n_after("if (n == 7) { n = 8; rand() || (exit(1), 0); } else n = 9;"), "8");
  EXPECT_EQ(n_after("if (argc < 2) exit(1); else n = atoi(argv[1]);"), "");
}

TEST(HostLaunch, ALoopOverGridsDoesNotOpenWithOneElement) {
  EXPECT_THAT(launch_in("int main() { for (int n : {1, 999}) k<<<(n + 3) / 4, 4>>>(0, n, 0); }").arguments,
              ::testing::Not(::testing::Contains(::testing::Key("n"))));
}

TEST(HostLaunch, ADeviceVariableIsReadAsItWasDeclared) {
  const auto n_with = [](const std::string& before) {
    return launch_in("__constant__ int side = 128; int main() { float* d; int n, other = 5;" + before +
                     "cudaMemcpyFromSymbol(&n, side, 4); k<<<1, 1>>>(d, n, 0); }")
        .arguments["n"];
  };
  EXPECT_EQ(n_with(""), "128");
  EXPECT_EQ(n_with("cudaMemcpyToSymbol(side, &other, 4);"), "");
  EXPECT_EQ(n_with("change<<<1, 1>>>();"), "");
}

TEST(HostLaunch, AGraphsKernelNodeIsALaunch) {
  const HostLaunch launch = launch_in(R"(int main() {
    float* d;
    int n = 700, m = 3;
    void* arguments[] = {&d, &n, &m};
    cudaKernelNodeParams node = {0};
    node.func = (void*)k;
    node.gridDim = dim3(11, 2);
    node.blockDim = dim3(64);
    node.kernelParams = (void**)arguments;
    cudaGraphAddKernelNode(&made, graph, nullptr, 0, &node);
  })");
  EXPECT_THAT(launch.grid, ElementsAre("11", "2", "1"));
  EXPECT_THAT(launch.block, ElementsAre("64", "1", "1"));
  EXPECT_THAT(launch.arguments, ElementsAre(Pair("m", "3"), Pair("n", "700")));
}

}  // namespace
}  // namespace warplens::source
