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

// Only what is declared a pointer is translated, since two small integers can look like an address.
std::string parameters_of(ProgramKernel& kernel, const uint8_t* given, const Binding& binding,
                          const analysis::Run& run) {
  std::string packed;
  for (size_t index = 0; index < kernel.parameter_bytes.size(); ++index) {
    const uint8_t* first = given + kernel.declared()->kernel->code.parameter_offsets.at(index);
    std::vector<uint8_t> bytes(first, first + kernel.parameter_bytes[index]);
    for (const PointerField& field : kernel.module.types.at(kernel.parameter_types.at(index)).pointers) {
      if (field.offset + sizeof(uint64_t) > bytes.size()) continue;
      uint8_t* const place = &bytes[field.offset];
      store_as(place, program_address(binding, run, load_as<uint64_t>(place)));
    }
    packed.append(bytes.begin(), bytes.end());
  }
  return packed;
}

}  // namespace

void prepare_queue(ProgramModule& module) {
  if (Queue* queue = queue_of(module))
    queue->slot_bytes = round_up<uint32_t>(sizeof(Queued) + module.most_parameter_bytes(), alignof(Queue));
}

std::vector<ChildLaunch> take_children(ProgramKernel& parent, const Binding& binding, const analysis::Run& run) {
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
    children.push_back({&kernel, geometry,
                        parameters_of(kernel, reinterpret_cast<const uint8_t*>(slot + 1), binding, run),
                        slot->is_tail != 0});
  }
  std::fill_n(queue->slots, count * queue->slot_bytes, 0);
  return children;
}

}  // namespace warplens::app
