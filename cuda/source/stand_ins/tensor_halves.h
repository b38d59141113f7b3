// Stands in for PyTorch's numbers of 16 bits. They are worked with as floats, and rounded again where the other
// side is such a number too, or an integer.
#ifndef WARPLENS_TENSOR_HALVES
#define WARPLENS_TENSOR_HALVES

#define WL_METHOD __device__ __forceinline__

// The templates keep floats from converting to `Name`, so that they are left to their own operators.
#define WL_ARITHMETIC(Name, op)                                      \
  template <class A, class B>                                        \
    requires Rounded<Name, A, B>                                     \
  WL_METHOD Name operator op(A a, B b) {                             \
    return float(Name(a)) op float(Name(b));                         \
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
#define WL_NUMBER(Name, Native)                                                                   \
  struct Name {                                                                                   \
    union {                                                                                       \
      Native value;                                                                               \
      unsigned short x;                                                                           \
    };                                                                                            \
                                                                                                  \
    Name() = default;                                                                             \
    WL_METHOD Name(float number) : value(number) {}                                               \
    WL_METHOD Name(const Native& number) : value(number) {}                                       \
    WL_METHOD operator float() const { return float(value); }                                     \
    WL_METHOD operator Native() const { return value; }                                           \
    WL_METHOD Name operator-() const { return -float(value); }                                    \
  };                                                                                              \
  WL_METHOD Name atomicAdd(Name* sum, Name term) { return ::atomicAdd(&sum->value, term.value); } \
  WL_ARITHMETIC(Name, +)                                                                          \
  WL_ARITHMETIC(Name, -)                                                                          \
  WL_ARITHMETIC(Name, *)                                                                          \
  WL_ARITHMETIC(Name, /)                                                                          \
  WL_COMPARISON(Name, <)                                                                          \
  WL_COMPARISON(Name, >)                                                                          \
  WL_COMPARISON(Name, <=)                                                                         \
  WL_COMPARISON(Name, >=)                                                                         \
  WL_COMPARISON(Name, ==)                                                                         \
  WL_COMPARISON(Name, !=)

namespace c10 {

template <class A, class B>
constexpr bool is_exactly = false;
template <class A>
constexpr bool is_exactly<A, A> = true;
template <class A, class B>
concept Exactly = is_exactly<A, B>;
template <class T>
concept Whole = Exactly<T, int> || Exactly<T, long> || Exactly<T, long long>;
template <class Name, class A, class B>
concept Rounded = (Exactly<A, Name> && (Exactly<B, Name> || Whole<B>)) || (Whole<A> && Exactly<B, Name>);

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
