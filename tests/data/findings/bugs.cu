// More bugs of each kind. Their corrected twins, where the correction is not plain, are in correct.cu.

// Races

//! tile_reused --grid 1 --block 64 --buffer in=128 --buffer out=64
//!   error race 64 at tile[threadIdx.x] = says __syncthreads()
__global__ void tile_reused(const float* in, float* out) {
  __shared__ float tile[64];
  float sum = 0;
  for (int step = 0; step < 2; ++step) {
    tile[threadIdx.x] = in[step * 64 + threadIdx.x];
    __syncthreads();
    for (int k = 0; k < 64; ++k) sum += tile[k];
  }
  out[threadIdx.x] = sum;
}

// Every value is 0, so no result shows it.
//! scan_in_place --grid 1 --block 64 --buffer data=64:zeros
//!   error race 62 at += sums
//!   any hint
__global__ void scan_in_place(int* data) {
  __shared__ int sums[64];
  sums[threadIdx.x] = data[threadIdx.x];
  for (int stride = 1; stride < blockDim.x; stride *= 2) {
    __syncthreads();
    if (threadIdx.x >= stride) sums[threadIdx.x] += sums[threadIdx.x - stride];
  }
  data[threadIdx.x] = sums[threadIdx.x];
}

//! shift_across_blocks --grid 4 --block 32 --buffer data=129
//!   error race 3 at = data[i + 1] says No barrier spans blocks
__global__ void shift_across_blocks(int* data) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int next = data[i + 1];
  __syncthreads();
  data[i] = next;
}

//! lanes_in_step --grid 1 --block 32 --buffer data=32
//!   error race 32 at stage[threadIdx.x] =
__global__ void lanes_in_step(int* data) {
  __shared__ int stage[32];
  stage[threadIdx.x] = data[threadIdx.x];
  data[threadIdx.x] = stage[threadIdx.x ^ 1];
}

//! syncwarp_across_warps --grid 1 --block 64 --buffer data=64
//!   error race 64 at stage[threadIdx.x] =
__global__ void syncwarp_across_warps(int* data) {
  __shared__ int stage[64];
  stage[threadIdx.x] = data[threadIdx.x];
  __syncwarp();
  data[threadIdx.x] = stage[threadIdx.x ^ 32];
}

//! syncwarp_of_half --grid 1 --block 32 --buffer data=32
//!   error race 16 at stage[threadIdx.x] =
//!   any hint
__global__ void syncwarp_of_half(int* data) {
  __shared__ int stage[32];
  stage[threadIdx.x] = data[threadIdx.x];
  if (threadIdx.x < 16) {
    __syncwarp(0xffff);
    data[threadIdx.x] = stage[threadIdx.x + 16];
  }
}

//! cleared_too_late --grid 1 --block 64 --buffer out=1
//!   error race 1 at count = 0
__global__ void cleared_too_late(int* out) {
  __shared__ int count;
  if (threadIdx.x == 0) count = 0;
  atomicAdd(&count, 1);
  __syncthreads();
  if (threadIdx.x == 0) *out = count;
}

//! read_too_early --grid 3 --block 32 --buffer sum=1:zeros --buffer out=1
//!   error race 1 at atomicAdd
__global__ void read_too_early(int* sum, int* out) {
  atomicAdd(sum, 1);
  __syncthreads();
  if (blockIdx.x == 2 && threadIdx.x == 0) *out = *sum;
}

//! slot_before_atomic --grid 1 --block 64 --buffer count=1:zeros --buffer out=64
//!   error race 1 at = *count
//!   any race
//!   any hint
__global__ void slot_before_atomic(int* count, int* out) {
  const int slot = *count;
  atomicAdd(count, 1);
  out[slot] = threadIdx.x;
}

//! last_block_no_fence --grid 5 --block 32 --buffer parts=5 --buffer done=1:zeros --buffer out=1
//!   error race 4 at parts[blockIdx.x] = says __threadfence()
//!   any hint
__global__ void last_block_no_fence(int* parts, unsigned* done, int* out) {
  if (threadIdx.x != 0) return;
  parts[blockIdx.x] = blockIdx.x;
  if (atomicAdd(done, 1) != gridDim.x - 1) return;
  int sum = 0;
  for (int block = 0; block < gridDim.x; ++block) sum += parts[block];
  *out = sum;
}

//! last_block_wrong_fence --grid 5 --block 1 --buffer parts=5 --buffer done=1:zeros --buffer out=1 --arg is_late=0
//!   error race 4 at parts[blockIdx.x] =
//! last_block_wrong_fence --grid 5 --block 1 --buffer parts=5 --buffer done=1:zeros --buffer out=1 --arg is_late=1
//!   error race 4 at parts[blockIdx.x] =
__global__ void last_block_wrong_fence(int* parts, unsigned* done, int* out, int is_late) {
  parts[blockIdx.x] = blockIdx.x;
  if (!is_late) __threadfence_block();
  const unsigned ticket = atomicAdd(done, 1);
  if (is_late) __threadfence();
  int sum = 0;
  for (int block = 0; ticket == gridDim.x - 1 && block < gridDim.x; ++block) sum += parts[block];
  if (ticket == gridDim.x - 1) *out = sum;
}

