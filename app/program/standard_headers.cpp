#include "app/program/standard_headers.h"

#include <algorithm>
#include <vector>

namespace warplens::app {

std::string_view standard_header_of(std::string_view name) {
  static const std::vector<std::pair<std::string_view, std::vector<std::string_view>>> kNames = {
      {"algorithm",
       {"all_of", "any_of", "clamp", "copy", "count", "count_if", "equal", "fill", "fill_n", "find", "for_each",
        "generate", "is_sorted", "max_element", "min_element", "reverse", "shuffle", "sort", "transform"}},
      {"numeric", {"accumulate", "inner_product", "iota", "partial_sum"}},
      {"limits", {"numeric_limits"}},
      {"cfloat", {"FLT_EPSILON", "FLT_MAX", "FLT_MIN", "DBL_EPSILON", "DBL_MAX", "DBL_MIN"}},
      {"cassert", {"assert"}},
      {"cstdio", {"FILE", "fprintf", "printf", "puts", "scanf", "stderr"}},
      {"cstring", {"memcmp", "memcpy", "memset", "strcmp", "strlen"}},
      {"string", {"getline", "stoi", "string", "to_string"}},
      {"stdexcept", {"invalid_argument", "runtime_error"}},
      {"memory", {"make_shared", "make_unique", "shared_ptr", "unique_ptr"}},
      {"functional", {"function"}},
      {"iomanip", {"setprecision", "setw"}},
      {"array", {"array"}},
      {"vector", {"vector"}}};
  const auto found =
      std::ranges::find_if(kNames, [&](const auto& header) { return std::ranges::count(header.second, name) > 0; });
  return found == kNames.end() ? "" : found->first;
}

}  // namespace warplens::app
