#pragma once

// From a complete Setup to the numbers and bytes of a launch. Everything here throws Error for what does not fit.

#include "app/scene/expression.h"
#include "app/scene/kept_fills.h"
#include "app/scene/setup.h"
#include "cuda/trace/code.h"
#include "cuda/trace/launch.h"

namespace warplens::app {

// The arguments that are whole numbers; then, as far as the setup gives them, block.x, grid.x (also y and z),
// threads_per_block, blocks and threads.
Variables variables_of(const Setup& setup);

Geometry geometry_of(const Setup& setup);
Shape shape_of(const std::string& name, const BufferChoice& buffer, const Variables& variables);

// Refuses names that the kernel does not have, or drops them if `is_lenient`; and refuses values that do not fit.
void check_given(Setup& setup, const Signature& signature, bool is_lenient);

Launch launch_of(const Setup& setup, const Signature& signature, const Code& code, KeptFills& kept);

// A shape as a Setup holds it.
std::vector<std::string> as_expressions(const Shape& shape);

}  // namespace warplens::app
