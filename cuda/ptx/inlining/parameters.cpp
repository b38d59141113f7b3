#include "cuda/ptx/inlining/parameters.h"

#include <algorithm>

#include "cuda/ptx/opcodes.h"

namespace warplens::ptx {

Operand ParameterPieces::piece(Writer& out, int64_t offset, uint32_t bytes) {
  const auto [entry, is_new] = pieces_.try_emplace({offset, bytes});
  if (is_new) entry->second = out.new_register(std::max(bytes * 8, 16U));
  return entry->second;
}

void ParameterPieces::store(Writer& out, int64_t offset, Type type, const Operand& value) {
  const Operand into = piece(out, offset, type.bytes());
  if (value.is_literal()) return out.move(into, integer(literal_bits(value, type)));
  if (!value.is_register() || out.width_of(value) == out.width_of(into)) return out.move(into, value);
  out.emit(fmt::format("cvt.u{}.u{}", out.width_of(into), out.width_of(value)), {into, value});
}

void ParameterPieces::load(Writer& out, int64_t offset, Type type, const Operand& into) const {
  if (!into.is_register()) return;
  const uint32_t bytes = type.bytes();
  Operand bits;
  if (const auto exact = pieces_.find({offset, bytes}); exact != pieces_.end()) {
    bits = exact->second;
  } else {  // the two sides cut the parameter differently, so gather it byte by byte
    bits = out.new_register(64);
    out.move(bits, integer(0));
    for (const auto& [place, stored] : pieces_) {
      const int64_t first = std::max(offset, place.first);
      const int64_t end = std::min(offset + bytes, place.first + place.second);
      if (first >= end) continue;
      const Operand part = out.new_register(64);
      out.emit(fmt::format("cvt.u64.u{}", out.width_of(stored)), {part, stored});
      out.emit("shr.u64", {part, part, integer(8 * (first - place.first))});
      out.emit("bfi.b64", {bits, part, bits, integer(8 * (first - offset)), integer(8 * (end - first))});
    }
  }
  const uint32_t width = out.width_of(into);
  if (width == bytes * 8 && width == out.width_of(bits)) return out.move(into, bits);
  out.emit(fmt::format("cvt.{0}{1}.{0}{2}", type.is_signed() ? 's' : 'u', width, bytes * 8), {into, bits});
}

void ParameterPieces::assign(Writer& out, const ParameterPieces& from) {
  for (const auto& [place, stored] : from.pieces_) out.move(piece(out, place.first, place.second), stored);
}

Parameters::Parameters(const Module& module, const Function& entry, Writer& out) : module_(module), out_(out) {
  Code& code = out.kernel.code;
  for (const uint32_t parameter : entry.parameters) {
    const Variable& variable = module.variables[parameter];
    const uint32_t offset = kernel_offsets_[parameter] = round_up(code.parameter_bytes, variable.alignment);
    code.parameter_offsets.push_back(offset);
    code.parameter_bytes = offset + variable.bytes;
  }
}

bool Parameters::is_parameter(const Operand& operand) const {
  return operand.kind == Operand::Kind::kVariable && !module_.variables[operand.index].space;
}

bool Parameters::is_access(const Instruction& instruction) const {
  return (instruction.opcode == "ld" || instruction.opcode == "st") && instruction.operands.size() == 2 &&
         instruction.types().size() == 1 && is_parameter(instruction.operands[address_position(instruction)]);
}

void Parameters::access(const Instruction& access, ParameterValues& values) {
  const Operand& place = access.operands[address_position(access)];
  const Type type = access.types()[0];
  const auto in_kernel = kernel_offsets_.find(place.index);
  int64_t offset = place.offset;
  for (const Operand& value : items_of(access.operands[1 - address_position(access)])) {
    if (in_kernel != kernel_offsets_.end()) {
      if (offset < 0 || offset + type.bytes() > static_cast<int64_t>(module_.variables[place.index].bytes))
        out_.unsupported("reading past the end of a parameter");
      if (value.is_register())
        out_.emit("ld.param." + access.modifiers.back(), {value, address(integer(in_kernel->second + offset))});
    } else if (access.opcode == "st") {
      values[place.index].store(out_, offset, type, value);
    } else {
      values[place.index].load(out_, offset, type, value);
    }
    offset += type.bytes();
  }
}

ParameterPieces Parameters::contents(uint32_t parameter, ParameterValues& values) {
  const auto in_kernel = kernel_offsets_.find(parameter);
  if (in_kernel == kernel_offsets_.end()) return values[parameter];
  const Variable& variable = module_.variables[parameter];
  const uint32_t size = std::min(variable.alignment, 8U);
  ParameterPieces loaded;
  for (uint64_t offset = 0; offset + size <= variable.bytes; offset += size) {
    const Operand value = loaded.piece(out_, static_cast<int64_t>(offset), size);
    out_.emit(fmt::format("ld.param.u{}", 8 * size), {value, address(integer(in_kernel->second + offset))});
    out_.check_size();
  }
  return loaded;
}

}  // namespace warplens::ptx
