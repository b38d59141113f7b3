#pragma once

// The runtime of a kernel that launches kernels. It only queues them: child_queue.cpp reads the queue afterwards.

// NOLINTBEGIN(bugprone-reserved-identifier): these must not meet a name of the program's
struct alignas(16) __warplens_queued {
  unsigned long long function;
  unsigned long long by_block;
  unsigned grid[3], block[3];
  unsigned shared_bytes;
  unsigned is_tail;
  // The parameters follow.
};

struct alignas(64) __warplens_queue {
  unsigned long long count;         // may be more than there is room for
  alignas(64) unsigned slot_bytes;  // 0 where only one launch is traced, and nothing reads the queue
  alignas(64) unsigned char slots[1 << 20];
};

#ifdef __CUDACC__
__device__ __warplens_queue __warplens_launches;

// The toolkit has defined these names away.
#undef __cudaCDP2GetParameterBufferV2
#undef __cudaCDP2LaunchDeviceV2
#undef __cudaCDP2StreamCreateWithFlags
#undef __cudaCDP2EventCreateWithFlags
#undef __cudaCDP2StreamDestroy
#undef __cudaCDP2StreamWaitEvent
#undef __cudaCDP2EventRecord
#undef __cudaCDP2EventDestroy
#undef __cudaCDP2GetLastError
#undef __cudaCDP2PeekAtLastError
#undef __cudaCDP2Malloc
#undef __cudaCDP2Free
#undef __cudaCDP2GetErrorString
#undef __cudaCDP2GetErrorName

extern "C" {
__device__ void* __cudaCDP2GetParameterBufferV2(void* function, dim3 grid, dim3 block, unsigned shared_bytes) {
  __warplens_queue& queue = __warplens_launches;
  const unsigned size = queue.slot_bytes;
  const unsigned long long at = atomicAdd(&queue.count, 1ULL) * size;
  if (size == 0 || at + size > sizeof queue.slots) return nullptr;
  __warplens_queued* launch = reinterpret_cast<__warplens_queued*>(queue.slots + at);
  *launch = {reinterpret_cast<unsigned long long>(function),
             (1ULL * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x,
             {grid.x, grid.y, grid.z},
             {block.x, block.y, block.z},
             shared_bytes,
             0};
  return launch + 1;
}

__device__ cudaError_t __cudaCDP2LaunchDeviceV2(void* parameters, cudaStream_t stream) {
  if (parameters != nullptr) static_cast<__warplens_queued*>(parameters)[-1].is_tail = stream == cudaStreamTailLaunch;
  return cudaSuccess;
}

// The launches run one after another, so streams and events have nothing to order.
__device__ cudaError_t __cudaCDP2StreamCreateWithFlags(cudaStream_t* stream, unsigned) {
  *stream = cudaStreamFireAndForget;
  return cudaSuccess;
}
__device__ cudaError_t __cudaCDP2EventCreateWithFlags(cudaEvent_t* event, unsigned) {
  *event = nullptr;
  return cudaSuccess;
}
__device__ cudaError_t __cudaCDP2StreamDestroy(cudaStream_t) { return cudaSuccess; }
__device__ cudaError_t __cudaCDP2StreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned) { return cudaSuccess; }
__device__ cudaError_t __cudaCDP2EventRecord(cudaEvent_t, cudaStream_t) { return cudaSuccess; }
__device__ cudaError_t __cudaCDP2EventDestroy(cudaEvent_t) { return cudaSuccess; }
__device__ cudaError_t __cudaCDP2GetLastError() { return cudaSuccess; }
__device__ cudaError_t __cudaCDP2PeekAtLastError() { return cudaSuccess; }

__device__ cudaError_t __cudaCDP2Malloc(void** place, size_t bytes) {
  *place = malloc(bytes);
  return *place != nullptr ? cudaSuccess : cudaErrorMemoryAllocation;
}
__device__ cudaError_t __cudaCDP2Free(void* pointer) {
  free(pointer);
  return cudaSuccess;
}
__device__ const char* __cudaCDP2GetErrorString(cudaError_t error) {
  return error == cudaSuccess ? "no error" : "out of memory";
}
__device__ const char* __cudaCDP2GetErrorName(cudaError_t error) {
  return error == cudaSuccess ? "cudaSuccess" : "cudaErrorMemoryAllocation";
}
}
#endif
// NOLINTEND(bugprone-reserved-identifier)
