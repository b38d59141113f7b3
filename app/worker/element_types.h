#pragma once

// A void* is a buffer of bytes, unless the setup names a type for its elements.

#include <map>
#include <string>

#include "app/scene/setup.h"
#include "app/scene/usage.h"

namespace warplens::app {

using ElementTypes = std::map<std::string, std::string>;  // names of types, by buffer

// Those that the setup names; and where it says nothing that counts bytes, the one that the kernel uses. Throws Error
// for a type that does not fit, or passes over it if `is_lenient`.
ElementTypes element_types(const Setup& setup, const Signature& signature, const Usage& usage, bool is_lenient);

void apply_element_types(const ElementTypes& types, Signature& signature);

// Notes them in the setup, whose shapes count such elements.
void apply_element_types(const ElementTypes& types, Setup& setup);

}  // namespace warplens::app
