// Graphs, captured from streams and built by hand, and the mistakes that spoil a capture.
#include <cstdio>

#define SHOW(call) printf("%s: %s\n", #call, cudaGetErrorName(call))

constexpr int kCount = 64;

__global__ void add(int* values, int amount) { values[blockIdx.x * blockDim.x + threadIdx.x] += amount; }
__global__ void scale(int* values, int factor) { values[blockIdx.x * blockDim.x + threadIdx.x] *= factor; }

int *on_host, *on_device;
cudaStream_t stream, side;

void remember(void* total) { *static_cast<int*>(total) += on_host[0]; }

void describe(cudaGraph_t graph) {
  cudaGraphNode_t nodes[16];
  size_t count = 16, roots = 0, edges = 0;
  cudaGraphGetNodes(graph, nodes, &count);
  cudaGraphGetRootNodes(graph, nullptr, &roots);
  cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &edges);
  printf("%zu nodes, %zu roots, %zu edges; types", count, roots, edges);
  for (size_t index = 0; index < count; ++index) {
    cudaGraphNodeType type;
    cudaGraphNodeGetType(nodes[index], &type);
    printf(" %d", type);
  }
  printf("\n");
}

void show_status(cudaStream_t asked) {
  cudaStreamCaptureStatus status;
  cudaStreamIsCapturing(asked, &status);
  printf("capturing: %d\n", status);
}

void launch_and_show(cudaGraphExec_t ready) {
  cudaGraphLaunch(ready, stream);
  cudaStreamSynchronize(stream);
  printf("%d %d\n", on_host[0], on_host[kCount - 1]);
}

cudaGraph_t capture_step(int amount, int* total) {
  cudaGraph_t graph;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMemcpyAsync(on_device, on_host, kCount * sizeof(int), cudaMemcpyHostToDevice, stream);
  add<<<2, kCount / 2, 0, stream>>>(on_device, amount);
  cudaMemcpyAsync(on_host, on_device, kCount * sizeof(int), cudaMemcpyDeviceToHost, stream);
  cudaLaunchHostFunc(stream, remember, total);
  show_status(stream);
  SHOW(cudaStreamEndCapture(stream, &graph));
  return graph;
}

void captured() {
  int total = 0;
  cudaGraph_t graph = capture_step(5, &total);
  printf("nothing has run: %d %d\n", on_host[kCount - 1], total);
  describe(graph);
  cudaGraphExec_t ready;
  SHOW(cudaGraphInstantiate(&ready, graph, nullptr, nullptr, 0));
  cudaGraphDestroy(graph);
  for (int round = 0; round < 3; ++round) launch_and_show(ready);
  cudaGraphExecUpdateResultInfo result;
  SHOW(cudaGraphExecUpdate(ready, capture_step(100, &total), &result));
  launch_and_show(ready);
  printf("total %d\n", total);
  cudaGraphCreate(&graph, 0);
  SHOW(cudaGraphExecUpdate(ready, graph, &result));
  printf("result %d\n", result.result);
  SHOW(cudaGraphExecDestroy(ready));
}

void forked() {
  cudaEvent_t fork, join;
  cudaEventCreate(&fork);
  cudaEventCreate(&join);
  cudaGraph_t graph;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMemsetAsync(on_device, 0, kCount * sizeof(int), stream);
  cudaEventRecord(fork, stream);
  show_status(side);
  cudaStreamWaitEvent(side, fork);
  show_status(side);
  add<<<1, kCount / 2, 0, stream>>>(on_device, 1);
  add<<<1, kCount / 2, 0, side>>>(on_device + kCount / 2, 2);
  cudaEventRecord(join, side);
  cudaStreamWaitEvent(stream, join);
  int* scratch;
  cudaMallocAsync(&scratch, kCount * sizeof(int), stream);
  cudaMemcpyAsync(scratch, on_device, kCount * sizeof(int), cudaMemcpyDeviceToDevice, stream);
  cudaMemcpyAsync(on_host, scratch, kCount * sizeof(int), cudaMemcpyDeviceToHost, stream);
  cudaFreeAsync(scratch, stream);
  SHOW(cudaStreamEndCapture(stream, &graph));
  show_status(side);
  describe(graph);
  cudaGraphExec_t ready;
  cudaGraphInstantiate(&ready, graph);
  launch_and_show(ready);
  launch_and_show(ready);

  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaEventRecord(fork, stream);
  cudaStreamWaitEvent(side, fork);
  add<<<1, 1, 0, side>>>(on_device, 2);
  SHOW(cudaStreamEndCapture(stream, &graph));
}

// The graph allocates, the host frees, and an event is recorded at each launch.
void reused() {
  cudaEvent_t start, end;
  cudaEventCreate(&start);
  cudaEventCreate(&end);
  int* scratch;
  cudaGraph_t graph;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaEventRecordWithFlags(start, stream, cudaEventRecordExternal);
  cudaMallocAsync(&scratch, kCount * sizeof(int), stream);
  cudaMemsetAsync(scratch, 0, kCount * sizeof(int), stream);
  add<<<1, kCount, 0, stream>>>(scratch, 9);
  cudaMemcpyAsync(on_host, scratch, kCount * sizeof(int), cudaMemcpyDeviceToHost, stream);
  cudaEventRecordWithFlags(end, stream, cudaEventRecordExternal);
  cudaStreamEndCapture(stream, &graph);
  describe(graph);
  cudaGraphExec_t ready;
  cudaGraphInstantiate(&ready, graph);
  for (int round = 0; round < 2; ++round) {
    launch_and_show(ready);
    SHOW(cudaFreeAsync(scratch, stream));
  }
  float milliseconds = 0;
  SHOW(cudaEventElapsedTime(&milliseconds, start, end));
}

