#pragma once

// What a scalar probably is, going by the kernel's other parameters and its text.

#include "app/scene/guess.h"

namespace warplens::app {

bool has_named(const std::vector<Argument>& arguments, std::string_view name);  // an integer

Role role_in_source(const std::string& name, const analysis::Program& program, const Axes& axes);

// Whether one counts the bits of the other, as log2n does for n.
bool is_logarithm(const std::string& name, const std::string& size, const Signature& signature);

// Whether they are those of a network's layer: an image, channels, and a batch N or a K that is its filters' width or
// count.
bool is_layer(const std::vector<Argument>& arguments);
Role role_in_layer(const std::string& name, const std::vector<Argument>& arguments);

}  // namespace warplens::app
