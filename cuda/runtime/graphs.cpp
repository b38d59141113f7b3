// Graphs. Launching one does its nodes one after another, in an order that their dependencies allow.

#include <algorithm>
#include <fstream>
#include <map>
#include <set>

#include "cuda/runtime/graph.h"
#include "cuda/runtime/memory.h"
#include "cuda/runtime/order.h"

namespace warplens::runtime {
namespace {

// A node's handle is its graph's plus its index plus one.
constexpr uintptr_t kHandleStep = uintptr_t{1} << 32;

struct Executable {
  cudaGraph_t source = nullptr;
  Graph graph;
  std::vector<size_t> order;
};

struct Graphs {
  std::map<cudaGraph_t, Graph> graphs;
  std::map<cudaGraphExec_t, Executable> executables;
  std::map<cudaGraphNode_t, std::vector<void*>> told_arguments;  // by cudaGraphKernelNodeGetParams
  uintptr_t last = 0;
};

Graphs& graphs() { return lasting<Graphs>(); }

Graph& graph_at(cudaGraph_t graph) {
  require(graphs().graphs.contains(graph), "there is no such graph");
  return graphs().graphs.at(graph);
}

const char* label_of(const Node& node) {
  switch (node.type) {
    case cudaGraphNodeTypeKernel:
      return node.kernel.function != nullptr ? symbol_of(node.kernel) : "LIBRARY";
    case cudaGraphNodeTypeMemcpy:
      return "MEMCPY";
    case cudaGraphNodeTypeMemset:
      return "MEMSET";
    case cudaGraphNodeTypeHost:
      return "HOST";
    case cudaGraphNodeTypeGraph:
      return "GRAPH";
    case cudaGraphNodeTypeEmpty:
      return "EMPTY";
    default:
      return "OTHER";
  }
}

Executable& executable_at(cudaGraphExec_t executable) {
  require(graphs().executables.contains(executable), "there is no such executable graph. Instantiate one first");
  return graphs().executables.at(executable);
}

cudaGraphNode_t handle_of(cudaGraph_t graph, size_t index) {
  return reinterpret_cast<cudaGraphNode_t>(reinterpret_cast<uintptr_t>(graph) + index + 1);
}

size_t index_in(cudaGraph_t graph, size_t count, cudaGraphNode_t node) {
  const size_t index = reinterpret_cast<uintptr_t>(node) - reinterpret_cast<uintptr_t>(graph) - 1;
  require(index < count, "the graph has no such node");
  return index;
}

Node& node_at(cudaGraphNode_t node) {
  auto* const graph = reinterpret_cast<cudaGraph_t>(reinterpret_cast<uintptr_t>(node) / kHandleStep * kHandleStep);
  Graph& nodes = graph_at(graph);
  return nodes[index_in(graph, nodes.size(), node)];
}

KernelCall& kernel_of(Node& node) {
  require(node.kernel.function != nullptr, "the node is not that of one of the program's kernels");
  return node.kernel;
}

KernelCall call_of(const cudaKernelNodeParams* wanted) {
  const cudaKernelNodeParams& told = out(wanted);
  require(told.extra == nullptr, "Warplens takes a node's arguments from kernelParams", cudaErrorNotSupported);
  KernelCall kernel = kernel_call(told.func, told.gridDim, told.blockDim, told.sharedMemBytes, told.kernelParams);
  check_sizes(kernel);
  return kernel;
}

void depend(Node& node, size_t earlier) {
  require(std::ranges::count(node.after, earlier) == 0, "the node has that dependency already");
  node.after.push_back(earlier);
}

cudaError_t add_node(const char* function, cudaGraphNode_t* handle, cudaGraph_t graph, const cudaGraphNode_t* after,
                     size_t count, const std::function<Node()>& make) {
  return call(function, [&] {
    Graph& nodes = graph_at(graph);
    Node node = make();
    for (size_t index = 0; index < count; ++index) depend(node, index_in(graph, nodes.size(), (&out(after))[index]));
    out(handle) = handle_of(graph, nodes.size());
    nodes.push_back(std::move(node));
  });
}

// Of the nodes that are ready, the one that was added first goes next.
Executable instantiate(cudaGraph_t source) {
  Executable made{source, graph_at(source)};
  std::vector<std::vector<size_t>> followers(made.graph.size());
  std::vector<size_t> awaited;
  std::set<size_t> ready;
  for (size_t node = 0; node < made.graph.size(); ++node) {
    for (const size_t earlier : made.graph[node].after) followers[earlier].push_back(node);
    if (awaited.emplace_back(made.graph[node].after.size()) == 0) ready.insert(node);
  }
  while (!ready.empty()) {
    made.order.push_back(ready.extract(ready.begin()).value());
    for (const size_t follower : followers[made.order.back()]) {
      if (--awaited[follower] == 0) ready.insert(follower);
    }
  }
  require(made.order.size() == made.graph.size(), "the graph's dependencies go round in a circle");
  return made;
}

void run(const Executable& executable, cudaStream_t stream) {
  for (const size_t index : executable.order) {
    const Node& node = executable.graph[index];
    if (node.kernel.function != nullptr) launch(node.kernel, stream);
    if (node.work) node.work(stream);
  }
}

// Without a place for them, only their number is told. Places that are left over get null.
void tell(const std::vector<cudaGraphNode_t>& all, cudaGraphNode_t* places, size_t room) {
  for (size_t index = 0; places != nullptr && index < room; ++index)
    places[index] = index < all.size() ? all[index] : nullptr;
}

cudaError_t tell_nodes(const char* function, cudaGraph_t graph, cudaGraphNode_t* places, size_t* count,
                       bool only_roots) {
  return call(function, [&] {
    const Graph& nodes = graph_at(graph);
    std::vector<cudaGraphNode_t> all;
    for (size_t index = 0; index < nodes.size(); ++index) {
      if (!only_roots || nodes[index].after.empty()) all.push_back(handle_of(graph, index));
    }
    tell(all, places, out(count));
    *count = places == nullptr ? all.size() : std::min(*count, all.size());
  });
}

}  // namespace

cudaGraph_t keep_graph(Graph graph) {
  auto* const handle = reinterpret_cast<cudaGraph_t>(graphs().last += kHandleStep);
  graphs().graphs[handle] = std::move(graph);
  return handle;
}

Node host_node(cudaHostFn_t function, void* data) {
  require(function != nullptr, "the function is null");
  return {cudaGraphNodeTypeHost, [=](cudaStream_t stream) {
            host_waits_for(stream_number(stream));
            if (context().pending == cudaSuccess) function(data);
          }};
}

}  // namespace warplens::runtime

