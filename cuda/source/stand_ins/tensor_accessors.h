// Stands in for PyTorch's packed tensor accessors, of up to five dimensions. The tensor is contiguous, so the strides
// follow from the sizes, and the members are named for the sliders that they become.
#ifndef WARPLENS_TENSOR_ACCESSORS
#define WARPLENS_TENSOR_ACCESSORS

#define WL_METHOD __device__ __forceinline__

namespace at {

template <class T>
struct DefaultPtrTraits {};
template <class T>
struct RestrictPtrTraits {};

template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = long>
struct GenericPackedTensorAccessor;

template <class T, template <class> class Traits, class Index>
struct GenericPackedTensorAccessor<T, 1, Traits, Index> {
  T* values;
  Index n;

  WL_METHOD T& operator[](Index i) const { return values[i]; }
  WL_METHOD Index size(Index) const { return n; }
  WL_METHOD Index stride(Index) const { return 1; }
  WL_METHOD T* data() const { return values; }
};

// `step` is the product of the sizes after the first, which follow it.
#define WL_ACCESSOR(N, first, step, ...)                                                       \
  template <class T, template <class> class Traits, class Index>                               \
  struct GenericPackedTensorAccessor<T, N, Traits, Index> {                                    \
    T* values;                                                                                 \
    Index first, __VA_ARGS__;                                                                  \
                                                                                               \
    WL_METHOD GenericPackedTensorAccessor<T, N - 1, Traits, Index> operator[](Index i) const { \
      return {values + i * step, __VA_ARGS__};                                                 \
    }                                                                                          \
    WL_METHOD Index size(Index i) const { return i == 0 ? first : (*this)[0].size(i - 1); }    \
    WL_METHOD Index stride(Index i) const { return i == 0 ? step : (*this)[0].stride(i - 1); } \
    WL_METHOD T* data() const { return values; }                                               \
  };
WL_ACCESSOR(2, rows, cols, cols)
WL_ACCESSOR(3, depth, rows* cols, rows, cols)
WL_ACCESSOR(4, batch, depth * rows * cols, depth, rows, cols)
WL_ACCESSOR(5, batches, batch * depth * rows * cols, batch, depth, rows, cols)

template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = long>
using PackedTensorAccessor = GenericPackedTensorAccessor<T, N, Traits, Index>;
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor32 = GenericPackedTensorAccessor<T, N, Traits, int>;
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor64 = GenericPackedTensorAccessor<T, N, Traits, long>;

}  // namespace at

namespace torch {
using namespace at;
}

#undef WL_ACCESSOR
#undef WL_METHOD
#endif
