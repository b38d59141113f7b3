#include "cuda/source/foreign_names.h"

#include <fmt/format.h>

#include <algorithm>

#include "cuda/source/prelude_tables.h"

namespace warplens::source {
namespace {

using tables::Provider;
using tables::provider_of;

// From <windows.h>, where a long has 32 bits.
constexpr Provider kMicrosoftTypes[] = {
    {"BYTE UCHAR UINT8", "unsigned char"},
    {"WORD USHORT UINT16", "unsigned short"},
    {"DWORD UINT ULONG UINT32 COLORREF", "unsigned int"},
    {"BOOL LONG INT32", "int"},
    {"LONGLONG INT64", "long long"},
    {"ULONGLONG UINT64 DWORD64", "unsigned long long"},
};

constexpr Provider kMicrosoftDefinitions[] = {
    {"TRUE", "constexpr int TRUE = 1;"},
    {"FALSE", "constexpr int FALSE = 0;"},
    {"__min", "#define __min(a, b) ((a) < (b) ? (a) : (b))"},
    {"__max", "#define __max(a, b) ((a) > (b) ? (a) : (b))"},
    {"_countof", "#define _countof(array) (sizeof(array) / sizeof((array)[0]))"},
    {"__forceinline", "#define __forceinline __forceinline__"},
    {"__int8", "#define __int8 char"},
    {"__int16", "#define __int16 short"},
    {"__int32", "#define __int32 int"},
    {"__int64", "#define __int64 long long"},
};

struct Dropped {
  std::string_view name;
  std::string_view today;
  std::string_view text;    // within the name's namespace. With none, the name is an alias of today's
  std::string_view header;  // that the text needs
};

constexpr Dropped kDropped[] = {
    {"saturate", "__saturatef", "__device__ inline float saturate(float a) { return __saturatef(a); }"},
    {"int_as_float", "__int_as_float", "__device__ inline float int_as_float(int a) { return __int_as_float(a); }"},
    {"float_as_int", "__float_as_int", "__device__ inline int float_as_int(float a) { return __float_as_int(a); }"},
    {"mul24", "__mul24", "__device__ inline int mul24(int a, int b) { return __mul24(a, b); }"},
    {"umul24", "__umul24", "__device__ inline unsigned umul24(unsigned a, unsigned b) { return __umul24(a, b); }"},
    {"CUB_MIN", "cuda::std::min", "#define CUB_MIN(a, b) ((b) < (a) ? (b) : (a))"},
    {"CUB_MAX", "cuda::std::max", "#define CUB_MAX(a, b) ((a) < (b) ? (b) : (a))"},
    {"cub::Sum", "cuda::std::plus<>", "", "cuda/std/functional"},
    {"cub::Difference", "cuda::std::minus<>", "", "cuda/std/functional"},
    {"cub::Division", "cuda::std::divides<>", "", "cuda/std/functional"},
    {"cub::Equality", "cuda::std::equal_to<>", "", "cuda/std/functional"},
    {"cub::Inequality", "cuda::std::not_equal_to<>", "", "cuda/std/functional"},
    {"cub::Max", "cuda::maximum<>", "", "cuda/functional"},
    {"cub::Min", "cuda::minimum<>", "", "cuda/functional"},
    {"cub::CTA_SYNC", "__syncthreads", "#define CTA_SYNC __syncthreads\nusing ::__syncthreads;"},
    {"cub::WARP_SYNC", "__syncwarp", "#define WARP_SYNC __syncwarp\nusing ::__syncwarp;"},
    {"cub::LaneId", "cuda::ptx::get_sreg_laneid",
     R"(__device__ inline unsigned LaneId() { unsigned id; asm("mov.u32 %0, %%laneid;" : "=r"(id)); return id; })"},
    {"cub::DivideAndRoundUp", "cuda::ceil_div",
     "template <class A, class B>\n"
     "constexpr __host__ __device__ A DivideAndRoundUp(A a, B b) { return A(a / b + (a % b != 0)); }"},
    {"cub::CountingInputIterator", "thrust::counting_iterator",
     "template <class T, class...> using CountingInputIterator = ::thrust::counting_iterator<T>;",
     "thrust/iterator/counting_iterator.h"},
    {"cub::ConstantInputIterator", "thrust::constant_iterator",
     "template <class T, class...> using ConstantInputIterator = ::thrust::constant_iterator<T>;",
     "thrust/iterator/constant_iterator.h"},
    {"cub::TransformInputIterator", "thrust::transform_iterator",
     "template <class T, class Function, class Input, class...>\n"
     "using TransformInputIterator = ::thrust::transform_iterator<Function, Input, T, T>;",
     "thrust/iterator/transform_iterator.h"},
    {"thrust::identity", "cuda::std::identity",
     "template <class T = void> struct identity {\n"
     "  __host__ __device__ T operator()(const T& a) const { return a; }\n};\n"
     "template <> struct identity<void> : ::cuda::std::identity {};",
     "cuda/std/functional"},
    {"thrust::unary_function", "the function object without it",
     "template <class A, class R> struct unary_function { using argument_type = A; using result_type = R; };"},
    {"thrust::binary_function", "the function object without it",
     "template <class A, class B, class R> struct binary_function {\n"
     "  using first_argument_type = A; using second_argument_type = B; using result_type = R;\n};"},
};

std::string definition_of(const Dropped& dropped) {
  const size_t colons = dropped.name.find("::");
  if (colons == std::string_view::npos) return std::string(dropped.text);
  const std::string alias = fmt::format("using {} = ::{};", dropped.name.substr(colons + 2), dropped.today);
  return fmt::format("{}namespace {} {{\n{}\n}}",
                     dropped.header.empty() ? "" : fmt::format("#include <{}>\n", dropped.header),
                     dropped.name.substr(0, colons), dropped.text.empty() ? alias : dropped.text);
}

}  // namespace

std::optional<ForeignName> foreign_name(std::string_view name) {
  const auto of_microsoft = [&](std::string definition) {
    return ForeignName{std::move(definition), fmt::format("{} is Microsoft's, and other compilers lack it.", name)};
  };
  if (const Provider* type = provider_of(kMicrosoftTypes, name))
    return of_microsoft(fmt::format("typedef {} {};", type->text, name));
  if (const Provider* other = provider_of(kMicrosoftDefinitions, name)) return of_microsoft(std::string(other->text));
  const auto* dropped = std::ranges::find(kDropped, name, &Dropped::name);
  if (dropped == std::end(kDropped)) return std::nullopt;
  return ForeignName{definition_of(*dropped), fmt::format("{} is gone from CUDA. Write {}.", name, dropped->today)};
}

}  // namespace warplens::source
