// Stands in for the types as which OpenCV passes a GpuMat to a kernel. Its step counts bytes.
#ifndef WARPLENS_IMAGE_POINTERS
#define WARPLENS_IMAGE_POINTERS

#define WL_METHOD __device__ __forceinline__

namespace cv::cuda {

template <class T>
struct PtrStep {
  using elem_type = T;

  T* data;
  size_t step;

  WL_METHOD T* ptr(int y = 0) const { return (T*)((char*)data + y * step); }
  WL_METHOD T& operator()(int y, int x) const { return ptr(y)[x]; }
  WL_METHOD operator T*() const { return data; }
  WL_METHOD size_t elemSize() const { return sizeof(T); }
};

template <class T>
struct PtrStepSz : PtrStep<T> {
  int cols, rows;
};

using PtrStepb = PtrStep<unsigned char>;
using PtrStepi = PtrStep<int>;
using PtrStepf = PtrStep<float>;
using PtrStepSzb = PtrStepSz<unsigned char>;
using PtrStepSzi = PtrStepSz<int>;
using PtrStepSzf = PtrStepSz<float>;

}  // namespace cv::cuda

namespace cv {
namespace gpu = cuda;  // its name in OpenCV 2
}

#undef WL_METHOD
#endif
