#include "cuda/source/host/launches.h"

#include <filesystem>
#include <set>

#include "cuda/source/builder.h"
#include "cuda/source/encoding.h"
#include "cuda/source/neighbors.h"
#include "cuda/trace/launch.h"

namespace warplens::source::host {
namespace {

// The kernels and host functions that the input itself defines.
std::set<std::string> functions_in(const Program& program) {
  std::set<std::string> names;
  for (const Declaration& function : program.outline.declarations) {
    const Token& name = program.text.tokens[function.name];
    const bool is_callable = function.kind == Declaration::Kind::kKernel || function.kind == Declaration::Kind::kHost;
    if (is_callable && function.has_body && function.parameter_list != 0 && name.place.file == 0)
      names.insert(name.text);
  }
  return names;
}

// Each file may have its own `static int size = ...`, and the reader would mix them up.
bool has_rival_globals(const Program& program) {
  std::map<std::string, std::string> texts;
  for (const Declaration& global : program.outline.declarations) {
    const TokenSpan tokens = tokens_in(program.text.tokens, global.range);
    if (global.has_body || global.parameter_list != 0 || !contains(tokens, "=")) continue;
    for (const std::string& name : global.names) {
      if (texts.try_emplace(global.scope + name, spell(tokens)).first->second != spell(tokens)) return true;
    }
  }
  return false;
}

}  // namespace

Launches::Launches(const Program& program, const Input& input) : program_(program), calls_(read_calls(program)) {
  if (!program.text.is_in_includer && !contains(program.text.tokens, "main")) read_with_caller(input);
}

void Launches::read_with_caller(const Input& input) {
  const std::set<std::string> functions = functions_in(program_);
  const std::string caller = likely_caller(input, functions);
  if (caller.empty()) return;
  Input both = input;
  both.text =
      fmt::format("{}\n#include \"{}\"\n", decode_text(input.text), std::filesystem::path(caller).filename().string());
  joined_.text = preprocess(both, kBaseArchitecture);
  joined_.outline = outline_of(joined_.text.tokens);
  for (const File& file : joined_.text.files) {
    if (std::ranges::count(program_.text.files, file.path, &File::path) == 0) other_files_.push_back(file.path);
  }
  if (has_rival_globals(joined_)) return;
  joined_calls_ = read_calls(joined_);
  std::erase_if(joined_calls_, [&](const Call& call) {
    return (!call.is_usual && !calls_.empty()) || !functions.contains(call.kernel);
  });
}

const Call* Launches::usual_call(const std::string& kernel) const {
  const std::vector<Call>& calls = calls_.empty() ? joined_calls_ : calls_;
  const auto found = std::ranges::find_if(
      calls, [&](const Call& call) { return call.is_usual == calls[0].is_usual && is_call_of(call, kernel); });
  return found == calls.end() ? nullptr : &*found;
}

std::optional<HostLaunch> Launches::launch_of(const Signature& signature, const std::vector<Argument>& as_numbers) {
  // The file counts in structs.
  Signature written = signature;
  std::map<std::string, uint64_t> counts;
  for (Argument& argument : written.arguments) {
    if (std::ranges::count(as_numbers, argument) == 0) continue;
    counts[argument.name] = element_count(argument.inner_shape);
    argument.type = {.bytes = static_cast<uint32_t>(argument.type.bytes * counts[argument.name])};
  }
  const auto [entry, is_new] = known_.try_emplace(signature.kernel);
  if (is_new) entry->second = host::launch_of(joined_calls_, written, joined_);
  if (is_new && !entry->second) entry->second = host::launch_of(calls_, written, program_);
  std::optional<HostLaunch> launch = entry->second;
  for (const auto& [name, count] : counts) {
    if (!launch || !launch->buffers.contains(name)) continue;
    HostBuffer& buffer = launch->buffers.at(name);
    if (!buffer.factors.empty()) buffer.factors.push_back(std::to_string(count));
    if (!buffer.start.empty()) buffer.start = fmt::format("({})*{}", buffer.start, count);
  }
  return launch;
}

}  // namespace warplens::source::host
