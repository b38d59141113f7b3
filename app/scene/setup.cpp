#include "app/scene/setup.h"

#include <algorithm>
#include <utility>

#include "app/scene/expression.h"
#include "app/scene/files.h"
#include "app/scene/origin.h"

namespace warplens::app {
namespace {

void leave_out(Setup& setup, const std::string& name) {
  if (name == "kernel") setup.kernel.clear();
  if (name == "block") setup.block.reset();
  if (name == "shared") setup.shared.clear();
  if (name == kOnlyBlocks) setup.only_blocks.clear();
  if (name == "grid") {
    setup.grid.reset();
    setup.fit.clear();
  }
  setup.arguments.erase(name);
  for (auto& [buffer_name, buffer] : setup.buffers) {
    if (name == buffer_name) buffer = {.fill = buffer.fill, .sampling = buffer.sampling};
    if (name == contents_key(buffer_name)) buffer.fill.clear();
    if (name == sampling_key(buffer_name)) buffer.sampling.clear();
  }
  std::erase_if(setup.buffers, [](const auto& entry) { return entry.second == BufferChoice{}; });
}

std::string hash_of(const std::string& text) { return fmt::format("{:x}", std::hash<std::string>()(text)); }

}  // namespace

std::vector<std::string> parse_shape(const std::string& text) {
  const char separator = text.find_first_not_of("0123456789x ") == std::string::npos ? 'x' : ',';
  std::string joined = text;
  std::erase(joined, ' ');
  return joined.empty() ? std::vector<std::string>() : split_outside_parentheses(joined, separator);
}

void forget_file_launch(Setup& setup) {
  std::vector<std::string> names = names_from(setup, Origin::kFile);
  std::ranges::copy(names_from(setup, Origin::kReduced), std::back_inserter(names));
  for (const std::string& name : names) leave_out(setup, name);
  setup.file_launch.reset();
}

void pin_file_launch(Setup& setup) {
  if (setup.file_launch) setup.file_launch->pinned_to = hash_of(setup.input.text);
}

void check_readable(const source::Input& input) {
  if (input.path.ends_with(".ipynb"))
    refuse("{} is a notebook. Paste the cell that has the kernel, or save that cell as a .cu file.", input.path);
  if (input.lacks_text()) read_file(input.path, source::kMaxSourceBytes);
}

void drop_stale_pin(Setup& setup) {
  if (is_pinned(setup) && setup.file_launch->pinned_to != hash_of(setup.input.text)) forget_file_launch(setup);
}

void forget_guesses(Setup& setup) {
  forget_file_launch(setup);
  for (const std::string& name : std::exchange(setup.guessed, {})) leave_out(setup, name);
}

void switch_kernel(Setup& setup, const std::string& kernel) {
  setup = {.input = setup.input,
           .kernel = kernel,
           .build = setup.build,
           .gpu = setup.gpu,
           .timeout_seconds = setup.timeout_seconds,
           .scale = setup.scale};
}

}  // namespace warplens::app
