// Tensor cores and asynchronous copies.

#include <mma.h>

using namespace nvcuda::wmma;

// A warp for each tile. B is read by columns.
//! product --block 64 --buffer a=32x16:iota --buffer b=16x16:iota --buffer c=32x16 --arg rows=32
//!   values c = sum(k, 0, 16, (16 * y + k) * (16 * x + k))
//!   reads a = 1
//!   reads b = 2
//!   writes c = 1
//! product --block 64 --buffer a=24x16:1 --buffer b=16x16:1 --buffer c=32x16 --arg rows=24
//!   values c = y < 24 ? 16 : 0
//!   finding out-of-bounds 64 32 load_matrix_sync(left
__global__ void product(const half* a, const half* b, float* c, int rows) {
  const int first = threadIdx.x / 32 * 16;
  if (first >= rows) return;
  fragment<matrix_a, 16, 16, 16, half, row_major> left;
  fragment<matrix_b, 16, 16, 16, half, col_major> right;
  fragment<accumulator, 16, 16, 16, float> sum;
  fill_fragment(sum, 0);
  load_matrix_sync(left, a + 16 * first, 16);
  load_matrix_sync(right, b, 16);
  mma_sync(sum, left, right, sum);
  store_matrix_sync(c + 16 * first, sum, 16, mem_row_major);
}

// The copies that are cut short read nothing.
//! staged --block 32 --buffer in=100:iota --buffer out=128 --arg n=100
//!   values out = 127 - i < 100 ? 127 - i : 0
//!   reads in = 1
__global__ void staged(const int* in, int* out, int n) {
  __shared__ __align__(16) int tile[128];
  const int at = 4 * threadIdx.x;
  const unsigned into = __cvta_generic_to_shared(tile + at);
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(into), "l"(in + at), "r"(at < n ? 16 : 0));
  asm volatile("cp.async.wait_all;" ::: "memory");
  __syncthreads();
  for (int i = threadIdx.x; i < 128; i += 32) out[i] = tile[127 - i];
}

// Volta's form: four products a warp, in the layouts of the PTX manual. Product q has A[r][k] = r + 2k + q,
// B[k][n] = n + k * k and C[r][n] = 3r + n, and its rows are 8q to 8q + 7 of each result.
//! quads --block 32 --buffer floats=32x8 --buffer halves=32x8 --buffer mixed=32x8
//!   values floats = 3 * (y % 8) + x + sum(k, 0, 4, (y % 8 + 2 * k + y / 8) * (x + k * k))
//!   values halves = 3 * (y % 8) + x + sum(k, 0, 4, (y % 8 + 2 * k + y / 8) * (x + k * k))
//!   values mixed = 3 * (y % 8) + x + sum(k, 0, 4, (y % 8 + 2 * k + y / 8) * (x + k * k))
__global__ void quads(float* floats, float* halves, float* mixed) {
  const int lane = threadIdx.x, q = lane / 4 % 4, upper = lane / 16 * 4, own = lane % 4 + upper;
  const auto row = [&](int i) { return (lane & 1) + (i & 2) + upper; };
  const auto column = [&](int i) { return (i & 4) + (lane & 2) + (i & 1); };
  union Packed {
    unsigned words[4];
    half items[8];
  } a_row{}, a_col{}, b_row{}, b_col{}, c{}, d{};
  float sums[8];
  for (int i = 0; i < 4; ++i) {
    a_row.items[i] = own + 2 * i + q;
    a_col.items[i] = i + upper + 2 * (lane % 4) + q;
    b_row.items[i] = i + upper + (lane % 4) * (lane % 4);
    b_col.items[i] = own + i * i;
  }
  for (int i = 0; i < 8; ++i) c.items[i] = 3 * own + i, sums[i] = 3 * row(i) + column(i);
#define FACTORS(a, b) "r"(a.words[0]), "r"(a.words[1]), "r"(b.words[0]), "r"(b.words[1])
#define FOUR(as, of, at) as(of[at]), as(of[at + 1]), as(of[at + 2]), as(of[at + 3])
  asm("mma.sync.aligned.m8n8k4.row.col.f32.f16.f16.f32 {%0,%1,%2,%3,%4,%5,%6,%7}, {%8,%9}, {%10,%11}, "
      "{%0,%1,%2,%3,%4,%5,%6,%7};"
      : FOUR("+f", sums, 0), FOUR("+f", sums, 4) : FACTORS(a_row, b_col));
  for (int i = 0; i < 8; ++i) floats[64 * q + 8 * row(i) + column(i)] = sums[i];
  asm("mma.sync.aligned.m8n8k4.col.row.f16.f16.f16.f16 {%0,%1,%2,%3}, {%4,%5}, {%6,%7}, {%8,%9,%10,%11};"
      : FOUR("=r", d.words, 0) : FACTORS(a_col, b_row), FOUR("r", c.words, 0));
  for (int i = 0; i < 8; ++i) halves[64 * q + 8 * own + i] = d.items[i];
  asm("mma.sync.aligned.m8n8k4.row.row.f32.f16.f16.f16 {%0,%1,%2,%3,%4,%5,%6,%7}, {%8,%9}, {%10,%11}, "
      "{%12,%13,%14,%15};"
      : FOUR("=f", sums, 0), FOUR("=f", sums, 4) : FACTORS(a_row, b_row), FOUR("r", c.words, 0));
  for (int i = 0; i < 8; ++i) mixed[64 * q + 8 * row(i) + column(i)] = sums[i];
}

// Every size of copy, with hints; one that is cut short, and one that is left out.
//! copy_forms --buffer in=16:iota --buffer out=16
//!   values out = {1, 15, 2, 3, 4, 5, 6, 7, 8, 9, 0, 0, 0, 0, 0, 0}
__global__ void copy_forms(const int* in, int* out) {
  __shared__ __align__(16) int tile[16];
  const unsigned into = __cvta_generic_to_shared(tile);
  asm volatile(
      "{ .reg .pred skip; .reg .b64 policy; setp.ne.u32 skip, %0, 1;\n"
      "createpolicy.fractional.L2::evict_last.b64 policy, 1.0;\n"
      "cp.async.ca.shared.global [%0], [%1+4], 4;\n"
      "cp.async.ca.shared::cta.global [%0+4], [%1+60], 4, !skip;\n"
      "cp.async.ca.shared.global.L2::128B [%0+8], [%1+8], 8;\n"
      "cp.async.cg.shared.global.L2::cache_hint [%0+16], [%1+16], 16, policy;\n"
      "cp.async.cg.shared.global.L2::cache_hint.L2::256B [%0+32], [%1+32], 16, 8, policy;\n"
      "cp.async.cg.shared.global [%0+48], [%1+48], 16, skip;\n"
      "cp.async.commit_group; cp.async.wait_group 0; }" ::"r"(into), "l"(in) : "memory");
  for (int i = 0; i < 16; ++i) out[i] = tile[i];
}
