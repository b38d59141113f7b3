#pragma once

#include <string>
#include <vector>

#include "cuda/source/source.h"

namespace warplens::app {

// For a program that has used freed memory: names a class whose destructor frees, and that is passed by value with
// no copy constructor. Empty if there is none.
std::string destructor_advice(const std::vector<source::Input>& sources);

}  // namespace warplens::app
