// Streams whose work goes into a graph instead of being done.

#include <algorithm>
#include <map>
#include <memory>
#include <thread>
#include <utility>

#include "cuda/runtime/graph.h"

namespace warplens::runtime {
namespace {

struct Capture {
  cudaStream_t origin = nullptr;
  cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
  std::thread::id thread = std::this_thread::get_id();
  Graph graph;
  bool is_spoiled = false;
};

// How far a stream has come in a capture, or had come when an event was recorded.
struct Point {
  std::shared_ptr<Capture> capture;
  std::vector<size_t> last;
};

struct Captures {
  std::map<cudaStream_t, Point> streams;
  std::map<cudaEvent_t, Point> events;
};

Captures& captures() { return lasting<Captures>(); }

bool is_default(cudaStream_t stream) { return stream == nullptr || stream == cudaStreamLegacy; }

// Null if the stream is not capturing.
Point* point_of(cudaStream_t stream) {
  const auto found = captures().streams.find(stream);
  if (found == captures().streams.end()) return nullptr;
  require(!found->second.capture->is_spoiled, "an earlier error has spoiled the stream's capture",
          cudaErrorStreamCaptureInvalidated);
  return &found->second;
}

template <class Forbids>
void spoil_where(Forbids forbids, const char* cause, cudaError_t code = cudaErrorStreamCaptureUnsupported) {
  bool any = false;
  for (auto& [stream, point] : captures().streams) {
    if (forbids(stream, *point.capture)) any = point.capture->is_spoiled = true;
  }
  require(!any, cause, code);
}

// Whether the origin has waited for every node.
bool is_joined(const Point& end) {
  const Graph& graph = end.capture->graph;
  std::vector<bool> is_awaited(graph.size());
  for (const size_t node : end.last) is_awaited[node] = true;
  for (size_t node = graph.size(); node-- > 0;) {
    if (!is_awaited[node]) return false;
    for (const size_t earlier : graph[node].after) is_awaited[earlier] = true;
  }
  return true;
}

void leave(const std::shared_ptr<Capture>& capture) {
  const auto is_in_it = [&](const auto& entry) { return entry.second.capture == capture; };
  std::erase_if(captures().streams, is_in_it);
  std::erase_if(captures().events, is_in_it);
}

}  // namespace

bool is_capturing(cudaStream_t stream) { return captures().streams.contains(stream); }

bool capture(cudaStream_t stream, const Node& node) {
  Point* point = point_of(stream);
  if (point == nullptr) return false;
  Graph& graph = point->capture->graph;
  graph.push_back(node);
  graph.back().after = std::exchange(point->last, {graph.size() - 1});
  return true;
}

bool capture_record(cudaEvent_t event, cudaStream_t stream) {
  captures().events.erase(event);
  const Point* point = point_of(stream);
  if (point != nullptr) captures().events[event] = *point;
  return point != nullptr;
}

bool capture_wait(cudaStream_t stream, cudaEvent_t event) {
  const auto recorded = captures().events.find(event);
  if (recorded == captures().events.end() || is_default(stream)) return point_of(stream) != nullptr;
  const Point& from = recorded->second;
  captures().streams.try_emplace(stream, from);
  Point& point = *point_of(stream);
  if (point.capture != from.capture) {
    point.capture->is_spoiled = from.capture->is_spoiled = true;
    throw Failure{cudaErrorStreamCaptureMerge, "the stream and the event belong to two captures"};
  }
  for (const size_t node : from.last) {
    if (std::ranges::count(point.last, node) == 0) point.last.push_back(node);
  }
  return true;
}

void check_outside_capture(cudaStream_t stream) {
  spoil_where([&](cudaStream_t one, const Capture&) { return one == stream; },
              "the stream is being captured. Warplens captures launches, copies, fills, host functions, events, "
              "cudaMallocAsync, cuBLAS and cuFFT");
  spoil_where([&](cudaStream_t one, const Capture&) { return is_default(stream) && is_blocking(one); },
              "the default stream waits for one that is being captured. Give the call that stream",
              cudaErrorStreamCaptureImplicit);
}

void check_outside_capture(cudaEvent_t event) {
  const auto recorded = captures().events.find(event);
  if (recorded == captures().events.end()) return;
  recorded->second.capture->is_spoiled = true;
  throw Failure{cudaErrorCapturedEvent, "the event was recorded in a stream that is being captured"};
}

void check_may_wait() {
  spoil_where([](cudaStream_t, const Capture&) { return true; },
              "a stream is being captured, so its work cannot be waited for");
}

void check_may_allocate() {
  spoil_where(
      [](cudaStream_t, const Capture& capture) {
        const bool is_own = capture.thread == std::this_thread::get_id();
        return capture.mode == cudaStreamCaptureModeGlobal ||
               (capture.mode == cudaStreamCaptureModeThreadLocal && is_own);
      },
      "a stream is being captured. Allocate before that, and free after it");
}

void spoil_capture(cudaStream_t stream) { captures().streams.at(stream).capture->is_spoiled = true; }

void forget_capture(cudaStream_t stream) {
  const auto found = captures().streams.find(stream);
  if (found == captures().streams.end()) return;
  const std::shared_ptr<Capture> capture = found->second.capture;
  captures().streams.erase(found);
  if (capture->origin == stream) leave(capture);
}

}  // namespace warplens::runtime

using namespace warplens::runtime;

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return call(__func__, [&] {
    require(!is_default(stream), "the default stream cannot be captured. Create one",
            cudaErrorStreamCaptureUnsupported);
    require(!is_capturing(stream), "the stream is being captured already", cudaErrorIllegalState);
    stream_number(stream);
    captures().streams[stream] = {std::make_shared<Capture>(Capture{stream, mode})};
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return call(__func__, [&] {
    require(is_capturing(stream), "the stream is not being captured", cudaErrorIllegalState);
    const Point end = captures().streams.at(stream);
    require(end.capture->origin == stream, "the capture began in another stream", cudaErrorStreamCaptureUnmatched);
    leave(end.capture);
    out(graph) = nullptr;
    require(!end.capture->is_spoiled, "an earlier error has spoiled the capture", cudaErrorStreamCaptureInvalidated);
    require(is_joined(end), "the stream has not waited for the work of another that joined its capture",
            cudaErrorStreamCaptureUnjoined);
    *graph = keep_graph(std::move(end.capture->graph));
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return call(__func__, [&] {
    is_blocking(stream);
    const auto found = captures().streams.find(stream);
    out(status) = cudaStreamCaptureStatusNone;
    if (found == captures().streams.end()) return;
    *status = found->second.capture->is_spoiled ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive;
  });
}
