#pragma once
// What inlining leaves of a thread's stack: the levels of a recursion, and what alloca takes. Both are local variables.

#include <map>
#include <string>
#include <vector>

#include "cuda/ptx/writer.h"

namespace warplens::ptx {

class CallStack {
 public:
  // Writes the code that starts it empty.
  CallStack(Module& module, Writer& out);

  Operand add_local(std::string name, uint64_t bytes);

  // Each level of a recursion has its own copy of a local variable. Returns the operand for the current level's.
  Operand at_current_level(const Operand& local);

  // Around a recursive call, with the registers that are needed after it. A thread fails where it goes too deep.
  void push(const std::vector<Operand>& registers);
  void pop(const std::vector<Operand>& registers);

  // alloca, stacksave and stackrestore.
  static bool handles(const Instruction& instruction);
  void write(const Instruction& instruction);

  // The register that counts the bytes which alloca has taken.
  const Operand& allocated() const { return allocated_; }

 private:
  Operand top_frame();

  Module& module_;
  Writer& out_;
  Operand depth_ = out_.new_register(64);
  Operand saved_bytes_ = out_.new_register(64);
  Operand allocated_ = out_.new_register(64);
  std::optional<Operand> saved_;  // these two variables are added on first use
  std::optional<Operand> pool_;
  std::map<uint32_t, uint64_t> level_bytes_;  // by variable
};

}  // namespace warplens::ptx
