// cuFFT. Numbers are printed to two decimals, where floats and doubles agree.
#include <cufft.h>

#include <cmath>
#include <cstdio>
#include <vector>

#define SHOW(call) printf("%s: %d\n", #call, int(call))

template <class T>
T* signal(int count) {
  std::vector<T> values;
  for (int i = 0; i < count; ++i) values.push_back(T((3 + i * i + i / 5) % 7 - 2));
  T* device;
  cudaMalloc(&device, count * sizeof(T));
  cudaMemcpy(device, values.data(), count * sizeof(T), cudaMemcpyHostToDevice);
  return device;
}

// Of each row, the first `shown` numbers.
template <class T>
void show(const char* name, const T* device, int count, int row = 1, int shown = 1) {
  std::vector<T> values(count);
  cudaMemcpy(values.data(), device, count * sizeof(T), cudaMemcpyDeviceToHost);
  printf("%s:", name);
  for (int i = 0; i < count; ++i) {
    if (i % row < shown) printf(" %g", std::round(values[i] * 100.0) / 100 + 0.0);
  }
  puts("");
}

__global__ void scale(cufftComplex* numbers, float factor) {
  numbers[threadIdx.x] = cuCmulf(numbers[threadIdx.x], make_cuComplex(factor, 0));
}

void complex_numbers() {
  cufftHandle plan;
  for (const int width : {1, 8, 7, 12}) {
    float* data = signal<float>(4 * width);
    cufftPlan1d(&plan, width, CUFFT_C2C, 2);
    cufftExecC2C(plan, (cufftComplex*)data, (cufftComplex*)data, CUFFT_FORWARD);
    show("forward", data, 4 * width);
    scale<<<1, 2 * width>>>((cufftComplex*)data, 1.0f / width);
    cufftExecC2C(plan, (cufftComplex*)data, (cufftComplex*)data, CUFFT_INVERSE);
    show("and back", data, 4 * width);
    cufftDestroy(plan);
  }
  double *in = signal<double>(48), *out = signal<double>(48);
  cufftPlan3d(&plan, 2, 3, 4, CUFFT_Z2Z);
  cufftExecZ2Z(plan, (cufftDoubleComplex*)in, (cufftDoubleComplex*)out, CUFFT_INVERSE);
  show("volume", out, 48);
}

void real_numbers() {
  for (const int width : {5, 6}) {
    const int half = width / 2 + 1;
    cufftHandle there, back;
    float *image = signal<float>(3 * width), *spectrum = signal<float>(6 * half);
    cufftPlan2d(&there, 3, width, CUFFT_R2C);
    cufftPlan2d(&back, 3, width, CUFFT_C2R);
    cufftExecR2C(there, image, (cufftComplex*)spectrum);
    show("spectrum", spectrum, 6 * half);
    cufftExecC2R(back, (cufftComplex*)spectrum, image);
    show("image", image, 3 * width);

    double* padded = signal<double>(6 * half);
    size_t work;
    cufftCreate(&there);
    cufftMakePlan1d(there, width, CUFFT_D2Z, 3, &work);
    cufftPlan1d(&back, width, CUFFT_Z2D, 3);
    cufftExecD2Z(there, padded, (cufftDoubleComplex*)padded);
    show("in place", padded, 6 * half);
    cufftExecZ2D(back, (cufftDoubleComplex*)padded, padded);
    show("and back", padded, 6 * half, 2 * half, width);
  }
}

void layouts() {
  cufftHandle plan;
  float *in = signal<float>(80), *out = signal<float>(80);
  int column = 4;
  cufftPlanMany(&plan, 1, &column, &column, 3, 1, &column, 1, 5, CUFFT_C2C, 3);
  cufftExecC2C(plan, (cufftComplex*)in, (cufftComplex*)out, CUFFT_FORWARD);
  show("columns", out, 30, 10, 8);
  int sides[] = {2, 4}, wider[] = {2, 7}, halves[] = {2, 3};
  cufftPlanMany(&plan, 2, sides, wider, 1, 16, halves, 1, 6, CUFFT_R2C, 2);
  cufftExecR2C(plan, in, (cufftComplex*)out);
  show("embedded", out, 24);
  cufftPlanMany(&plan, 2, sides, nullptr, 9, 9, nullptr, 9, 9, CUFFT_C2C, 2);
  cufftExecC2C(plan, (cufftComplex*)in, (cufftComplex*)out, CUFFT_FORWARD);
  show("packed", out, 32);

  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t ready;
  cudaStreamCreate(&stream);
  cufftSetStream(plan, stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cufftExecC2C(plan, (cufftComplex*)in, (cufftComplex*)in, CUFFT_FORWARD);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&ready, graph);
  for (int round = 0; round < 2; ++round) cudaGraphLaunch(ready, stream);
  show("captured", in, 32);
}

void mistakes() {
  cufftHandle plan;
  cufftComplex* data = (cufftComplex*)signal<float>(64);
  SHOW(cufftPlan1d(&plan, 0, CUFFT_C2C, 1));
  SHOW(cufftPlan1d(&plan, 8, CUFFT_C2C, 0));
  SHOW(cufftPlan1d(&plan, 8, cufftType(1), 1));
  SHOW(cufftCreate(&plan));
  SHOW(cufftExecC2C(plan, data, data, CUFFT_FORWARD));
  SHOW(cufftPlan1d(&plan, 8, CUFFT_C2C, 1));
  SHOW(cufftExecC2C(plan, data, data, 0));
  SHOW(cufftDestroy(plan));
  SHOW(cufftExecC2C(plan, data, data, CUFFT_FORWARD));
  SHOW(cufftDestroy(plan));
}

int main() {
  complex_numbers();
  real_numbers();
  layouts();
  mistakes();
}
