#pragma once

// Tells the device where in its own code the program is, so that a failure or a crash can name a line.

namespace warplens::runtime {

// Before the message that it is about.
void tell_callers();

// Catches the signals of a crash, for that and to name its likely cause.
void watch_for_crashes();

}  // namespace warplens::runtime
