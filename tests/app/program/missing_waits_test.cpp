// The verdicts follow from the CUDA programming guide's rules for streams and events.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/app/program/run_text.h"

namespace warplens::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

// The steps start on line 12.
Finished run_steps(const std::string& steps) {
  return run_text(R"(#include <cstdio>
    const int n = 4096, bytes = n * sizeof(int), half = n / 2;
    __global__ void twice(const int* in, int* out) { int i = blockIdx.x * 256 + threadIdx.x; out[i] = 2 * in[i]; }
    __global__ void every_other(const int* in, int* out) { out[2 * threadIdx.x] = in[2 * threadIdx.x]; }
    __global__ void count(int* total) { atomicAdd(total, 1); }
    int main() {
      int *h, *a, *b, plain[n];
      cudaMallocHost(&h, bytes), cudaMalloc(&a, bytes), cudaMalloc(&b, bytes), cudaMemset(a, 0x01010101, bytes), cudaMemset(b, 0, bytes);
      cudaStream_t one, two, apart; cudaEvent_t done; cudaEventCreate(&done);
      cudaStreamCreate(&one), cudaStreamCreate(&two), cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking);
      const auto up = cudaMemcpyHostToDevice, down = cudaMemcpyDeviceToHost; cudaDeviceSynchronize();
      )" + steps + "}");
}

TEST(MissingWaits, BetweenStreamsAreNamedWithTheirLine) {
  const Finished run = run_steps(R"(cudaMemcpyAsync(a, h, bytes, up, one);
    twice<<<16, 256, 0, two>>>(a, b);
    cudaDeviceSynchronize();
    twice<<<16, 256, 0, apart>>>(a, b);
    cudaMemcpy(plain, b, bytes, down);
    cudaDeviceSynchronize();
    cudaEventRecord(done, one), every_other<<<1, 32, 0, one>>>(a, b), cudaStreamWaitEvent(two, done);
    every_other<<<1, 32, 0, two>>>(b, a);)");
  EXPECT_THAT(run.error,
              AllOf(HasSubstr("A launch of twice in stream 2 (a.cu:13) reads elements of in that an earlier copy in "
                              "stream 1 writes"),
                    HasSubstr("A copy in the default stream (a.cu:16) reads elements of out that an earlier launch of "
                              "twice in stream 3 writes"),
                    HasSubstr("A launch of every_other in stream 2 (a.cu:19)")));
}

TEST(MissingWaits, OfTheHostAreNamedWithTheirLineAndTheProgramGoesOn) {
  const Finished run = run_steps(R"(cudaMemcpyAsync(h, a, bytes / 2, down, one);
    cudaMemcpyAsync(h + half, a + half, bytes / 2, down, two), cudaStreamSynchronize(one);
    printf("%x ", h[half - 1]);
    printf("%x ", h[half]);
    cudaMemcpyAsync(h, b, bytes, down, two);
    printf("%x", h[0]);)");
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.out, "1010101 1010101 0");
  EXPECT_THAT(run.error, HasSubstr("Host code (a.cu:15) uses pinned memory before it has waited"));
}

TEST(MissingWaits, AreNotSeenWhereCudaPromisesAnOrder) {
  const Finished run = run_steps(R"(int sum = 0;
    for (int at : {0, half}) {  // chunks
      cudaStream_t own = at == 0 ? one : two;
      cudaMemcpyAsync(a + at, h + at, bytes / 2, up, own), twice<<<8, 256, 0, own>>>(a + at, b + at);
      cudaMemcpyAsync(h + at, b + at, bytes / 2, down, own);
    }
    cudaMemcpy(plain, b, bytes, down), sum += h[0] + h[n - 1];  // the default stream waits for both
    cudaMemset(a, 0, bytes), twice<<<16, 256, 0, one>>>(a, b);  // and they for it
    cudaEventRecord(done, one), cudaStreamWaitEvent(apart, done), cudaMemcpyAsync(h, b, bytes, down, apart);
    cudaEventRecord(done, apart), cudaEventSynchronize(done), sum += h[1];
    twice<<<16, 256, 0, one>>>(a, b), cudaStreamSynchronize(one), twice<<<16, 256, 0, two>>>(b, a);
    cudaMemcpyAsync(h, a, bytes, down, two);
    while (cudaStreamQuery(two) == cudaErrorNotReady) {}
    sum += h[2];
    every_other<<<1, 256, 0, one>>>(a, a), every_other<<<1, 256, 0, two>>>(a + 1, a + 1), cudaDeviceSynchronize();
    count<<<1, 32, 0, one>>>(b), count<<<1, 32, 0, two>>>(b), cudaDeviceSynchronize();
    cudaMemcpyAsync(plain, b, bytes, down, one), cudaMemsetAsync(b, 0, bytes, two);  // pageable memory is waited for
    printf("%d", sum + plain[0]);)");
  EXPECT_EQ(run.out, "64");
  EXPECT_THAT(run.error, AllOf(Not(HasSubstr("makes it wait")), Not(HasSubstr("pinned memory"))));
}

