#pragma once

// What the stand-ins for cuBLAS, cuFFT and cuRAND share. They work on the host, so nothing of theirs is traced.

#include "cuda/runtime/memory.h"

namespace warplens::runtime {

// The body of one of their functions. A failure is noted and returned, but is not the runtime's last error.
cudaError_t library_call(const char* function, const std::function<void()>& body);

// As place_of, and throws for memory that a kernel could not reach.
uint8_t* device_bytes(const void* pointer, uint64_t bytes, const std::string& role);

// Notes that the call has written these bytes.
void note_result(const void* pointer, uint64_t bytes, cudaStream_t stream);

}  // namespace warplens::runtime
