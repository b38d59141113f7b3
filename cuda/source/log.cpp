#include "cuda/source/log.h"

#include <filesystem>

#include "cuda/trace/text.h"

namespace warplens::source {
namespace {

constexpr size_t kNone = std::string_view::npos;

// The number in "…, 64 bytes smem", given " bytes smem"; 0 where there is none.
uint32_t number_before(std::string_view line, std::string_view unit) {
  const size_t end = line.find(unit);
  return end == kNone ? 0 : number_at(line.substr(line.rfind(' ', end - 1) + 1));
}

// "file(12): warning #177-D: message", or "ptxas error   : message".
std::optional<Diagnostic> read_heading(std::string_view line) {
  if (line.starts_with(' ')) return std::nullopt;
  for (const std::string_view severity : {"): error", "): catastrophic error", "): internal error", "): warning"}) {
    const size_t close = line.find(severity);
    if (close == kNone) continue;
    const size_t open = line.rfind('(', close);
    const size_t colon = line.find(": ", close + severity.size());
    if (open == kNone || colon == kNone) continue;
    return Diagnostic{std::string(line.substr(0, open)), static_cast<uint32_t>(number_at(line.substr(open + 1))),
                      severity.ends_with("error"), std::string(line.substr(colon + 2))};
  }
  const size_t severity = std::min({line.find("error"), line.find("Error"), line.find("fatal")});
  const size_t colon = line.find(": ", severity);
  if (colon == kNone || line.starts_with("ptxas info")) return std::nullopt;
  return Diagnostic{.message = std::string(line.substr(colon + 2))};
}

const File* user_file(const std::vector<File>& files, std::string_view compiler_name) {
  const auto found = std::ranges::find(files, compiler_name, &File::compiler_name);
  return found == files.end() ? nullptr : &*found;
}

// "instantiation of "…" at line 7 of file" moves a diagnostic that has no place yet to that line.
void follow_instantiation(std::string_view line, const std::vector<File>& files, Diagnostic& diagnostic) {
  constexpr std::string_view kAt = " at line ";
  const size_t at = line.rfind(kAt);
  const size_t of = line.find(" of ", at);
  if (of == kNone || diagnostic.line != 0) return;
  std::string_view name = line.substr(of + 4);
  name = name.substr(0, name.find_last_not_of(' ') + 1);
  if (const File* file = user_file(files, name)) {
    diagnostic.file = file->path;
    diagnostic.line = number_at(line.substr(at + kAt.size()));
  }
}

// A kernel whose first parameter has an unknown type reads as a variable. Of the errors on its line, that name is the
// cause.
void keep_unknown_types(std::vector<Diagnostic>& found) {
  for (size_t at = 0; at < found.size(); ++at) {
    if (found[at].message != "attribute \"__global__\" does not apply here") continue;
    const auto is_beside = [first = found[at]](const Diagnostic& one) {
      return one.is_error && one.file == first.file && (one.line == first.line || one.line == 0);
    };
    const auto cause = std::find_if(found.begin() + at, found.end(), [&](const Diagnostic& one) {
      return is_beside(one) && !undefined_name(one.message).empty();
    });
    if (cause == found.end()) continue;
    found[at] = *cause;
    found.erase(std::remove_if(found.begin() + at + 1, found.end(), is_beside), found.end());
  }
}

std::string describe(const std::vector<Diagnostic>& diagnostics) {
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics) {
    if (!diagnostic.is_error) continue;
    text += fmt::format("{}{}{}: error: {}", text.empty() ? "" : "\n", diagnostic.file,
                        diagnostic.line == 0 ? "" : fmt::format(":{}", diagnostic.line), diagnostic.message);
  }
  return text;
}

}  // namespace

CompileError::CompileError(std::vector<Diagnostic> found) : Error(describe(found)), diagnostics(std::move(found)) {}

std::vector<Diagnostic> read_diagnostics(std::string_view log, const std::vector<File>& files) {
  std::vector<Diagnostic> found;
  while (!log.empty()) {
    const std::string_view line = take_line(log);
    std::optional<Diagnostic> heading = read_heading(line);
    if (!heading) {
      if (found.empty()) continue;
      follow_instantiation(line, files, found.back());
      if (const std::string_view detail = trimmed(line);
          detail.starts_with("operand types are: ") || detail.starts_with("argument types are: "))
        found.back().message += fmt::format("; {}", detail);
      continue;
    }
    const File* file = user_file(files, heading->file);
    if (file == nullptr && heading->file.starts_with('/')) {
      heading->message +=
          fmt::format(" (in {}:{})", std::filesystem::path(heading->file).filename().string(), heading->line);
    }
    if (file == nullptr) heading->line = 0;
    heading->file = (file != nullptr ? *file : files[0]).path;
    found.push_back(std::move(*heading));
  }

  keep_unknown_types(found);
  std::vector<Diagnostic> distinct;
  for (Diagnostic& diagnostic : found) {
    // The first repeats an error in the name of an instance; the second is a warning that the user cannot act on.
    const bool is_noise = diagnostic.message.starts_with("Error in parsing name expression") ||
                          (!diagnostic.is_error && diagnostic.line == 0);
    if (!is_noise && std::ranges::count(distinct, diagnostic) == 0) distinct.push_back(std::move(diagnostic));
  }
  return distinct;
}

Resources read_resources(std::string_view log, std::string_view entry) {
  const size_t heading = log.find(fmt::format("Compiling entry function '{}'", entry));
  const size_t used = log.find(": Used ", heading);
  if (used == kNone) refuse("the assembler did not report the registers of {}", entry);
  log.remove_prefix(used);
  const std::string_view line = take_line(log);
  return {.registers = number_before(line, " register"), .static_shared_bytes = number_before(line, " bytes smem")};
}

bool is_syntax_error(const Diagnostic& diagnostic) {
  return diagnostic.is_error && diagnostic.message.starts_with("expected ");
}

std::string undefined_name(std::string_view message) {
  constexpr std::string_view kStart = "identifier \"";
  const size_t end = message.find("\" is undefined");
  if (!message.starts_with(kStart) || end == std::string_view::npos) return "";
  return std::string(message.substr(kStart.size(), end - kStart.size()));
}

}  // namespace warplens::source
