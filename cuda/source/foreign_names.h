#pragma once

// Names that course files use and today's toolkit lacks: those that CUDA, CUB and Thrust have dropped, and Microsoft's.

#include <optional>
#include <string>

namespace warplens::source {

struct ForeignName {
  std::string definition;  // for NVRTC and for nvcc
  std::string notice;      // which says what to write today
};

// One in a namespace is asked for as in cub::Sum.
std::optional<ForeignName> foreign_name(std::string_view name);

}  // namespace warplens::source
