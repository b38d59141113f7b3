// Kernels that launch kernels.
#include <cstdio>

constexpr int kCount = 700;

struct Span {
  char tag;
  int* first;
  double weight;
};

__device__ int launches;

// Two numbers side by side can look like an address.
__global__ void show(int low, int high, Span span, const char* words) {
  printf("%s: %d %d %c %d %.1f\n", words, low, high, span.tag, *span.first, span.weight);
}

__global__ void sort(int* values, int first, int last) {
  atomicAdd(&launches, 1);
  if (last - first < 24) {
    for (int next = first + 1; next <= last; ++next) {
      for (int at = next; at > first && values[at - 1] > values[at]; --at) {
        const int held = values[at];
        values[at] = values[at - 1];
        values[at - 1] = held;
      }
    }
    return;
  }
  int split = first;
  for (int at = first; at <= last; ++at) {
    if (values[at] > values[last]) continue;
    const int held = values[at];
    values[at] = values[split];
    values[split++] = held;
  }
  cudaStream_t left;
  cudaStreamCreateWithFlags(&left, cudaStreamNonBlocking);
  sort<<<1, 1, 0, left>>>(values, first, split - 2);
  cudaStreamDestroy(left);
  sort<<<1, 1, 0, cudaStreamFireAndForget>>>(values, split, last);
}

template <class T>
__global__ void reverse(T* row) {
  extern __shared__ T held[];
  held[threadIdx.x] = row[threadIdx.x];
  __syncthreads();
  row[threadIdx.x] = held[blockDim.x - 1 - threadIdx.x];
}

__global__ void append(int* number, int digit, int more) {
  *number = *number * 10 + digit;
  if (more > 0) append<<<1, 1>>>(number, digit + 1, more - 1);
}

__global__ void rows(int* values, int width) {
  reverse<<<1, width, width * sizeof(int)>>>(values + (blockIdx.x * blockDim.x + threadIdx.x) * width);
  if (cudaGetLastError() != cudaSuccess) printf("the launch failed\n");
}

// A launch is over when those that it made are, and a tail launch comes after all of them.
__global__ void order(int* number) {
  *number = 0;
  show<<<1, 1, 0, cudaStreamTailLaunch>>>(5, 384, {'x', number, 2.5}, "at the tail");
  append<<<1, 1>>>(number, 1, 2);
  append<<<1, 1>>>(number, 7, 1);
}

int main() {
  int values[kCount], *on_device, count = 0;
  for (int index = 0; index < kCount; ++index) values[index] = index * 389 % kCount;
  cudaMalloc(&on_device, sizeof values);
  cudaMemcpy(on_device, values, sizeof values, cudaMemcpyHostToDevice);
  sort<<<1, 1>>>(on_device, 0, kCount - 1);
  cudaMemcpy(values, on_device, sizeof values, cudaMemcpyDeviceToHost);
  cudaMemcpyFromSymbol(&count, launches, sizeof count);
  int misplaced = 0;
  for (int index = 0; index < kCount; ++index) misplaced += values[index] != index;
  printf("%d misplaced after %d launches\n", misplaced, count);

  rows<<<2, 5>>>(on_device, kCount / 10);
  cudaMemcpy(values, on_device, sizeof values, cudaMemcpyDeviceToHost);
  printf("%d %d %d\n", values[0], values[70], values[kCount - 1]);

  order<<<1, 1>>>(on_device);
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
