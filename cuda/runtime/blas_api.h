// The part of cuBLAS's interface that the runtime has. Programs get this file where their toolkit has no cublas_v2.h.
#if defined(__cplusplus) && !defined(WARPLENS_BLAS_API_H)
#define WARPLENS_BLAS_API_H

#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime_api.h>
#include <library_types.h>

// NOLINTBEGIN: the names and the numbers are cuBLAS's.
#define CUBLAS_API_H_  // the samples' helper_cuda.h asks for it

enum cublasStatus_t {
  CUBLAS_STATUS_SUCCESS = 0,
  CUBLAS_STATUS_NOT_INITIALIZED = 1,
  CUBLAS_STATUS_ALLOC_FAILED = 3,
  CUBLAS_STATUS_INVALID_VALUE = 7,
  CUBLAS_STATUS_ARCH_MISMATCH = 8,
  CUBLAS_STATUS_MAPPING_ERROR = 11,
  CUBLAS_STATUS_EXECUTION_FAILED = 13,
  CUBLAS_STATUS_INTERNAL_ERROR,
  CUBLAS_STATUS_NOT_SUPPORTED,
  CUBLAS_STATUS_LICENSE_ERROR
};
enum cublasOperation_t { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C };
enum cublasPointerMode_t { CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE };
enum cublasMath_t { CUBLAS_DEFAULT_MATH, CUBLAS_TENSOR_OP_MATH, CUBLAS_PEDANTIC_MATH, CUBLAS_TF32_TENSOR_OP_MATH };
enum cublasGemmAlgo_t {
  CUBLAS_GEMM_DEFAULT = -1,
  CUBLAS_GEMM_DFALT = -1,
  CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99,
  CUBLAS_GEMM_DFALT_TENSOR_OP = 99
};
enum cublasComputeType_t {
  CUBLAS_COMPUTE_16F = 64,
  CUBLAS_COMPUTE_16F_PEDANTIC,
  CUBLAS_COMPUTE_32F = 68,
  CUBLAS_COMPUTE_32F_PEDANTIC,
  CUBLAS_COMPUTE_64F,
  CUBLAS_COMPUTE_64F_PEDANTIC,
  CUBLAS_COMPUTE_32I,
  CUBLAS_COMPUTE_32I_PEDANTIC,
  CUBLAS_COMPUTE_32F_FAST_16F,
  CUBLAS_COMPUTE_32F_FAST_16BF,
  CUBLAS_COMPUTE_32F_FAST_TF32 = 77
};
using cublasHandle_t = struct cublasContext*;
using cublasDataType_t = cudaDataType;

#define WARPLENS_BLAS_FUNCTIONS(T, L, l)                                                                             \
  cublasStatus_t cublas##L##axpy_v2(cublasHandle_t, int, const T*, const T*, int, T*, int);                          \
  cublasStatus_t cublas##L##scal_v2(cublasHandle_t, int, const T*, T*, int);                                         \
  cublasStatus_t cublas##L##copy_v2(cublasHandle_t, int, const T*, int, T*, int);                                    \
  cublasStatus_t cublas##L##dot_v2(cublasHandle_t, int, const T*, int, const T*, int, T*);                           \
  cublasStatus_t cublas##L##nrm2_v2(cublasHandle_t, int, const T*, int, T*);                                         \
  cublasStatus_t cublas##L##asum_v2(cublasHandle_t, int, const T*, int, T*);                                         \
  cublasStatus_t cublasI##l##amax_v2(cublasHandle_t, int, const T*, int, int*);                                      \
  cublasStatus_t cublasI##l##amin_v2(cublasHandle_t, int, const T*, int, int*);                                      \
  cublasStatus_t cublas##L##swap_v2(cublasHandle_t, int, T*, int, T*, int);                                          \
  cublasStatus_t cublas##L##gemv_v2(cublasHandle_t, cublasOperation_t, int, int, const T*, const T*, int, const T*,  \
                                    int, const T*, T*, int);                                                         \
  cublasStatus_t cublas##L##ger_v2(cublasHandle_t, int, int, const T*, const T*, int, const T*, int, T*, int);       \
  cublasStatus_t cublas##L##geam(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, const T*, const T*, \
                                 int, const T*, const T*, int, T*, int);

