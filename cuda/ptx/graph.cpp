#include "cuda/ptx/graph.h"

#include <ranges>

namespace warplens::ptx {

Graph control_flow(const Kernel& kernel) {
  Graph graph;
  for (const Segment& segment : kernel.segments) graph.push_back(segment.successors());
  return graph;
}

Graph reversed(const Graph& graph) {
  Graph result(graph.size());
  for (uint32_t node = 0; node < graph.size(); ++node) {
    for (const uint32_t target : graph[node]) result[target].push_back(node);
  }
  return result;
}

std::vector<uint32_t> postorder(const Graph& graph, uint32_t root) {
  std::vector<uint32_t> order;
  std::vector<bool> seen(graph.size());
  std::vector<std::pair<uint32_t, size_t>> path{{root, 0}};
  seen[root] = true;
  while (!path.empty()) {
    auto& [node, edge] = path.back();
    if (edge == graph[node].size()) {
      order.push_back(node);
      path.pop_back();
    } else if (const uint32_t target = graph[node][edge++]; !seen[target]) {
      seen[target] = true;
      path.emplace_back(target, 0);
    }
  }
  return order;
}

std::vector<uint32_t> postorder_ranks(const Graph& graph, uint32_t root) {
  std::vector<uint32_t> ranks(graph.size());
  uint32_t rank = 0;
  for (const uint32_t node : postorder(graph, root)) ranks[node] = rank++;
  return ranks;
}

// The iterative method of Cooper, Harvey and Kennedy.
std::vector<uint32_t> immediate_dominators(const Graph& graph, uint32_t root) {
  const std::vector<uint32_t> order = postorder(graph, root);
  const Graph predecessors = reversed(graph);
  const std::vector<uint32_t> rank = postorder_ranks(graph, root);

  std::vector<uint32_t> dominator(graph.size(), kNone);
  dominator[root] = root;
  for (bool changed = true; changed;) {
    changed = false;
    for (const uint32_t node : order | std::views::reverse | std::views::drop(1)) {
      uint32_t common = kNone;
      for (uint32_t other : predecessors[node]) {
        if (dominator[other] == kNone) continue;
        if (common == kNone) common = other;
        while (common != other) {
          uint32_t& deeper = rank[common] < rank[other] ? common : other;
          deeper = dominator[deeper];
        }
      }
      changed = changed || dominator[node] != common;
      dominator[node] = common;
    }
  }
  dominator[root] = kNone;
  return dominator;
}

std::vector<uint32_t> reachable(const Graph& graph, std::vector<uint32_t> starts, uint32_t fence) {
  std::vector<uint32_t> found;
  std::vector<bool> seen(graph.size());
  while (!starts.empty()) {
    const uint32_t node = starts.back();
    starts.pop_back();
    if (node == fence || seen[node]) continue;
    seen[node] = true;
    found.push_back(node);
    starts.insert(starts.end(), graph[node].begin(), graph[node].end());
  }
  return found;
}

}  // namespace warplens::ptx
