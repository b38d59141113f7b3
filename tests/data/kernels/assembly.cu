// Corners of inline PTX. The expectations are the PTX manual's.

// A barrier counts warps: the second has 16 threads, of which 8 have left.
//! named_barrier --block 48 --buffer out=40
//!   values out = 39 - i
//!   engines race
__global__ void named_barrier(int* out) {
  __shared__ int tile[40];
  if (threadIdx.x >= 40) return;
  tile[threadIdx.x] = threadIdx.x;
  asm volatile("bar.sync 1, 64;" ::: "memory");
  out[threadIdx.x] = tile[39 - threadIdx.x];
}

// Without .aligned, warps may come to one barrier from different instructions.
//! two_ways_in --block 64 --buffer out=32
//!   values out = 31 - i
__global__ void two_ways_in(int* out) {
  __shared__ int tile[32];
  if (threadIdx.x < 32) {
    tile[threadIdx.x] = threadIdx.x;
    asm volatile("barrier.sync 0; // hands over" ::: "memory");
  } else {
    asm volatile("barrier.sync 0; // takes over" ::: "memory");
    out[threadIdx.x - 32] = tile[63 - threadIdx.x];
  }
}

//! specials --block 64 --shared 150 --buffer out=4
//!   values out = {512, 1, 1, 0}
__global__ void specials(unsigned* out) {
  __shared__ volatile int fixed[64];
  fixed[threadIdx.x] = 0;
  unsigned total, warp, warps;
  unsigned long long grid;
  asm volatile("mov.u32 %0, %%total_smem_size; pmevent 3;" : "=r"(total));
  asm volatile("mov.u32 %0, %%warpid; mov.u32 %1, %%nwarpid;" : "=r"(warp), "=r"(warps));
  asm volatile("mov.u64 %0, %%gridid;" : "=l"(grid));
  if (threadIdx.x != 63) return;
  out[0] = total;  // 256 + 150 bytes, in units of 128 or 256
  out[1] = warp < warps;
  out[2] = grid;
  out[3] = __isShared(reinterpret_cast<void*>(grid - 1 + fixed[63]));
}

// 1.5 * (1 + 2^-7) lies halfway between two bfloats, so the tiny third term decides.
//! bfloat_tie --buffer out=2
//!   values out = {16321, 16322}
__global__ void bfloat_tie(unsigned short* out) {
  const unsigned short a = 0x3fc0, b = 0x3f81, tiny = 0x0d80, minus_tiny = 0x8d80;
  asm("fma.rn.bf16 %0, %1, %2, %3;" : "=h"(out[0]) : "h"(a), "h"(b), "h"(minus_tiny));
  asm("fma.rn.bf16 %0, %1, %2, %3;" : "=h"(out[1]) : "h"(a), "h"(b), "h"(tiny));
}

//! literals --buffer out=4
//!   values out = {0.015625, 2000, 0.5, 15}
__global__ void literals(float* out) {
  asm("mov.f32 %0, 1.5625e-2; mov.f32 %1, 2e3; mov.f32 %2, .5;" : "=f"(out[0]), "=f"(out[1]), "=f"(out[2]));
  asm("{ .reg .u32 top; mov.u32 top, ~0 >> 60; cvt.rn.f32.u32 %0, top; }" : "=f"(out[3]));
}
