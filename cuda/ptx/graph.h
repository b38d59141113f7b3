#pragma once

#include <cstdint>
#include <vector>

#include "cuda/ptx/kernel.h"

namespace warplens::ptx {

// For each node, the nodes that its edges lead to.
using Graph = std::vector<std::vector<uint32_t>>;

Graph control_flow(const Kernel& kernel);
Graph reversed(const Graph& graph);

// The nodes that `root` reaches, each after the nodes that the search entered from it.
std::vector<uint32_t> postorder(const Graph& graph, uint32_t root);

// Each node's place in that order. An edge to a rank that is no lower closes a loop.
std::vector<uint32_t> postorder_ranks(const Graph& graph, uint32_t root);

// kNone for the root and for the nodes that it does not reach.
std::vector<uint32_t> immediate_dominators(const Graph& graph, uint32_t root);

// The nodes that `starts` reach without entering `fence`, the starts included.
std::vector<uint32_t> reachable(const Graph& graph, std::vector<uint32_t> starts, uint32_t fence = kNone);

}  // namespace warplens::ptx
