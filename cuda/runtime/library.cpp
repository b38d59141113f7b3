#include "cuda/runtime/library.h"

#include <stdexcept>

namespace warplens::runtime {

cudaError_t library_call(const char* function, const std::function<void()>& body) {
  cudaError_t code = cudaSuccess;
  query(function, [&] {
    try {
      require(context().sticky == cudaSuccess, "", context().sticky);
      body();
    } catch (const std::bad_alloc&) {
      code = cudaErrorMemoryAllocation;
    } catch (const std::length_error&) {
      code = cudaErrorMemoryAllocation;
    } catch (const Failure& failure) {
      code = failure.code;
      if (!failure.cause.empty()) note_failure("an error: " + failure.cause);
    }
  });
  return code;
}

uint8_t* device_bytes(const void* pointer, uint64_t bytes, const std::string& role) {
  const Place place = place_of(pointer, bytes, role);
  if (place.allocation == nullptr) throw Failure{cudaErrorIllegalAddress, "the " + role + " is in host memory"};
  return place.bytes;
}

void note_result(const void* pointer, uint64_t bytes, cudaStream_t stream) {
  note({ProgramStep::Kind::kLibrary, stream_number(stream), reinterpret_cast<uint64_t>(pointer), bytes, bytes});
}

}  // namespace warplens::runtime
