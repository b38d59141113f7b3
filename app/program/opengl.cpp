#include "app/program/opengl.h"

#include <fmt/format.h>

#include <algorithm>

#include "cuda/source/tokens.h"
#include "cuda/trace/embedded.h"
#include "cuda/trace/text.h"

namespace warplens {
std::span<const EmbeddedFile> program_files();
}

namespace warplens::app {
namespace {

constexpr std::string_view kFile = "opengl.h";
constexpr size_t kFirstConstant = 0x100;  // above those of that file

constexpr std::pair<std::string_view, std::string_view> kBufferFunctions[] = {
    {"glGenBuffers", "generate"},  {"glBindBuffer", "bind"},        {"glBufferData", "allocate"},
    {"glDeleteBuffers", "remove"}, {"glBufferSubData", "write"},    {"glGetBufferSubData", "read"},
    {"glMapBuffer", "on_host"},    {"glMapBufferRange", "part_of"}, {"glGetBufferParameteriv", "ask"}};

bool is_constant(std::string_view name) {
  return name.starts_with("GL_") || name.starts_with("GLUT_") || name.starts_with("GLU_") || name.starts_with("GLEW_");
}

bool is_function(std::string_view name) {
  const size_t capital = name.find_first_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  return capital != std::string_view::npos && name.find_first_of("(:[<") == std::string_view::npos &&
         source::is_one_of(name.substr(0, capital), {"gl", "glu", "glut", "glew"});
}

// An extension's name means what the plain one does.
std::string_view without_suffix(std::string_view name) {
  if (name.ends_with("ARB") || name.ends_with("EXT")) name.remove_suffix(3);
  return name.ends_with('_') ? name.substr(0, name.size() - 1) : name;
}

// Those of buffers are added only when they are missed, since a program may declare them itself.
std::string definition_of(std::string_view name) {
  const std::string_view plain = without_suffix(name);
  if (name.starts_with("GLUT_BITMAP_") || name.starts_with("GLUT_STROKE_"))
    return fmt::format("constexpr void* {} = nullptr;\n", name);
  if (is_constant(name))
    return fmt::format("constexpr int {} = {};\n", name, kFirstConstant + (std::hash<std::string_view>()(plain) >> 34));
  for (const auto& [function, own] : kBufferFunctions) {
    if (plain == function) return fmt::format("constexpr auto {} = warplens_gl::{};\n", name, own);
  }
  return fmt::format("template <class... Arguments> int {}(Arguments...) {{ return 1; }}\n", name);
}

// As nvcc's front end and as GCC say it.
std::set<std::string_view> missed_names(std::string_view log) {
  std::set<std::string_view> names;
  while (!log.empty()) {
    const std::string_view line = take_line(log);
    if (has_any(line, {"is undefined"})) names.merge(names_after(line, "identifier \""));
    names.merge(names_after(line, "the global scope has no \""));
    if (has_any(line, {"has not been declared"})) names.merge(names_after(line, "error: '::"));
    if (has_any(line, {"was not declared"})) names.merge(names_after(line, "error: '"));
  }
  std::erase_if(names, [](std::string_view name) { return !is_constant(name) && !is_function(name); });
  return names;
}

}  // namespace

bool is_opengl_header(const std::filesystem::path& path) {
  return !path.is_absolute() &&
         source::is_one_of(path.filename().string(), {"glut.h", "freeglut.h", "freeglut_ext.h", "glew.h", "gl.h",
                                                      "glu.h", "glext.h", "glx.h", "helper_gl.h"});
}

bool add_opengl(StandIns& stand_ins, std::string_view log) {
  const std::string header = missing_header(log);
  bool any = is_opengl_header(header) && stand_ins.headers.emplace(header, "").second;
  const bool is_unlinked = std::ranges::any_of(names_after(log, "undefined reference to `"), is_function);
  if ((any || is_unlinked) && stand_ins.added.emplace(kFile).second) {
    stand_ins.prelude += embedded_bytes(program_files(), kFile);
    stand_ins.notices.emplace_back(
        "OpenGL draws nothing here: no window opens, and an animation ends after three frames.");
    return true;
  }
  if (!stand_ins.added.contains(std::string(kFile))) return any;
  for (const std::string_view name : missed_names(log)) {
    if (!stand_ins.added.emplace(name).second) continue;
    stand_ins.prelude += definition_of(name);
    any = true;
  }
  return any;
}

}  // namespace warplens::app
