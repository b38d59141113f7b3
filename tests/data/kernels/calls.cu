// Device functions, which lowering inlines.

__device__ __noinline__ int clamp_to(int value, int low, int high) {
  if (value < low) return low;
  return value > high ? high : value;
}

__device__ __noinline__ void exchange(int& a, int* b) {
  int old = a;
  a = *b;
  *b = old;
}

__device__ __noinline__ signed char negate(signed char value, bool really) { return really ? -value : value; }

//! plain --block 40 --buffer out=40
//!   values out = 1000 * min(max(i, 5), 30) + (i % 2 == 1 ? -i : i)
//!   global_store_requests = 2
__global__ void plain(int* out) {
  int a = negate(threadIdx.x, threadIdx.x % 2), b = clamp_to(threadIdx.x, 5, 30);
  exchange(a, &b);
  out[threadIdx.x] = 1000 * a + b;
}

struct Mixed {
  char tag;
  double weight;
  short parts[3];
};

__device__ __noinline__ Mixed scaled(Mixed mixed, int by) {
  mixed.weight *= by;
  mixed.parts[by % 3] = -by;
  return mixed;
}

//! by_value --block 33 --buffer out=33
//!   values out:tag = -3
//!   values out:weight = 0.25 * i
//!   values out:parts[1] = i % 3 == 1 ? -i : 2
__global__ void by_value(Mixed* out) { out[threadIdx.x] = scaled({-3, 0.25, {1, 2, 3}}, threadIdx.x); }

struct Matrix {
  short width;
  float* elements;
  float scales[2];
};

__device__ float& at(const Matrix& m, int row, int column) { return m.elements[row * m.width + column]; }

//! struct_argument --block 5,3 --buffer m.elements=3x5:iota --arg m.width=5 --arg m.scales[0]=2 --arg m.scales[1]=-1
//!     --arg offset=-7
//!   values m.elements = i * (y % 2 == 0 ? 2 : -1) - 7
//!   writer m.elements = i
__global__ void struct_argument(Matrix m, signed char offset) {
  at(m, threadIdx.y, threadIdx.x) = at(m, threadIdx.y, threadIdx.x) * m.scales[threadIdx.y % 2] + offset;
}

__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

//! recursion --block 12 --buffer out=12
//!   values out = {0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89}
//!   global_store_requests = 1
__global__ void recursion(int* out) { out[threadIdx.x] = fibonacci(threadIdx.x); }

__device__ __noinline__ int down_odd(int n, int* above);
__device__ __noinline__ int down_even(int n, int* above) {
  int mine[2] = {n, 0};
  const int below = n == 0 ? 0 : down_odd(n - 1, mine);
  above[1] = 1;
  return below + mine[0] + 100 * mine[1];
}
__device__ __noinline__ int down_odd(int n, int* above) { return n == 0 ? 0 : down_even(n - 1, above) - n; }

// Each level has its own array, which the level below writes to.
//! mutual_recursion --block 9 --buffer out=9
//!   values out = 100 * (i / 2) + (i + 1) / 2
__global__ void mutual_recursion(int* out) {
  int top[2];
  out[threadIdx.x] = down_even(threadIdx.x, top);
}

__device__ int twice(int x) { return 2 * x; }
__device__ int square(int x) { return x * x; }
__device__ int minus(int x) { return -x; }
__device__ int (*operations[3])(int) = {twice, square, minus};

//! pointers --block 35 --buffer out=35
//!   values out = i % 3 == 0 ? 2 * i : i % 3 == 1 ? i * i : -i
//!   global_store_requests = 2
__global__ void pointers(int* out) { out[threadIdx.x] = operations[threadIdx.x % 3](threadIdx.x); }

struct Shape {
  __device__ virtual int area() const = 0;
};
struct Square : Shape {
  __device__ explicit Square(int length) : side(length) {}
  __device__ int area() const override { return side * side; }
  int side;
};
struct Strip : Shape {
  __device__ explicit Strip(int cells) : length(cells) {}
  __device__ int area() const override { return 3 * length; }
  int length;
};

__device__ __noinline__ int area_of(const Shape* shape) { return shape->area(); }

//! virtual_calls --block 34 --buffer out=34
//!   values out = i % 2 == 0 ? i * i : 3 * i
__global__ void virtual_calls(int* out) {
  Square square(threadIdx.x);
  Strip strip(threadIdx.x);
  out[threadIdx.x] = area_of(threadIdx.x % 2 == 0 ? static_cast<Shape*>(&square) : &strip);
}

//! lambdas<3> --block 8 --buffer out=8
//!   values out = 3 * i + 3
template <int kTimes>
__global__ void lambdas(int* out) {
  int total = 0;
  const auto add = [&](int k) { total += threadIdx.x + k; };
  for (int k = 0; k < kTimes; ++k) add(k);
  out[threadIdx.x] = total;
}

// What nvcc makes of alloca().
#define TAKE_INTS(into, count) \
  asm volatile("alloca.u64 %0, %1, 16; cvta.local.u64 %0, %0;" : "=l"(into) : "l"(sizeof(int) * (count)))

// Each level keeps its own numbers while the levels below it run.
__device__ __noinline__ int sum_of_levels(int n) {
  int* numbers;
  TAKE_INTS(numbers, n + 1);
  for (int k = 0; k <= n; ++k) numbers[k] = n;
  int sum = n == 0 ? 0 : sum_of_levels(n - 1);
  for (int k = 0; k <= n; ++k) sum += numbers[k];
  return sum;
}

// Without the memory coming back at each return, the trips would use it up.
//! on_the_stack --block 12 --buffer out=12 --arg trips=100
//!   values out = 100 * sum(k, 0, i + 1, k * (k + 1))
__global__ void on_the_stack(int* out, int trips) {
  int sum = 0;
  for (int trip = 0; trip < trips; ++trip) sum += sum_of_levels(threadIdx.x);
  out[threadIdx.x] = sum;
}

//! past_the_stack --buffer out=1 --arg n=1024
//!   values out = 1024
//! past_the_stack --buffer out=1 --arg n=1025
//!   finding out-of-bounds 1 0 numbers[n - 1] = n
__global__ void past_the_stack(int* out, int n) {
  volatile int* numbers;
  TAKE_INTS(numbers, n);
  numbers[n - 1] = n;
  *out = n;
}
