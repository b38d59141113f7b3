// The functions of cuBLAS that courses check their own kernels against.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "cuda/runtime/blas_api.h"
#include "cuda/runtime/graph.h"
#include "cuda/runtime/matrices.h"
#include "cuda/runtime/order.h"

struct cublasContext {
  cudaStream_t stream = nullptr;
  cublasPointerMode_t mode = CUBLAS_POINTER_MODE_HOST;
};

namespace warplens::runtime {
namespace {

using Handle = cublasHandle_t;
using Operation = cublasOperation_t;
using Stride = long long;

cublasStatus_t status_of(const char* function, const std::function<void()>& body) {
  switch (library_call(function, body)) {
    case cudaSuccess:
      return CUBLAS_STATUS_SUCCESS;
    case cudaErrorInvalidValue:
      return CUBLAS_STATUS_INVALID_VALUE;
    case cudaErrorInitializationError:
      return CUBLAS_STATUS_NOT_INITIALIZED;
    case cudaErrorMemoryAllocation:
      return CUBLAS_STATUS_ALLOC_FAILED;
    case cudaErrorNotSupported:
      return CUBLAS_STATUS_NOT_SUPPORTED;
    default:
      return CUBLAS_STATUS_EXECUTION_FAILED;
  }
}

cublasStatus_t with_handle(const char* function, Handle handle, const std::function<void(cudaStream_t)>& body) {
  return status_of(function, [&] {
    require(handle != nullptr, "the handle is null", cudaErrorInitializationError);
    body(handle->stream);
  });
}

// A factor or a result must lie where the handle says.
void check_side(Handle handle, const void* number) {
  require(number != nullptr, "a pointer to a factor or a result is null");
  const Allocation* allocation = allocation_at(number);
  const bool is_on_device = allocation != nullptr && allocation->kind != MemoryKind::kPinned &&
                            allocation->kind != MemoryKind::kManaged && !allocation->is_managed;
  require(handle->mode == CUBLAS_POINTER_MODE_HOST ? !is_on_device : allocation != nullptr,
          "a factor or a result does not lie where cublasSetPointerMode says", cudaErrorIllegalAddress);
}

// One that is left out is 1.
struct Factors {
  cudaDataType type = CUDA_R_32F;
  std::optional<const void*> alpha, beta;
};

// A factor on the host is read at the call, and one on the device when the work is done.
std::function<double()> reader_of(Handle handle, std::optional<const void*> factor, cudaDataType type) {
  if (!factor) return [] { return 1.0; };
  check_side(handle, *factor);
  if (handle->mode == CUBLAS_POINTER_MODE_HOST) return [value = load_number(*factor, type)] { return value; };
  return [place = *factor, type] { return load_number(place, type); };
}

// Does the work, or keeps it for a graph.
cublasStatus_t perform(const char* function, Handle handle, const Factors& factors,
                       const std::function<void(cudaStream_t, double alpha, double beta)>& work) {
  return with_handle(function, handle, [&](cudaStream_t stream) {
    const auto run = [function, work, alpha = reader_of(handle, factors.alpha, factors.type),
                      beta = reader_of(handle, factors.beta, factors.type)](cudaStream_t in) {
      const char* const caller = std::exchange(context().function, function);
      work(in, alpha(), beta());
      context().function = caller;
    };
    if (!capture(stream, {cudaGraphNodeTypeKernel, run})) run(stream);
  });
}

Matrix vector_of(const char* name, const void* first, cudaDataType type, int count, int step) {
  return {name, first, type, std::max(count, 0), 1, step};
}

// For the functions of one vector, which do nothing unless it goes forward.
Matrix forward(const void* first, cudaDataType type, int count, int step) {
  return vector_of("x", first, type, step > 0 ? count : 0, step);
}

// `rows` and `columns` are those after the operation.
Matrix matrix_of(const char* name, const void* first, cudaDataType type, int rows, int columns, int leading,
                 Operation operation = CUBLAS_OP_N) {
  require(static_cast<unsigned>(operation) <= CUBLAS_OP_C, "an operation is none of the cublasOperation_t");
  if (operation != CUBLAS_OP_N) return matrix_of(name, first, type, columns, rows, leading).transposed();
  require(rows >= 0 && columns >= 0, "a size is negative");
  if (leading < std::max(rows, 1)) {
    throw Failure{cudaErrorInvalidValue, std::string("the leading dimension of ") + name + " is " +
                                             std::to_string(leading) + ", and its columns have " +
                                             std::to_string(rows) +
                                             " elements. cuBLAS stores matrices column by column"};
  }
  return {name, first, type, rows, columns, 1, leading};
}

struct Operand {
  const void* first;
  cudaDataType type;
  int leading;
  Stride stride = 0;
  Operation operation = CUBLAS_OP_N;
};

cublasStatus_t multiply(const char* function, Handle handle, std::array<int, 3> sizes, cudaDataType factors,
                        const void* alpha, Operand a, Operand b, const void* beta, Operand c, int count = 1) {
  return perform(function, handle, {factors, alpha, beta}, [=](cudaStream_t stream, double first, double second) {
    const auto [m, n, k] = sizes;
    const Matrix left = matrix_of("A", a.first, a.type, m, k, a.leading, a.operation),
                 right = matrix_of("B", b.first, b.type, k, n, b.leading, b.operation),
                 result = matrix_of("C", c.first, c.type, m, n, c.leading);
    for (int at = 0; at < count; ++at) {
      const Matrix sum = result.moved(at * c.stride);
      combine(sum, first, product_of(left.moved(at * a.stride), right.moved(at * b.stride)), second, sum, stream);
    }
  });
}

cudaDataType factors_for(cublasComputeType_t compute) {
  if (compute == CUBLAS_COMPUTE_16F || compute == CUBLAS_COMPUTE_16F_PEDANTIC) return CUDA_R_16F;
  if (compute == CUBLAS_COMPUTE_64F || compute == CUBLAS_COMPUTE_64F_PEDANTIC) return CUDA_R_64F;
  return compute == CUBLAS_COMPUTE_32I || compute == CUBLAS_COMPUTE_32I_PEDANTIC ? CUDA_R_32I : CUDA_R_32F;
}

// y = alpha * x + beta * y; without an alpha, it is 1.
cublasStatus_t add(const char* function, Handle handle, std::optional<const void*> alpha, Matrix x, double beta,
                   Matrix y) {
  return perform(function, handle, {x.type, alpha},
                 [=](cudaStream_t stream, double factor, double) { combine(y, factor, x.load(), beta, y, stream); });
}

cublasStatus_t swap(const char* function, Handle handle, Matrix x, Matrix y) {
  return perform(function, handle, {}, [=](cudaStream_t stream, double, double) {
    const Numbers of_x = x.load(), of_y = y.load();
    combine(x, 1, of_y, 0, x, stream);
    combine(y, 1, of_x, 0, y, stream);
  });
}

cublasStatus_t reduce(const char* function, Handle handle, void* result, cudaDataType type,
                      const std::function<double()>& number) {
  const cublasStatus_t status = with_handle(function, handle, [&](cudaStream_t stream) {
    check_side(handle, result);
    if (handle->mode == CUBLAS_POINTER_MODE_HOST) check_outside_capture(stream);  // the host waits for it
  });
  if (status != CUBLAS_STATUS_SUCCESS) return status;
  return perform(function, handle, {},
                 [=](cudaStream_t stream, double, double) { store_number(result, type, number(), stream); });
}

double dot(const Matrix& x, const Matrix& y) { return product_of(x.transposed(), y)[0]; }

Numbers magnitudes_of(const Matrix& x) {
  Numbers numbers = x.load();
  for (double& number : numbers) number = std::abs(number);
  return numbers;
}

double sum_of(const Numbers& numbers) { return std::accumulate(numbers.begin(), numbers.end(), 0.0); }

double length_of(const Numbers& numbers) {
  return std::accumulate(numbers.begin(), numbers.end(), 0.0,
                         [](double sum, double one) { return std::hypot(sum, one); });
}

// Counted from 1.
double place_of_first(const Numbers& numbers, auto order) {
  return numbers.empty() ? 0 : static_cast<double>(std::ranges::min_element(numbers, order) - numbers.begin() + 1);
}

cublasStatus_t transfer(const char* function, int rows, int columns, int bytes, const void* from, int from_step,
                        void* to, int to_step, cudaMemcpyKind kind) {
  return status_of(function, [&] {
    require(rows >= 0 && columns >= 0 && bytes > 0 && from_step > 0 && to_step > 0, "a size or a step is too small");
    const auto in_bytes = [&](int count) { return static_cast<size_t>(count) * bytes; };
    copy({to, in_bytes(to_step)}, {from, in_bytes(from_step)}, {in_bytes(rows), static_cast<size_t>(columns), 1}, kind,
         std::nullopt);
  });
}

struct StatusWords {
  cublasStatus_t status;
  const char* name;
  const char* meaning;
};

// Those that are returned here.
const StatusWords& words_for(cublasStatus_t status) {
  static constexpr StatusWords kWords[] = {
      {CUBLAS_STATUS_SUCCESS, "CUBLAS_STATUS_SUCCESS", "success"},
      {CUBLAS_STATUS_NOT_INITIALIZED, "CUBLAS_STATUS_NOT_INITIALIZED", "there is no handle"},
      {CUBLAS_STATUS_ALLOC_FAILED, "CUBLAS_STATUS_ALLOC_FAILED", "there is too little memory"},
      {CUBLAS_STATUS_INVALID_VALUE, "CUBLAS_STATUS_INVALID_VALUE", "an argument is not valid"},
      {CUBLAS_STATUS_NOT_SUPPORTED, "CUBLAS_STATUS_NOT_SUPPORTED", "this is not supported"},
      {CUBLAS_STATUS_EXECUTION_FAILED, "CUBLAS_STATUS_EXECUTION_FAILED", "the call failed on the device"}};
  return *std::find_if(kWords, std::end(kWords) - 1, [&](const StatusWords& one) { return one.status == status; });
}

}  // namespace
}  // namespace warplens::runtime

