#pragma once

// What every function of the runtime shares: the line to the device, and errors as CUDA reports them.

#include <cuda_runtime_api.h>

#include <chrono>
#include <functional>
#include <mutex>
#include <string>

#include "cuda/runtime/wire.h"

namespace warplens::runtime {

// Thrown inside a call, which then returns the code.
struct Failure {
  cudaError_t code;
  std::string cause;
};

void require(bool condition, const char* cause, cudaError_t code = cudaErrorInvalidValue);

// Where a function is to put its result.
template <class T>
T& out(T* pointer) {
  require(pointer != nullptr, "a pointer that it needs is null");
  return *pointer;
}

struct Context {
  std::recursive_mutex mutex;
  int socket = -1;
  int memory = -1;
  uint8_t* base = nullptr;      // the memory file as the program sees it, with the device's zone closed
  uint8_t* contents = nullptr;  // the same, all open
  wire::Device device;
  std::string toolkit_runtime;

  const char* function = "";          // that the program has called
  cudaError_t pending = cudaSuccess;  // a kernel's, until the host waits for it
  cudaError_t sticky = cudaSuccess;   // the same from then on: it fails every call
  std::string output;                 // printed by kernels, until the host waits
  std::string error_output;
  bool is_busy = false;  // a launch has written what the host can read, and it has not waited
  std::chrono::steady_clock::time_point last_launch;  // when it ended
};

// The function of the runtime that this thread is in, if any.
inline thread_local const char* running_function = "";

// Connects on first use. It is never destroyed, since programs free memory in their destructors.
Context& context();

// A runtime that outlives the program's own static objects keeps its tables with this.
template <class T>
T& lasting() {
  static T& value = *new T;
  return value;
}

// The body of a function of the runtime. Only a query is answered after a kernel has failed.
cudaError_t call(const char* function, const std::function<void()>& body);
cudaError_t query(const char* function, const std::function<void()>& body);

// Where the host has waited for some work: kernels' output appears, and their error is thrown.
void take_results();

// For all of it.
void wait_for_device();

void note(const wire::Step& step);
void note_failure(const std::string& words);  // of the function that the program has called
void notice(std::string_view sentence);
wire::Message await_answer();

template <class Head>
wire::Message ask(wire::Kind kind, const Head& head, std::string_view tail = {}) {
  wire::send(context().socket, kind, head, tail);
  return await_answer();
}

// Of a stream that is to do some work now. Throws for one that does not exist, or that a capture holds up.
uint32_t stream_number(cudaStream_t stream);

// Whether the default stream waits for it. Throws for one that does not exist.
bool is_blocking(cudaStream_t stream);

// Lower numbers go first.
inline constexpr int kLeastPriority = 0, kGreatestPriority = -5;

// Throws for any device but the one.
void check_device(int device);

// The parts of cudaDeviceReset.
void free_all_memory();
void destroy_all_streams();

}  // namespace warplens::runtime
