#pragma once

// Which of the contents that host code gives a buffer are worth having.

#include <string>

#include "app/scene/expression.h"
#include "cuda/analysis/run.h"

namespace warplens::app {

struct Filled {
  const DataType& type;
  uint64_t count = 0;  // 0 if it is not known
  bool may_be_one_struct = false;
};

// `fill` is as in source::HostBuffer. Empty where the type cannot hold it, or the default does as well.
std::string usable_fill(const std::string& fill, const Filled& buffer, const Variables& variables,
                        const analysis::Program& program);

}  // namespace warplens::app
