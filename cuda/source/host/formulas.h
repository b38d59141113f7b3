#pragma once

// What a loop stores in an array, as a formula of the element's index: the fill formula(...) of docs/scenes.md.

#include <functional>
#include <string>

#include "cuda/source/host/terms.h"

namespace warplens::source::host {

// The number that one round stores at `index`, in an array of `count` elements of `type`, for any round. Null unless it
// follows from the index, constants and random numbers alone. `index` may be null.
Term formula_of(const Term& number, const Term& index, const Term& count, std::string_view type);

// Of <random>: uniform or normal.
bool is_distribution(std::string_view type);

// What one gives that was made with these numbers, which may be null.
Term drawn_from(std::string_view distribution, const Term& first, const Term& second);

// `name_of` gives the scalar of the kernel that a constant is, or nothing.
std::string formula_text(const Term& formula, const std::function<std::string(const Term&)>& name_of = nullptr);

}  // namespace warplens::source::host
