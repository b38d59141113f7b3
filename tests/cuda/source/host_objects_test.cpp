// Launches whose sizes pass through objects, tuples and parameter packs.

#include "tests/cuda/source/host_support.h"

namespace warplens::source {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

const std::string kBuffer = R"(
  template <class T> struct Buffer {
    T* ptr = nullptr;
    size_t count;
    Buffer() = default;
    Buffer(size_t n) : count(n) { cudaMalloc(&ptr, n * sizeof(T)); }
    ~Buffer() { cudaFree(ptr); ptr = nullptr; }
    void clear();
    T& operator[](size_t at) { return ptr[at]; }
    operator T*() { return this->ptr; }
  };
  template <class T> void Buffer<T>::clear() { cudaMemset(ptr, 0, count * sizeof(T)); })";

HostBuffer buffer_after(const std::string& statements, const std::string& pointer) {
  return launch_in(kBuffer + "int main() { int n = 300;" + statements + " k<<<1, 1>>>(" + pointer + ", n, 0); }")
      .buffers["a"];
}

TEST(HostObjects, ABufferMayLiveInAnyOwner) {
  const std::pair<const char*, const char*> owners[] = {
      {"Buffer<float> b(n);", "b.ptr"},
      {"Buffer<float> b(n);", "b"},
      {"auto b = Buffer<float>(n);", "b.ptr"},
      {"using Floats = Buffer<float>; Floats b{n};", "b.ptr"},
      {"auto* b = new Buffer<float>(n);", "b->ptr"},
      {"auto b = std::make_unique<Buffer<float>>(n);", "b->ptr"},
      {"float* raw; cudaMalloc(&raw, n * sizeof(float)); std::unique_ptr<float, Free> b(raw);", "b.get()"},
      {"using Floats = thrust::device_vector<float>; Floats b(n);", "b.data().get()"},
      {"struct Job { Buffer<float> in; Job(int size) : in(size) {} }; Job job(n);", "job.in.ptr"}};
  for (const auto& [statements, pointer] : owners)
    EXPECT_THAT(buffer_after(statements, pointer).factors, ElementsAre("n")) << statements;
  EXPECT_THAT(buffer_after("Buffer<float> b;", "b.ptr").factors, IsEmpty());
  EXPECT_THAT(buffer_after("Buffer<double> b(n);", "(float*)b.ptr").factors, ElementsAre("(n*8)/4"));
}

TEST(HostObjects, ContentsAreKnownUntilUnreadCodeHasTheObject) {
  const std::string cleared = "Buffer<float> b(n); b.clear();";
  EXPECT_EQ(buffer_after(cleared, "b.ptr").fill, "0");
  for (const char* change : {"b[3] = 1;", "load(b);", "b.read(\"file\");", "other<<<1, 1>>>(b);"})
    EXPECT_EQ(buffer_after(cleared + change, "b.ptr").fill, "") << change;
}

TEST(HostObjects, AMethodLaunchesWithTheSizesOfItsObject) {
  const HostLaunch launch = launch_in(R"(
    struct Tuning { static constexpr int kThreads = 64; static int blocks(int n) { return n / kThreads; } };
    class Plane {
     protected:
      Plane(int w, int h) : width_(w), height_{h} {}
      int area() const { return width_ * height_; }
      int width_, height_;
    };
    class Blur : public Plane {
     public:
      explicit Blur(int side) : Plane(2 * side, side) { cudaMalloc(&pixels_, area() * sizeof(float)); }
      void run() { k<<<Tuning::blocks(area()), Tuning::kThreads>>>(pixels_, width_, height_); }
     private:
      float* pixels_;
    };
    int main() { Blur small(8), large(32); large.run(); })");
  EXPECT_THAT(launch.arguments, ElementsAre(Pair("m", "32"), Pair("n", "64")));
  EXPECT_EQ(launch.grid[0], "(n*m)/64");
  EXPECT_THAT(launch.buffers.at("a").factors, ElementsAre("n", "m"));
}

TEST(HostObjects, AMethodThatNothingCallsKnowsOnlyTheConstants) {
  const HostLaunch launch = launch_in(R"(
    struct Job { static const int kThreads = 32; int size = 0; float* data; void run(); };
    void Job::run() { k<<<size / kThreads, kThreads>>>(data, size, 0); })");
  EXPECT_THAT(launch.arguments, ElementsAre(Pair("m", "0")));
  EXPECT_EQ(launch.block[0], "32");
  EXPECT_EQ(launch.grid[0], "n/block.x");
}

TEST(HostObjects, TuplesAndPairsAreTakenApart) {
  EXPECT_EQ(n_after("auto [a, b] = std::make_pair(3, 4); n = 10 * a + b;"), "34");
  EXPECT_EQ(n_after("std::pair<int, int> p{3, 4}; n = 10 * p.first + p.second;"), "34");
  EXPECT_EQ(n_after("n = std::get<2>(std::make_tuple(1, 2, 3));"), "3");
  EXPECT_EQ(n_after("struct Size { int w, h; } size{5, 6}; auto& [w, h] = size; h = 9; n = size.h;"), "9");
  EXPECT_EQ(n_after("int m; std::tie(n, m) = unseen();"), "");
}

TEST(HostObjects, APackCarriesTheKernelsArguments) {
  const HostLaunch launch = launch_in(R"(
    template <class Kernel, class... Args> void start(Kernel kernel, int blocks, Args&&... args) {
      kernel<<<blocks, 128>>>(std::forward<Args>(args)...);
    }
    int main() { int n = 1024; float* d; cudaMalloc(&d, n * sizeof(float)); start(k, n / 128, d, n, 5); })");
  EXPECT_THAT(launch.arguments, ElementsAre(Pair("m", "5"), Pair("n", "1024")));
  EXPECT_EQ(launch.grid[0], "n/128");
  EXPECT_THAT(launch.buffers.at("a").factors, ElementsAre("n"));
}

TEST(HostObjects, ClassesThatHoldOrInheritThemselvesAreSurvived) {
  EXPECT_EQ(n_after("struct A {}; struct A : A { A a, b, c, d, e; A() : A() {} }; n = 9;"), "9");
}

}  // namespace
}  // namespace warplens::source
