// Asynchronous copies, which a GPU may make at any time until their thread has waited for them.

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda_pipeline.h>

#include <cuda/barrier>
#include <cuda/pipeline>

namespace cg = cooperative_groups;

//! never_waits --grid 1 --block 64 --buffer in=64 --buffer out=64
//!   error race 64 at out[threadIdx.x] says may not have arrived
__global__ void never_waits(const int* in, int* out) {
  __shared__ int tile[64];
  __pipeline_memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], sizeof(int));
  __pipeline_commit();
  __syncthreads();
  out[threadIdx.x] = tile[63 - threadIdx.x];
}

//! never_commits --grid 1 --block 64 --buffer in=64 --buffer out=64
//!   error race 64 at out[threadIdx.x] says Commit the copy
__global__ void never_commits(const int* in, int* out) {
  __shared__ int tile[64];
  __pipeline_memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], sizeof(int));
  __pipeline_wait_prior(0);
  out[threadIdx.x] = tile[threadIdx.x];
}

//! waits_after_barrier --grid 1 --block 64 --buffer in=64 --buffer out=64
//!   error race * at __pipeline_memcpy_async says put __syncthreads() after that wait
__global__ void waits_after_barrier(const int* in, int* out) {
  __shared__ int tile[64];
  __pipeline_memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], sizeof(int));
  __pipeline_commit();
  __syncthreads();
  __pipeline_wait_prior(0);
  out[threadIdx.x] = tile[63 - threadIdx.x];
}

// One group may stay under way, so the last tile needs an empty group after it.
//! two_stages --grid 2 --block 64 --buffer in=256 --buffer out=128 --arg always_commits=0
//!   error race 128 at sum += says may not have arrived
//! two_stages --grid 2 --block 64 --buffer in=256 --buffer out=128 --arg always_commits=1
//!   clean
__global__ void two_stages(const int* in, int* out, bool always_commits) {
  __shared__ int tiles[2][64];
  int sum = 0;
  __pipeline_memcpy_async(&tiles[0][threadIdx.x], &in[threadIdx.x], sizeof(int));
  __pipeline_commit();
  for (int next = 1; next <= 4; ++next) {
    if (next < 4) __pipeline_memcpy_async(&tiles[next % 2][threadIdx.x], &in[64 * next + threadIdx.x], sizeof(int));
    if (next < 4 || always_commits) __pipeline_commit();
    __pipeline_wait_prior(1);
    __syncthreads();
    sum += tiles[(next - 1) % 2][63 - threadIdx.x];
    __syncthreads();
  }
  out[blockIdx.x * 64 + threadIdx.x] = sum;
}

//! group_waits --grid 1 --block 64 --buffer in=64 --buffer out=64
//!   any hint
__global__ void group_waits(const int* in, int* out) {
  __shared__ int tile[64];
  const cg::thread_block block = cg::this_thread_block();
  cg::memcpy_async(block, tile, in, cuda::aligned_size_t<4>(sizeof(tile)));
  cg::wait(block);
  out[threadIdx.x] = tile[63 - threadIdx.x];
}

//! barrier_waits --grid 1 --block 64 --buffer in=64 --buffer out=64
//!   any hint
__global__ void barrier_waits(const int* in, int* out) {
  __shared__ int tile[64];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (threadIdx.x == 0) init(&barrier, blockDim.x);
  __syncthreads();
  cuda::memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], cuda::aligned_size_t<4>(sizeof(int)), barrier);
  barrier.arrive_and_wait();
  out[threadIdx.x] = tile[63 - threadIdx.x];
}

//! pipeline_waits --grid 1 --block 64 --buffer in=64 --buffer out=64
//!   any hint
__global__ void pipeline_waits(const int* in, int* out) {
  __shared__ int tile[64];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 1> state;
  const cg::thread_block block = cg::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, &state);
  pipeline.producer_acquire();
  cuda::memcpy_async(block, tile, in, cuda::aligned_size_t<4>(sizeof(tile)), pipeline);
  pipeline.producer_commit();
  pipeline.consumer_wait();
  out[threadIdx.x] = tile[63 - threadIdx.x];
  pipeline.consumer_release();
}
