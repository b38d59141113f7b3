#include "app/program/parts.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "app/program/old_names.h"
#include "app/scene/files.h"
#include "cuda/source/gaps.h"
#include "cuda/source/log.h"
#include "cuda/source/neighbors.h"
#include "cuda/trace/text.h"

namespace warplens::app {
namespace {

namespace fs = std::filesystem;

// "Grid::fill" for "void Grid::fill<float>(int)", without outer namespaces.
std::string plain_name(std::string_view signature) {
  const source::Tokens tokens = source::tokenize(signature);
  std::string owner, name;
  for (size_t at = 0; at < tokens.size() && tokens[at] != "(" && tokens[at] != "["; ++at) {
    if (tokens[at] == "<") {
      at = source::closing(tokens, at);
    } else if (tokens[at].is_word()) {
      const bool is_member = source::is_one_of(source::text_at(tokens, at - 1), {"::", "~"});
      owner = is_member ? name + "::" : "";
      name = tokens[at].text;
    }
  }
  return owner + name;
}

std::set<std::string> missing_functions(std::string_view log) {
  std::set<std::string> names;
  for (const std::string_view name : names_after(log, "undefined reference to `")) names.insert(plain_name(name));
  for (const char* lead : {"Unresolved extern function '", "Cannot take address of function '"}) {
    for (const std::string_view symbol : names_after(log, lead))
      names.insert(plain_name(demangle(std::string(symbol))));
  }
  return names;
}

// The names of the __device__, __constant__ and __managed__ variables that a text declares extern, or else defines.
std::set<std::string> device_variables(std::string_view text, bool are_extern) {
  const source::Tokens tokens = source::tokenize(text);
  std::set<std::string> names;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (!source::is_one_of(tokens[at].text, {"__device__", "__constant__", "__managed__"})) continue;
    bool is_extern = source::text_at(tokens, at - 1) == "extern";
    while (at + 1 < tokens.size() && !source::is_one_of(tokens[at + 1].text, {"(", "[", "=", ";", "{"}))
      is_extern |= tokens[++at] == "extern";
    if (is_extern == are_extern && source::text_at(tokens, at + 1) != "(") names.insert(tokens[at].text);
  }
  return names;
}

}  // namespace

bool shares_variables(const std::vector<std::string>& texts) {
  std::set<std::string> defined;
  for (const std::string& text : texts) defined.merge(device_variables(text, false));
  return std::ranges::any_of(texts, [&](const std::string& text) {
    return std::ranges::any_of(device_variables(text, true), [&](const auto& name) { return defined.contains(name); });
  });
}

bool redefines_variable(const std::vector<std::string>& texts, std::string_view log) {
  return has_any(log, {"redefinition", "already been defined"}) &&
         std::ranges::any_of(texts, [&](const std::string& text) {
           return std::ranges::any_of(device_variables(text, false),
                                      [&](const auto& name) { return has_any(log, {name}); });
         });
}

std::string add_definers(std::vector<source::Input>& sources, const std::set<std::string>& folders,
                         std::string_view log) {
  std::vector<std::string> names;
  const fs::path home = fs::path(sources[0].path).parent_path();
  const auto name_of = [&](const fs::path& path) { return path.lexically_proximate(home).string(); };
  for (const auto& [path, rival] : source::definers_of(missing_functions(log), sources, folders)) {
    sources.push_back({path, read_file(path, source::kMaxSourceBytes), sources[0].defines, sources[0].include_dirs});
    names.push_back(name_of(path) +
                    (rival.empty() ? "" : fmt::format(" (for {} instead, give that file)", name_of(rival))));
  }
  return names.empty() ? "" : fmt::format("Also built, for what the program lacks: {}.", fmt::join(names, ", "));
}

std::vector<std::string> add_constants(std::vector<source::Input>& sources, std::string_view log) {
  const std::vector<source::Diagnostic> errors = diagnostics_in(log, sources);
  std::vector<std::string> notices;
  for (const source::GuessedMacro& macro : source::macros_from_makefiles(sources[0].path, errors)) {
    if (std::ranges::count(sources[0].defines, macro.definition) > 0) continue;
    for (source::Input& input : sources) input.defines.push_back(macro.definition);
    notices.push_back(macro.warning.message);
  }
  return notices;
}

std::vector<source::Diagnostic> diagnostics_in(std::string_view log, const std::vector<source::Input>& sources) {
  std::vector<source::File> files;
  files.reserve(sources.size());
  for (const source::Input& input : sources) files.push_back({input.path, input.path});
  return source::read_diagnostics(log, files);
}

}  // namespace warplens::app
