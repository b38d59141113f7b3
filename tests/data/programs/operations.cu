// A kernel that is passed a pointer to a function.
typedef int (*Operation)(int, int);

__device__ int add(int a, int b) { return a + b; }
__device__ int multiply(int a, int b) { return a * b; }
__device__ float mean(float a, float b) { return (a + b) / 2; }

__device__ Operation adding = add;
__device__ Operation multiplying = &multiply;
__device__ float (*averaging)(float, float) = mean;

__global__ void apply(int* out, Operation operation) { out[threadIdx.x] = operation(threadIdx.x, 3); }

int main() {
  int* out;
  Operation operation;
  cudaMalloc(&out, 8 * sizeof(int));
  cudaMemcpyFromSymbol(&operation, multiplying, sizeof operation);
  apply<<<1, 8>>>(out, operation);
  return cudaDeviceSynchronize();
}
