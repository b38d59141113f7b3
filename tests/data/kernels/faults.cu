// What goes wrong is recorded and not made: a refused load gives 0, and a refused store is dropped.

#include <cassert>

// 64 floats fill 256 bytes, so on a GPU the neighbor would start right behind.
//! overrun --block 96 --buffer data=64:0 --buffer neighbor=64:5
//!   finding out-of-bounds 32 64 data[threadIdx.x] = 1
//!   values data = 1
//!   values neighbor = 5
//!   writes neighbor = 0
//!   global_store_requests = 2
__global__ void overrun(float* data, float* neighbor) { data[threadIdx.x] = 1; }

//! underrun --grid 2 --block 8 --buffer neighbor=64:5 --buffer in=16:9 --buffer out=16
//!   finding out-of-bounds 3 0 in[i - 3]
//!   values out = i < 3 ? 0 : 9
//!   reads neighbor = 0
__global__ void underrun(const int* neighbor, const int* in, int* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i - 3];
}

//! past_shared --block 40 --buffer out=40
//!   finding out-of-bounds 8 32 first[threadIdx.x] = 1
//!   finding out-of-bounds 1 0 second[threadIdx.x - 1]
//!   values out = i == 0 ? 1 : 3
__global__ void past_shared(int* out) {
  __shared__ int first[32], second[40];
  second[threadIdx.x] = 2;
  __syncthreads();
  first[threadIdx.x] = 1;
  __syncthreads();
  const int left = second[threadIdx.x - 1];
  out[threadIdx.x] = left + first[threadIdx.x % 32];
}

//! past_dynamic --block 32 --shared 32 --buffer out=32
//!   finding out-of-bounds 24 8 cells[threadIdx.x] = 7
//!   values out = 7
__global__ void past_dynamic(int* out) {
  extern __shared__ int cells[];
  cells[threadIdx.x] = 7;
  __syncthreads();
  out[threadIdx.x] = cells[threadIdx.x % 8];
}

//! past_local --block 8 --buffer out=8 --arg n=4
//!   finding out-of-bounds 4 4 own[threadIdx.x]
//!   values out = i < 4 ? 10 + i : 0
__global__ void past_local(int* out, int n) {
  int own[4];
  for (int k = 0; k < n; ++k) own[k] = 10 + k;
  out[threadIdx.x] = own[threadIdx.x];
}

__constant__ int table[3] = {4, 5, 6};

//! past_constant --block 5 --buffer out=5
//!   finding out-of-bounds 2 3 table[threadIdx.x]
//!   values out = {4, 5, 6, 0, 0}
__global__ void past_constant(int* out) { out[threadIdx.x] = table[threadIdx.x]; }

//! stray_atomic --block 6 --buffer bins=4:0 --arg address=0
//!   finding out-of-bounds 2 4 atomicAdd
//!   finding out-of-bounds 6 0 reinterpret_cast
//!   values bins = 1
__global__ void stray_atomic(int* bins, unsigned long long address) {
  atomicAdd(bins + threadIdx.x, 1);
  *reinterpret_cast<int*>(address) = 1;
}

//! misaligned --block 8 --buffer bytes=16:0
//!   finding misaligned 6 1 reinterpret_cast
//!   values bytes = i < 8 ? 1 : 0
__global__ void misaligned(char* bytes) { *reinterpret_cast<int*>(bytes + threadIdx.x) = 0x01010101; }

// It also runs over the end, but a GPU stops at the alignment.
//! misaligned_at_end --block 1 --buffer word=1:0
//!   finding misaligned 1 0 reinterpret_cast<char*>(word)
//!   values word = 0
__global__ void misaligned_at_end(int* word) { *reinterpret_cast<int*>(reinterpret_cast<char*>(word) + 1) = -1; }

//! asserts --grid 2 --block 40 --buffer out=80:0
//!   finding assert 7 19 assert(i % 20 != 19
//!   values out = i % 20 != 19 && i % 20 != 18 || i == 18
//!   global_store_requests = 4
__global__ void asserts(int* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  assert(i % 20 != 19 && (i % 20 != 18 || i == 18));
  __syncthreads();
  out[i] = 1;
}

//! traps --block 4 --buffer out=4:0
//!   finding assert 1 2 __trap
//!   values out = i != 2
__global__ void traps(int* out) {
  if (threadIdx.x == 2) __trap();
  out[threadIdx.x] = 1;
}

__device__ __noinline__ unsigned descend(int n) { return n == 0 ? 0 : descend(n - 2) / 2 + n; }

//! bottomless --block 4 --buffer out=4:9
//!   finding out-of-bounds 2 1 descend(n - 2)
//!   values out = {0, 9, 2, 9}
__global__ void bottomless(unsigned* out) { out[threadIdx.x] = descend(threadIdx.x); }
