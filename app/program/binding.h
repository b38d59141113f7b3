#pragma once

// Between a program's memory and a traced launch. The program has real addresses and a traced kernel has a window for
// each buffer (cuda/trace/address.h), so every pointer that the kernel can reach is translated there and back.

#include <algorithm>

#include "app/program/modules.h"

namespace warplens::app {

inline constexpr uint64_t kWord = sizeof(uint64_t);

// What one buffer of a launch stands for.
struct Bound {
  Allocation* allocation = nullptr;  // none for a null pointer, or one into an allocation that another buffer shows
  const ElementType* type = nullptr;
  uint64_t phase = 0;           // the byte at which an element starts
  bool scans_words = false;     // any aligned word may be a pointer
  bool holds_pointers = false;  // by its type, or as it was found
};

// Calls `each` with the offset of every place that may hold a pointer, its element, and its field if it has one.
template <class Each>
void for_each_pointer(const Bound& bound, bool in_any_word, Each each) {
  const uint64_t bytes = bound.allocation->bytes, stride = bound.type->elements.type.bytes;
  const std::vector<PointerField>& fields = bound.type->pointers;
  for (uint64_t start = bound.phase; !fields.empty() && start < bytes; start += stride) {
    for (const PointerField& field : fields) {
      if (start + field.offset + kWord <= bytes) each(start + field.offset, start / stride, &field);
    }
  }
  const auto is_field = [&](uint64_t at) {
    return !fields.empty() && at >= bound.phase &&
           std::ranges::binary_search(fields, (at - bound.phase) % stride, {}, &PointerField::offset);
  };
  for (uint64_t at = 0; in_any_word && at + kWord <= bytes; at += kWord) {
    if (!is_field(at)) each(at, at / stride, nullptr);
  }
}

struct Binding {
  std::shared_ptr<Built> built;
  Launch launch;
  std::vector<Bound> buffers;
  Wiring wiring;
  std::vector<std::string> stray;              // a sentence for each pointer parameter that leads to no allocation
  std::map<std::string, std::string> detours;  // the fills of those to the host's memory, or to another buffer's
};

// `parameters` lie one after another, unaligned. The launch lacks its geometry. Throws Error.
// A buffer shares its bytes with its like in `earlier` if they are equal, which saves a timing loop most of its
// copying.
Binding bind(ProgramKernel& kernel, std::string_view parameters, DeviceMemory& memory,
             std::span<const BufferSetup> earlier);

}  // namespace warplens::app
