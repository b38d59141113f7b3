#include "cuda/source/child_launches.h"

namespace warplens::source {
namespace {

// Of the kernel before the <<< at `bracket`, with its namespace and template arguments.
size_t start_of_name(TokenSpan tokens, size_t bracket) {
  size_t begin = bracket;
  if (is_one_of(text_at(tokens, begin - 1), {">", ">>"})) {
    while (begin > 0 && !is_one_of(tokens[begin - 1].text, {";", "{", "}"}) &&
           (tokens[begin] != "<" || closing(tokens, begin) != bracket - 1))
      --begin;
  }
  while (begin > 0 && tokens[begin - 1].is_word()) {
    if (text_at(tokens, --begin - 1) != "::") break;
    --begin;
    if (is_one_of(text_at(tokens, begin - 1), {"else", "do"})) break;
  }
  return begin;
}

}  // namespace

// Copies and fills are queued in a stream, as launches are, so they are left out too.
const char* const kDeviceRuntime = R"(
struct __warplens_launch {
  template <class... A> __device__ void operator()(A...) const {}
};
template <class... A> __device__ __warplens_launch __warplens_skip_launch(dim3, dim3, A...) { return {}; }
template <class... A> __device__ cudaError_t __warplens_succeed(A...) { return cudaSuccess; }
template <class T> __device__ cudaError_t __warplens_malloc(T** place, size_t bytes) {
  return (*place = (T*)malloc(bytes)) != nullptr ? cudaSuccess : cudaErrorMemoryAllocation;
}
#define cudaMalloc __warplens_malloc
#define cudaFree __warplens_succeed
#define cudaDeviceSynchronize __warplens_succeed
#define cudaThreadSynchronize __warplens_succeed
#define cudaGetLastError __warplens_succeed
#define cudaPeekAtLastError __warplens_succeed
#define cudaStreamCreateWithFlags(stream, flags) (*(stream) = 0, cudaSuccess)
#define cudaEventCreateWithFlags(event, flags) (*(event) = 0, cudaSuccess)
#define cudaStreamDestroy __warplens_succeed
#define cudaStreamWaitEvent __warplens_succeed
#define cudaEventRecord __warplens_succeed
#define cudaEventDestroy __warplens_succeed
#define cudaMemcpyAsync __warplens_succeed
#define cudaMemsetAsync __warplens_succeed
#define cudaGetErrorString(error) ((error) == cudaSuccess ? "no error" : "out of memory")
)";

std::map<size_t, std::string_view> without_launches(TokenSpan tokens, Range range) {
  std::map<size_t, std::string_view> texts;
  for (size_t at = range.begin; at < range.end; ++at) {
    if (tokens[at] != "<<<") continue;
    const size_t name = start_of_name(tokens, at);
    for (size_t i = name; i < at; ++i) texts[i] = i == name ? kSkippedLaunch : "";
    texts[at] = "(";
    while (at < range.end && tokens[at] != ">>>") ++at;
    texts[at] = ")";
  }
  return texts;
}

}  // namespace warplens::source
