#include "cuda/ptx/inlining/call_stack.h"

#include <algorithm>
#include <bit>

namespace warplens::ptx {
namespace {

constexpr uint32_t kAlignment = 16;
constexpr int64_t kSavedRegisterBytes = 8;

// Four times the whole stack that a GPU's thread has by default.
constexpr uint64_t kAllocaBytes = 4096;

}  // namespace

CallStack::CallStack(Module& module, Writer& out) : module_(module), out_(out) {
  for (const Operand& counter : {depth_, saved_bytes_, allocated_}) out_.move(counter, integer(0));
}

Operand CallStack::add_local(std::string name, uint64_t bytes) {
  module_.variables.push_back({std::move(name), Space::kLocal, round_up<uint64_t>(bytes, kAlignment), kAlignment});
  return {.kind = Operand::Kind::kVariable, .index = static_cast<uint32_t>(module_.variables.size() - 1)};
}

Operand CallStack::at_current_level(const Operand& local) {
  uint64_t& bytes = module_.variables[local.index].bytes;
  const auto [level, is_new] = level_bytes_.try_emplace(local.index, round_up<uint64_t>(bytes, kAlignment));
  if (is_new) bytes = level->second * (kMaxRecursionDepth + 1);
  const Operand base = out_.new_register(64);
  out_.move(base, {.kind = Operand::Kind::kVariable, .index = local.index, .offset = local.offset});
  out_.emit("mad.lo.s64", {base, depth_, integer(level->second), base});
  return local.is_address ? address(base) : base;
}

Operand CallStack::top_frame() {
  if (!saved_) saved_ = add_local("the call stack", 0);
  Operand frame = out_.new_register(64);
  out_.emit("add.s64", {frame, saved_bytes_, *saved_});
  return frame;
}

void CallStack::push(const std::vector<Operand>& registers) {
  const Operand has_room = out_.new_label();
  out_.jump_if("lt", depth_, kMaxRecursionDepth, has_room);
  out_.fail("depth");
  out_.emit("label", {has_room});
  const Operand frame = top_frame();
  int64_t bytes = 0;
  for (const Operand& value : registers) {
    const bool is_predicate = out_.width_of(value) == 1;
    const Operand bits = is_predicate ? out_.new_register(32) : value;
    if (is_predicate) out_.emit("selp.b32", {bits, integer(1), integer(0), value});
    out_.emit(fmt::format("st.b{}", out_.width_of(bits)), {address(frame, bytes), bits});
    bytes += kSavedRegisterBytes;
  }
  uint64_t& room = module_.variables[saved_->index].bytes;
  room = std::max<uint64_t>(room, bytes * kMaxRecursionDepth);
  out_.emit("add.s64", {saved_bytes_, saved_bytes_, integer(bytes)});
  out_.emit("add.s64", {depth_, depth_, integer(1)});
}

void CallStack::pop(const std::vector<Operand>& registers) {
  out_.emit("sub.s64", {depth_, depth_, integer(1)});
  out_.emit("sub.s64", {saved_bytes_, saved_bytes_, integer(kSavedRegisterBytes * registers.size())});
  const Operand frame = top_frame();
  int64_t bytes = 0;
  for (const Operand& value : registers) {
    const bool is_predicate = out_.width_of(value) == 1;
    const Operand bits = is_predicate ? out_.new_register(32) : value;
    out_.emit(fmt::format("ld.b{}", out_.width_of(bits)), {bits, address(frame, bytes)});
    if (is_predicate) out_.emit("setp.ne.b32", {value, bits, integer(0)});
    bytes += kSavedRegisterBytes;
  }
}

bool CallStack::handles(const Instruction& instruction) {
  return instruction.opcode == "alloca" || instruction.opcode == "stacksave" || instruction.opcode == "stackrestore";
}

// The pool is not checked here: what does not fit lies past its end, where an access is refused.
void CallStack::write(const Instruction& instruction) {
  const std::vector<Operand>& operands = instruction.operands;
  const bool allocates = instruction.opcode == "alloca";
  const uint64_t alignment = std::max<uint64_t>(operands.size() > 2 ? operands[2].bits : 0, 8);
  if (operands.size() < (allocates ? 2 : 1) || !operands[0].is_register() || out_.width_of(operands[0]) != 64 ||
      !std::has_single_bit(alignment)) {
    out_.unsupported("the PTX instruction " + instruction.mnemonic());
  }
  if (instruction.opcode == "stacksave") return out_.move(operands[0], allocated_);
  if (instruction.opcode == "stackrestore") return out_.move(allocated_, operands[0]);
  if (!pool_) pool_ = add_local("the stack", kAllocaBytes);
  const Operand start = out_.new_register(64);
  out_.emit("add.s64", {start, allocated_, integer(alignment - 1)});
  out_.emit("and.b64", {start, start, integer(0 - alignment)});
  out_.emit("add.s64", {allocated_, start, operands[1]});
  out_.emit("add.s64", {operands[0], start, *pool_});
}

}  // namespace warplens::ptx
