#include "app/program/child_queue.h"

#include <algorithm>

#include "app/program/stand_ins/launch_queue.h"
#include "cuda/analysis/words.h"

namespace warplens::app {
namespace {

using Queue = __warplens_queue;
using Queued = __warplens_queued;

Queue* queue_of(const ProgramModule& module) {
  const auto home = module.homes.find("__warplens_launches");
  return home == module.homes.end() ? nullptr : reinterpret_cast<Queue*>(home->second.allocation->contents);
}

// The parent's write_back has given the pointers among them the program's addresses.
std::string parameters_of(ProgramKernel& kernel, const char* given) {
  std::string packed;
  for (size_t index = 0; index < kernel.parameter_bytes.size(); ++index)
    packed.append(given + kernel.declared()->kernel->code.parameter_offsets.at(index), kernel.parameter_bytes[index]);
  return packed;
}

}  // namespace

void prepare_queue(ProgramModule& module) {
  if (Queue* queue = queue_of(module))
    queue->slot_bytes = round_up<uint32_t>(sizeof(Queued) + module.most_parameter_bytes(), alignof(Queue));
}

std::vector<ChildLaunch> take_children(ProgramKernel& parent) {
  Queue* queue = queue_of(parent.module);
  if (queue == nullptr || queue->count == 0) return {};
  const uint64_t count = std::exchange(queue->count, 0);
  prepare_queue(parent.module);
  const uint64_t room = sizeof queue->slots / queue->slot_bytes;
  if (count > room) {
    refuse("{} launches {} at once, and Warplens has room for {}.", parent.name(), analysis::counted(count, "kernel"),
           analysis::grouped(room));
  }
  std::vector<const Queued*> slots;
  slots.reserve(count);
  for (uint64_t index = 0; index < count; ++index)
    slots.push_back(reinterpret_cast<const Queued*>(&queue->slots[index * queue->slot_bytes]));
  std::ranges::stable_sort(slots, {}, [](const Queued* one) { return std::pair(one->is_tail, one->by_block); });
  std::vector<ChildLaunch> children;
  for (const Queued* slot : slots) {
    ProgramKernel& kernel = parent.module.kernel_at(slot->function);
    const Geometry geometry{{slot->grid[0], slot->grid[1], slot->grid[2]},
                            {slot->block[0], slot->block[1], slot->block[2]},
                            slot->shared_bytes};
    children.push_back(
        {&kernel, geometry, parameters_of(kernel, reinterpret_cast<const char*>(slot + 1)), slot->is_tail != 0});
  }
  std::fill_n(queue->slots, count * queue->slot_bytes, 0);
  return children;
}

}  // namespace warplens::app
