// Lanes that exchange values.

constexpr unsigned kAll = 0xffffffff;

//! shuffles --block 64 --buffer out=6x64
//!   values out = y == 0 ? x / 32 * 32 + 5 : y == 1 ? (x % 32 < 3 ? x : x - 3) : y == 2 ? (x % 8 >= 6 ? x : x + 2) :
//!       y == 3 ? x ^ 9 : y == 4 ? x / 16 * 16 + (x + 1) % 16 : (x ^ 1) + 0.5
__global__ void shuffles(double* out) {
  const int t = threadIdx.x;
  out[t] = __shfl_sync(kAll, t, 5);
  out[64 + t] = __shfl_up_sync(kAll, t, 3);
  out[128 + t] = __shfl_down_sync(kAll, float(t), 2, 8);
  out[192 + t] = __shfl_xor_sync(kAll, t, 9);
  out[256 + t] = __shfl_sync(kAll, t, t + 1, 16);
  out[320 + t] = __shfl_xor_sync(kAll, t + 0.5, 1);
}

//! reduce --grid 2 --block 64 --buffer in=128:iota --buffer out=4
//!   values out = sum(k, 0, 32, 32 * i + k)
__global__ void reduce(const float* in, float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = in[i];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(kAll, sum, step);
  if (i % warpSize == 0) out[i / warpSize] = sum;
}

//! votes --block 40 --buffer out=5x40
//!   values out = y == 0 ? (x < 32 ? 0x55555555 : 0x55) : y == 1 ? x < 32 : y == 2 ? x >= 32 :
//!       y == 3 ? (x < 32 ? 0x11111111 : 0x11) << x % 4 : (x < 32 ? 0 : 0xff)
__global__ void votes(unsigned* out) {
  const int t = threadIdx.x;
  const unsigned members = t < 32 ? kAll : 0xff;
  int all_equal;
  out[t] = __ballot_sync(members, t % 2 == 0);
  out[40 + t] = __all_sync(members, t < 35);
  out[80 + t] = __any_sync(members, t == 39);
  out[120 + t] = __match_any_sync(members, t % 4);
  out[160 + t] = __match_all_sync(members, static_cast<long long>(t >= 9) << 40, &all_equal);
}

//! half_warps --block 32 --buffer out=32
//!   values out = i < 16 ? 3 : 0xffff0000
__global__ void half_warps(unsigned* out) {
  const int t = threadIdx.x;
  if (t < 16) {
    out[t] = __shfl_sync(0xffff, t, 3);
  } else {
    out[t] = __activemask();
  }
}

// The two sides of a branch meet at different instructions.
//! across_a_branch --block 32 --buffer out=32
//!   values out = i % 2 == 0 ? 3 * (i + 1) : -(i - 1) - 100
__global__ void across_a_branch(int* out) {
  const int t = threadIdx.x;
  if (t % 2 == 0) {
    out[t] = 3 * __shfl_xor_sync(kAll, t, 1);
  } else {
    out[t] = -__shfl_xor_sync(kAll, t, 1) - 100;
  }
}

//! through_shared --block 64 --buffer out=1
//!   values out = 63 * 64 / 2
//!   global_store_requests = 1
__global__ void through_shared(int* out) {
  __shared__ int cells[64];
  const int t = threadIdx.x;
  cells[t] = t;
  __syncthreads();
  if (t >= 32) return;
  for (int step = 32; step > 0; step /= 2) {
    if (t < step) cells[t] += cells[t + step];
    __syncwarp();
  }
  if (t == 0) *out = cells[0];
}

// Reading a lane that is not there is undefined. The values are those that an H100 gives.
//! missing_lanes --block 20 --buffer out=2x20:-1
//!   values out = y == 0 ? (x < 12 ? 108 + x : 0) : (x >= 10 ? -1 : x < 6 ? 104 + x : 0)
//!   finding uninitialized-read 8 12 __shfl_down_sync(kAll
//!   finding uninitialized-read 4 6 __shfl_down_sync(0x3ff
__global__ void missing_lanes(int* out) {
  const int t = threadIdx.x;
  out[t] = __shfl_down_sync(kAll, 100 + t, 8);
  if (t < 10) out[20 + t] = __shfl_down_sync(0x3ff, 100 + t, 4);
}

//! without_sync --block 64 --buffer out=64
//!   values out = i % 32 < 16 ? 1000 * 8 + (i ^ 1) + i / 32 * 32 + 3 : -1
__global__ void without_sync(int* out) {
  const int me = threadIdx.x;
  int result = -1;
  if (me % 32 < 16) result = 1000 * __popc(__ballot(me & 1)) + __shfl_xor(me, 1) + __shfl(me, 3) * __all(1);
  out[me] = result;
}

// The first warp does not wait for the second.
//! named_barrier --block 64 --buffer out=32
//!   values out = 31 - i
//!   engines race
__global__ void named_barrier(int* out) {
  __shared__ int handed[32];
  if (threadIdx.x < 32) {
    handed[threadIdx.x] = threadIdx.x;
    asm volatile("bar.arrive 1, 64;" ::: "memory");
  } else {
    asm volatile("bar.sync 1, 64;" ::: "memory");
    out[threadIdx.x - 32] = handed[63 - threadIdx.x];
  }
}
