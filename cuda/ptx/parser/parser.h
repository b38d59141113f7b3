#pragma once
// The parts of parse_module(), a file each. Every function reads on from where the tokens stand, and throws Error.

#include <map>
#include <tuple>

#include "cuda/ptx/module.h"
#include "cuda/ptx/parser/names.h"
#include "cuda/ptx/parser/tokens.h"

namespace warplens::ptx {

struct Parser {
  using Place = std::tuple<uint64_t, uint64_t, uint64_t>;  // file, line and column

  std::string_view text;
  Tokens tokens{text};
  Names names;
  Module module;
  std::map<Place, uint32_t> latest_position;  // in Module::positions
};

// operands.cpp
Operand read_operand(Parser& parser);
std::vector<Operand> read_operands_until(Parser& parser, std::string_view closer);
void read_offset(Parser& parser, Operand& base);  // if one follows

// variables.cpp. A declaration is read from after its state space, up to the semicolon or comma.
std::optional<Space> space_named(std::string_view directive);
uint32_t read_variable(Parser& parser, std::optional<Space> space);

// statements.cpp. From after the opening brace.
void read_body(Parser& parser, Function& function);

}  // namespace warplens::ptx
