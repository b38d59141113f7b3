#pragma once

// What the prelude can provide, by the names that call for it.

#include <algorithm>
#include <span>
#include <string_view>

namespace warplens::source::tables {

// In these tables a list of names is separated by spaces, and a name that ends in * stands for all that begin so.
struct Provider {
  std::string_view names;
  std::string_view text;
};

inline bool lists(std::string_view names, std::string_view word) {
  while (!names.empty()) {
    const std::string_view name = names.substr(0, names.find(' '));
    if (name.ends_with('*') ? word.starts_with(name.substr(0, name.size() - 1)) : word == name) return true;
    names.remove_prefix(std::min(name.size() + 1, names.size()));
  }
  return false;
}

inline const Provider* provider_of(std::span<const Provider> table, std::string_view word) {
  const auto found = std::ranges::find_if(table, [&](const Provider& entry) { return lists(entry.names, word); });
  return found == table.end() ? nullptr : &*found;
}

inline constexpr Provider kTypes[] = {
    {"_Bool", "bool"},
    {"int8_t int_least8_t int_fast8_t __int8_t", "signed char"},
    {"uint8_t uint_least8_t uint_fast8_t u_char uchar u_int8_t __uint8_t Npp8u GLubyte", "unsigned char"},
    {"int16_t int_least16_t __int16_t Npp16s", "short"},
    {"uint16_t uint_least16_t ushort u_short u_int16_t __uint16_t Npp16u", "unsigned short"},
    {"int32_t int_least32_t __int32_t Npp32s GLint GLsizei cufftHandle", "int"},
    {"uint32_t uint_least32_t uint u_int u_int32_t __uint32_t Npp32u GLuint GLenum", "unsigned int"},
    {"int64_t int_least64_t int_fast16_t int_fast32_t int_fast64_t intmax_t intptr_t __int64_t", "long long"},
    {"uint64_t uint_least64_t uint_fast16_t uint_fast32_t uint_fast64_t uintmax_t uintptr_t u_int64_t __uint64_t",
     "unsigned long long"},
    {"ssize_t time_t off_t", "long"},
    {"ulong u_long", "unsigned long"},
    {"float_t cufftReal Npp32f GLfloat", "float"},
    {"double_t cufftDoubleReal Npp64f GLdouble", "double"},
    {"cufftComplex", "float2"},
    {"cufftDoubleComplex", "double2"},
    // A class that kernels use may hold these for the host's sake.
    {"FILE", "struct _IO_FILE"},
    {"cublasHandle_t cudnnHandle_t cusparseHandle_t cusolverDnHandle_t curandGenerator_t CUstream CUevent", "void*"},
    {"CUtexObject CUsurfObject CUdeviceptr", "unsigned long long"},
};

inline constexpr Provider kMacros[] = {
    {"__CHAR_BIT__ CHAR_BIT", "8"},
    {"CHAR_MIN SCHAR_MIN INT8_MIN", "(-128)"},
    {"CHAR_MAX SCHAR_MAX INT8_MAX", "127"},
    {"UCHAR_MAX UINT8_MAX", "255"},
    {"SHRT_MIN INT16_MIN", "(-32768)"},
    {"SHRT_MAX INT16_MAX", "32767"},
    {"USHRT_MAX UINT16_MAX", "65535"},
    {"INT_MIN INT32_MIN", "(-2147483647 - 1)"},
    {"__INT_MAX__ __INT32_MAX__ INT_MAX INT32_MAX RAND_MAX", "2147483647"},
    {"__UINT32_MAX__ UINT_MAX UINT32_MAX", "4294967295U"},
    {"LONG_MIN", "(-9223372036854775807L - 1)"},
    {"__LONG_MAX__ LONG_MAX PTRDIFF_MAX SSIZE_MAX", "9223372036854775807L"},
    {"ULONG_MAX SIZE_MAX UINTPTR_MAX", "18446744073709551615UL"},
    {"LLONG_MIN LONG_LONG_MIN INT64_MIN", "(-9223372036854775807LL - 1)"},
    {"__LONG_LONG_MAX__ __INT64_MAX__ LLONG_MAX LONG_LONG_MAX INT64_MAX INTMAX_MAX INTPTR_MAX",
     "9223372036854775807LL"},
    {"ULLONG_MAX ULONG_LONG_MAX UINT64_MAX UINTMAX_MAX", "18446744073709551615ULL"},
    {"__FLT_MIN__ FLT_MIN", "0x1p-126f"},
    {"__FLT_MAX__ FLT_MAX MAXFLOAT", "0x1.fffffep127f"},
    {"__FLT_EPSILON__ FLT_EPSILON", "0x1p-23f"},
    {"__DBL_MIN__ DBL_MIN", "0x1p-1022"},
    {"__DBL_MAX__ DBL_MAX", "0x1.fffffffffffffp1023"},
    {"__DBL_EPSILON__ DBL_EPSILON", "0x1p-52"},
    {"FLT_TRUE_MIN", "0x1p-149f"},
    {"DBL_TRUE_MIN", "0x1p-1074"},
    {"FLT_RADIX", "2"},
    {"FLT_DIG", "6"},
    {"FLT_MANT_DIG", "24"},
    {"FLT_MIN_EXP", "(-125)"},
    {"FLT_MAX_EXP", "128"},
    {"DBL_DIG", "15"},
    {"DBL_MANT_DIG", "53"},
    {"DBL_MIN_EXP", "(-1021)"},
    {"DBL_MAX_EXP", "1024"},
    {"INFINITY HUGE_VALF", "__builtin_bit_cast(float, 0x7f800000)"},
    {"HUGE_VAL", "__builtin_bit_cast(double, 0x7ff0000000000000)"},
    {"NAN", "__builtin_bit_cast(float, 0x7fc00000)"},
    {"M_E", "2.71828182845904523536"},
    {"M_LOG2E", "1.44269504088896340736"},
    {"M_LOG10E", "0.43429448190325182765"},
    {"M_LN2", "0.69314718055994530942"},
    {"M_LN10", "2.30258509299404568402"},
    {"M_PI M_PIl", "3.14159265358979323846"},
    {"M_PI_2", "1.57079632679489661923"},
    {"M_PI_4", "0.78539816339744830962"},
    {"M_1_PI", "0.31830988618379067154"},
    {"M_2_PI", "0.63661977236758134308"},
    {"M_2_SQRTPI", "1.12837916709551257390"},
    {"M_SQRT2", "1.41421356237309504880"},
    {"M_SQRT1_2", "0.70710678118654752440"},
    {"EXIT_SUCCESS", "0"},
    {"EXIT_FAILURE", "1"},
    {"EOF", "(-1)"},
    {"CLOCKS_PER_SEC", "1000000L"},
    {"PRId8 PRId16 PRId32 PRIi32", "\"d\""},
    {"PRIu8 PRIu16 PRIu32", "\"u\""},
    {"PRIx8 PRIx16 PRIx32", "\"x\""},
    {"PRId64 PRIi64", "\"lld\""},
    {"PRIx64", "\"llx\""},
    {"PRIu64", "\"llu\""},
    {"INT8_C INT16_C INT32_C UINT8_C UINT16_C", "int"},
    {"__builtin_popcount", "__popc"},
    {"__builtin_popcountll", "__popcll"},
    {"__builtin_clz", "__clz"},
    {"__builtin_clzll", "__clzll"},
    {"__builtin_ffs", "__ffs"},
    {"__builtin_abs", "abs"},
    {"__builtin_fabsf", "fabsf"},
    {"__builtin_sqrtf", "sqrtf"},
    {"__builtin_memcpy", "memcpy"},
    {"__builtin_memset", "memset"},
    {"__restrict", "__restrict__"},
};

// The headers after which a condition sees one of kMacros. With none, nvcc always includes it.
inline constexpr Provider kMacroHeaders[] = {
    {"M_* INFINITY NAN HUGE_VAL* MAXFLOAT CHAR_* SCHAR_* UCHAR_MAX SHRT_* USHRT_MAX INT_M* UINT_MAX LONG_* ULONG_* "
     "LLONG_* ULLONG_MAX SSIZE_MAX RAND_MAX __CHAR_BIT__ __INT* __UINT* __LONG* __FLT_* __DBL_*",
     ""},
    {"FLT_* DBL_*", "float.h cfloat"},
    {"INT* UINT* SIZE_MAX PTRDIFF_MAX", "stdint.h cstdint inttypes.h cinttypes"}};

inline constexpr Provider kDefinitions[] = {
    {"offsetof", "#define offsetof(type, member) ((size_t)&((type*)0)->member)"},
    {"typeof __typeof __typeof__",
     "template <class T> struct __unreferenced { using type = T; };\n"
     "template <class T> struct __unreferenced<T&> { using type = T; };\n"
     "#define typeof(...) typename __unreferenced<decltype((__VA_ARGS__))>::type\n"
     "#define __typeof typeof\n#define __typeof__ typeof"},
    {"__builtin_inff", "#define __builtin_inff() __builtin_bit_cast(float, 0x7f800000)"},
    {"__builtin_nanf", "#define __builtin_nanf(tag) __builtin_bit_cast(float, 0x7fc00000)"},
    {"__builtin_huge_valf", "#define __builtin_huge_valf() __builtin_bit_cast(float, 0x7f800000)"},
    // PyTorch's and Caffe's headers have these.
    {"gpuAtomicAdd", "#define gpuAtomicAdd atomicAdd"},
    {"C10_WARP_SIZE", "#define C10_WARP_SIZE 32"},
    {"CUDA_KERNEL_LOOP",
     "#define CUDA_KERNEL_LOOP(index, end) \\\n"
     "  for (int index = threadIdx.x + blockDim.x * blockIdx.x; index < (end); index += gridDim.x * blockDim.x)"},
    // A launch is traced alone, so there is no other to wait for or to let start.
    {"cudaGridDependencySynchronize", "#define cudaGridDependencySynchronize() ((void)0)"},
    {"cudaTriggerProgrammaticLaunchCompletion", "#define cudaTriggerProgrammaticLaunchCompletion() ((void)0)"},
    // There is one device.
    {"cudaGetDevice", "__device__ inline cudaError_t cudaGetDevice(int* device) { return *device = 0, cudaSuccess; }"},
    {"cudaGetDeviceCount",
     "__device__ inline cudaError_t cudaGetDeviceCount(int* count) { return *count = 1, cudaSuccess; }"},
    {"UINT32_C", "#define UINT32_C(x) x##U"},
    {"INT64_C", "#define INT64_C(x) x##LL"},
    {"UINT64_C", "#define UINT64_C(x) x##ULL"},
};

// The toolkit defines these in files that NVRTC does not read.
inline constexpr Provider kSixteenBitConstants[] = {
    {"CUDART_ZERO_FP16 CUDART_ZERO_BF16", "0"},
    {"CUDART_NEG_ZERO_FP16 CUDART_NEG_ZERO_BF16", "0x8000"},
    {"CUDART_MIN_DENORM_FP16 CUDART_MIN_DENORM_BF16", "1"},
    {"CUDART_NAN_FP16 CUDART_NAN_BF16", "0x7fff"},
    {"CUDART_ONE_FP16", "0x3c00"},
    {"CUDART_ONE_BF16", "0x3f80"},
    {"CUDART_MAX_NORMAL_FP16", "0x7bff"},
    {"CUDART_MAX_NORMAL_BF16", "0x7f7f"},
    {"CUDART_INF_FP16", "0x7c00"},
    {"CUDART_INF_BF16", "0x7f80"},
};

// Headers by the names that call for them, whether the file includes them or gets them through a header that is
// missing.
inline constexpr Provider kHeaders[] = {
    {"half half2 __half* __float2half* __floats2half* __nv_half*", "cuda_fp16.h"},
    {"nv_bfloat* __nv_bfloat* __float2bfloat* __bfloat16*", "cuda_bf16.h"},
    {"__nv_fp8*", "cuda_fp8.h"},
    {"__nv_fp6*", "cuda_fp6.h"},
    {"__nv_fp4*", "cuda_fp4.h"},
    {"nvcuda wmma", "mma.h"},
    {"cooperative_groups", "cooperative_groups.h"},
    {"curand*", "curand_kernel.h"},
    {"cuComplex cuFloatComplex cuDoubleComplex make_cu*", "cuComplex.h"},
    {"CUDART_*", "math_constants.h"},
    {"atomic_ref", "cuda/atomic"},
    {"__pipeline_*", "cuda_pipeline_primitives.h"},
    {"__mbarrier_*", "cuda_awbarrier_primitives.h"},
    {"nvstd", "nvfunctional"},
};

// <cub/cub.cuh> holds host code, so its parts are included one by one.
inline constexpr Provider kCubHeaders[] = {
    {"BlockReduce*", "cub/block/block_reduce.cuh"},
    {"BlockScan*", "cub/block/block_scan.cuh"},
    {"BlockLoad* LoadDirect*", "cub/block/block_load.cuh"},
    {"BlockStore* StoreDirect*", "cub/block/block_store.cuh"},
    {"BlockRadixSort", "cub/block/block_radix_sort.cuh"},
    {"BlockMergeSort", "cub/block/block_merge_sort.cuh"},
    {"BlockHistogram", "cub/block/block_histogram.cuh"},
    {"BlockExchange", "cub/block/block_exchange.cuh"},
    {"BlockDiscontinuity", "cub/block/block_discontinuity.cuh"},
    {"BlockAdjacentDifference", "cub/block/block_adjacent_difference.cuh"},
    {"BlockShuffle", "cub/block/block_shuffle.cuh"},
    {"BlockRadixRank*", "cub/block/block_radix_rank.cuh"},
    {"BlockRunLengthDecode", "cub/block/block_run_length_decode.cuh"},
    {"ArgMax ArgMin", "cub/thread/thread_operators.cuh"},
    {"ThreadLoad", "cub/thread/thread_load.cuh"},
    {"ThreadStore", "cub/thread/thread_store.cuh"},
    {"ThreadReduce", "cub/thread/thread_reduce.cuh"},
    {"LowerBound UpperBound MergePathSearch", "cub/thread/thread_search.cuh"},
    {"CacheModifiedInputIterator", "cub/iterator/cache_modified_input_iterator.cuh"},
    {"CacheModifiedOutputIterator", "cub/iterator/cache_modified_output_iterator.cuh"},
    {"ShuffleUp ShuffleDown ShuffleIndex BFE WarpMask RowMajorTid", "cub/util_ptx.cuh"},
    {"KeyValuePair Log2 PowerOfTwo Uninitialized NullType Traits NumericTraits", "cub/util_type.cuh"},
    {"WarpLoad", "cub/warp/warp_load.cuh"},
    {"WarpStore", "cub/warp/warp_store.cuh"},
    {"WarpExchange", "cub/warp/warp_exchange.cuh"},
    {"WarpMergeSort", "cub/warp/warp_merge_sort.cuh"},
    {"WarpReduce", "cub/warp/warp_reduce.cuh"},
    {"WarpScan", "cub/warp/warp_scan.cuh"},
};

inline constexpr Provider kThrustHeaders[] = {
    {"pair make_pair", "thrust/pair.h"},
    {"tuple make_tuple", "thrust/tuple.h"},
    {"plus minus multiplies divides modulus negate square maximum minimum less greater less_equal greater_equal "
     "equal_to not_equal_to logical_and logical_or logical_not bit_and bit_or bit_xor",
     "thrust/functional.h"},
    {"default_random_engine minstd_rand* ranlux* taus88 linear_congruential_engine uniform_real_distribution "
     "uniform_int_distribution normal_distribution",
     "thrust/random.h"},
};

// Thrust's own header of complex numbers holds host code.
inline constexpr std::string_view kThrustComplex =
    "using cuda::std::complex, cuda::std::abs, cuda::std::arg, cuda::std::norm, cuda::std::conj, "
    "cuda::std::polar, cuda::std::exp, cuda::std::log, cuda::std::pow, cuda::std::sqrt, cuda::std::sin, "
    "cuda::std::cos;\n";

// <cmath> works in double for integers and for a mix of types, as in sqrt(n) and pow(x, 2.0). NVRTC has only the forms
// for float and for double, and finds such a call ambiguous.
inline constexpr Provider kPromotions[] = {
    {"fabs exp exp2 expm1 log log2 log10 log1p logb ilogb sqrt cbrt sin cos tan asin acos atan sinh cosh tanh asinh "
     "acosh atanh erf erfc tgamma lgamma ceil floor trunc round lround llround nearbyint rint lrint llrint isfinite "
     "isinf isnan signbit",
     "template <class A> requires(!__is_class(A) && A(0.5) != 0.5)\n"
     "__device__ auto {0}(A a) {{ return {0}(double(a)); }}"},
    {"pow atan2 fmod remainder fmax fmin fdim hypot copysign nextafter",
     "template <class A, class B> requires(!__is_class(A) && !__is_class(B))\n"
     "__device__ double {0}(A a, B b) {{ return {0}(double(a), double(b)); }}"},
    {"ldexp scalbn",
     "template <class A> requires(!__is_class(A) && A(0.5) != 0.5)\n"
     "__device__ double {0}(A a, int b) {{ return {0}(double(a), b); }}"},
    {"fma",
     "template <class A, class B, class C> requires(!__is_class(A) && !__is_class(B) && !__is_class(C))\n"
     "__device__ double {0}(A a, B b, C c) {{ return {0}(double(a), double(b), double(c)); }}"},
};

inline constexpr std::string_view kConstantRounding = R"(
constexpr __device__ double __constant_floor(double a) { return (long long)a - ((long long)a > a); }
constexpr __device__ double __constant_ceil(double a) { return (long long)a + ((long long)a < a); }
constexpr __device__ float __constant_floorf(float a) { return __constant_floor(a); }
constexpr __device__ float __constant_ceilf(float a) { return __constant_ceil(a); }
template <class T> requires(sizeof(T) == 4 && T(0.5) != 0)
constexpr __device__ T __constant_floor(T a) { return __constant_floorf(a); }
template <class T> requires(sizeof(T) == 4 && T(0.5) != 0)
constexpr __device__ T __constant_ceil(T a) { return __constant_ceilf(a); }
)";

