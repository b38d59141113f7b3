// Tensor cores, which take a whole warp and a fragment of sums that has been filled.

#include <mma.h>

using namespace nvcuda::wmma;

//! tile --grid 1 --block 32 --buffer a=16x16 --buffer c=16x16 --arg lanes=32
//!   clean
//! tile --grid 1 --block 32 --buffer a=16x16 --buffer c=16x16 --arg lanes=20
//!   error barrier-divergence 12 at load_matrix_sync(left says threadIdx.x / warpSize
//!   any uninitialized-read
//!   any hint
//! tile --grid 1 --block 16 --buffer a=16x16 --buffer c=16x16 --arg lanes=32
//!   error barrier-divergence 16 at load_matrix_sync(left says multiple of 32
//!   any uninitialized-read
//!   any hint
__global__ void tile(const half* a, float* c, int lanes) {
  fragment<matrix_a, 16, 16, 16, half, row_major> left;
  fragment<matrix_b, 16, 16, 16, half, col_major> right;
  fragment<accumulator, 16, 16, 16, float> sum;
  if (threadIdx.x >= lanes) return;
  fill_fragment(sum, 0);
  load_matrix_sync(left, a, 16);
  load_matrix_sync(right, a, 16);
  mma_sync(sum, left, right, sum);
  store_matrix_sync(c, sum, 16, mem_row_major);
}

//! never_filled --grid 1 --block 32 --buffer a=16x16 --buffer c=16x16
//!   written: error uninitialized-read 256 at mma_sync says call wmma::fill_fragment first
//!   any hint
__global__ void never_filled(const half* a, float* c) {
  fragment<matrix_a, 16, 16, 16, half, row_major> rows;
  fragment<matrix_b, 16, 16, 16, half, col_major> columns;
  fragment<accumulator, 16, 16, 16, float> sum;
  load_matrix_sync(rows, a, 16);
  load_matrix_sync(columns, a, 16);
  mma_sync(sum, rows, columns, sum);
  store_matrix_sync(c, sum, 16, mem_row_major);
}
