#pragma once

// The device-code pass: a whole program, cut down to what some device code reaches.

#include <set>
#include <string>
#include <vector>

#include "cuda/source/dialect.h"
#include "cuda/source/outline.h"
#include "cuda/source/preprocess.h"

namespace warplens::source {

struct Program {
  Preprocessed text;
  Outline outline;
};

// Indices into Outline::declarations.
using Selection = std::set<size_t>;

// Every kernel, device function and device variable.
Selection device_declarations(const Program& program);

// `roots` and all that they name, directly or not. Names are matched without regard to scope, so it may be too much.
// `also_named` is code outside the file, such as a kernel's template arguments.
Selection reached_from(const Program& program, const Selection& roots, TokenSpan also_named, const Selection& barred);

struct Slice {
  std::string code;             // each token on its own line and column of its own file
  std::string prelude;          // what `code` takes from headers; it includes this as kPreludeName
  std::vector<Place> launches;  // those in it, which start nothing; see child_launches.h
};

// For `probes`, see probes.h.
Slice slice_of(const Program& program, const Selection& selection, TokenSpan also_named, bool probes,
               const Dialect& dialect = {});

}  // namespace warplens::source
