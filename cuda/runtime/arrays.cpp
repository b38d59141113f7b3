// CUDA arrays, and the copies that can name one.

#include "cuda/runtime/arrays.h"

#include <algorithm>
#include <map>
#include <memory>

namespace warplens::runtime {
namespace {

using Arrays = std::map<cudaArray_const_t, std::unique_ptr<cudaArray>>;
using Stream = std::optional<cudaStream_t>;

// With the width in bytes, and 1 for an axis that the array lacks.
cudaExtent size_of(const cudaArray& array) {
  return {array.extent.width * texel_bytes(array.format), std::max<size_t>(array.extent.height, 1),
          std::max<size_t>(array.extent.depth, 1)};
}

cudaArray_t make_array(const cudaChannelFormatDesc& format, cudaExtent extent, unsigned flags) {
  constexpr size_t kLongestSide = 1 << 17;
  require(extent.width > 0 && std::max({extent.width, extent.height, extent.depth}) <= kLongestSide,
          "an array's sides are from 1 to 131072 texels long");
  auto array = std::make_unique<cudaArray>(cudaArray{nullptr, format, extent, flags});
  const cudaExtent size = size_of(*array);
  array->texels = static_cast<uint8_t*>(
      allocate(size.width * size.height * size.depth, MemoryKind::kArray, size.width, size.height));
  cudaArray_t handle = array.get();
  lasting<Arrays>()[handle] = std::move(array);
  return handle;
}

// `at.x` and the extent's width are in bytes.
Box box_in(cudaArray_const_t handle, cudaPos at, cudaExtent extent) {
  const cudaArray& array = array_at(handle);
  const cudaExtent size = size_of(array);
  require(at.x + extent.width <= size.width && at.y + extent.height <= size.height && at.z + extent.depth <= size.depth,
          "the copy reaches outside the array. Its width counts bytes in a 2D copy, and texels in a 3D one");
  return {array.texels + (at.z * size.height + at.y) * size.width + at.x, size.width, size.width * size.height};
}

}  // namespace

const cudaArray& array_at(cudaArray_const_t handle) {
  require(lasting<Arrays>().contains(handle), "there is no such array", cudaErrorInvalidResourceHandle);
  return *handle;
}

uint32_t texel_bytes(const cudaChannelFormatDesc& format) {
  const auto is_same_or_none = [&](int bits) { return bits == format.x || bits == 0; };
  require((format.x == 8 || format.x == 16 || format.x == 32) && is_same_or_none(format.y) && format.z == format.w &&
              is_same_or_none(format.z) && format.z <= format.y && format.f <= cudaChannelFormatKindFloat &&
              (format.f != cudaChannelFormatKindFloat || format.x > 8),
          "a texel has 1, 2 or 4 equal channels of 8, 16 or 32 bits", cudaErrorInvalidChannelDescriptor);
  return (format.x + format.y + format.z + format.w) / 8;
}

void copy_3d(const cudaMemcpy3DParms& job, Stream stream) {
  require((job.srcArray == nullptr) != (job.srcPtr.ptr == nullptr) &&
              (job.dstArray == nullptr) != (job.dstPtr.ptr == nullptr),
          "each side needs an array or a pointer, and not both");
  cudaArray_const_t array = job.srcArray != nullptr ? job.srcArray : job.dstArray;
  const uint64_t unit = array != nullptr ? texel_bytes(array_at(array).format) : 1;
  const cudaExtent extent{job.extent.width * unit, job.extent.height, job.extent.depth};
  const auto side = [&](cudaArray_const_t handle, const cudaPitchedPtr& linear, cudaPos at) -> Box {
    if (handle != nullptr) return box_in(handle, {at.x * unit, at.y, at.z}, extent);
    return {static_cast<uint8_t*>(linear.ptr) + (at.z * linear.ysize + at.y) * linear.pitch + at.x, linear.pitch,
            linear.pitch * linear.ysize};
  };
  copy(side(job.dstArray, job.dstPtr, job.dstPos), side(job.srcArray, job.srcPtr, job.srcPos), extent, job.kind,
       stream);
}

}  // namespace warplens::runtime

using namespace warplens;
using namespace warplens::runtime;

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width, size_t height,
                            unsigned flags) {
  return call(__func__, [&] { out(array) = make_array(out(format), {width, height, 0}, flags); });
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format, cudaExtent extent,
                              unsigned flags) {
  return call(__func__, [&] { out(array) = make_array(out(format), extent, flags); });
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  return call(__func__, [&] {
    if (array == nullptr) return;
    release(array_at(array).texels, MemoryKind::kArray);
    lasting<Arrays>().erase(array);
  });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array) {
  return call(__func__, [&] { out(format) = array_at(array).format; });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags, cudaArray_t array) {
  return call(__func__, [&] {
    const cudaArray& found = array_at(array);
    if (format != nullptr) *format = found.format;
    if (extent != nullptr) *extent = found.extent;
    if (flags != nullptr) *flags = found.flags;
  });
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return call(__func__, [&] { copy(box_in(to, {x, y, 0}, {}), {from}, {bytes, 1, 1}, kind, std::nullopt); });
}

cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                                cudaMemcpyKind kind) {
  return call(__func__, [&] { copy({to}, box_in(from, {x, y, 0}, {}), {bytes, 1, 1}, kind, std::nullopt); });
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width,
                                size_t height, cudaMemcpyKind kind) {
  const cudaExtent extent{width, height, 1};
  return call(__func__, [&] { copy(box_in(to, {x, y, 0}, extent), {from, pitch}, extent, kind, std::nullopt); });
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width,
                                     size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  const cudaExtent extent{width, height, 1};
  return call(__func__, [&] { copy(box_in(to, {x, y, 0}, extent), {from, pitch}, extent, kind, stream); });
}

cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width,
                                  size_t height, cudaMemcpyKind kind) {
  const cudaExtent extent{width, height, 1};
  return call(__func__, [&] { copy({to, pitch}, box_in(from, {x, y, 0}, extent), extent, kind, std::nullopt); });
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width,
                                       size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  const cudaExtent extent{width, height, 1};
  return call(__func__, [&] { copy({to, pitch}, box_in(from, {x, y, 0}, extent), extent, kind, stream); });
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* job) {
  return call(__func__, [&] { copy_3d(out(job), std::nullopt); });
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* job, cudaStream_t stream) {
  return call(__func__, [&] { copy_3d(out(job), stream); });
}
