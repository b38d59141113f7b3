#include "app/worker/engines.h"

#include <algorithm>

#include "cuda/cpu/engine.h"
#include "cuda/gpu/driver.h"
#include "cuda/gpu/engine.h"

namespace warplens::app {

std::string Engines::why_not_gpu(uint32_t architecture) {
  try {
    if (!gpu_ && why_no_gpu_.empty()) gpu_ = gpu::make_engine();
  } catch (const Error& error) {
    why_no_gpu_ = error.what();
  }
  if (!why_no_gpu_.empty()) return why_no_gpu_;
  // The driver loads no PTX that is for a newer GPU than its own.
  const hardware::DeviceFacts& facts = gpu::driver().facts;
  if (architecture <= facts.architecture) return "";
  return fmt::format("the kernel needs sm_{}, and the {} is sm_{}", architecture, facts.name, facts.architecture);
}

Engines::Chosen Engines::choose(EngineChoice choice, uint32_t architecture) {
  std::string why;
  if (choice != EngineChoice::kCpu) {
    why = why_not_gpu(architecture);
    if (why.empty()) return {*gpu_, gpu::driver().facts.name};
    if (choice == EngineChoice::kGpu) refuse("the GPU engine cannot be used: {}.", why);
  }
  if (!cpu_) cpu_ = cpu::make_engine();
  return {*cpu_, "", why};
}

hardware::Card card_for(const std::string& name, bool has_gpu) {
  if (has_gpu) {
    hardware::Card present = hardware::present_card(gpu::driver().facts);
    if (name.empty() || name == present.name) return present;
  }
  return name.empty() ? hardware::default_card() : hardware::find_card(name);
}

void model_residence(Launch& launch, const hardware::Card& card, const Resources& resources) {
  const hardware::Occupancy resident =
      hardware::occupancy(card, launch.geometry.block.volume(), resources.registers,
                          resources.static_shared_bytes + launch.geometry.shared_bytes);
  launch.modeled = {card.sm_count, std::max(resident.blocks_per_sm, 1U)};
}

}  // namespace warplens::app