using namespace warplens::runtime;

cublasStatus_t cublasCreate_v2(Handle* handle) {
  return status_of("cublasCreate", [&] {
    out(handle) = new cublasContext;
    notice(
        "cuBLAS is worked out on the host and is not traced. Its sums are made in doubles, so their last digits may "
        "differ from a GPU's.");
  });
}

cublasStatus_t cublasDestroy_v2(Handle handle) {
  return with_handle("cublasDestroy", handle, [&](cudaStream_t) {
    host_waits_for_all();
    delete handle;
  });
}

cublasStatus_t cublasSetStream_v2(Handle handle, cudaStream_t stream) {
  return with_handle("cublasSetStream", handle, [&](cudaStream_t) { handle->stream = stream; });
}

cublasStatus_t cublasSetPointerMode_v2(Handle handle, cublasPointerMode_t mode) {
  return with_handle("cublasSetPointerMode", handle, [&](cudaStream_t) { handle->mode = mode; });
}

cublasStatus_t cublasSetMathMode(Handle handle, cublasMath_t /*mode*/) {
  return with_handle(__func__, handle, [](cudaStream_t) {});
}

const char* cublasGetStatusName(cublasStatus_t status) { return words_for(status).name; }
const char* cublasGetStatusString(cublasStatus_t status) { return words_for(status).meaning; }

