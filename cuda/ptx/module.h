#pragma once

// A PTX module as the compiler wrote it, with its names resolved.

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "cuda/ptx/instruction.h"

namespace warplens::ptx {

// Part of an initializer that is the address of a variable or a function.
struct Relocation {
  uint64_t offset = 0;
  uint32_t bytes = 8;
  uint32_t shift = 0;  // bits dropped from the low end of the address
  Operand target;
};

struct Variable {
  std::string name;
  std::optional<Space> space;  // none: a parameter
  uint64_t bytes = 0;          // 0: an extern array of unknown size
  uint32_t alignment = 1;
  std::vector<uint8_t> initial;
  std::vector<Relocation> relocations;
};

// A .loc line. Code inlined by the compiler has the position of its call as `caller`.
struct Position {
  uint32_t file = 0;
  uint32_t line = 0;
  uint32_t caller = kNone;
};

struct Statement {
  Instruction instruction;
  uint32_t position = kNone;
  bool is_understood = true;
  std::string_view text;  // in the module's text
};

struct Function {
  std::string name;
  bool is_defined = false;
  bool is_entry = false;
  std::vector<uint32_t> parameters;  // variables
  std::vector<uint32_t> results;
  RegisterWidths registers;
  std::map<std::string, uint32_t, std::less<>> named_registers;  // of the outermost scope; a range by its prefix
  std::vector<std::string> labels;
  std::vector<Statement> body;
  uint32_t max_threads = 0;
};

struct Module {
  std::string version;
  uint32_t architecture = 0;
  std::map<uint32_t, std::string> files;
  std::vector<Position> positions;
  std::vector<Variable> variables;
  std::vector<Function> functions;
};

// A statement that is not understood is kept, to be named if a kernel reaches it. Throws Error for broken structure.
Module parse_module(std::string_view text);

}  // namespace warplens::ptx
