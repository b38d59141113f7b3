// half, and 8-bit floats.

#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include "sixteen_bits.cuh"

extern "C" __global__ void trial() {
  int row = 0;
  const float x = (fraction(1) - 0.5f) * 16, y = fraction(2), z = fraction(3);
  const half a = __float2half(x), b = __float2half(y), c = __float2half(z);
  const half2 p = __floats2half2_rn(x, y), q = __floats2half2_rn(y, z), r = __floats2half2_rn(z, x);
  KEEP(a); KEEP(p); KEEP(__float2half_rz(x)); KEEP(__float2half_ru(x)); KEEP(__float2half_rd(x));
  KEEP(__double2half(x / 3.0)); KEEP(__half2float(a)); KEEP(__half2int_rn(a)); KEEP(__half2ll_rd(a));
  KEEP(__half2ushort_rz(a)); KEEP(__int2half_rn(draw(4) % 9999)); KEEP(__ll2half_rz(draw(4))); KEEP(__low2float(p));
  KEEP(__high2half(p)); KEEP(__lowhigh2highlow(p)); KEEP(__highs2half2(p, q));
  row = keep_arithmetic(row, 2e-3f, a, b, c, p, q, r);
  KEEP(__nv_fp8_e4m3(x).__x); KEEP(__nv_fp8_e5m2(x).__x); KEEP(float(__nv_fp8_e4m3(y)));
}
