#pragma once

// The line of the program's own sources that it has got to.

#include <map>

#include "app/program/build.h"
#include "cuda/runtime/wire.h"

namespace warplens::app {

class HostLines {
 public:
  HostLines(const BuiltProgram& program, const ProgramRequest& request) : program_(program), request_(request) {}

  // " (add.cu:17)", for the innermost that has one. Empty if none has, or the compiler has no addr2line beside it.
  std::string remark(const wire::Callers& callers);

 private:
  std::string look_up(const std::vector<uint32_t>& offsets) const;

  const BuiltProgram& program_;
  const ProgramRequest& request_;
  std::map<std::vector<uint32_t>, std::string> known_;
};

}  // namespace warplens::app
