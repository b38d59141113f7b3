#pragma once

// Shapes from how the kernel indexes its buffers. Each gives nothing where that does not fit the size.

#include "app/scene/expression.h"
#include "app/scene/usage.h"

namespace warplens::app {

// For a buffer that is used up to element `end`. Its slowest side may be explained by `names`.
std::vector<std::string> shape_covering(const Usage::Layout& layout, uint64_t end,
                                        const std::vector<std::string>& names, const Variables& variables);

// For one that has the elements of `shape`.
std::vector<std::string> reshaped(const Usage::Layout& layout, const std::vector<std::string>& shape,
                                  const Variables& variables);

// The elements that the guards let the kernel reach; 0 if they do not tell.
uint64_t guarded_count(const Usage::Layout& layout, const Variables& variables);

// The channels of a pixel stay in its row.
std::vector<std::string> with_whole_pixels(const std::vector<std::string>& shape, const Variables& variables);

// Each factor is in brackets if it needs them.
std::string product_of(const std::vector<std::string>& factors);

// "n" for "n-1": a stencil leaves the edge out.
std::string without_margin(const std::string& size);

// "n" for "n+radius", if just n are used: that guard is on a neighbor's index.
std::string without_halo(const std::string& size, int64_t used, const Variables& variables);

}  // namespace warplens::app