#define WARPLENS_BLAS_PRODUCTS(T, one, many)                                                                        \
  cublasStatus_t one(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int, const T*, const T*, int,  \
                     const T*, int, const T*, T*, int);                                                             \
  cublasStatus_t many(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int, const T*, const T*, int, \
                      long long, const T*, int, long long, const T*, T*, int, long long, int);

extern "C" {
cublasStatus_t cublasCreate_v2(cublasHandle_t*);
cublasStatus_t cublasDestroy_v2(cublasHandle_t);
cublasStatus_t cublasSetStream_v2(cublasHandle_t, cudaStream_t);
cublasStatus_t cublasSetPointerMode_v2(cublasHandle_t, cublasPointerMode_t);
cublasStatus_t cublasSetMathMode(cublasHandle_t, cublasMath_t);
const char* cublasGetStatusName(cublasStatus_t);
const char* cublasGetStatusString(cublasStatus_t);
cublasStatus_t cublasSetVector(int, int, const void*, int, void*, int);
cublasStatus_t cublasGetVector(int, int, const void*, int, void*, int);
cublasStatus_t cublasSetMatrix(int, int, int, const void*, int, void*, int);
cublasStatus_t cublasGetMatrix(int, int, int, const void*, int, void*, int);
WARPLENS_BLAS_FUNCTIONS(float, S, s)
WARPLENS_BLAS_FUNCTIONS(double, D, d)
WARPLENS_BLAS_PRODUCTS(__half, cublasHgemm, cublasHgemmStridedBatched)
WARPLENS_BLAS_PRODUCTS(float, cublasSgemm_v2, cublasSgemmStridedBatched)
WARPLENS_BLAS_PRODUCTS(double, cublasDgemm_v2, cublasDgemmStridedBatched)
cublasStatus_t cublasGemmEx(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int, const void*,
                            const void*, cudaDataType, int, const void*, cudaDataType, int, const void*, void*,
                            cudaDataType, int, cublasComputeType_t, cublasGemmAlgo_t);
cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                                          const void*, const void*, cudaDataType, int, long long, const void*,
                                          cudaDataType, int, long long, const void*, void*, cudaDataType, int,
                                          long long, int, cublasComputeType_t, cublasGemmAlgo_t);
}

// Before CUDA 11, the type of the sums was given as one of data.
inline cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n,
                                   int k, const void* alpha, const void* a, cudaDataType type_a, int lda, const void* b,
                                   cudaDataType type_b, int ldb, const void* beta, void* c, cudaDataType type_c,
                                   int ldc, cudaDataType sums, cublasGemmAlgo_t algorithm) {
  cublasComputeType_t compute = CUBLAS_COMPUTE_32F;
  if (sums == CUDA_R_16F) compute = CUBLAS_COMPUTE_16F;
  if (sums == CUDA_R_64F) compute = CUBLAS_COMPUTE_64F;
  if (sums == CUDA_R_32I) compute = CUBLAS_COMPUTE_32I;
  return cublasGemmEx(handle, op_a, op_b, m, n, k, alpha, a, type_a, lda, b, type_b, ldb, beta, c, type_c, ldc, compute,
                      algorithm);
}

#define cublasCreate cublasCreate_v2
#define cublasDestroy cublasDestroy_v2
#define cublasSetStream cublasSetStream_v2
#define cublasSetPointerMode cublasSetPointerMode_v2
#define cublasSaxpy cublasSaxpy_v2
#define cublasSscal cublasSscal_v2
#define cublasScopy cublasScopy_v2
#define cublasSdot cublasSdot_v2
#define cublasSnrm2 cublasSnrm2_v2
#define cublasSasum cublasSasum_v2
#define cublasSgemv cublasSgemv_v2
#define cublasSger cublasSger_v2
#define cublasSgemm cublasSgemm_v2
#define cublasDaxpy cublasDaxpy_v2
#define cublasDscal cublasDscal_v2
#define cublasDcopy cublasDcopy_v2
#define cublasDdot cublasDdot_v2
#define cublasDnrm2 cublasDnrm2_v2
#define cublasDasum cublasDasum_v2
#define cublasDgemv cublasDgemv_v2
#define cublasDger cublasDger_v2
#define cublasDgemm cublasDgemm_v2
#define cublasIsamax cublasIsamax_v2
#define cublasIdamax cublasIdamax_v2
#define cublasIsamin cublasIsamin_v2
#define cublasIdamin cublasIdamin_v2
#define cublasSswap cublasSswap_v2
#define cublasDswap cublasDswap_v2
// NOLINTEND

#endif
