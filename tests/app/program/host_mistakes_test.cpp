// What `warplens run` says of mistakes in host code.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>

#include "tests/app/program/run_text.h"

namespace warplens::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

// Its argument picks the line that goes wrong.
const std::string kProgram = R"(#include <cassert>
  __global__ void next(const int* in, int* out) { out[threadIdx.x] = in[threadIdx.x + 1]; }
  void deep() { volatile int large[1 << 28]; large[0] = 1; }
  int main(int, char** words) {
    int host[64] = {}, *a, *b, *none = nullptr;
    cudaMalloc(&a, 256), cudaMalloc(&b, 256), cudaMemset(a, 0, 256);
    switch (*words[1]) {
      case 'c': return cudaMemcpy(host, a, 256, cudaMemcpyHostToDevice);
      case 'd': return a[1];
      case 'n': return cudaMalloc((void**)none + 1, 4);
      case 'a': assert(host[0] == 1);
      case 's': deep();
      case 'w': next<<<1, 48>>>(a, b); return cudaMemcpy(host, b, 256, cudaMemcpyDeviceToHost);
      case 'p': next<<<1, 48>>>(a, b); return cudaMemcpy(host, b, 192, cudaMemcpyDeviceToHost);
      case 'i': next<<<1, 48>>>(a, a); return 0;
      case 'm': cudaMallocManaged(&b, 256); next<<<1, 48>>>(a, b); return b[0];
      case 'r': cudaMallocManaged(&a, 256); next<<<1, 48>>>(a, b + 8);
                cudaMemcpy(host, b, 256, cudaMemcpyDeviceToHost); next<<<1, 48>>>(a, b); return 0;
    }
  })";

struct Mistake {
  std::string word;
  int status = 0;
  std::vector<std::string> told;
};

class HostMistakes : public ::testing::TestWithParam<Mistake> {};

TEST_P(HostMistakes, AreNamed) {
  const Finished finished = run_text(kProgram, "-- " + GetParam().word);
  EXPECT_EQ(finished.status, GetParam().status);
  for (const std::string& part : GetParam().told) EXPECT_THAT(finished.error, HasSubstr(part));
  if (GetParam().told.empty()) {
    EXPECT_EQ(finished.error, "");
  }
}

INSTANTIATE_TEST_SUITE_P(
    Run, HostMistakes,
    ::testing::Values(Mistake{"copy", 1, {"The destination comes first (a.cu:8)."}},
                      Mistake{"device", 128 + SIGSEGV, {"a pointer to device memory", "(a.cu:9)."}},
                      Mistake{"null", 128 + SIGSEGV, {"cudaMalloc cannot store the pointer", "(a.cu:10)."}},
                      Mistake{"assert", 128 + SIGABRT, {"(a.cu:11)."}},
                      Mistake{"stack", 128 + SIGSEGV, {"stack has overflowed", "(a.cu:3)."}},
                      Mistake{
                          "whole", 0, {"64 bytes of out that nothing has written. The block has 48 threads, and 64"}},
                      Mistake{"part", 0, {}}, Mistake{"rim", 0, {}},
                      Mistake{"in_place", 0, {"the same memory as in and as out"}},
                      Mistake{"managed", 0, {"no wait since the last launch"}}),
    [](const auto& one) { return one.param.word; });

TEST(Run, NamesTheDamageThatKeepsAProgramFromBuilding) {
  const Finished finished = run_text("__global__ void k() {}\nint main() {\n  int n = 4 – 1;\n  k<<1, n>>();\n}");
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.error, AllOf(HasSubstr("a.cu:3: error: – is a dash"), Not(HasSubstr("expected"))));
}

TEST(HostMistakes, ACopyOfRowsLeavesTheirGapsUnwritten) {
  const Finished run = run_text(R"(__global__ void k(int* a) { a[threadIdx.x] += 1; }
    int main() { int h[32] = {}, *a; cudaMalloc(&a, 128);
      cudaMemcpy2D(a, 32, h, 32, 8, 4, cudaMemcpyHostToDevice);  // 8 elements were meant
      k<<<1, 32>>>(a); })");
  EXPECT_THAT(run.error, AllOf(HasSubstr("24 reads of global memory that nothing has written"), HasSubstr("a[2]")));
}

TEST(HostMistakes, ACopysDestructorIsNamedAndALaunchByItsOwnLine) {
  const Finished run = run_text(R"(struct Held { int* d; Held() { cudaMalloc(&d, 4); } ~Held() { cudaFree(d); } };
    __global__ void k(Held held) { *held.d = 1; }
    int main() { Held held; int one; k<<<1, 1>>>(held); cudaMemcpy(&one, held.d, 4, cudaMemcpyDeviceToHost);
      k<<<1, 1, 0, (cudaStream_t)64>>>(held); })");
  EXPECT_THAT(run.error, AllOf(HasSubstr("~Held frees device memory"), HasSubstr("no such stream (a.cu:4)")));
}