cublasStatus_t cublasSetVector(int count, int bytes, const void* from, int from_step, void* to, int to_step) {
  return transfer(__func__, 1, count, bytes, from, from_step, to, to_step, cudaMemcpyHostToDevice);
}

cublasStatus_t cublasGetVector(int count, int bytes, const void* from, int from_step, void* to, int to_step) {
  return transfer(__func__, 1, count, bytes, from, from_step, to, to_step, cudaMemcpyDeviceToHost);
}

cublasStatus_t cublasSetMatrix(int rows, int columns, int bytes, const void* from, int lda, void* to, int ldb) {
  return transfer(__func__, rows, columns, bytes, from, lda, to, ldb, cudaMemcpyHostToDevice);
}

cublasStatus_t cublasGetMatrix(int rows, int columns, int bytes, const void* from, int lda, void* to, int ldb) {
  return transfer(__func__, rows, columns, bytes, from, lda, to, ldb, cudaMemcpyDeviceToHost);
}

cublasStatus_t cublasGemmEx(Handle handle, Operation op_a, Operation op_b, int m, int n, int k, const void* alpha,
                            const void* a, cudaDataType type_a, int lda, const void* b, cudaDataType type_b, int ldb,
                            const void* beta, void* c, cudaDataType type_c, int ldc, cublasComputeType_t compute,
                            cublasGemmAlgo_t /*algorithm*/) {
  return multiply(__func__, handle, {m, n, k}, factors_for(compute), alpha, {a, type_a, lda, 0, op_a},
                  {b, type_b, ldb, 0, op_b}, beta, {c, type_c, ldc});
}

