#pragma once

// Matrices in device memory, and the arithmetic behind the stand-in for cuBLAS. It is done in doubles.

#include <library_types.h>

#include <vector>

#include "cuda/runtime/library.h"

namespace warplens::runtime {

using Numbers = std::vector<double>;  // column after column

struct Matrix {
  const char* name = "";
  const void* first = nullptr;
  cudaDataType type = CUDA_R_32F;
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t down = 1;  // the elements from one row to the next; below 0, they go back from the last
  int64_t across = 0;

  Matrix transposed() const { return {name, first, type, columns, rows, across, down}; }
  Matrix moved(int64_t elements) const;

  // Both throw Failure.
  Numbers load() const;
  void store(const Numbers& numbers, cudaStream_t stream) const;
};

// On the host or on the device.
double load_number(const void* pointer, cudaDataType type);
void store_number(void* pointer, cudaDataType type, double number, cudaStream_t stream);

Numbers product_of(const Matrix& left, const Matrix& right);

// Sets `result` to alpha * numbers + beta * other. With a beta of 0, `other` is not read.
void combine(const Matrix& result, double alpha, Numbers numbers, double beta, const Matrix& other,
             cudaStream_t stream);

}  // namespace warplens::runtime
