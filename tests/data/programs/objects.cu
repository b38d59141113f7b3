// A program in the manner of modern C++: its buffers are objects, and its loop's body is a lambda.
#include <tuple>
#include <vector>

template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(size_t count) : count_{count} { cudaMalloc(&data_, bytes()); }
  ~DeviceArray() { cudaFree(data_); }
  void upload(const std::vector<T>& host) { cudaMemcpy(data_, host.data(), bytes(), cudaMemcpyHostToDevice); }
  T* data() const { return data_; }

 private:
  size_t bytes() const { return count_ * sizeof(T); }

  T* data_ = nullptr;
  size_t count_;
};

template <class Body>
__global__ void for_each(int n, Body body) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) body(i);
}

std::tuple<int, int> shape_for(int n) { return {(n + 95) / 96, 96}; }

template <class Body>
void in_parallel(int n, Body body) {
  const auto [blocks, threads] = shape_for(n);
  for_each<<<blocks, threads>>>(n, body);
}

int main() {
  using Real = double;
  int n = 1000;
  DeviceArray<Real> xs(n), ys(n);
  xs.upload(std::vector<Real>(n, 3));
  ys.upload(std::vector<Real>(n, 4));
  Real *x = xs.data(), *y = ys.data();
  auto a = n / 400.0;
  constexpr int kShift = 7;
  in_parallel(n, [=] __device__(int i) {
    const Real scaled = a * x[i];
    y[i] += scaled + kShift;
  });
}