cublasStatus_t cublasGemmStridedBatchedEx(Handle handle, Operation op_a, Operation op_b, int m, int n, int k,
                                          const void* alpha, const void* a, cudaDataType type_a, int lda,
                                          Stride stride_a, const void* b, cudaDataType type_b, int ldb, Stride stride_b,
                                          const void* beta, void* c, cudaDataType type_c, int ldc, Stride stride_c,
                                          int count, cublasComputeType_t compute, cublasGemmAlgo_t /*algorithm*/) {
  return multiply(__func__, handle, {m, n, k}, factors_for(compute), alpha, {a, type_a, lda, stride_a, op_a},
                  {b, type_b, ldb, stride_b, op_b}, beta, {c, type_c, ldc, stride_c}, count);
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define DEFINE_PRODUCTS(T, type, L, suffix)                                                                        \
  cublasStatus_t cublas##L##gemm##suffix(Handle handle, Operation op_a, Operation op_b, int m, int n, int k,       \
                                         const T* alpha, const T* a, int lda, const T* b, int ldb, const T* beta,  \
                                         T* c, int ldc) {                                                          \
    return multiply("cublas" #L "gemm", handle, {m, n, k}, type, alpha, {a, type, lda, 0, op_a},                   \
                    {b, type, ldb, 0, op_b}, beta, {c, type, ldc});                                                \
  }                                                                                                                \
  cublasStatus_t cublas##L##gemmStridedBatched(Handle handle, Operation op_a, Operation op_b, int m, int n, int k, \
                                               const T* alpha, const T* a, int lda, Stride stride_a, const T* b,   \
                                               int ldb, Stride stride_b, const T* beta, T* c, int ldc,             \
                                               Stride stride_c, int count) {                                       \
    return multiply(__func__, handle, {m, n, k}, type, alpha, {a, type, lda, stride_a, op_a},                      \
                    {b, type, ldb, stride_b, op_b}, beta, {c, type, ldc, stride_c}, count);                        \
  }

