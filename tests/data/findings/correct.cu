// Correct kernels that a careless check would accuse.

//! tiled --grid 2,2 --block 16,16 --buffer a=30x30 --buffer b=30x30 --buffer c=30x30 --arg n=30
//!   clean
__global__ void tiled(const float* a, const float* b, float* c, int n) {
  __shared__ float rows[16][16], columns[16][16];
  const int x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * 16 + x, row = blockIdx.y * 16 + y;
  float sum = 0;
  for (int first = 0; first < n; first += 16) {
    rows[y][x] = row < n && first + x < n ? a[row * n + first + x] : 0;
    columns[y][x] = first + y < n && column < n ? b[(first + y) * n + column] : 0;
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += rows[y][k] * columns[k][x];
    __syncthreads();
  }
  if (row < n && column < n) c[row * n + column] = sum;
}

//! through_global --grid 3 --block 64 --buffer data=192
//!   any hint
__global__ void through_global(int* data) {
  int* mine = data + blockIdx.x * blockDim.x;
  for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
    if (threadIdx.x < stride) mine[threadIdx.x] += mine[threadIdx.x + stride];
    __syncthreads();
  }
}

//! last_warp --grid 2 --block 64 --shared 256 --buffer in=128 --buffer out=2
//!   any hint
__global__ void last_warp(const int* in, int* out) {
  extern __shared__ int sums[];
  sums[threadIdx.x] = in[blockIdx.x * 64 + threadIdx.x];
  __syncthreads();
  if (threadIdx.x >= 32) return;
  for (int stride = 32; stride > 0; stride /= 2) {
    if (threadIdx.x < stride) sums[threadIdx.x] += sums[threadIdx.x + stride];
    __syncwarp();
  }
  if (threadIdx.x == 0) out[blockIdx.x] = sums[0];
}

// Lane 2 learns of lane 0's write only through lane 1.
//! passed_along --grid 1 --block 32 --buffer out=1
//!   any hint
__global__ void passed_along(int* out) {
  __shared__ int value;
  if (threadIdx.x == 0) value = out[0] + 1;
  if (threadIdx.x <= 1) __syncwarp(0x3);
  if (threadIdx.x == 1 || threadIdx.x == 2) __syncwarp(0x6);
  if (threadIdx.x == 2) out[0] = value;
}

//! syncwarp_on_both_sides --grid 1 --block 32 --buffer data=32
//!   any hint
__global__ void syncwarp_on_both_sides(int* data) {
  __shared__ int stage[32];
  if (threadIdx.x % 2 == 0) {
    stage[threadIdx.x] = data[threadIdx.x];
    __syncwarp();
  } else {
    stage[threadIdx.x] = data[threadIdx.x] * data[threadIdx.x];
    __syncwarp();
  }
  data[threadIdx.x] = stage[threadIdx.x ^ 1];
}

//! neighbors_in_a_word --grid 2 --block 64 --buffer bytes=128 --buffer pairs=64
//!   clean
__global__ void neighbors_in_a_word(unsigned char* bytes, short2* pairs) {
  __shared__ unsigned char stage[64];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  stage[threadIdx.x] = bytes[i];
  bytes[i] = stage[threadIdx.x] + 1;
  (i % 2 == 0 ? pairs[i / 2].x : pairs[i / 2].y) = i;
}

struct __align__(8) Padded {
  char tag;
  int value;
};

//! copies_padding --grid 1 --block 32 --buffer out=32
//!   any hint
__global__ void copies_padding(Padded* out) {
  __shared__ Padded stage[32];
  stage[threadIdx.x].tag = 1;
  stage[threadIdx.x].value = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = stage[31 - threadIdx.x];
}

//! private_bins --grid 3 --block 64 --buffer in=192 --buffer out=16:zeros
//!   any hint
__global__ void private_bins(const int* in, int* out) {
  __shared__ int bins[16];
  if (threadIdx.x < 16) bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&bins[in[blockIdx.x * 64 + threadIdx.x] % 16], 1);
  __syncthreads();
  if (threadIdx.x < 16) atomicAdd(&out[threadIdx.x], bins[threadIdx.x]);
}

//! compare_and_swap --grid 3 --block 64 --buffer in=192 --buffer product=1:1 --buffer most=1:zeros
//!   any hint
__global__ void compare_and_swap(const int* in, int* product, int* most) {
  const int mine = in[blockIdx.x * blockDim.x + threadIdx.x];
  int old = *product, assumed;
  do {
    assumed = old;
    old = atomicCAS(product, assumed, assumed * (mine | 1));
  } while (old != assumed);
  if (mine > *most) atomicMax(most, mine);
}