inline constexpr std::string_view kMinMax = R"(
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
)";

inline constexpr std::string_view kAlloca = R"(__device__ __forceinline__ void* alloca(size_t bytes) {
  void* place;
  asm volatile("alloca.u64 %0, %1, 16; cvta.local.u64 %0, %0;" : "=l"(place) : "l"(bytes));
  return place;
})";

// The part of std that is the built-in global function or type of the same name, with or without a last f.
inline constexpr std::string_view kBuiltIns =
    "size_t ptrdiff_t clock printf memcpy memset malloc free abs labs llabs fabs fmod remainder fma fmax fmin fdim exp "
    "exp2 expm1 log log2 log10 log1p pow sqrt cbrt hypot sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh "
    "atanh erf erfc tgamma lgamma ceil floor trunc round lround llround nearbyint rint lrint frexp ldexp modf scalbn "
    "nan logb ilogb llrint nextafter copysign isfinite isinf isnan signbit";

// Thrust 1 swaps variables of two types.
inline constexpr const char* kThrustMixedSwap =
    "template <class A, class B> __device__ void swap(A& a, B& b) { A c = a; a = b; b = c; }\n";

// A class that kernels use may hold these for the host's sake. Each takes this many 8-byte words in libstdc++.
inline constexpr Provider kContainerWords[] = {
    {"vector list", "3"}, {"string function", "4"}, {"set map", "6"},           {"unordered_set unordered_map", "7"},
    {"unique_ptr", "1"},  {"shared_ptr", "2"},      {"deque queue stack", "10"}};

