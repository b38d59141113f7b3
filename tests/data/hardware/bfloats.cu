// bfloat16.

#include <cuda_bf16.h>

#include "sixteen_bits.cuh"

extern "C" __global__ void trial() {
  int row = 0;
  const float x = (fraction(1) - 0.5f) * 16, y = fraction(2), z = fraction(3);
  const nv_bfloat16 a = __float2bfloat16(x), b = __float2bfloat16(y), c = __float2bfloat16(z);
  const nv_bfloat162 p = __floats2bfloat162_rn(x, y), q = __floats2bfloat162_rn(y, z), r = __floats2bfloat162_rn(z, x);
  KEEP(a); KEEP(p); KEEP(__float2bfloat16_rz(x)); KEEP(__float2bfloat16_ru(x)); KEEP(__float2bfloat16_rd(x));
  KEEP(__double2bfloat16(x / 3.0)); KEEP(__bfloat162float(a)); KEEP(__bfloat162int_rn(a)); KEEP(__bfloat162ll_rd(a));
  KEEP(__bfloat162ushort_rz(a)); KEEP(__int2bfloat16_rn(draw(4) % 9999)); KEEP(__ll2bfloat16_rz(draw(4)));
  KEEP(__low2float(p)); KEEP(__high2bfloat16(p)); KEEP(__lowhigh2highlow(p)); KEEP(__highs2bfloat162(p, q));
  keep_arithmetic(row, 2e-2f, a, b, c, p, q, r);
}
