#pragma once

// Between a program's memory and a traced launch. The program has real addresses and a traced kernel has a window for
// each buffer (cuda/trace/address.h), so every pointer that the kernel can reach is translated there and back.

#include "app/program/modules.h"

namespace warplens::app {

// What one buffer of a launch stands for.
struct Bound {
  Allocation* allocation = nullptr;  // none for a null pointer, or one into an allocation that another buffer shows
  const ElementType* type = nullptr;
  uint64_t phase = 0;           // the byte at which an element starts
  bool scans_words = false;     // any aligned word may be a pointer
  bool holds_pointers = false;  // or may hold some afterwards
};

struct Binding {
  std::shared_ptr<Built> built;
  Launch launch;
  std::vector<Bound> buffers;
  Wiring wiring;
  std::vector<std::string> stray;              // a sentence for each pointer parameter that leads to no allocation
  std::map<std::string, std::string> detours;  // the fills of those to the host's memory, or to another buffer's
};

// `parameters` lie one after another, unaligned. The launch lacks its geometry. Throws Error.
// Bytes that `earlier` has too are shared with it, which saves a timing loop most of its copying.
Binding bind(ProgramKernel& kernel, std::string_view parameters, DeviceMemory& memory,
             std::span<const BufferSetup> earlier);

// The program's own address for one that the launch has formed. Any that leads to no allocation is left as it is.
uint64_t program_address(const Binding& binding, const analysis::Run& run, uint64_t address);

// Copies what the launch wrote into the program's memory.
void write_back(const Binding& binding, const analysis::Run& run);

}  // namespace warplens::app
