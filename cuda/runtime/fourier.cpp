#include "cuda/runtime/fourier.h"

#include <complex>
#include <cstring>
#include <unsupported/Eigen/FFT>
#include <vector>

#include "cuda/runtime/library.h"

namespace warplens::runtime {
namespace {

using Complex = std::complex<double>;
using Sides = Transform::Sides;
using Kind = Transform::Kind;

int64_t volume(const Sides& sides) { return sides[0] * sides[1] * sides[2]; }

// The input or the output. Of a real signal's spectrum only the first half of each row is kept.
class Side {
 public:
  Side(const Transform& transform, bool is_input, const void* first, bool is_in_place)
      : sides_(transform.sides),
        batches_(transform.batches),
        is_real_(transform.kind == (is_input ? Kind::kFromReal : Kind::kToReal)),
        has_doubles_(transform.has_doubles),
        element_bytes_((is_real_ ? 1 : 2) * (has_doubles_ ? sizeof(double) : sizeof(float))) {
    const int64_t half = sides_[2] / 2 + 1;
    if (transform.kind != Kind::kComplex && !is_real_) sides_[2] = half;
    Sides packed = sides_;
    if (is_real_ && is_in_place) packed[2] = 2 * half;
    spacing_ = (is_input ? transform.in : transform.out).value_or(Transform::Spacing{packed, 1, volume(packed)});
    const long double last = place_of<long double>(batches_ - 1, sides_[0] - 1, sides_[1] - 1, sides_[2] - 1);
    const long double bytes = (last + 1) * element_bytes_;
    bytes_ = bytes < 0x1p62L ? static_cast<uint64_t>(bytes) : UINT64_MAX;
    first_ = device_bytes(first, bytes_, is_input ? "input" : "output");
  }

  const Sides& sides() const { return sides_; }
  uint64_t bytes() const { return bytes_; }

  // Into rows of `row` numbers.
  std::vector<Complex> load(int64_t row) const {
    std::vector<Complex> numbers(batches_ * sides_[0] * sides_[1] * row);
    visit(row, [&](int64_t at, const uint8_t* place) {
      numbers[at] = has_doubles_ ? read<double>(place) : read<float>(place);
    });
    return numbers;
  }

  void store(const std::vector<Complex>& numbers, int64_t row) const {
    visit(row, [&](int64_t at, uint8_t* place) {
      const std::complex<float> single(numbers[at]);
      std::memcpy(place, has_doubles_ ? static_cast<const void*>(&numbers[at]) : &single, element_bytes_);
    });
  }

 private:
  template <class T>
  T place_of(T batch, T z, T y, T x) const {
    return batch * spacing_.batch_step + ((z * spacing_.sides[1] + y) * spacing_.sides[2] + x) * spacing_.step;
  }

  template <class T>
  Complex read(const uint8_t* place) const {
    std::array<T, 2> parts{};
    std::memcpy(parts.data(), place, element_bytes_);
    return {parts[0], parts[1]};
  }

  template <class Visitor>
  void visit(int64_t row, const Visitor& visitor) const {
    for (int64_t line = 0; line < batches_ * sides_[0] * sides_[1]; ++line) {
      const int64_t plane = line / sides_[1];
      for (int64_t x = 0; x < sides_[2]; ++x)
        visitor(line * row + x,
                first_ + element_bytes_ * place_of(plane / sides_[0], plane % sides_[0], line % sides_[1], x));
    }
  }

  Sides sides_;
  int64_t batches_;
  bool is_real_;
  bool has_doubles_;
  uint64_t element_bytes_;
  Transform::Spacing spacing_;
  uint64_t bytes_ = 0;
  uint8_t* first_ = nullptr;
};

// Of each line of `length` numbers that lie `step` apart.
void transform_lines(std::vector<Complex>& numbers, int64_t length, int64_t step, bool is_inverse) {
  if (length == 1) return;
  Eigen::FFT<double> fft;
  fft.SetFlag(Eigen::FFT<double>::Unscaled);
  std::vector<Complex> line(length), result(length);
  for (int64_t number = 0; number < std::ssize(numbers) / length; ++number) {
    const int64_t first = number / step * step * length + number % step;
    for (int64_t at = 0; at < length; ++at) line[at] = numbers[first + at * step];
    if (is_inverse) {
      fft.inv(result.data(), line.data(), length);
    } else {
      fft.fwd(result.data(), line.data(), length);
    }
    for (int64_t at = 0; at < length; ++at) numbers[first + at * step] = result[at];
  }
}

}  // namespace

uint64_t apply(const Transform& transform, const void* in, void* out, bool is_inverse) {
  const Side input(transform, true, in, in == out), output(transform, false, out, in == out);
  const auto [depth, height, width] = transform.sides;
  std::vector<Complex> numbers = input.load(width);
  transform_lines(numbers, depth, height * width, is_inverse);
  transform_lines(numbers, height, width, is_inverse);
  // The half that a real signal's spectrum leaves out mirrors the other.
  for (int64_t row = 0; row < std::ssize(numbers) && transform.kind == Kind::kToReal; row += width) {
    for (int64_t x = input.sides()[2]; x < width; ++x) numbers[row + x] = std::conj(numbers[row + width - x]);
  }
  transform_lines(numbers, width, 1, is_inverse);
  output.store(numbers, width);
  return output.bytes();
}

}  // namespace warplens::runtime
