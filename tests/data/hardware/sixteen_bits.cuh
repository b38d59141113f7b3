// What half and bfloat16 have under the same names.

#pragma once

#include "sheet.cuh"

// Returns the next row.
template <class One, class Two>
__device__ int keep_arithmetic(int row, float close, One a, One b, One c, Two p, Two q, Two r) {
  KEEP(__hadd(a, b)); KEEP(__hsub(a, b)); KEEP(__hmul(a, b)); KEEP(__hadd_sat(a, b)); KEEP(__hmul_sat(a, b));
  KEEP(__hmax(a, b)); KEEP(__hmin(a, b)); KEEP(__hmax_nan(a, b)); KEEP(__heq(a, b)); KEEP(__hne(a, b));
  KEEP(__hlt(a, b));
  KEEP(__hgeu(a, b)); KEEP(__hfma(a, b, c)); KEEP(__hfma_sat(a, b, c)); KEEP(__hfma_relu(a, b, c)); KEEP(__hneg(a));
  KEEP(__habs(a)); KEEP(__hisnan(a)); KEEP(__hisinf(a)); KEEP(hceil(a)); KEEP(hfloor(a)); KEEP(hrint(a));
  KEEP(htrunc(a)); KEEP(a * b); KEEP(a < b);
  KEEP(__hadd2(p, q)); KEEP(__hsub2(p, q)); KEEP(__hmul2(p, q)); KEEP(__hadd2_sat(p, q)); KEEP(__hmax2(p, q));
  KEEP(__hmin2(p, q)); KEEP(__hmin2_nan(p, q)); KEEP(__heq2(p, q)); KEEP(__hlt2(p, q)); KEEP(__hgeu2(p, q));
  KEEP(__hgt2_mask(p, q)); KEEP(__hblt2(p, q)); KEEP(__hfma2(p, q, r)); KEEP(__hfma2_relu(p, q, r)); KEEP(__hneg2(p));
  KEEP(__habs2(p)); KEEP(__hisnan2(p)); KEEP(h2floor(p)); KEEP(__shfl_xor_sync(~0u, p, 1));
  KEEP(__shfl_down_sync(~0u, a, 1));
  NEAR(close, float(__hdiv(a, b))); NEAR(close, float(hexp(a))); NEAR(close, float(hexp2(a)));
  NEAR(close, float(hexp10(b))); NEAR(close, float(hlog(b))); NEAR(close, float(hlog2(b)));
  NEAR(close, float(hlog10(b))); NEAR(close, float(hsin(a))); NEAR(close, float(hcos(a)));
  NEAR(close, float(hsqrt(b))); NEAR(close, float(hrsqrt(b))); NEAR(close, float(hrcp(a)));
  NEAR(close, float(htanh(a))); NEAR(close, float(htanh_approx(a))); NEAR(close, float(h2exp(p).y));
  NEAR(close, float(h2log(q).x)); NEAR(close, float(h2sqrt(q).y)); NEAR(close, float(h2tanh_approx(p).x));
  NEAR(close, float(__h2div(p, q).x)); NEAR(close, float(__hcmadd(p, q, r).x));
  return row;
}
