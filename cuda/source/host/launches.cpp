#include "cuda/source/host/launches.h"

#include <algorithm>
#include <ranges>

#include "cuda/source/builder.h"
#include "cuda/source/neighbors.h"
#include "cuda/trace/launch.h"

namespace warplens::source::host {
namespace {

// The kernels and host functions that are defined in the program's first file, or in any.
std::set<std::string> functions_in(const Program& program, bool in_any_file) {
  std::set<std::string> names;
  for (const Declaration& function : program.outline.declarations) {
    const Token& name = program.text.tokens[function.name];
    const bool is_callable = function.kind == Declaration::Kind::kKernel || function.kind == Declaration::Kind::kHost;
    if (is_callable && function.has_body && function.parameter_list != 0 && (in_any_file || name.place.file == 0))
      names.insert(name.text);
  }
  return names;
}

struct Global {
  std::string file;
  std::string text;
};

std::map<std::string, Global> globals_in(const Program& program) {
  std::map<std::string, Global> globals;
  for (const Declaration& global : program.outline.declarations) {
    const TokenSpan tokens = tokens_in(program.text.tokens, global.range);
    const bool is_constant = global.kind == Declaration::Kind::kNeutral;
    if (global.parameter_list != 0 || contains(tokens, "extern") ||
        (!is_constant && global.kind != Declaration::Kind::kHost))
      continue;
    // Two variables are two, however they are spelled.
    const std::string& file = program.text.files[tokens[0].place.file].compiler_name;
    for (const std::string& name : global.names)
      globals[global.scope + name] = {file, is_constant ? spell(tokens) : file};
  }
  return globals;
}

// The reader has one table of names for both files.
bool has_rival_names(const Program& own, const std::set<std::string>& mine, const Program& caller) {
  const std::set<std::string> theirs = functions_in(caller, true);
  if (std::ranges::find_first_of(mine, theirs) != mine.end()) return true;
  const std::map<std::string, Global> others = globals_in(caller);
  return std::ranges::any_of(globals_in(own), [&](const auto& global) {
    const auto other = others.find(global.first);
    return other != others.end() && other->second.file != global.second.file &&
           other->second.text != global.second.text;
  });
}

Program joined(const Program& own, const Program& caller) {
  Program both{{.tokens = own.text.tokens, .files = own.text.files}};
  for (Token token : caller.text.tokens) {
    token.place.file += own.text.files.size();
    both.text.tokens.push_back(std::move(token));
  }
  std::ranges::copy(caller.text.files, std::back_inserter(both.text.files));
  both.outline = outline_of(both.text.tokens);
  return both;
}

bool has_size_of(const Term& term, std::string_view type) {
  return term && ((term->kind == Node::Kind::kSizeOf && term->type == type) || has_size_of(term->left, type) ||
                  has_size_of(term->right, type));
}

// Where a launch leaves its template's type to be deduced, the allocations tell k<float> from k<double>.
bool has_other_precision(const Call& call, const std::string& kernel) {
  const auto allocates = [&](std::string_view type) {
    return std::ranges::any_of(call.arguments | std::views::join,
                               [&](const auto& passed) { return has_size_of(passed.second.bytes, type); });
  };
  const bool is_double = kernel.ends_with("<double>");
  return call.template_arguments.empty() && (is_double || kernel.ends_with("<float>")) &&
         allocates(is_double ? "float" : "double") && !allocates(is_double ? "double" : "float");
}

}  // namespace

Launches::Launches(const Program& program, const Input& input) : program_(program), calls_(read_calls(program)) {
  if (program.text.is_in_includer || contains(program.text.tokens, "main")) return;
  functions_ = functions_in(program, false);
  for (const std::string& path : likely_callers(input, functions_)) {
    if (joined_calls_.empty())
      read_with({path, start_of_file(path), input.defines, input.include_dirs, false, input.constants});
  }
}

void Launches::read_with(const Input& other) {
  Program caller{preprocess_alone(other, kBaseArchitecture)};
  caller.outline = outline_of(caller.text.tokens);
  for (const File& file : caller.text.files) {
    if (std::ranges::count(program_.text.files, file.path, &File::path) == 0) other_files_.push_back(file.path);
  }
  if (has_rival_names(program_, functions_, caller)) return;
  joined_ = joined(program_, caller);
  joined_calls_ = read_joined({});
}

std::vector<Call> Launches::read_joined(const Device& device) const {
  std::vector<Call> calls = read_calls(joined_, device);
  std::erase_if(calls, [&](const Call& call) {
    return (!call.is_usual && !calls_.empty()) || !functions_.contains(call.kernel);
  });
  return calls;
}

const Call* Launches::usual_call(const std::string& kernel) const {
  const std::vector<Call>& calls = calls_.empty() ? joined_calls_ : calls_;
  const auto found = std::ranges::find_if(calls, [&](const Call& call) {
    return call.is_usual == calls[0].is_usual && is_call_of(call, kernel) && !has_other_precision(call, kernel);
  });
  return found == calls.end() ? nullptr : &*found;
}

std::optional<HostLaunch> Launches::launch_of(const Signature& signature, const std::vector<Argument>& as_numbers,
                                              const Device& device) {
  // The file counts in structs.
  Signature written = signature;
  std::map<std::string, uint64_t> counts;
  for (Argument& argument : written.arguments) {
    if (std::ranges::count(as_numbers, argument) == 0) continue;
    counts[argument.name] = element_count(argument.inner_shape);
    argument.type = {.bytes = static_cast<uint32_t>(argument.type.bytes * counts[argument.name])};
  }
  std::string key = signature.kernel;
  for (const Argument& argument : written.arguments) key += ' ' + argument.type.name;
  const auto [entry, is_new] = known_.try_emplace({key, device.card.title});
  if (is_new && has_caller()) {
    entry->second =
        host::launch_of(asks_about_device(joined_.text.tokens) ? read_joined(device) : joined_calls_, written, joined_);
  }
  if (is_new && !entry->second) {
    entry->second = host::launch_of(asks_about_device(program_.text.tokens) ? read_calls(program_, device) : calls_,
                                    written, program_);
  }
  std::optional<HostLaunch> launch = entry->second;
  for (const auto& [name, count] : counts) {
    if (!launch || !launch->buffers.contains(name)) continue;
    HostBuffer& buffer = launch->buffers.at(name);
    for (std::vector<std::string>* factors : {&buffer.factors, &buffer.factors_by_value}) {
      if (!factors->empty()) factors->push_back(std::to_string(count));
    }
    if (!buffer.start.empty()) buffer.start = fmt::format("({})*{}", buffer.start, count);
  }
  return launch;
}

}  // namespace warplens::source::host
