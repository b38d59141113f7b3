// Pointers that no type announces, numbers that only look like pointers, and the heap from launch to launch.
#include <cstdint>
#include <cstdio>

struct Node {
  int value;
  Node* next;
};

struct Queue {
  int count;
  int* items;
};

struct Base {
  int kind, spare;
};

struct Derived : Base {
  int* data;
};

__device__ int* numbers;
__device__ unsigned long long slot;

__global__ void count_up() {
  numbers = new int[2000];
  for (int i = 0; i < 2000; ++i) numbers[i] = i + 1;
}

__global__ void make_list(Node** head) {
  *head = nullptr;
  for (int i = 1; i <= 3; ++i) *head = new Node{i, *head};
}

__global__ void check_numbers() {
  int wrong = 0;
  for (int i = 0; i < 2000; ++i) wrong += numbers[i] != i + 1;
  printf("heap: %d wrong\n", wrong);
}

__global__ void link_pool(void* pool) {
  Node* nodes = static_cast<Node*>(pool);
  nodes[0] = {10, nodes + 1};
  nodes[1] = {20, nullptr};
}

__global__ void add_list(const Node* node) {
  int sum = 0;
  for (; node != nullptr; node = node->next) sum += node->value;
  printf("list: %d\n", sum);
}

__global__ void keep(int* pointer) { atomicExch(&slot, reinterpret_cast<uintptr_t>(pointer)); }
__global__ void follow(int* out) { *out = *reinterpret_cast<int*>(slot); }
__global__ void push(Queue* queue, int* count) { queue->items[atomicAdd(count, 1)] = 6; }
__global__ void look_behind(Base* base) { printf("derived: %d\n", *static_cast<Derived*>(base)->data); }
__global__ void set_fifth(float4* quads) { reinterpret_cast<float*>(quads)[4] = 7; }

int main() {
  Node **head, *first;
  cudaMalloc(&head, sizeof *head);
  count_up<<<1, 1>>>();
  make_list<<<1, 1>>>(head);
  check_numbers<<<1, 1>>>();
  cudaMemcpy(&first, head, sizeof first, cudaMemcpyDeviceToHost);
  add_list<<<1, 1>>>(first);

  void* pool;
  cudaMalloc(&pool, 2 * sizeof(Node));
  link_pool<<<1, 1>>>(pool);
  add_list<<<1, 1>>>(static_cast<Node*>(pool));

  int *nine, *out;
  Queue* queue;
  Derived* derived;
  float* five;
  cudaMallocManaged(&nine, sizeof(int));
  cudaMallocManaged(&out, sizeof(int));
  cudaMallocManaged(&queue, sizeof(Queue));
  cudaMallocManaged(&derived, sizeof(Derived));
  cudaMallocManaged(&five, 5 * sizeof(float));
  cudaDeviceSynchronize();
  *nine = 9;
  *queue = {0, out};
  derived->data = nine;
  keep<<<1, 1>>>(nine);
  follow<<<1, 1>>>(out);
  cudaDeviceSynchronize();
  printf("integer: %d\n", *out);
  push<<<1, 1>>>(queue, &queue->count);
  look_behind<<<1, 1>>>(derived);
  set_fifth<<<1, 1>>>(reinterpret_cast<float4*>(five));
  const cudaError_t status = cudaDeviceSynchronize();
  printf("member: %d, tail: %g, %s\n", *out, five[4], cudaGetErrorString(status));
}
