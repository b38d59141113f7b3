#include "render/paint/pixel.h"

using namespace warplens::render;

extern "C" __global__ void paint(const __grid_constant__ PaintJob job, Color* pixels) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < job.width && y < job.height) pixels[static_cast<size_t>(y) * job.width + x] = paint_pixel(job, x, y);
}
