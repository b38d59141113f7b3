// The toolkit's own ways of cooperating, used rightly and wrongly.

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cuda/atomic>

namespace cg = cooperative_groups;

//! cub_block --grid 2 --block 96 --buffer data=384 --buffer sums=2 --arg has_barrier=1
//!   any hint
//! cub_block --grid 2 --block 96 --buffer data=384 --buffer sums=2 --arg has_barrier=0
//!   error race * at Scan(storage.scan)
//!   any race
//!   any hint
__global__ void cub_block(int* data, int* sums, int has_barrier) {
  using Reduce = cub::BlockReduce<int, 96, cub::BLOCK_REDUCE_RAKING>;
  using Scan = cub::BlockScan<int, 96>;
  __shared__ union {
    Reduce::TempStorage reduce;
    Scan::TempStorage scan;
  } storage;
  int* mine = data + 2 * (blockIdx.x * 96 + threadIdx.x);
  int keys[2] = {mine[0], mine[1]};
  Scan(storage.scan).ExclusiveSum(keys, keys);
  if (has_barrier) __syncthreads();
  const int sum = Reduce(storage.reduce).Sum(keys[0], 70);
  mine[0] = keys[1];
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

//! groups --grid 2 --block 128 --buffer data=256
//!   any hint
__global__ void groups(int* data) {
  __shared__ int stage[128];
  __shared__ cg::block_tile_memory<128> scratch;
  const cg::thread_block block = cg::this_thread_block(scratch);
  const auto tile = cg::tiled_partition<8>(block);
  int* mine = data + blockIdx.x * 128 + threadIdx.x;
  stage[threadIdx.x] = *mine;
  tile.sync();
  const int sum = cg::reduce(tile, stage[threadIdx.x ^ 7], cg::plus<int>());
  block.sync();
  stage[threadIdx.x] = sum;
  block.sync();
  *mine = cg::reduce(cg::tiled_partition<64>(block), stage[127 - threadIdx.x], cg::plus<int>());
}

//! release_and_acquire --grid 6 --block 1 --buffer sums=7:zeros --buffer ready=1:zeros --arg releases=1
//!   clean
//! release_and_acquire --grid 6 --block 1 --buffer sums=7:zeros --buffer ready=1:zeros --arg releases=0
//!   error race 5 at sums[blockIdx.x + 1] =
__global__ void release_and_acquire(int* sums, int* ready, int releases) {
  cuda::atomic_ref<int, cuda::thread_scope_device> turn(*ready);
  while (turn.load(cuda::memory_order_acquire) != blockIdx.x) {}
  sums[blockIdx.x + 1] = sums[blockIdx.x] + 1;
  turn.store(blockIdx.x + 1, releases ? cuda::memory_order_release : cuda::memory_order_relaxed);
}

//! cub_for_128 --grid 1 --block 256 --buffer data=256
//!   error out-of-bounds * at Sum( says block size in its template arguments
//!   any hint
//! cub_for_128 --grid 1 --block 64 --buffer data=256
//!   error uninitialized-read * at Sum( says block size in its template arguments
//!   any hint
__global__ void cub_for_128(int* data) {
  using Reduce = cub::BlockReduce<int, 128>;
  __shared__ Reduce::TempStorage storage;
  const int sum = Reduce(storage).Sum(data[threadIdx.x]);
  if (threadIdx.x == 0) data[0] = sum;
}
