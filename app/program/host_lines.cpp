#include "app/program/host_lines.h"

#include <fcntl.h>

#include <algorithm>

#include "app/scene/files.h"
#include "app/worker/process.h"
#include "cuda/source/tokens.h"
#include "cuda/trace/text.h"

namespace warplens::app {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostLookUps = 64;  // each starts a process
constexpr std::chrono::seconds kLongestLookUp{5};

// A launch goes through a function on the host that has the kernel's own line.
bool is_kernel_head(std::string_view text, uint64_t number) {
  bool is_in_head = false, has_head = false;
  for (const source::Token& token : source::tokenize(text)) {
    is_in_head |= token == "__global__";
    if (token.place.line == number && token == "<<<") return false;
    has_head |= is_in_head && token.place.line == number;
    is_in_head &= token != "{" && token != ";";
  }
  return has_head;
}

}  // namespace

std::string HostLines::remark(const wire::Callers& callers) {
  const std::vector<uint32_t> offsets(
      callers.offsets.begin(), callers.offsets.begin() + std::min<size_t>(callers.count, callers.offsets.size()));
  if (!known_.contains(offsets) && known_.size() < kMostLookUps) known_[offsets] = look_up(offsets);
  return known_.contains(offsets) ? known_.at(offsets) : "";
}

std::string HostLines::look_up(const std::vector<uint32_t>& offsets) const {
  const fs::path &tool = program_.toolkit.line_finder, answers = program_.folder / "lines.log";
  const Descriptor output(open(answers.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  if (tool.empty() || offsets.empty() || output.get() < 0) return "";
  // Without an empty list of servers it may ask the network for debug information.
  Command command{.file = tool,
                  .words = {tool, "--inlines", "--basenames", "-e", program_.executable},
                  .environment = {{"DEBUGINFOD_URLS", std::nullopt}},
                  .output = output.get()};
  for (const uint32_t offset : offsets) command.words.push_back(fmt::format("{:#x}", offset));
  Child(command).wait_for(kLongestLookUp);
  const std::string text = read_file(answers);
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = take_line(rest);
    for (const source::Input& source : request_.sources) {
      const std::string start = fs::path(source.path).filename().string() + ':';
      const uint64_t number = line.starts_with(start) ? number_at(line.substr(start.size())) : 0;
      if (number > 0 && !is_kernel_head(source.text, number)) return fmt::format(" ({}{})", start, number);
    }
  }
  return "";
}

}  // namespace warplens::app
