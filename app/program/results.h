#pragma once

// The way back from a traced launch to its program.

#include "app/program/binding.h"

namespace warplens::app {

// What the launch printed with %p becomes the program's own address.
std::string with_program_addresses(std::string text, const Binding& binding, const analysis::Run& run);

// Copies what the launch wrote into the program's memory.
void write_back(const Binding& binding, const analysis::Run& run);

}  // namespace warplens::app
