#pragma once

#include "app/window/frame.h"

namespace warplens::app {

// The document's text with its line numbers, findings and heat. Lines that are too long go on in the next row.
void source_editor(Frame& frame, float height, float code_size);

// The largest usual size of code at which the lines of a lesson fit an editor this wide.
float code_size_for(Frame& frame, float width);

// The width of an editor that breaks none of the kernel's lines.
float editor_width_for_kernel(Frame& frame, float code_size);

// The line of the replay's step while stepping, else the selected one.
std::optional<Location> marked_line(Frame& frame);

}  // namespace warplens::app
