#pragma once

#include "cuda/source/kernels.h"

namespace warplens::source {

// A kernel's name as the user typed it, in its parts.
struct KernelRequest {
  std::string name;
  std::string arguments;
  std::string parameters;
};

KernelRequest parse_request(const std::string& text, const Macros& macros);

// The definitions that it may mean. A name without its namespace will do where none has that very name.
std::vector<size_t> matches_of(const KernelRequest& request, const std::vector<Definition>& definitions);

}  // namespace warplens::source
