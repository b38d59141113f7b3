// Stands in for PyTorch's numbers of 16 bits. They are worked with as floats, and rounded again where both sides are
// such.
#ifndef WARPLENS_TENSOR_HALVES
#define WARPLENS_TENSOR_HALVES

#define WL_METHOD __device__ __forceinline__

// The templates keep mixed operands from converting to `Name`, so that they are left to the operators of floats.
#define WL_ARITHMETIC(Name, op)                                      \
  template <Exactly<Name> T>                                         \
  WL_METHOD Name operator op(T a, T b) {                             \
    return float(a) op float(b);                                     \
  }                                                                  \
  template <Exactly<Name> T>                                         \
  WL_METHOD Name& operator op## = (T & a, const decltype(T(a))& b) { \
    return a = a op b;                                               \
  }
#define WL_COMPARISON(Name, op)          \
  template <Exactly<Name> T>             \
  WL_METHOD bool operator op(T a, T b) { \
    return float(a) op float(b);         \
  }
#define WL_NUMBER(Name, Native)                            \
  struct Name {                                            \
    Native x;                                              \
                                                           \
    Name() = default;                                      \
    WL_METHOD Name(float value) : x(value) {}              \
    WL_METHOD Name(const Native& value) : x(value) {}      \
    WL_METHOD operator float() const { return float(x); }  \
    WL_METHOD operator Native() const { return x; }        \
    WL_METHOD Name operator-() const { return -float(x); } \
  };                                                       \
  WL_ARITHMETIC(Name, +)                                   \
  WL_ARITHMETIC(Name, -)                                   \
  WL_ARITHMETIC(Name, *)                                   \
  WL_ARITHMETIC(Name, /)                                   \
  WL_COMPARISON(Name, <)                                   \
  WL_COMPARISON(Name, >)                                   \
  WL_COMPARISON(Name, <=)                                  \
  WL_COMPARISON(Name, >=)                                  \
  WL_COMPARISON(Name, ==)                                  \
  WL_COMPARISON(Name, !=)

namespace c10 {

template <class A, class B>
constexpr bool is_exactly = false;
template <class A>
constexpr bool is_exactly<A, A> = true;
template <class A, class B>
concept Exactly = is_exactly<A, B>;

WL_NUMBER(Half, __half)
WL_NUMBER(BFloat16, __nv_bfloat16)

}  // namespace c10

namespace at {
using c10::BFloat16;
using c10::Half;
}  // namespace at

namespace torch {
using namespace at;
}

#undef WL_NUMBER
#undef WL_COMPARISON
#undef WL_ARITHMETIC
#undef WL_METHOD
#endif
