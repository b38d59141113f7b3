#include "cuda/runtime/host_blocks.h"

#include <algorithm>
#include <atomic>
#include <map>

#include "cuda/runtime/callers.h"
#include "cuda/runtime/memory.h"

namespace warplens::runtime {
namespace {

// Host code that students time must stay quick, so of small blocks only the first are watched.
constexpr uint64_t kSmallBytes = 4096;
constexpr uint32_t kMostSmallBlocks = 10000;
constexpr size_t kWordsOfATable = 8;

struct Blocks {
  std::mutex mutex;
  std::map<uint64_t, uint64_t> bytes;  // by address
  std::atomic<uint32_t> small_ones = 0;
  std::array<std::atomic<uint32_t>, 1 << 16> counts{};  // by a hash of the address, so that most frees need no lock

  std::atomic<uint32_t>& count_at(uint64_t address) { return counts[(address >> 4 ^ address >> 20) % counts.size()]; }

  // Those that start there.
  void forget(uint64_t first, uint64_t end) {
    for (auto block = bytes.lower_bound(first); block != bytes.end() && block->first < end; block = bytes.erase(block))
      --count_at(block->first);
  }
};

struct Block {
  uint64_t address = 0;
  uint64_t bytes = 0;
};

std::optional<Block> block_at(const void* pointer) {
  auto& blocks = lasting<Blocks>();
  const std::scoped_lock lock(blocks.mutex);
  const auto after = blocks.bytes.upper_bound(number(pointer));
  if (after == blocks.bytes.begin()) return std::nullopt;
  const auto [address, bytes] = *std::prev(after);
  return number(pointer) - address < bytes ? std::optional(Block{address, bytes}) : std::nullopt;
}

// As in cudaMemcpy(&pointer, ...), but not for an array of rows, or a struct that is made for the device.
bool is_address_of_pointer(const void* variable, uint64_t bytes) {
  if (bytes < kWordsOfATable * sizeof(void*) || !is_variable(variable, kWordsOfATable * sizeof(void*))) return false;
  const auto words = load_as<std::array<const void*, kWordsOfATable>>(variable);
  const std::optional<Block> block = block_at(words[0]);
  return block && block->address == number(words[0]) && block->bytes == bytes &&
         !std::ranges::all_of(words, [](const void* word) { return block_at(word).has_value(); });
}

}  // namespace

uint64_t host_room(const void* pointer) {
  const std::optional<Block> block = block_at(pointer);
  return block ? block->address + block->bytes - number(pointer) : 0;
}

void check_host_side(const void* pointer, uint64_t bytes, bool is_written) {
  const std::string does = std::string(is_written ? "writes " : "reads ") + std::to_string(bytes) + " bytes";
  if (is_address_of_pointer(pointer, bytes)) {
    return tell_mistake(context().function,
                        does + " at the address of a pointer, and not where that points. Leave out the &.");
  }
  const uint64_t room = host_room(pointer);
  if (room == 0 || bytes <= room) return;
  const bool lacks_sizeof = bytes % room == 0 && (bytes / room == 4 || bytes / room == 8);
  tell_mistake(context().function,
               does + " of the host's memory, where malloc, new or a vector has " + std::to_string(room) +
                   (lacks_sizeof ? ". Is a sizeof missing there, or one too many here?" : ". Check both sizes."));
}

}  // namespace warplens::runtime

using namespace warplens;
using namespace warplens::runtime;

// NOLINTBEGIN(bugprone-reserved-identifier): they must not meet a name of the program's
extern "C" void* __cudaNoteBlock(void* block, size_t bytes) {
  auto& blocks = lasting<Blocks>();
  const bool is_small = bytes < kSmallBytes;
  if (block == nullptr || bytes == 0 || (is_small && blocks.small_ones >= kMostSmallBlocks)) return block;
  if (is_small) ++blocks.small_ones;
  const std::scoped_lock lock(blocks.mutex);
  blocks.forget(number(block), number(block) + bytes);  // a library may have freed some that were here
  blocks.bytes[number(block)] = bytes;
  ++blocks.count_at(number(block));
  return block;
}

extern "C" void* __cudaForgetBlock(void* block, const char* how) {
  if (number(block) - number(context().base) < wire::memory_bytes()) {
    const std::scoped_lock lock(context().mutex);
    const Allocation* found = allocation_at(block);
    tell_mistake(how, found != nullptr && found->kind == MemoryKind::kPinned
                          ? "is given pinned memory. Free that with cudaFreeHost."
                          : "is given memory from CUDA. Free that with cudaFree.");
  }
  auto& blocks = lasting<Blocks>();
  if (blocks.count_at(number(block)) == 0) return block;
  const std::scoped_lock lock(blocks.mutex);
  blocks.forget(number(block), number(block) + 1);
  return block;
}
// NOLINTEND(bugprone-reserved-identifier)
