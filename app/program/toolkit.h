#pragma once

#include <filesystem>

namespace warplens::app {

struct Toolkit {
  std::filesystem::path nvcc;
  std::filesystem::path host_compiler;
  std::filesystem::path runtime;      // the real libcudart; empty if there is none
  std::filesystem::path headers;      // likewise
  std::filesystem::path line_finder;  // addr2line; likewise
};

// The toolkit whose NVRTC this process has loaded, or else the one that the environment names. Throws Error.
Toolkit find_toolkit();

}  // namespace warplens::app
