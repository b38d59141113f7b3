#pragma once

#include "cuda/trace/signature.h"

namespace warplens {

// A wmma::fragment of sums.
inline bool is_accumulator(const DataType& type) {
  return type.name.starts_with("fragment<") && type.name.find("accumulator") != std::string::npos;
}

}  // namespace warplens
