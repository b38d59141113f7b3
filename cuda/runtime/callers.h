#pragma once

// Tells the device where in its own code the program is, so that a failure or a crash can name a line.

namespace warplens::runtime {

// Before the message that it is about.
void tell_callers();

// Catches the signals of a crash, for that and to name its likely cause.
void watch_for_crashes();

// Whether a use of closed pages in the host's zone would be told and let pass. Only the first is, and none once the
// program has its own handler.
bool catches_early_use();

}  // namespace warplens::runtime