//! lock_no_fence --grid 4 --block 1 --buffer lock=1:zeros --buffer total=1:zeros
//!   error race 1 at += 1 says A lock needs __threadfence()
__global__ void lock_no_fence(int* lock, int* total) {
  while (atomicCAS(lock, 0, 1) != 0) {}
  *total += 1;
  atomicExch(lock, 0);
}

//! bytes_of_a_word --grid 1 --block 2 --buffer data=1
//!   error race 1 at = 7
__global__ void bytes_of_a_word(int* data) {
  if (threadIdx.x == 0) *data = 7;
  if (threadIdx.x == 1) reinterpret_cast<char*>(data)[2] = 1;
}

//! same_value --grid 2 --block 64 --buffer found=1:zeros
//!   warning race 1 at *found = 1 says same value
//!   any hint
__global__ void same_value(int* found) {
  if (threadIdx.x % 3 == 0) *found = 1;
}

//! all_set_then_read --grid 1 --block 96 --buffer out=96 --arg n=5
//!   written: warning race 1 at width = n says same value
//!   optimized: any warning
__global__ void all_set_then_read(int* out, int n) {
  __shared__ int width;
  width = n;
  out[threadIdx.x] = width;
}

//! volatile_last_warp --grid 1 --block 64 --buffer data=64
//!   warning race * at sums[threadIdx.x] += says __syncwarp()
//!   any hint
__global__ void volatile_last_warp(int* data) {
  __shared__ volatile int sums[64];
  sums[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  if (threadIdx.x < 32) {
    sums[threadIdx.x] += sums[threadIdx.x + 32];
    sums[threadIdx.x] += sums[threadIdx.x + 16];
    sums[threadIdx.x] += sums[threadIdx.x + 8];
  }
  if (threadIdx.x == 0) data[0] = sums[0];
}

// Memory that nothing wrote

//! tail_not_cleared --grid 2 --block 64 --buffer in=100 --buffer out=2 --arg n=100
//!   error uninitialized-read 28 at sum += says thread 0 of block 1 at stage[36]
//!   any hint
__global__ void tail_not_cleared(const int* in, int* out, int n) {
  __shared__ int stage[64];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) stage[threadIdx.x] = in[i];
  __syncthreads();
  int sum = 0;
  for (int k = 0; threadIdx.x == 0 && k < blockDim.x; ++k) sum += stage[k];
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

//! bins_not_cleared --grid 3 --block 32 --buffer out=8:zeros
//!   error uninitialized-read 24 at atomicAdd(&bins
//!   any hint
__global__ void bins_not_cleared(int* out) {
  __shared__ int bins[8];
  atomicAdd(&bins[threadIdx.x % 8], 1);
  __syncthreads();
  if (threadIdx.x < 8) atomicAdd(&out[threadIdx.x], bins[threadIdx.x]);
}

//! local_not_cleared --grid 1 --block 32 --buffer in=4:iota --buffer out=32
//!   written: error uninitialized-read 128 at += 1 says sums[0]
__global__ void local_not_cleared(const int* in, int* out) {
  int sums[4];
  for (int k = 0; k < 4; ++k) sums[in[k]] += 1;
  out[threadIdx.x] = sums[threadIdx.x % 4];
}

//! sum_not_cleared --grid 1 --block 32 --buffer in=32 --buffer sums=32:unwritten
//!   error uninitialized-read 32 at += in says cudaMemset
__global__ void sum_not_cleared(const float* in, float* sums) { sums[threadIdx.x] += in[threadIdx.x]; }

//! scratch_half_written --grid 1 --block 32 --buffer scratch=32:unwritten --buffer out=32:unwritten --arg n=20
//!   error uninitialized-read 12 at = scratch[31 says thread 0 of block 0 at scratch[31]
//! scratch_half_written --grid 1 --block 32 --buffer scratch=32:unwritten --buffer out=32:unwritten --arg n=32
//!   clean
__global__ void scratch_half_written(int* scratch, int* out, int n) {
  if (threadIdx.x < n) scratch[threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.x] = scratch[31 - threadIdx.x];
}

// Barriers

//! uneven_trips --grid 1 --block 64 --buffer data=100 --arg n=100
//!   error barrier-divergence 28 at __syncthreads();  // each trip
//!   any hint
__global__ void uneven_trips(int* data, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    data[i] += 1;
    __syncthreads();  // each trip
  }
  __syncthreads();
}

