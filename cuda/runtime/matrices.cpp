#include "cuda/runtime/matrices.h"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstdlib>

namespace warplens::runtime {
namespace {

template <class Use>
void with_type(cudaDataType type, Use use) {
  if (type == CUDA_R_32F) return use(float{});
  if (type == CUDA_R_64F) return use(double{});
  if (type == CUDA_R_16F) return use(__half{});
  if (type == CUDA_R_16BF) return use(__nv_bfloat16{});
  if (type == CUDA_R_32I) return use(int32_t{});
  require(type == CUDA_R_8I, "Warplens has only real numbers, and no 8-bit floats", cudaErrorNotSupported);
  use(int8_t{});
}

uint64_t bytes_of(cudaDataType type) {
  uint64_t bytes = 0;
  with_type(type, [&](auto number) { bytes = sizeof number; });
  return bytes;
}

template <class T>
double read(const uint8_t* bytes) {
  T number{};
  std::memcpy(static_cast<void*>(&number), bytes, sizeof number);
  return static_cast<double>(number);
}

template <class T>
void write(uint8_t* bytes, double value) {
  const auto number = static_cast<T>(value);
  std::memcpy(bytes, &number, sizeof number);
}

uint64_t span_of(const Matrix& matrix) {
  const int64_t last = (matrix.rows - 1) * std::abs(matrix.down) + (matrix.columns - 1) * std::abs(matrix.across);
  return (last + 1) * bytes_of(matrix.type);
}

// `each` takes a number of the elements' type, and an element's bytes.
template <class Each>
void for_each_element(const Matrix& matrix, Each each) {
  require(matrix.rows >= 0 && matrix.columns >= 0, "a size is negative");
  if (matrix.rows == 0 || matrix.columns == 0) return;
  uint8_t* bytes = device_bytes(matrix.first, span_of(matrix), std::string("operand ") + matrix.name);
  const auto offset = [](int64_t at, int64_t count, int64_t step) { return (step < 0 ? at + 1 - count : at) * step; };
  with_type(matrix.type, [&](auto number) {
    for (int64_t column = 0; column < matrix.columns; ++column) {
      uint8_t* first = bytes + offset(column, matrix.columns, matrix.across) * sizeof number;
      for (int64_t row = 0; row < matrix.rows; ++row)
        each(number, first + offset(row, matrix.rows, matrix.down) * sizeof number);
    }
  });
}

}  // namespace

Matrix Matrix::moved(int64_t elements) const {
  Matrix other = *this;
  other.first = static_cast<const uint8_t*>(first) + elements * static_cast<int64_t>(bytes_of(type));
  return other;
}

Numbers Matrix::load() const {
  Numbers numbers;
  for_each_element(*this, [&]<class T>(T, const uint8_t* bytes) { numbers.push_back(read<T>(bytes)); });
  return numbers;
}

void Matrix::store(const Numbers& numbers, cudaStream_t stream) const {
  size_t at = 0;
  for_each_element(*this, [&]<class T>(T, uint8_t* bytes) { write<T>(bytes, numbers[at++]); });
  if (at > 0) note_result(first, span_of(*this), stream);
}

double load_number(const void* pointer, cudaDataType type) {
  double number = 0;
  with_type(type, [&]<class T>(T) { number = read<T>(place_of(pointer, sizeof(T), "factor").bytes); });
  return number;
}

void store_number(void* pointer, cudaDataType type, double number, cudaStream_t stream) {
  const Place place = place_of(pointer, bytes_of(type), "result");
  if (!place.is_on_device()) wait_for_device();
  with_type(type, [&]<class T>(T) { write<T>(place.bytes, number); });
  note_result(pointer, bytes_of(type), stream);
}

Numbers product_of(const Matrix& left, const Matrix& right) {
  const Numbers a = left.load(), b = right.load();
  Numbers sums(left.rows * right.columns);
  for (int64_t column = 0; column < right.columns; ++column) {
    for (int64_t step = 0; step < left.columns; ++step) {
      const double factor = b[column * right.rows + step];
      for (int64_t row = 0; row < left.rows; ++row)
        sums[column * left.rows + row] += a[step * left.rows + row] * factor;
    }
  }
  return sums;
}

void combine(const Matrix& result, double alpha, Numbers numbers, double beta, const Matrix& other,
             cudaStream_t stream) {
  const Numbers others = beta != 0 ? other.load() : Numbers();
  for (size_t at = 0; at < numbers.size(); ++at)
    numbers[at] = (alpha != 0 ? alpha * numbers[at] : 0) + (beta != 0 ? beta * others[at] : 0);
  result.store(numbers, stream);
}

}  // namespace warplens::runtime
