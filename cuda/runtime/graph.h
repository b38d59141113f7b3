#pragma once

// Work that is kept to be done later: what graphs.cpp builds by hand and capture.cpp takes from streams.

#include <vector>

#include "cuda/runtime/kernels.h"

namespace warplens::runtime {

struct Node {
  cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
  std::function<void(cudaStream_t)> work;  // unless it is one of the program's kernels; none if there is nothing to do
  KernelCall kernel;
  std::vector<size_t> after;  // the nodes that it depends on
};

using Graph = std::vector<Node>;

// Gives it a handle.
cudaGraph_t keep_graph(Graph graph);

Node host_node(cudaHostFn_t function, void* data);

bool is_capturing(cudaStream_t stream);

// Adds the node to the stream's graph, if it is capturing one. Throws if that capture was spoiled.
bool capture(cudaStream_t stream, const Node& node);

// Likewise. A stream joins a capture by waiting for an event that was recorded in it.
bool capture_record(cudaEvent_t event, cudaStream_t stream);
bool capture_wait(cudaStream_t stream, cudaEvent_t event);

// Each of these spoils the captures that do not allow the call, and then throws.
void check_outside_capture(cudaStream_t stream);  // for work that is done at once
void check_outside_capture(cudaEvent_t event);
void check_may_wait();  // for the whole device
void check_may_allocate();

void spoil_capture(cudaStream_t stream);  // which must be capturing

// Drops what a destroyed stream was capturing.
void forget_capture(cudaStream_t stream);

}  // namespace warplens::runtime