// The nodes are added in another order than they must run in.
void built() {
  cudaGraph_t graph, inner;
  cudaGraphCreate(&graph, 0);
  cudaGraphCreate(&inner, 0);
  cudaGraphNode_t copy, set, times, plus, child, empty;
  cudaGraphAddMemcpyNode1D(&copy, graph, nullptr, 0, on_host, on_device, kCount * sizeof(int), cudaMemcpyDeviceToHost);
  int number = 3;
  void* arguments[] = {&on_device, &number};
  cudaKernelNodeParams kernel{reinterpret_cast<void*>(scale), 1, kCount, 0, arguments, nullptr};
  SHOW(cudaGraphAddKernelNode(&times, graph, nullptr, 0, &kernel));
  const cudaMemsetParams sevens{on_device, 0, 7, sizeof(int), kCount, 1};
  cudaGraphAddMemsetNode(&set, graph, nullptr, 0, &sevens);
  cudaGraphAddDependencies(graph, &set, &times, nullptr, 1);
  number = 1000;
  kernel.func = reinterpret_cast<void*>(add);
  cudaGraphAddKernelNode(&plus, inner, nullptr, 0, &kernel);
  cudaGraphAddChildGraphNode(&child, graph, &times, 1, inner);
  cudaGraphAddEmptyNode(&empty, graph, &child, 1);
  cudaGraphAddDependencies(graph, &empty, &copy, nullptr, 1);
  describe(graph);
  cudaGraphExec_t ready, cloned;
  cudaGraphInstantiate(&ready, graph);
  launch_and_show(ready);

  cudaKernelNodeParams told;
  cudaGraphKernelNodeGetParams(times, &told);
  printf("%u threads, factor %d\n", told.blockDim.x, *static_cast<int*>(told.kernelParams[1]));
  number = 10;
  told.kernelParams = arguments;
  SHOW(cudaGraphExecKernelNodeSetParams(ready, times, &told));
  launch_and_show(ready);
  cudaGraph_t clone;
  cudaGraphClone(&clone, graph);
  cudaGraphInstantiate(&cloned, clone);
  launch_and_show(cloned);

  SHOW(cudaGraphAddEmptyNode(&empty, graph, &plus, 1));
  SHOW(cudaGraphAddDependencies(graph, &set, &times, nullptr, 1));
  kernel.blockDim = 2000;
  SHOW(cudaGraphAddKernelNode(&plus, graph, nullptr, 0, &kernel));
  SHOW(cudaGraphAddDependencies(graph, &copy, &set, nullptr, 1));
  SHOW(cudaGraphInstantiate(&ready, graph));
}

#define SPOIL(mode, call)                         \
  do {                                            \
    cudaGraph_t graph;                            \
    cudaGetLastError();                           \
    cudaStreamBeginCapture(stream, mode);         \
    SHOW(call);                                   \
    show_status(stream);                          \
    add<<<1, 1, 0, stream>>>(on_device, 1);       \
    SHOW(cudaGetLastError());                     \
    SHOW(cudaStreamEndCapture(stream, &graph));   \
  } while (false)

void spoiled() {
  cudaGraph_t graph;
  void* more;
  SHOW(cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeGlobal));
  SHOW(cudaStreamEndCapture(stream, &graph));
  SPOIL(cudaStreamCaptureModeGlobal, cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  SPOIL(cudaStreamCaptureModeGlobal, cudaStreamSynchronize(stream));
  SPOIL(cudaStreamCaptureModeGlobal, cudaDeviceSynchronize());
  SPOIL(cudaStreamCaptureModeGlobal, cudaMemcpy(on_host, on_device, 4, cudaMemcpyDeviceToHost));
  SPOIL(cudaStreamCaptureModeGlobal, (add<<<1, 1>>>(on_device, 1), cudaGetLastError()));
  SPOIL(cudaStreamCaptureModeGlobal, (add<<<1, 2000, 0, stream>>>(on_device, 1), cudaGetLastError()));
  SPOIL(cudaStreamCaptureModeGlobal, cudaMalloc(&more, 4));
  SPOIL(cudaStreamCaptureModeRelaxed, cudaMalloc(&more, 4));
  SPOIL(cudaStreamCaptureModeGlobal, cudaFree(more));
  cudaEvent_t mark;
  cudaEventCreate(&mark);
  SPOIL(cudaStreamCaptureModeGlobal, (cudaEventRecord(mark, stream), cudaEventSynchronize(mark)));
  SPOIL(cudaStreamCaptureModeRelaxed, (cudaEventRecord(mark, stream), cudaEventQuery(mark)));
  SPOIL(cudaStreamCaptureModeGlobal, cudaEventRecord(mark, stream));
  SHOW(cudaEventSynchronize(mark));
  cudaEventRecord(mark, stream);
  SHOW(cudaEventSynchronize(mark));
}

int main() {
  cudaMallocHost(&on_host, kCount * sizeof(int));
  cudaMalloc(&on_device, kCount * sizeof(int));
  for (int index = 0; index < kCount; ++index) on_host[index] = index;
  cudaStreamCreate(&stream);
  cudaStreamCreate(&side);
  captured();
  forked();
  reused();
  built();
  spoiled();
  SHOW(cudaDeviceSynchronize());
}