// The commonest parts of std are written out, since libcu++'s <type_traits> takes a second to read.
inline constexpr Provider kStdDefinitions[] = {
    {"atomic", "template <class T> struct atomic { __device__ atomic() = delete; T on_host; };"},
    {"min",
     "template <class T> constexpr __device__ T min(T a, T b) { return b < a ? b : a; }\n"
     "template <class T> constexpr __device__ T min(initializer_list<T> all) {\n"
     "  T a = *all.begin(); for (T b : all) a = b < a ? b : a; return a;\n}"},
    {"max",
     "template <class T> constexpr __device__ T max(T a, T b) { return a < b ? b : a; }\n"
     "template <class T> constexpr __device__ T max(initializer_list<T> all) {\n"
     "  T a = *all.begin(); for (T b : all) a = a < b ? b : a; return a;\n}"},
    {"clamp", "template <class T> constexpr __device__ T clamp(T v, T a, T b) { return v < a ? a : b < v ? b : v; }"},
    {"min_element max_element",
     "template <class P> constexpr __device__ P min_element(P at, P end) {\n"
     "  P best = at; for (; at != end; ++at) if (*at < *best) best = at; return best;\n}\n"
     "template <class P> constexpr __device__ P max_element(P at, P end) {\n"
     "  P best = at; for (; at != end; ++at) if (*best < *at) best = at; return best;\n}"},
    {"swap", "template <class T> constexpr __device__ void swap(T& a, T& b) { T c = a; a = b; b = c; }"},
    {"iterator input_iterator_tag forward_iterator_tag random_access_iterator_tag",
     "struct input_iterator_tag {}; struct forward_iterator_tag {}; struct random_access_iterator_tag {};\n"
     "template <class...> struct iterator {};"},
    {"unary_function binary_function",
     "template <class A, class R> struct unary_function { using argument_type = A; using result_type = R; };\n"
     "template <class A, class B, class R> struct binary_function { using result_type = R; };"},
    {"is_same is_same_v",
     "template <class A, class B> constexpr bool is_same_v = false;\n"
     "template <class A> constexpr bool is_same_v<A, A> = true;\n"
     "template <class A, class B> struct is_same {\n"
     "  static constexpr bool value = is_same_v<A, B>;\n"
     "  constexpr __device__ operator bool() const { return value; }\n"
     "};"},
    {"result_of result_of_t",
     "template <class> struct result_of;\n"
     "template <class F, class... A> struct result_of<F(A...)> { using type = decltype((*(F*)0)(*(A*)0 ...)); };\n"
     "template <class T> using result_of_t = typename result_of<T>::type;"},
    {"conditional conditional_t",
     "template <bool, class A, class B> struct conditional { using type = A; };\n"
     "template <class A, class B> struct conditional<false, A, B> { using type = B; };\n"
     "template <bool C, class A, class B> using conditional_t = typename conditional<C, A, B>::type;"},
    {"enable_if enable_if_t",
     "template <bool, class T = void> struct enable_if {};\n"
     "template <class T> struct enable_if<true, T> { using type = T; };\n"
     "template <bool C, class T = void> using enable_if_t = typename enable_if<C, T>::type;"},
};