//! barrier_in_branch --grid 2 --block 64 --buffer data=2
//!   warning barrier-divergence 96 at __syncthreads
//!   any hint
__global__ void barrier_in_branch(int* data) {
  if (threadIdx.x < 16) {
    __syncthreads();
    atomicAdd(data + blockIdx.x, 1);
  }
}

//! mask_too_wide --grid 1 --block 32 --buffer data=32
//!   hangs a GPU
//!   error barrier-divergence 1 at __shfl_down_sync says thread 16 of block 0 never comes
//!   any hint
__global__ void mask_too_wide(int* data) {
  int value = data[threadIdx.x];
  if (threadIdx.x < 16) value += __shfl_down_sync(0xffffffff, value, 8);
  __syncthreads();
  data[threadIdx.x] = value;
}

//! mask_without_the_caller --grid 2 --block 64 --buffer data=128
//!   warning barrier-divergence 640 at __shfl_down_sync says lacks its own lane
//!   any hint
__global__ void mask_without_the_caller(int* data) {
  int index = blockIdx.x * blockDim.x + threadIdx.x, value = data[index];
  for (int offset = 16; offset > 0; offset /= 2) value += __shfl_down_sync(0, value, offset);
  data[index] = value;
}

//! mask_of_half_the_callers --grid 1 --block 32 --buffer data=32
//!   warning barrier-divergence 16 at __shfl_xor_sync says Thread 16 of block 0 calls
//!   any hint
__global__ void mask_of_half_the_callers(int* data) {
  data[threadIdx.x] = __shfl_xor_sync(0xffff, data[threadIdx.x], 1);
}

// No end

//! endless_round_a_barrier --grid 2 --block 64 --buffer data=64 --arg step=0 --timeout 0.2
//!   error timeout 128 at for (int stride
__global__ void endless_round_a_barrier(int* data, int step) {
  for (int stride = 1; stride < 64; stride += step) __syncthreads();
  data[threadIdx.x] = 1;
}

//! endless_outer_loop --grid 1 --block 32 --buffer data=32 --arg n=37 --arg step=0 --timeout 0.2
//!   error timeout 32 at for (int row
__global__ void endless_outer_loop(volatile int* data, int n, int step) {
  for (int row = 0; row < n; row += step) {
    for (int k = 0; k < n; ++k) data[threadIdx.x] = k;
  }
}

//! lock_never_released --grid 3 --block 1 --buffer lock=1:zeros --timeout 0.2
//!   error timeout 2 at while (atomicCAS
__global__ void lock_never_released(int* lock) {
  while (atomicCAS(lock, 0, 1) != 0) {}
}

__device__ int depth_of(int n) { return n == 0 ? 0 : depth_of(n - 2) * depth_of(n % 1) + n; }

//! no_base_case --grid 1 --block 4 --buffer out=4
//!   error out-of-bounds 2 at depth_of(int n) says Check the base case
//!   any hint
__global__ void no_base_case(int* out) { out[threadIdx.x] = depth_of(threadIdx.x); }

// Hints

//! by_columns --grid 1 --block 32,32 --buffer out=32x32
//!   hint bank-conflict 32 at tile[threadIdx.x][threadIdx.y] = says 32 passes
__global__ void by_columns(float* out) {
  __shared__ float tile[32][32];
  tile[threadIdx.x][threadIdx.y] = threadIdx.x;
  __syncthreads();
  out[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.y][threadIdx.x];
}

//! every_other --grid 2 --block 64 --buffer in=256 --buffer out=128
//!   hint uncoalesced 4 at in[2 * i] says 8 sectors where 4 would do
__global__ void every_other(const float* in, float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[2 * i];
}

//! two_ways --grid 1 --block 128 --buffer data=128 --arg group=1 --arg steps=20
//!   hint divergence 4 at if (threadIdx.x / group
//! two_ways --grid 1 --block 128 --buffer data=128 --arg group=32 --arg steps=20
//!   clean
__global__ void two_ways(float* data, int group, int steps) {
  float value = data[threadIdx.x];
  if (threadIdx.x / group % 2 == 0) {
    for (int k = 0; k < steps; ++k) value = value * 0.5f + 1;
  } else {
    for (int k = 0; k < steps; ++k) value = value * value - 0.25f;
  }
  data[threadIdx.x] = value;
}

//! next_level --grid 1 --block 32 --buffer level=33:iota --arg current=2
//!   warning race 1 at level[v] == current - 1 says Every write sets the same mark
//!   any hint
__global__ void next_level(int* level, int current) {
  const int v = threadIdx.x;
  if (level[v] == current - 1) level[v + 1] = current;
}

//! two_marks --grid 1 --block 32 --buffer alive=33:1
//!   error race * at alive[v + 1] == 1
//!   any race
//!   any hint
__global__ void two_marks(int* alive) {
  const int v = threadIdx.x;
  alive[v] = alive[v + 1] == 1 ? v % 2 : 1;
}
