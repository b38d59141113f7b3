#pragma once

#include <memory>
#include <string>

#include "app/worker/arena_pool.h"
#include "app/worker/protocol.h"

namespace warplens::app {

// A process's two engines, each made when it is first needed.
class Engines {
 public:
  struct Chosen {
    Engine& engine;
    std::string device;      // the GPU's name, if it is that engine
    std::string why_no_gpu;  // if it was wanted and is not
  };

  // For a kernel that needs this architecture. Throws Error where only the GPU will do, and it cannot.
  Chosen choose(EngineChoice choice, uint32_t architecture = 0);
  // For good, since a failure spoils the GPU for the whole process.
  void give_up_gpu(const std::string& why) { why_no_gpu_ = why; }

 private:
  std::string why_not_gpu(uint32_t architecture);

  std::unique_ptr<Engine> cpu_;
  std::unique_ptr<Engine> gpu_;
  std::string why_no_gpu_;
};

// The card of that name; with none, the one that is present, or else the catalog's default. Throws Error.
hardware::Card card_for(const std::string& name, bool has_gpu);

// Tells a launch how many of its blocks the card would hold at once.
void model_residence(Launch& launch, const hardware::Card& card, const Resources& resources);

}  // namespace warplens::app
