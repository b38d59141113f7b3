#include <algorithm>
#include <span>

#include "cuda/ptx/expansions/expander.h"

namespace warplens::ptx {
namespace {

const Expansion* expansion_of(const Instruction& instruction) {
  static const Expansions kAll = [] {
    Expansions all;
    for (const auto family : {texture_expansions, surface_expansions, matrix_expansions, memory_expansions,
                              heap_expansions, barrier_expansions, video_expansions, special_expansions}) {
      all.merge(family());
    }
    return all;
  }();
  for (auto [entry, end] = kAll.equal_range(instruction.opcode); entry != end; ++entry) {
    if (entry->second.applies == nullptr || entry->second.applies(instruction)) return &entry->second;
  }
  return nullptr;
}

}  // namespace

void expand_instructions(Listing& listing, Module& module, const Lowering& lowering, Kernel& kernel) {
  Expander out(kernel, module, lowering);
  for (const Instruction& instruction : listing) {
    if (instruction.opcode == "label") out.labels = std::max(out.labels, instruction.operands[0].index + 1);
  }
  for (Instruction& instruction : listing) {
    const Expansion* expansion = expansion_of(instruction);
    if (expansion == nullptr) {
      out.listing.push_back(std::move(instruction));
      continue;
    }
    out.instruction = &instruction;
    out.location = instruction.location;
    out.emit("nop").is_original = instruction.is_original;
    const size_t first = out.listing.size();
    expansion->write(out);
    for (Instruction& made : std::span(out.listing).subspan(first)) made.origin = expansion->origin;
    out.check_size();
  }
  listing = std::move(out.listing);
}

}  // namespace warplens::ptx
