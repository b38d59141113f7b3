// Memory pools. Each line that it prints is in pools.txt, as a GPU printed it.
#include <cstdint>
#include <cstdio>

#define SHOW(call) printf("line %d: %s\n", __LINE__, cudaGetErrorName(call))

__global__ void count(int* values) { values[threadIdx.x] = 3 * threadIdx.x; }

void describe(const char* when, cudaMemPool_t pool) {
  printf("%s:", when);
  for (const cudaMemPoolAttr attribute : {cudaMemPoolAttrUsedMemCurrent, cudaMemPoolAttrUsedMemHigh,
                                          cudaMemPoolAttrReservedMemCurrent, cudaMemPoolAttrReservedMemHigh}) {
    uint64_t bytes = 1;
    cudaMemPoolGetAttribute(pool, attribute, &bytes);
    printf(" %llu", static_cast<unsigned long long>(bytes));
  }
  printf("\n");
}

void settings(cudaMemPool_t pool) {
  uint64_t threshold = 1;
  SHOW(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));
  int reuse[2] = {7, 7}, off = 0;
  SHOW(cudaMemPoolGetAttribute(pool, cudaMemPoolReuseAllowOpportunistic, &reuse[0]));
  printf("threshold %d, reuse %d %d\n", static_cast<int>(threshold), reuse[0], reuse[1]);
  SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolReuseAllowOpportunistic, &off));
  cudaMemPoolGetAttribute(pool, cudaMemPoolReuseAllowOpportunistic, &reuse[0]);
  cudaMemPoolGetAttribute(pool, cudaMemPoolReuseFollowEventDependencies, &reuse[1]);
  printf("reuse %d %d\n", reuse[0], reuse[1]);
  threshold = 5;
  SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &threshold));
  SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &threshold));
}

void reserving(cudaMemPool_t pool, cudaStream_t stream) {
  describe("new", pool);
  int *small, *large;
  SHOW(cudaMallocAsync(&small, 1000, stream));
  describe("small", pool);
  SHOW(cudaMallocAsync(&large, 40 << 20, stream));
  describe("both", pool);
  count<<<1, 8, 0, stream>>>(small);
  int last = 0;
  cudaMemcpyAsync(&last, small + 7, sizeof last, cudaMemcpyDeviceToHost, stream);
  cudaFreeAsync(large, stream);
  cudaStreamSynchronize(stream);
  printf("last %d\n", last);
  describe("large freed", pool);
  cudaFreeAsync(small, stream);
  cudaStreamSynchronize(stream);
  describe("both freed", pool);

  uint64_t all = UINT64_MAX, zero = 0;
  SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &zero));
  SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReservedMemHigh, &zero));
  SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &all));
  describe("marks reset", pool);
  cudaMallocAsync(&large, 40 << 20, stream);
  cudaFreeAsync(large, stream);
  cudaStreamSynchronize(stream);
  describe("kept", pool);
  SHOW(cudaMemPoolTrimTo(pool, 1));
  describe("trimmed to a byte", pool);
  SHOW(cudaMemPoolTrimTo(pool, 0));
  describe("trimmed", pool);
}

int main() {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaMemPool_t usual, current, own;
  SHOW(cudaDeviceGetDefaultMemPool(&usual, 99));
  SHOW(cudaDeviceGetDefaultMemPool(&usual, 0));
  SHOW(cudaDeviceGetMemPool(&current, 0));
  printf("the default is current %d\n", usual == current);
  settings(usual);
  reserving(usual, stream);
  SHOW(cudaMemPoolDestroy(usual));

  cudaMemPoolProps properties = {};
  SHOW(cudaMemPoolCreate(&own, &properties));
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, 0};
  SHOW(cudaMemPoolCreate(&own, &properties));
  int *first, *second;
  SHOW(cudaMallocFromPoolAsync(&first, 4096, own, stream));
  SHOW(cudaDeviceSetMemPool(0, own));
  SHOW(cudaMallocAsync(&second, 1024, stream));
  describe("own", own);
  describe("default", usual);
  SHOW(cudaFree(first));
  SHOW(cudaMemPoolDestroy(own));
  SHOW(cudaMemsetAsync(second, 0, 1024, stream));
  SHOW(cudaFreeAsync(second, stream));
  cudaDeviceGetMemPool(&current, 0);
  printf("the default is current %d\n", usual == current);

  properties.maxSize = 64 << 20;
  SHOW(cudaMemPoolCreate(&own, &properties));
  SHOW(cudaMallocFromPoolAsync(&first, 40 << 20, own, stream));
  SHOW(cudaMallocFromPoolAsync(&second, 40 << 20, own, stream));
}
