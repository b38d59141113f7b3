#pragma once

// The numbers of a launch by name: block.x, block.y, block.z, grid.x, grid.y, grid.z, shared, and the scalars.

#include <span>
#include <string>
#include <vector>

#include "app/scene/setup.h"
#include "cuda/trace/signature.h"

namespace warplens::app {

std::vector<std::string> slider_names(const Signature& signature);

// Empty unless the slider is an enum's.
std::span<const Enumerator> enumerators_of(const Signature& signature, const std::string& slider);

// These two need a complete setup, and throw Error where it does not work out. Moving a grid slider ends fitting.
double slider_value(const Setup& setup, const std::string& name);
void set_slider(Setup& setup, const std::string& name, double value);

// Whether two complete setups differ at most in one slider, and in the shapes that were guessed.
bool is_same_but_for(const std::string& slider, Setup one, Setup other);

// Makes the grid cover a buffer from now on. `shape` is that buffer's present one.
void fit_grid(Setup& setup, const std::string& buffer, const std::vector<uint64_t>& shape);

// The same launch with at least `factor` times the threads; nothing if its buffers would not grow with it.
std::optional<Setup> grown(const Setup& setup, double factor);

// Grown to fill a large card.
std::optional<Setup> at_full_size(const Setup& setup);

struct SweepPlan {
  std::string slider;
  std::vector<double> values;

  bool operator==(const SweepPlan&) const = default;
};

// NAME=FIRST:LAST:STEP, or NAME alone for values around the present one. Throws Error.
SweepPlan plan_sweep(const std::string& text, const Setup& setup, const Signature& signature);

}  // namespace warplens::app
