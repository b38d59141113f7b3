#pragma once
// The .param variables, which no longer lie anywhere once calls are inlined.

#include <map>
#include <utility>
#include <vector>

#include "cuda/ptx/writer.h"

namespace warplens::ptx {

// A parameter or result of an inlined call, kept as a register for each piece that was stored into it.
class ParameterPieces {
 public:
  // The register for a piece, made on first use.
  Operand piece(Writer& out, int64_t offset, uint32_t bytes);
  void store(Writer& out, int64_t offset, Type type, const Operand& value);
  void load(Writer& out, int64_t offset, Type type, const Operand& into) const;
  void assign(Writer& out, const ParameterPieces& from);

  const auto& pieces() const { return pieces_; }

 private:
  std::map<std::pair<int64_t, uint32_t>, Operand> pieces_;  // by offset and size
};

// What one inlined copy of a function holds, by variable.
using ParameterValues = std::map<uint32_t, ParameterPieces>;

class Parameters {
 public:
  // Lays out the kernel's own parameters in its Code.
  Parameters(const Module& module, const Function& entry, Writer& out);

  bool is_parameter(const Operand& operand) const;
  bool is_access(const Instruction& instruction) const;

  // Rewrites ld.param or st.param as moves, or as loads of the kernel's parameters by their offset.
  void access(const Instruction& access, ParameterValues& values);

  // All that a parameter holds, in registers.
  ParameterPieces contents(uint32_t parameter, ParameterValues& values);

 private:
  const Module& module_;
  Writer& out_;
  std::map<uint32_t, uint32_t> kernel_offsets_;  // by variable
};

}  // namespace warplens::ptx