// Each line from the ninth on has one mistake, after which the program can go on.
TEST(HostMistakes, OnTheHostsSideOfACopyAreNamedWithTheirLines) {
  const Finished run = run_text(R"(#include <cstdlib>
    __device__ int table[100];
    __global__ void next(int* a) { a[threadIdx.x] += 1; }
    int main() {
      const int n = 100, bytes = n * sizeof(int);
      int *d, *whole = new int[n](), *few = (int*)malloc(n), *odd = (int*)calloc(n - 1, sizeof(int));
      struct { int* pointer; int room[n]; } held = {whole};
      cudaMalloc(&d, bytes);
      cudaMemcpy(d, few, bytes, cudaMemcpyHostToDevice);
      cudaMemcpy(d, odd, bytes, cudaMemcpyHostToDevice);
      cudaMemcpy(d, whole + 1, bytes, cudaMemcpyHostToDevice);
      cudaMemcpy(&held.pointer, d, bytes, cudaMemcpyDeviceToHost);
      cudaMemcpy(&d, whole, bytes, cudaMemcpyHostToDevice);
      cudaMemcpy(table, whole, bytes, cudaMemcpyHostToDevice);
      next<<<1, n>>>(table);
    })");
  for (const char* told :
       {"cudaMemcpy (a.cu:9) reads 400 bytes of the host's memory, where malloc, new or a vector has 100. Is a sizeof",
        "(a.cu:10) reads 400 bytes of the host's memory, where malloc, new or a vector has 396. Check both",
        "(a.cu:11) reads 400", "(a.cu:12) writes 400 bytes at the address of a pointer", "Leave out the & (a.cu:13)",
        "Use cudaMemcpyToSymbol or cudaMemcpyFromSymbol (a.cu:14)", "A launch (a.cu:15) passes a __device__"})
    EXPECT_THAT(run.error, HasSubstr(told));
}

TEST(HostMistakes, AreNotSeenInSoundUsesOfTheHostsMemory) {
  const Finished run = run_text(R"(#include <cstdlib>
    #include <cstdio>
    #include <vector>
    __global__ void next(int* a) { a[threadIdx.x] += 1; }
    int main() {
      const int n = 64, bytes = n * sizeof(int);
      int* d;
      double *rows[n / 2], **table;
      cudaMalloc(&d, bytes), cudaMalloc(&table, bytes);
      for (double*& row : rows) cudaMalloc(&row, bytes);
      cudaMemcpy(table, rows, bytes, cudaMemcpyHostToDevice);
      struct { int* out; char rest[bytes - 8]; } for_device = {d};
      cudaMemcpy(table, &for_device, bytes, cudaMemcpyHostToDevice);
      char text[bytes + 1], *line = (char*)malloc(bytes - 40);
      size_t room = bytes - 40;
      memset(text, 'a', bytes), getline(&line, &room, fmemopen(text, bytes, "r"));
      cudaMemcpy(d, line, bytes, cudaMemcpyHostToDevice);
      int first_quarter[n / 4], *shown;
      cudaMalloc(&shown, bytes), cudaMemset(shown, 0, bytes), cudaMemset(shown + 3, 1, 1), next<<<1, n>>>(shown);
      cudaMemcpy(first_quarter, shown, sizeof first_quarter, cudaMemcpyDeviceToHost);
      int* grown = (int*)realloc(calloc(bytes - 4, 1), bytes);
      cudaMemcpy(d, grown, bytes, cudaMemcpyHostToDevice);
      free(malloc(bytes - 4)), delete[] new char[bytes - 4];
      std::vector<int> where_those_were(n);
      cudaMemcpy(d, where_those_were.data(), bytes, cudaMemcpyHostToDevice);
      for (int value : {0, -1, 0x7f, 0x3f3f3f3f}) cudaMemset(d, value, bytes), next<<<1, n>>>(d);
      for (int part = 0; part < 4; ++part) cudaMemcpy(grown + part * 16, d + part * 16, n, cudaMemcpyDeviceToHost);
    })");
  EXPECT_EQ(run.error, "");
  EXPECT_EQ(run.status, 0);
}

