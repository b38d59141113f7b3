#pragma once

// A struct of arrays is mapped as its numbers, but a setup may count it in structs.

#include "app/scene/setup.h"

namespace warplens::app {

// Whether every shape that the setup or its data files give to these buffers ends in rows of their numbers. `numbers`
// is from Unit::structs_as_numbers.
bool counts_numbers(const Setup& setup, const std::vector<Argument>& numbers);

}  // namespace warplens::app
