#pragma once

// The checks and the random bytes that the programs of "CUDA by Example" count on.

#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

inline void warplensEndIf(bool has_failed, const char* cause, const char* file, int line) {
  if (!has_failed) return;
  printf("%s:%d: %s\n", file, line, cause);
  exit(EXIT_FAILURE);
}

inline void warplensCheck(cudaError_t status, const char* file, int line) {
  warplensEndIf(status != cudaSuccess, cudaGetErrorString(status), file, line);
}

#define HANDLE_ERROR(call) warplensCheck(call, __FILE__, __LINE__)
#define HANDLE_NULL(pointer) warplensEndIf((pointer) == NULL, "the host is out of memory", __FILE__, __LINE__)

inline void* big_random_block(int bytes) {
  unsigned char* block = static_cast<unsigned char*>(malloc(bytes));
  HANDLE_NULL(block);
  while (bytes > 0) block[--bytes] = rand() % 256;
  return block;
}