TEST(HostMistakes, BytesThatWereMeantAsElementsAreNamed) {
  const Finished run = run_text(R"(__global__ void add(const int* a, const int* b, const int* c, int* sum) {
      sum[threadIdx.x] = a[threadIdx.x] + b[threadIdx.x] + c[threadIdx.x]; }
    int main() {
      const int n = 100;
      int host[n] = {}, *pointer = new int[n](), *a, *b, *c, *sum;
      for (int** each : {&a, &b, &c, &sum}) cudaMalloc(each, sizeof host);
      cudaMemset(a, 1, sizeof host);
      cudaMemcpy(b, host, n, cudaMemcpyHostToDevice);
      cudaMemcpy(c, pointer, sizeof pointer, cudaMemcpyHostToDevice);
      add<<<1, n>>>(a, b, c, sum);
      cudaMemcpy(pointer, sum, n, cudaMemcpyDeviceToHost);
    })");
  EXPECT_THAT(run.error, AllOf(HasSubstr("cudaMemset was given 1 for a"), HasSubstr("0x01010101"),
                               HasSubstr("b[25]. It has as many written bytes as elements"),
                               HasSubstr("c[2]. Only its first 8 bytes"),
                               HasSubstr("100 elements of sum, and only 100 bytes were copied back")));
}

TEST(HostMistakes, FreeIsNotForMemoryFromCuda) {
  const Finished run = run_text("int main() { int* a; cudaMallocHost(&a, 64);\n free(a); }");
  EXPECT_THAT(run.error, HasSubstr("free (a.cu:2) is given pinned memory. Free that with cudaFreeHost."));
}

TEST(HostMistakes, APointerToTheHostInsideACopiedObjectIsNamed) {
  const Finished run = run_text(R"(struct List { int* items; __device__ virtual int first() { return 1; } };
    __global__ void k(List* list) { *list->items = list->first(); }
    int main() { List own, *list; own.items = new int; cudaMalloc(&list, sizeof own);
      cudaMemcpy(list, &own, sizeof own, cudaMemcpyHostToDevice); k<<<1, 1>>>(list); })");
  EXPECT_THAT(run.error, AllOf(HasSubstr("list.items points to host memory"), HasSubstr("list was made on the host")));
}

TEST(Run, BlamesNobodyForWhatThrustsOwnKernelsDo) {
  const Finished run = run_text(R"(#include <thrust/device_vector.h>
    #include <thrust/host_vector.h>
    #include <thrust/unique.h>
    int main() {
      thrust::host_vector<int> values(20000);
      for (int i = 0; i < 20000; ++i) values[i] = i / 200;
      thrust::device_vector<int> copy = values;
      return thrust::unique(copy.begin(), copy.end()) - copy.begin();
    })");
  EXPECT_EQ(run.status, 100);
  EXPECT_EQ(run.error, "");
}

TEST(HostMistakes, AVectorThatIsTooShortAndAHeapThatIsNotGivenAreNamed) {
  const Finished run = run_text(R"(#include <vector>
    int main() {
      std::vector<float> whole(100), half(50);
      float* d;
      cudaMalloc(&d, 400);
      cudaMemcpy(d, whole.data(), 400, cudaMemcpyHostToDevice);
      cudaMemcpy(d, half.data(), 400, cudaMemcpyHostToDevice);
      cudaDeviceSetLimit(cudaLimitMallocHeapSize, 256 << 20);
    })");
  EXPECT_THAT(run.error,
              HasSubstr("(a.cu:7) reads 400 bytes of the host's memory, where malloc, new or a vector has 200"));
  EXPECT_THAT(run.error, ::testing::Not(HasSubstr("a.cu:6")));
  EXPECT_THAT(run.error, HasSubstr("asks for a heap of 256 MiB"));
}

TEST(HostMistakes, NvccsWarningsOfLikelyBugsArePassedOn) {
  const std::string text = R"(#include <cstdio>
    __device__ int total;
    __global__ void k(float x) { int unused; printf("%d", x); }
    int main() { total = 1; })";
  EXPECT_THAT(run_text(text).error,
              AllOf(HasSubstr("a.cu:3: nvcc warns: argument is incompatible with corresponding format string"),
                    HasSubstr("a.cu:4: nvcc warns: a __device__ variable \"total\" cannot be directly written"),
                    Not(HasSubstr("unused"))));
  EXPECT_THAT(run_text(text + "\nint late = missing;").error,
              AllOf(HasSubstr("\"missing\" is undefined"), Not(HasSubstr("warn")), Not(HasSubstr("total"))));
}

TEST(HostMistakes, ParenthesesInPlaceOfDim3AreNamed) {
  const Finished run =
      run_text("__global__ void k() {}\nint main() { dim3 block = (4, 8); k<<<1, block>>>(); return block.x; }");
  EXPECT_EQ(run.status, 8);
  EXPECT_THAT(run.error, HasSubstr("a.cu:2: (x, y) is C's comma operator"));
}

}  // namespace
}  // namespace warplens::testing