//! last_block --grid 7 --block 64 --buffer in=448 --buffer parts=7 --buffer done=1:zeros
//!   any hint
__global__ void last_block(const int* in, int* parts, unsigned* done) {
  __shared__ int sum;
  __shared__ bool is_last;
  if (threadIdx.x == 0) sum = 0;
  __syncthreads();
  atomicAdd(&sum, in[blockIdx.x * 64 + threadIdx.x]);
  __syncthreads();
  if (threadIdx.x == 0) {
    parts[blockIdx.x] = sum;
    __threadfence();
    is_last = atomicInc(done, gridDim.x) == gridDim.x - 1;
  }
  __syncthreads();
  if (!is_last) return;
  if (threadIdx.x >= 33 && threadIdx.x - 32 < gridDim.x) atomicAdd(&parts[0], parts[threadIdx.x - 32]);
  if (threadIdx.x == 0) *done = 0;
}

// Every thread writes and fences, and one signals; or one does both after the barrier.
//! block_signals --grid 5 --block 96 --buffer data=480 --buffer done=1:zeros --buffer out=96 --arg all_fence=1
//!   any hint
//! block_signals --grid 5 --block 96 --buffer data=480 --buffer done=1:zeros --buffer out=96 --arg all_fence=0
//!   any hint
__global__ void block_signals(int* data, unsigned* done, int* out, int all_fence) {
  data[blockIdx.x * blockDim.x + threadIdx.x] = threadIdx.x;
  if (all_fence) __threadfence();
  __syncthreads();
  if (!all_fence && threadIdx.x == 0) __threadfence();
  if (!__syncthreads_or(threadIdx.x == 0 && atomicAdd(done, 1) == gridDim.x - 1)) return;
  int sum = 0;
  for (int block = 0; block < gridDim.x; ++block) sum += data[block * blockDim.x + threadIdx.x];
  out[threadIdx.x] = sum;
}

//! spin_lock --grid 3 --block 40 --buffer lock=1:zeros --buffer total=1:zeros
//!   any hint
__global__ void spin_lock(int* lock, int* total) {
  while (atomicCAS(lock, 0, 1) != 0) {}
  __threadfence();
  *total += 1;
  __threadfence();
  atomicExch(lock, 0);
}

//! shared_lock --grid 2 --block 64 --buffer out=2
//!   any hint
__global__ void shared_lock(int* out) {
  __shared__ int lock, total;
  if (threadIdx.x == 0) lock = total = 0;
  __syncthreads();
  for (bool is_done = false; !is_done;) {
    if (atomicCAS(&lock, 0, 1) != 0) continue;
    __threadfence_block();
    total += threadIdx.x;
    __threadfence_block();
    atomicExch(&lock, 0);
    is_done = true;
  }
  __syncthreads();
  if (threadIdx.x == 0) out[blockIdx.x] = total;
}

//! chain_of_blocks --grid 40 --block 32 --buffer sums=41:zeros --buffer ready=1:zeros
//!   any hint
__global__ void chain_of_blocks(int* sums, int* ready) {
  if (threadIdx.x != 0) return;
  while (*static_cast<volatile int*>(ready) != blockIdx.x) {}
  __threadfence();
  sums[blockIdx.x + 1] = sums[blockIdx.x] + blockIdx.x;
  __threadfence();
  atomicAdd(ready, 1);
}

// More blocks than a processor has cores wait for each other.
//! grid_barrier --grid 70 --block 64 --buffer data=4480 --buffer out=4480 --buffer arrived=1:zeros
//!   any hint
__global__ void grid_barrier(int* data, int* out, unsigned* arrived) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  data[i] = i;
  __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence();
    atomicAdd(arrived, 1);
    while (atomicAdd(arrived, 0) < gridDim.x) {}
    __threadfence();
  }
  __syncthreads();
  out[i] = data[gridDim.x * blockDim.x - 1 - i];
}

//! whole_blocks_return --grid 4 --block 64 --buffer data=128
//!   hint idle-blocks 2 at whole_blocks_return
__global__ void whole_blocks_return(int* data) {
  if (blockIdx.x >= 2) return;
  __syncthreads();
  data[blockIdx.x * 64 + threadIdx.x] = 1;
}

//! local_window --grid 1 --block 32 --buffer in=32 --buffer out=32
//!   any hint
__global__ void local_window(const int* in, int* out) {
  int counts[8] = {}, kept[8], size = 0;
  for (int k = 0; k < 8; ++k) {
    if (counts[in[(threadIdx.x + k) % 32] % 8]++ == 0) kept[size++] = k;
  }
  out[threadIdx.x] = kept[size - 1];
}

// Without optimization, nvcc moves each number of this vector by itself.
//! staged_vectors --grid 1 --block 64 --buffer in=64 --buffer out=64 --arg n=64
//!   clean
__global__ void staged_vectors(const float4* in, float4* out, int n) {
  __shared__ float4 staged[64];
  staged[threadIdx.x] = threadIdx.x < n ? in[threadIdx.x] : make_float4(0, 0, 0, 0);
  __syncthreads();
  out[threadIdx.x] = staged[63 - threadIdx.x];
}