inline constexpr Provider kStdHeaders[] = {
    {"numeric_limits", "limits"},
    {"is_* remove_* add_* make_signed* make_unsigned* decay* common_type* underlying_type* integral_constant "
     "bool_constant true_type false_type void_t declval conjunction* disjunction* invoke_result* rank rank_v extent "
     "extent_v alignment_of* aligned_storage*",
     "type_traits"},
    {"integral floating_point same_as convertible_to signed_integral unsigned_integral", "concepts"},
    {"pair make_pair index_sequence make_index_sequence integer_sequence exchange as_const", "utility"},
    {"array", "array"},
    {"tuple make_tuple tie get apply tuple_element_t tuple_size_v", "tuple"},
    {"optional nullopt", "optional"},
    {"size begin end empty data distance next prev advance iterator_traits", "iterator"},
    {"complex real imag conj", "complex"},
    {"span", "span"},
    {"variant", "variant"},
    {"lerp", "cmath"},
    {"ratio", "ratio"},
    {"addressof", "memory"},
    {"gcd lcm", "numeric"},
    {"byte nullptr_t max_align_t", "cstddef"},
    {"bit_cast popcount countl_zero countr_zero has_single_bit bit_ceil bit_width", "bit"},
    {"plus minus multiplies divides modulus negate less greater less_equal greater_equal equal_to not_equal_to bit_and "
     "bit_or bit_xor logical_and logical_or invoke",
     "functional"},
};

}  // namespace warplens::source::tables
