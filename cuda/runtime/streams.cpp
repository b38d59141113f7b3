// Streams and events. Work is done when it is asked for, which is one of the orders that streams allow.

#include <algorithm>
#include <chrono>
#include <map>

#include "cuda/runtime/graph.h"
#include "cuda/runtime/order.h"

namespace warplens::runtime {
namespace {

using Clock = std::chrono::steady_clock;

constexpr uintptr_t kFirstHandle = 0x1000;  // above cudaStreamLegacy and cudaStreamPerThread

struct Stream {
  uint32_t number = 0;
  unsigned flags = 0;
  int priority = 0;
};

struct Event {
  unsigned flags = 0;
  std::optional<Clock::time_point> time;
  bool is_captured = false;  // its last record went into a graph, and so marks no moment
};

struct Handles {
  std::map<cudaStream_t, Stream> streams;
  std::map<cudaEvent_t, Event> events;
  uintptr_t next = kFirstHandle;
  uint32_t streams_made = 0;
};

Handles& handles() { return lasting<Handles>(); }

Stream stream_at(cudaStream_t stream) {
  if (stream == nullptr || stream == cudaStreamLegacy || stream == cudaStreamPerThread) return {};
  require(handles().streams.contains(stream), "there is no such stream", cudaErrorInvalidResourceHandle);
  return handles().streams.at(stream);
}

Event& event_at(cudaEvent_t event) {
  require(handles().events.contains(event), "there is no such event. Create it first", cudaErrorInvalidResourceHandle);
  return handles().events.at(event);
}

void note_wait(uint32_t stream) {
  take_results();
  note({ProgramStep::Kind::kWait, stream});
}

// One that the host may ask about.
const Event& passed_event(cudaEvent_t event) {
  const Event& found = event_at(event);
  check_outside_capture(event);
  require(!found.is_captured,
          "the event was last recorded in a capture. Record it again, or with cudaEventRecordExternal");
  return found;
}

}  // namespace

uint32_t stream_number(cudaStream_t stream) {
  check_outside_capture(stream);
  const uint32_t number = stream_at(stream).number;
  order_enter(number, is_blocking(stream));
  return number;
}

bool is_blocking(cudaStream_t stream) { return stream_at(stream).flags != cudaStreamNonBlocking; }

void destroy_all_streams() {
  for (const auto& [handle, stream] : handles().streams) forget_capture(handle);
  handles().streams.clear();
  handles().events.clear();
}

}  // namespace warplens::runtime

using namespace warplens::runtime;

cudaError_t cudaDeviceSynchronize() {
  return call(__func__, [] {
    check_may_wait();
    host_waits_for_all();
    note_wait(0);
  });
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return call("cudaStreamCreate", [&] {
    require(flags == cudaStreamDefault || flags == cudaStreamNonBlocking, "a stream has no such flag");
    out(stream) = reinterpret_cast<cudaStream_t>(handles().next++);
    handles().streams[*stream] = {++handles().streams_made, flags,
                                  std::clamp(priority, kGreatestPriority, kLeastPriority)};
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, 0);
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return cudaStreamCreateWithPriority(stream, 0, 0); }

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return call(__func__, [&] {
    require(handles().streams.erase(stream) == 1, "there is no such stream", cudaErrorInvalidResourceHandle);
    forget_capture(stream);
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return call(__func__, [&] {
    const uint32_t number = stream_number(stream);
    host_waits_for(number);
    note_wait(number);
  });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return call(__func__, [&] {
    host_waits_for(stream_number(stream));
    take_results();
  });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return call(__func__, [&] { out(flags) = stream_at(stream).flags; });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return call(__func__, [&] { out(priority) = stream_at(stream).priority; });
}

// They are hints for caches and schedulers.
cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID /*which*/, const cudaStreamAttrValue* /*to*/) {
  return call(__func__, [&] { stream_at(stream); });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  return call(__func__, [&] {
    stream_at(stream);
    event_at(event);
    if (!capture_wait(stream, event)) order_after(event, stream_number(stream));
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  bool is_captured = false;
  cudaError_t status = call(__func__, [&] { is_captured = capture(stream, host_node(function, data)); });
  if (is_captured || status != cudaSuccess) return status;
  status = cudaStreamQuery(stream);
  if (status == cudaSuccess) function(data);
  return status;
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data, unsigned /*flags*/) {
  const cudaError_t status = cudaStreamQuery(stream);
  if (status == cudaErrorInvalidResourceHandle || status == cudaErrorStreamCaptureUnsupported) return status;
  callback(stream, status, data);
  return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return call("cudaEventCreate", [&] {
    require((flags & cudaEventInterprocess) == 0 || (flags & cudaEventDisableTiming) != 0,
            "cudaEventInterprocess needs cudaEventDisableTiming");
    out(event) = reinterpret_cast<cudaEvent_t>(handles().next++);
    handles().events[*event] = {flags};
  });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, 0); }

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return call(__func__, [&] {
    event_at(event);
    handles().events.erase(event);
    forget_order(event);
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return call(__func__, [&] {
    Event& recorded = event_at(event);
    recorded.is_captured = capture_record(event, stream);
    if (recorded.is_captured) return;
    order_record(event, stream_number(stream));
    recorded.time = Clock::now();
  });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  bool is_node = false;
  const cudaError_t status = call(__func__, [&] {
    event_at(event);
    const auto record = [event](cudaStream_t in) {
      event_at(event) = {event_at(event).flags, Clock::now()};
      order_record(event, stream_number(in));
    };
    is_node = flags == cudaEventRecordExternal && capture(stream, {cudaGraphNodeTypeEventRecord, record});
  });
  return is_node || status != cudaSuccess ? status : cudaEventRecord(event, stream);
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return call(__func__, [&] {
    passed_event(event);
    host_waits_for(event);
    take_results();
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return call(__func__, [&] {
    passed_event(event);
    host_waits_for(event);
    note_wait(0);
  });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return call(__func__, [&] {
    const Event &first = passed_event(start), &second = passed_event(end);
    require(first.time && second.time, "an event was never recorded", cudaErrorInvalidResourceHandle);
    require(((first.flags | second.flags) & cudaEventDisableTiming) == 0, "an event was created without timing",
            cudaErrorInvalidResourceHandle);
    if (!has_host_waited_for(end)) {
      notice(
          "cudaEventElapsedTime does not wait, so on a GPU it would mostly return cudaErrorNotReady here: call "
          "cudaEventSynchronize for the second event first.");
    }
    out(milliseconds) = std::chrono::duration<float, std::milli>(*second.time - *first.time).count();
    notice("The times that this program measures are those of tracing its kernels, not a GPU's.");
  });
}
