// cuBLAS and cuRAND's host API. The matrices hold small whole numbers, so every order of summing gives the same result.
#include <cublas_v2.h>
#include <cuda_fp16.h>
#include <curand.h>

#include <cstdio>
#include <vector>

template <class T>
T* counting(int count, int first) {
  std::vector<T> values;
  for (int i = 0; i < count; ++i) values.push_back(T(float((first + i * i) % 7 - 2)));
  T* device;
  cudaMalloc(&device, count * sizeof(T));
  cublasSetVector(count, sizeof(T), values.data(), 1, device, 1);
  return device;
}

template <class T>
void show(const char* name, const T* device, int count, int step = 1, const char* format = " %g") {
  std::vector<T> values(count);
  cublasGetVector(count, sizeof(T), device, step, values.data(), 1);
  printf("%s:", name);
  for (const T value : values) printf(format, double(value));
  puts("");
}

__global__ void twice(float* values) { values[threadIdx.x] *= 2; }

void products(cublasHandle_t blas) {
  const float two = 2, three = 3, zero = 0;
  float *a = counting<float>(24, 0), *b = counting<float>(24, 3), *c = counting<float>(12, 5), *fresh;
  for (const cublasOperation_t first : {CUBLAS_OP_N, CUBLAS_OP_T}) {
    for (const cublasOperation_t second : {CUBLAS_OP_N, CUBLAS_OP_T}) {
      cublasSgemm(blas, first, second, 2, 3, 4, &two, a, 5, b, 4, &three, c, 3);
      show("gemm", c, 9);
    }
  }
  cudaMalloc(&fresh, 12 * sizeof(float));
  cublasSgemmStridedBatched(blas, CUBLAS_OP_N, CUBLAS_OP_N, 2, 3, 4, &two, a, 2, 8, b, 4, 12, &zero, fresh, 2, 6, 2);
  twice<<<1, 12>>>(fresh);
  show("batched", fresh, 12);
  cublasSgemv(blas, CUBLAS_OP_T, 4, 3, &two, a, 5, b, 2, &three, fresh, 1);
  show("gemv", fresh, 4);
  cublasSger(blas, 2, 3, &two, a, 1, b, 2, fresh, 2);
  show("ger", fresh, 6);
  cublasSgeam(blas, CUBLAS_OP_T, CUBLAS_OP_N, 2, 3, &two, a, 3, &three, b, 2, fresh, 2);
  show("geam", fresh, 6);

  __half *x = counting<__half>(64, 1), *y = counting<__half>(64, 2), *z = counting<__half>(4, 0);
  cublasGemmEx(blas, CUBLAS_OP_N, CUBLAS_OP_T, 2, 2, 8, &two, x, CUDA_R_16F, 8, y, CUDA_R_16F, 8, &zero, fresh,
               CUDA_R_32F, 2, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT_TENSOR_OP);
  show("mixed", fresh, 4);
  const __half half_two = 2.0F;
  cublasHgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 8, &half_two, x, 8, y, 8, &half_two, z, 2);
  show("half", z, 4);
}

void vectors(cublasHandle_t blas) {
  const double two = 2;
  double *x = counting<double>(10, 0), *y = counting<double>(10, 4), dot, norm, sum;
  int largest, smallest;
  cublasDaxpy(blas, 4, &two, x, 2, y, -1);
  cublasDscal(blas, 3, &two, y, 3);
  cublasDcopy(blas, 2, x, 3, y + 8, 1);
  show("axpy, scal, copy", y, 10);
  cublasDdot(blas, 10, x, 1, y, 1, &dot), cublasDnrm2(blas, 10, y, 1, &norm);
  cublasDasum(blas, 10, y, 1, &sum), cublasIdamax(blas, 10, y, 1, &largest);
  printf("%g %g %g %d\n", dot, norm, sum, largest);
  cublasDswap(blas, 3, x, 2, y + 1, 1), cublasIdamin(blas, 10, y, 1, &smallest);
  printf("%d\n", smallest);
  show("swap", x, 10), show("swap", y, 10);
  cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE);
  cublasDdot(blas, 5, y, 2, y, 2, x);
  cublasDscal(blas, 2, x, y, 1);
  show("on the device", y, 2);
}

// Each generator is called twice, for more numbers than cuRAND has streams.
template <class T, class Generate>
void draw(const char* name, const char* format, Generate generate) {
  constexpr int kCount = 10002;
  curandGenerator_t generator;
  T* numbers;
  cudaMalloc(&numbers, kCount * sizeof(T));
  curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
  curandSetPseudoRandomGeneratorSeed(generator, 1234);
  for (int round = 0; round < 2; ++round) {
    generate(generator, numbers, kCount);
    show(name, numbers, 6, 1999, format);
  }
  curandDestroyGenerator(generator);
}

int main() {
  cublasHandle_t blas;
  cublasCreate(&blas);
  products(blas);
  vectors(blas);
  cublasDestroy(blas);
  draw<unsigned>("bits", " %.0f", curandGenerate);
  draw<float>("uniform", " %.9g", curandGenerateUniform);
  draw<double>("double", " %.17g", curandGenerateUniformDouble);
  draw<float>("normal", " %.3f", [](auto... all) { curandGenerateNormal(all..., 1, 2); });
  draw<double>("normal double", " %.9f", [](auto... all) { curandGenerateNormalDouble(all..., 1, 2); });
}
