#pragma once

// NVRTC has no preprocess-only mode, and device code cannot be told from host code before macros are expanded.

#include <string>
#include <vector>

#include "cuda/source/macros.h"
#include "cuda/source/source.h"
#include "cuda/source/tokens.h"

namespace warplens::source {

struct File {
  std::string path;           // as the user knows it
  std::string compiler_name;  // absolute and plain ASCII, which NVRTC and ptxas pass through unchanged
};

// The input with its own headers in place, conditions decided and macros expanded.
struct Preprocessed {
  Tokens tokens;
  std::vector<File> files;                  // the input first
  std::vector<std::string> other_includes;  // the names that are not the user's files
  std::vector<Diagnostic> missing_headers;  // those of them that stood in quotes
  std::vector<Diagnostic> errors;
  std::vector<Diagnostic> notes;
  Macros macros;                // as at the end
  Constants constants;          // as the file has them, also where Input::constants has replaced them
  bool is_in_includer = false;  // the input is a header, and this is the text of a file that includes it

  size_t own_files = SIZE_MAX;  // the files after these come with the input's companions

  // Whether a token is of the input or of its headers, as opposed to its includer or a companion.
  bool is_own(const Token& token) const { return token.place.file < (is_in_includer ? 1 : own_files); }
};

// `architecture` is 75 for sm_75. A companion is the .cu file of a header's name beside it, which is read after the
// input. With `companions`, those are read, and the files that it lists too.
using Companions = std::optional<std::vector<std::string>>;
Preprocessed preprocess(const Input& input, uint32_t architecture, const Companions& companions = {});

// With no file that the input does not include.
Preprocessed preprocess_alone(const Input& input, uint32_t architecture);

}  // namespace warplens::source
