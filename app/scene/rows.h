#pragma once

// How a buffer's elements are best laid out in rows, going by who touched them in a trial.

#include <string>
#include <vector>

#include "app/scene/expression.h"
#include "cuda/analysis/run.h"

namespace warplens::app {

// Who wrote a buffer's first elements; who read them, if nothing is written.
std::vector<analysis::Owners> leading_owners(const analysis::Run& run, uint32_t region);

// The length of a buffer's rows that a 2D launch suggests. It divides `count`; 0 if there is none.
uint64_t row_length(const analysis::Run& run, uint32_t region, uint64_t count);

// In rows this long, the share of elements where the step from the thread above differs from that of the element
// before. 0 where the threads lie straight; 1 if no rows meet.
double skew(const std::vector<analysis::Owners>& owners, uint64_t row, const Geometry& geometry);

// Names suggest which of two factors is the row length; the trace overrules them if the other gives clearly tidier
// blocks.
void orient(std::vector<std::string>& shape, const analysis::Run& run, uint32_t region, const Variables& variables);

// Of a shape whose sizes are products. Where the threads of a 2D or 3D launch lie askew in its rows, and straight in
// rows of one of its factors, that factor goes last: so planes are told from interleaved channels.
void straighten(std::vector<std::string>& shape, const analysis::Run& run, uint32_t region, const Variables& variables);

// How far into its rows of this length a buffer was read or written; 0 if that is not known.
uint64_t used_columns(const analysis::Run& run, uint32_t region, uint64_t row);

}  // namespace warplens::app
