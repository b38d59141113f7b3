#pragma once

#include "cuda/runtime/context.h"

namespace warplens::runtime {

struct Allocation {
  uint64_t address = 0;
  uint64_t bytes = 0;
  MemoryKind kind = MemoryKind::kDevice;
  uint64_t offset = 0;         // in the memory file
  bool is_registered = false;  // the program's own memory, of which the file holds a copy during launches
  bool is_managed = false;     // also of a variable
};

// `rows` are a slice's. Throws where the card has too little memory.
void* allocate(uint64_t bytes, MemoryKind kind, uint64_t row_bytes = 0, uint64_t rows = 0);
void release(const void* pointer, MemoryKind kind);
void add_variable(const wire::Variable& variable, bool is_managed);

inline uint64_t number(const void* pointer) { return reinterpret_cast<uint64_t>(pointer); }
inline const void* pointer_at(const void* bytes) { return reinterpret_cast<const void*>(load_as<uint64_t>(bytes)); }

// Null for ordinary host memory.
const Allocation* allocation_at(const void* pointer);

// A range that a call names.
struct Place {
  uint8_t* bytes = nullptr;
  const Allocation* allocation = nullptr;

  bool is_on_device() const { return allocation != nullptr && allocation->kind != MemoryKind::kPinned; }
};

// Throws unless the range lies in one allocation or in ordinary host memory. `role` is "source" or the like.
Place place_of(const void* pointer, uint64_t bytes, const std::string& role);

// Host code that uses these bytes before it has waited for the stream's last work is reported.
void guard_filled(const Allocation& target, const wire::Reach& filled, uint32_t stream);

// Runs a launch with the registered memory that it may reach copied into the file, and copies that back.
void with_registered_memory(std::string_view parameters, const std::function<void()>& launch);

// The allocation of a __device__ or __constant__ variable, by its stand-in on the host. Throws if there is none.
const Allocation& symbol_at(const void* symbol);

// Whether host code gets this address from the name of such a variable.
bool is_symbol(const void* pointer);

// One side of a copy of rows and slices.
struct Box {
  const void* first = nullptr;
  uint64_t pitch = 0;
  uint64_t slice_pitch = 0;
};

// Without a stream the host waits. The extent's width is in bytes.
void copy(const Box& to, const Box& from, cudaExtent extent, cudaMemcpyKind kind, std::optional<cudaStream_t> stream);
void copy_3d(const cudaMemcpy3DParms& job, std::optional<cudaStream_t> stream);

// Repeats the value's lowest bytes.
void set(const Box& box, uint32_t value, cudaExtent extent, cudaStream_t stream, uint32_t value_bytes = 1);

}  // namespace warplens::runtime
