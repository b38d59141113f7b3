// Stands in for cuPrintf.cu, with which kernels printed before they had printf.
#ifndef WARPLENS_OLD_PRINTF_H
#define WARPLENS_OLD_PRINTF_H

#define cuPrintf printf
#define cuPrintfRestrict(thread, block) void()

#ifndef __CUDACC_RTC__
#include <cuda_runtime_api.h>
#include <stdio.h>

inline cudaError_t cudaPrintfInit(size_t = 0) { return cudaSuccess; }
inline cudaError_t cudaPrintfDisplay(void* = nullptr, bool = false) { return cudaDeviceSynchronize(); }
inline void cudaPrintfEnd() {}
#endif

#endif
