#pragma once

// Tells the device where in its own code the program is, so that a failure or a crash can name a line.

#include <string>

namespace warplens::runtime {

// Before the message that it is about.
void tell_callers();

// A notice of something that is no CUDA error. The line that the program is at goes between the two.
void tell_mistake(const std::string& who, const std::string& what);

// Whether the bytes lie among the executable's variables or on the first thread's stack, and so can be read.
bool is_variable(const void* pointer, size_t bytes);

// Catches the signals of a crash, for that and to name its likely cause.
void watch_for_crashes();

// Whether a use of closed pages in the host's zone would be told and let pass. Only the first is, and none once the
// program has its own handler.
bool catches_early_use();
bool has_told_early_use();

}  // namespace warplens::runtime