TEST(MissingWaits, BeforeAnElapsedTimeAreNamed) {
  const std::string timed = R"(cudaEvent_t end; cudaEventCreate(&end); float ms;
    cudaEventRecord(done), twice<<<16, 256>>>(a, b), cudaEventRecord(end);)";
  EXPECT_THAT(run_steps(timed + "cudaEventElapsedTime(&ms, done, end);").error, HasSubstr("cudaErrorNotReady"));
  EXPECT_THAT(run_steps(timed + "cudaMemcpy(plain, b, bytes, down), cudaEventElapsedTime(&ms, done, end);").error,
              AllOf(HasSubstr("The times that"), Not(HasSubstr("cudaErrorNotReady"))));
}

TEST(MissingWaits, OfAWholeGridNeedACooperativeLaunch) {
  const Finished run = run_text(R"(#include <cooperative_groups.h>
    __global__ void plain() { cooperative_groups::this_grid().sync(); }
    __global__ void right() { cooperative_groups::this_grid().sync(); }
    int main() { plain<<<2, 32>>>(); cudaLaunchCooperativeKernel((void*)right, 2, 32, nullptr); })");
  EXPECT_THAT(run.error, AllOf(HasSubstr("plain waits for its whole grid"), Not(HasSubstr("right waits"))));
}

TEST(MissingWaits, BeforeSavingAreNamedAndLoseNothing) {
  const Finished run = run_steps(R"(cudaMemcpyAsync(h, a, bytes, down, one); FILE* file = tmpfile();
    printf("%zu", fwrite(h, 1, bytes, file));)");
  EXPECT_EQ(run.out, "16384");
  EXPECT_THAT(run.error, HasSubstr("Host code (a.cu:13) uses pinned memory"));
}

TEST(MissingWaits, AreNotSeenInAGraphsHostNode) {
  const Finished run = run_steps(R"(cudaGraph_t graph; cudaGraphExec_t ready;
    cudaStreamBeginCapture(one, cudaStreamCaptureModeGlobal), cudaMemcpyAsync(h, a, bytes, down, one);
    cudaLaunchHostFunc(one, [](void* sums) { printf("%x", *(int*)sums); }, h), cudaStreamEndCapture(one, &graph);
    cudaGraphInstantiate(&ready, graph), cudaGraphLaunch(ready, two), cudaStreamSynchronize(two);)");
  EXPECT_EQ(run.out, "1010101");
  EXPECT_THAT(run.error, Not(HasSubstr("pinned memory")));
}

TEST(MissingWaits, OfManagedResultsAreNamedOnlyBeforeTheWait) {
  const std::string launch = "int* m; cudaMallocManaged(&m, bytes); twice<<<16, 256, 0, one>>>(a, m);\n";
  EXPECT_THAT(run_steps(launch + "plain[0] = m[9]; cudaDeviceSynchronize();").error,
              HasSubstr("Host code (a.cu:13) uses managed memory before it has waited"));
  EXPECT_EQ(run_steps(launch + R"(cudaStreamSynchronize(one); plain[0] = m[9];
    twice<<<16, 256>>>(m, b); plain[0] = m[9];
    twice<<<16, 256>>>(b, m); cudaEventRecord(done), cudaEventSynchronize(done); plain[0] = m[9];)")
                .error,
            "");
}

TEST(MissingWaits, OfAProgramThatMayPollAreNamedOnlyIfItNeverWaits) {
  const std::string steps = "int* m; cudaMallocManaged(&m, bytes); twice<<<16, 256>>>(a, m); *(volatile int*)m;";
  EXPECT_EQ(run_steps(steps + "cudaDeviceSynchronize();").error, "");
  EXPECT_THAT(run_steps(steps).error, HasSubstr("no wait since the last launch"));
}

TEST(MissingWaits, AreNoneWhereLaunchesBlock) {
  const Finished run = run_text(R"(#include <cstdlib>
    __global__ void k(int* a) { *a = 7; }
    int main() { setenv("CUDA_LAUNCH_BLOCKING", "1", 1); int* a; cudaMallocManaged(&a, 4); k<<<1, 1>>>(a); return *a; })");
  EXPECT_EQ(run.status, 7);
  EXPECT_EQ(run.error, "");
}

}  // namespace
}  // namespace warplens::testing