#define DEFINE_FUNCTIONS(T, type, L, l)                                                                             \
  cublasStatus_t cublas##L##axpy_v2(Handle handle, int n, const T* alpha, const T* x, int incx, T* y, int incy) {   \
    return add("cublas" #L "axpy", handle, alpha, vector_of("x", x, type, n, incx), 1,                              \
               vector_of("y", y, type, n, incy));                                                                   \
  }                                                                                                                 \
  cublasStatus_t cublas##L##scal_v2(Handle handle, int n, const T* alpha, T* x, int incx) {                         \
    const Matrix both = forward(x, type, n, incx);                                                                  \
    return add("cublas" #L "scal", handle, alpha, both, 0, both);                                                   \
  }                                                                                                                 \
  cublasStatus_t cublas##L##copy_v2(Handle handle, int n, const T* x, int incx, T* y, int incy) {                   \
    return add("cublas" #L "copy", handle, std::nullopt, vector_of("x", x, type, n, incx), 0,                       \
               vector_of("y", y, type, n, incy));                                                                   \
  }                                                                                                                 \
  cublasStatus_t cublas##L##dot_v2(Handle handle, int n, const T* x, int incx, const T* y, int incy, T* result) {   \
    return reduce("cublas" #L "dot", handle, result, type,                                                          \
                  [=] { return dot(vector_of("x", x, type, n, incx), vector_of("y", y, type, n, incy)); });         \
  }                                                                                                                 \
  cublasStatus_t cublas##L##nrm2_v2(Handle handle, int n, const T* x, int incx, T* result) {                        \
    return reduce("cublas" #L "nrm2", handle, result, type,                                                         \
                  [=] { return length_of(forward(x, type, n, incx).load()); });                                     \
  }                                                                                                                 \
  cublasStatus_t cublas##L##asum_v2(Handle handle, int n, const T* x, int incx, T* result) {                        \
    return reduce("cublas" #L "asum", handle, result, type,                                                         \
                  [=] { return sum_of(magnitudes_of(forward(x, type, n, incx))); });                                \
  }                                                                                                                 \
  cublasStatus_t cublasI##l##amax_v2(Handle handle, int n, const T* x, int incx, int* result) {                     \
    return reduce("cublasI" #l "amax", handle, result, CUDA_R_32I,                                                  \
                  [=] { return place_of_first(magnitudes_of(forward(x, type, n, incx)), std::greater()); });        \
  }                                                                                                                 \
  cublasStatus_t cublasI##l##amin_v2(Handle handle, int n, const T* x, int incx, int* result) {                     \
    return reduce("cublasI" #l "amin", handle, result, CUDA_R_32I,                                                  \
                  [=] { return place_of_first(magnitudes_of(forward(x, type, n, incx)), std::less()); });           \
  }                                                                                                                 \
  cublasStatus_t cublas##L##swap_v2(Handle handle, int n, T* x, int incx, T* y, int incy) {                         \
    return swap("cublas" #L "swap", handle, vector_of("x", x, type, n, incx), vector_of("y", y, type, n, incy));    \
  }                                                                                                                 \
  cublasStatus_t cublas##L##gemv_v2(Handle handle, Operation op, int m, int n, const T* alpha, const T* a, int lda, \
                                    const T* x, int incx, const T* beta, T* y, int incy) {                          \
    if (op != CUBLAS_OP_N) std::swap(m, n);                                                                         \
    return perform(                                                                                                 \
        "cublas" #L "gemv", handle, {type, alpha, beta}, [=](cudaStream_t stream, double first, double second) {    \
          require(incx != 0 && incy != 0, "a step is 0");                                                           \
          const Matrix left = matrix_of("A", a, type, m, n, lda, op), sum = vector_of("y", y, type, m, incy);       \
          combine(sum, first, product_of(left, vector_of("x", x, type, n, incx)), second, sum, stream);             \
        });                                                                                                         \
  }                                                                                                                 \
  cublasStatus_t cublas##L##ger_v2(Handle handle, int m, int n, const T* alpha, const T* x, int incx, const T* y,   \
                                   int incy, T* a, int lda) {                                                       \
    return perform("cublas" #L "ger", handle, {type, alpha}, [=](cudaStream_t stream, double factor, double) {      \
      const Matrix sum = matrix_of("A", a, type, m, n, lda), row = vector_of("y", y, type, n, incy).transposed();   \
      combine(sum, factor, product_of(vector_of("x", x, type, m, incx), row), 1, sum, stream);                      \
    });                                                                                                             \
  }                                                                                                                 \
  cublasStatus_t cublas##L##geam(Handle handle, Operation op_a, Operation op_b, int m, int n, const T* alpha,       \
                                 const T* a, int lda, const T* beta, const T* b, int ldb, T* c, int ldc) {          \
    return perform(__func__, handle, {type, alpha, beta}, [=](cudaStream_t stream, double first, double second) {   \
      const Matrix sum = matrix_of("C", c, type, m, n, ldc);                                                        \
      combine(sum, first, (first != 0 ? matrix_of("A", a, type, m, n, lda, op_a) : sum).load(), second,             \
              second != 0 ? matrix_of("B", b, type, m, n, ldb, op_b) : sum, stream);                                \
    });                                                                                                             \
  }
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_PRODUCTS(__half, CUDA_R_16F, H, )
DEFINE_PRODUCTS(float, CUDA_R_32F, S, _v2)
DEFINE_PRODUCTS(double, CUDA_R_64F, D, _v2)
DEFINE_FUNCTIONS(float, CUDA_R_32F, S, s)
DEFINE_FUNCTIONS(double, CUDA_R_64F, D, d)
