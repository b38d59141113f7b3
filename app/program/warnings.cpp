#include "app/program/warnings.h"

#include <algorithm>

#include "app/program/parts.h"
#include "cuda/trace/text.h"

namespace warplens::app {
namespace {

constexpr size_t kMostTold = 5;  // the launches' findings share a limit with these
constexpr std::string_view kWarning = "): warning #";

// By nvcc's numbers.
constexpr uint64_t kLikelyBugs[] = {
    39,    61,    63,   // a division by zero, an overflow or too large a shift, in constants
    175,                // a constant index outside its array
    181,   224,   225,  // the arguments of printf
    187,                // = for ==
    549,                // a variable that is never set
    940,                // no return
    20091, 20092,       // a device variable read or written by the host
};

}  // namespace

// A warning goes on to a blank line.
std::string without_warnings(std::string_view log) {
  std::string kept;
  for (bool is_warning = false; !log.empty();) {
    const std::string_view line = take_line(log);
    is_warning |= has_any(line, {kWarning, "Remark: The warnings can be suppressed"});
    if (!is_warning) kept.append(line) += '\n';
    is_warning &= !line.empty();
  }
  return kept;
}

std::vector<std::string> likely_bugs(std::string_view log, const std::vector<source::Input>& sources) {
  std::string headings;
  while (!log.empty()) {
    const std::string_view line = take_line(log);
    const size_t at = line.find(kWarning);
    if (at != std::string_view::npos &&
        std::ranges::count(kLikelyBugs, number_at(line.substr(at + kWarning.size()))) > 0)
      headings.append(line) += '\n';
  }
  std::vector<std::string> notices;
  for (const source::Diagnostic& warning : diagnostics_in(headings, sources)) {
    if (notices.size() == kMostTold) break;
    notices.push_back(fmt::format("{}:{}: nvcc warns: {}.", std::filesystem::path(warning.file).filename().string(),
                                  warning.line, warning.message));
  }
  return notices;
}

}  // namespace warplens::app
