#pragma once

// What course files use and today's toolkit lacks. Each stand-in is added only once the compiler has missed it, so a
// program's own definitions come first, and each notice is true.

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace warplens::app {

struct StandIns {
  std::string prelude;                         // comes before each source
  std::map<std::string, std::string> headers;  // by the name that includes them
  std::string stops;  // a source file that defines the functions of CUDA which the runtime lacks
  std::vector<std::string> notices;
  std::set<std::string> added;
  bool launches_from_kernels = false;  // which takes relocatable device code
};

// Returns whether the compiler's log asked for any that were not there yet.
bool add_stand_ins(StandIns& stand_ins, std::string_view log);

// Where the log objects to a `void main`, which Microsoft's compiler takes. Returns whether the text has changed.
bool wrap_void_main(std::string& text, const std::string& path, StandIns& stand_ins, std::string_view log);

// Where the linker misses only functions of CUDA. The program may never call them, as on its path for two GPUs.
bool add_stops(StandIns& stand_ins, std::string_view log);

// To a copy of the header in another of the project's folders.
bool prefers_stand_in(const std::string& header);

struct Obstacle {
  std::string words;      // none for an ordinary mistake
  bool says_all = false;  // so that the log would add nothing
};

// The sentence for functions that the runtime does not have.
std::string lack_of(std::string_view names);

// Why a program with this log of its compiler or linker cannot run here.
Obstacle lasting_obstacle(std::string_view log);

// Each NAME in "undefined reference to `NAME'", 'identifier "NAME" is undefined' and the like, by the words before it.
std::set<std::string_view> names_after(std::string_view log, std::string_view lead);

// The header that the log says was not found, or nothing.
std::string missing_header(std::string_view log);

}  // namespace warplens::app