using namespace warplens::runtime;

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned /*flags*/) {
  return call(__func__, [&] { out(graph) = keep_graph({}); });
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
  return call(__func__, [&] { out(clone) = keep_graph(graph_at(graph)); });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return call(__func__, [&] {
    for (size_t index = 0; index < graph_at(graph).size(); ++index)
      graphs().told_arguments.erase(handle_of(graph, index));
    graphs().graphs.erase(graph);
  });
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                  size_t count) {
  return add_node(__func__, node, graph, after, count, [] { return Node{}; });
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
                                   const cudaKernelNodeParams* wanted) {
  return add_node(__func__, node, graph, after, count,
                  [&] { return Node{.type = cudaGraphNodeTypeKernel, .kernel = call_of(wanted)}; });
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
                                   const cudaMemcpy3DParms* wanted) {
  return add_node(__func__, node, graph, after, count, [&] {
    return Node{cudaGraphNodeTypeMemcpy, [job = out(wanted)](cudaStream_t stream) { copy_3d(job, stream); }};
  });
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                     size_t count, void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return add_node(__func__, node, graph, after, count, [&] {
    return Node{cudaGraphNodeTypeMemcpy, [=](cudaStream_t stream) { copy({to}, {from}, {bytes, 1, 1}, kind, stream); }};
  });
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
                                   const cudaMemsetParams* wanted) {
  return add_node(__func__, node, graph, after, count, [&] {
    const cudaMemsetParams job = out(wanted);
    require(job.elementSize == 1 || job.elementSize == 2 || job.elementSize == 4, "an element has 1, 2 or 4 bytes");
    return Node{cudaGraphNodeTypeMemset, [job](cudaStream_t stream) {
                  set({job.dst, job.pitch}, job.value, {job.width * job.elementSize, job.height, 1}, stream,
                      job.elementSize);
                }};
  });
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, size_t count,
                                 const cudaHostNodeParams* wanted) {
  return add_node(__func__, node, graph, after, count, [&] { return host_node(out(wanted).fn, out(wanted).userData); });
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                       size_t count, cudaGraph_t child) {
  return add_node(__func__, node, graph, after, count, [&] {
    return Node{cudaGraphNodeTypeGraph, [inner = instantiate(child)](cudaStream_t stream) { run(inner, stream); }};
  });
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                     const cudaGraphEdgeData* /*kinds*/, size_t count) {
  return call(__func__, [&] {
    Graph& nodes = graph_at(graph);
    for (size_t edge = 0; edge < count; ++edge) {
      depend(nodes[index_in(graph, nodes.size(), (&out(to))[edge])], index_in(graph, nodes.size(), (&out(from))[edge]));
    }
  });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return tell_nodes(__func__, graph, nodes, count, false);
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return tell_nodes(__func__, graph, nodes, count, true);
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to, cudaGraphEdgeData* kinds,
                              size_t* count) {
  return call(__func__, [&] {
    const Graph& nodes = graph_at(graph);
    std::vector<cudaGraphNode_t> starts, ends;
    for (size_t index = 0; index < nodes.size(); ++index) {
      for (const size_t earlier : nodes[index].after) starts.push_back(handle_of(graph, earlier));
      ends.resize(starts.size(), handle_of(graph, index));
    }
    tell(starts, from, out(count));
    tell(ends, to, *count);
    *count = from == nullptr ? starts.size() : std::min(*count, starts.size());
    if (from != nullptr && kinds != nullptr) std::fill_n(kinds, *count, cudaGraphEdgeData{});
  });
}

cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char* path, unsigned /*flags*/) {
  return call(__func__, [&] {
    const Graph& nodes = graph_at(graph);
    require(path != nullptr, "the path is null");
    std::ofstream file(path);
    file << "digraph dot {\n";
    for (size_t index = 0; index < nodes.size(); ++index) {
      file << "  " << index << " [label=\"" << label_of(nodes[index]) << "\"];\n";
      for (const size_t earlier : nodes[index].after) file << "  " << earlier << " -> " << index << ";\n";
    }
    require(static_cast<bool>(file << "}\n" << std::flush), "the file cannot be written");
  });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  return call(__func__, [&] { out(type) = node_at(node).type; });
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* told) {
  return call(__func__, [&] {
    KernelCall& kernel = kernel_of(node_at(node));
    std::vector<void*>& arguments = graphs().told_arguments[node];
    arguments.clear();
    for (std::string& argument : kernel.arguments) arguments.push_back(argument.data());
    out(told) = {const_cast<void*>(kernel.function), kernel.grid, kernel.block,
                 static_cast<unsigned>(kernel.shared_bytes), arguments.data()};
  });
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* wanted) {
  return call(__func__, [&] { kernel_of(node_at(node)) = call_of(wanted); });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long /*flags*/) {
  return call(__func__, [&] {
    Executable made = instantiate(graph);
    out(executable) = reinterpret_cast<cudaGraphExec_t>(graphs().last += kHandleStep);
    graphs().executables[*executable] = std::move(made);
  });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags) {
  return cudaGraphInstantiate(executable, graph, flags);
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* wanted) {
  return call(__func__, [&] {
    Executable& changed = executable_at(executable);
    kernel_of(changed.graph[index_in(changed.source, changed.graph.size(), node)]) = call_of(wanted);
  });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphExecUpdateResultInfo* told) {
  return call(__func__, [&] {
    Graph& old = executable_at(executable).graph;
    const Graph& fresh = graph_at(graph);
    const auto differs = [&](auto member) { return !std::ranges::equal(old, fresh, {}, member, member); };
    out(told) = {differs(&Node::after)  ? cudaGraphExecUpdateErrorTopologyChanged
                 : differs(&Node::type) ? cudaGraphExecUpdateErrorNodeTypeChanged
                                        : cudaGraphExecUpdateSuccess};
    require(told->result == cudaGraphExecUpdateSuccess, "the graphs differ in their nodes or edges",
            cudaErrorGraphExecUpdateFailure);
    old = fresh;
  });
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
  return call(__func__, [&] {
    executable_at(executable);
    stream_number(stream);
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  return call(__func__, [&] {
    stream_number(stream);
    host_waits_for_all();  // its nodes may wait for the events of other streams
    run(executable_at(executable), stream);
  });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return call(__func__, [&] {
    executable_at(executable);
    graphs().executables.erase(executable);
  });
}
