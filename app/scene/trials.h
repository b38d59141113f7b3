#pragma once

// Trial launches, from which guesses are made.

#include <functional>
#include <optional>
#include <set>

#include "app/scene/expression.h"
#include "app/scene/setup.h"
#include "cuda/analysis/run.h"

namespace warplens::app {

// Makes the trial launches of one kernel. Each gives nothing if it is refused.
class Probe {
 public:
  using Tracer = std::function<std::optional<analysis::Run>(const Setup&)>;

  Probe(const analysis::Program& program, Tracer tracer) : program_(program), tracer_(std::move(tracer)) {}

  std::optional<analysis::Run> trace(const Setup& setup) const;

  // With every buffer that has no shape made as large as the kernel turns out to need. Several guesses in a row may ask
  // for the same setup, so the last answer is kept.
  std::optional<analysis::Run> trace_roomily(Setup setup) const;

 private:
  std::optional<analysis::Run> grow(Setup setup) const;

  const analysis::Program& program_;
  Tracer tracer_;
  mutable std::optional<std::pair<Setup, std::optional<analysis::Run>>> last_;
};

// The arguments that were accessed past their end, but below element `limit`.
std::set<uint32_t> outgrown_buffers(const analysis::Run& run, uint64_t limit);

// Who wrote a buffer's first elements; who read them, if nothing is written.
std::vector<analysis::Owners> leading_owners(const analysis::Run& run, uint32_t region);

// The length of a buffer's rows that the blocks of a 2D launch suggest. It divides `count`; 0 if there is none.
uint64_t row_length(const analysis::Run& run, uint32_t region, uint64_t count);

// Names suggest which of two factors is the row length; the trace overrules them if the other gives clearly tidier
// blocks.
void orient(std::vector<std::string>& shape, const analysis::Run& run, uint32_t region, const Variables& variables);

}  // namespace warplens::app
