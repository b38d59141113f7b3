#include <algorithm>
#include <set>

#include "cuda/ptx/opcodes.h"
#include "cuda/ptx/passes.h"
#include "cuda/ptx/writer.h"
#include "cuda/trace/layout.h"

namespace warplens::ptx {
namespace {

// In the order of their regions.
std::vector<uint32_t> reached_variables(const Listing& listing, const Module& module) {
  std::set<uint32_t> reached;
  std::vector<uint32_t> found;
  const auto note = [&](const Operand& leaf) {
    if (leaf.kind == Operand::Kind::kVariable && reached.insert(leaf.index).second) found.push_back(leaf.index);
  };
  for (const Instruction& instruction : listing) {
    for (const Operand& operand : instruction.operands) for_each_leaf(operand, note);
  }
  for (size_t next = 0; next != found.size();) {
    for (const Relocation& relocation : module.variables.at(found[next++]).relocations) note(relocation.target);
  }
  std::ranges::sort(found, {}, [&](uint32_t index) { return std::pair(module.variables[index].space, index); });
  return found;
}

Region variable_region(const Variable& variable, const Signature& signature) {
  if (!variable.space) refuse("the PTX uses the parameter {} in a way that is not supported.", variable.name);
  Region region{.name = variable.name,
                .space = *variable.space,
                .type = {"unsigned char", 1, {{"", 0, Scalar::kU8}}},
                .symbol = variable.name,
                .holds_addresses = !variable.relocations.empty(),
                .initial = variable.initial};
  Shape declared;
  const auto known = std::ranges::find(signature.variables, variable.name, &warplens::Variable::symbol);
  if (known != signature.variables.end()) {
    region.name = known->name;
    region.is_users = true;
    if (known->type.bytes > 0 && variable.bytes % known->type.bytes == 0) region.type = known->type;
    declared = known->shape;
  } else if (region.space == Space::kLocal) {
    region.name = "local memory";
  } else if (variable.name.starts_with(kHeapSymbol) || variable.name == "__warplens_launches") {
    region.name = variable.name.starts_with(kHeapSymbol) ? "the heap" : "the queue of launches";
    if (variable.bytes % 64 == 0) region.type = {"64 bytes", 64};  // an element costs 24 bytes of records
  }
  const uint64_t elements = variable.bytes / region.type.bytes;
  if (variable.bytes > 0 || region.space != Space::kShared) {
    region.shape = !declared.empty() && element_count(declared) == elements ? declared : Shape{elements};
  }
  return region;
}

// Gives the last region its offset in the frame or in shared memory.
void place_in_space(Code& code, const Variable& variable) {
  constexpr uint64_t kMaxBytes = kMaxFrameBytes;  // also more than any card's shared memory
  if (variable.space != Space::kLocal && variable.space != Space::kShared) return;
  uint32_t& end = variable.space == Space::kLocal ? code.frame_bytes : code.static_shared_bytes;
  const auto start = round_up<uint64_t>(end, variable.alignment);
  if (start + variable.bytes > kMaxBytes) {
    refuse("the kernel needs {} bytes or more of {} memory, over the limit of {}.", start + variable.bytes,
           variable.space == Space::kLocal ? "local" : "shared", kMaxBytes);
  }
  code.regions.back().offset = start;
  end = start + variable.bytes;
}

std::optional<Space> space_modifier(std::string_view modifier) {
  if (modifier == "global") return Space::kGlobal;
  if (modifier == "const") return Space::kConstant;
  if (modifier == "local") return Space::kLocal;
  if (modifier == "shared" || modifier == "shared::cta") return Space::kShared;
  return std::nullopt;
}

bool is_cache_hint(std::string_view modifier) {
  constexpr std::string_view kHints[] = {"nc", "ca", "cg", "cs", "lu", "cv", "wb", "wt"};
  return std::ranges::find(kHints, modifier) != std::end(kHints) || modifier.starts_with("L1::") ||
         modifier.starts_with("L2::");
}

void test_space(Writer& out, const Instruction& test) {
  const auto space = space_modifier(test.modifiers.empty() ? "" : test.modifiers[0]);
  if (!space || test.operands.size() != 2) out.unsupported(fmt::format("the PTX instruction {}", test.mnemonic()));
  // The windows of a space are one range of addresses, which a null pointer is not in.
  const uint64_t start = start_of_windows(*space), window = uint64_t{1} << kWindowBits;
  const uint64_t first = space == Space::kShared ? uint64_t{kFirstSharedWindow} << kSharedWindowBits : start + window;
  const uint64_t end = space == Space::kShared ? window : start + (uint64_t{1} << kSpaceShift);
  const Operand offset = out.new_register(64);
  out.emit("sub.s64", {offset, test.operands[1], integer(first)}).is_original = test.is_original;
  out.emit("setp.lt.u64", {test.operands[0], offset, integer(end - first)});
}

void make_generic(Writer& out, Instruction instruction) {
  if (instruction.opcode == "isspacep") return test_space(out, instruction);
  if (instruction.opcode == "ldu") instruction.opcode = "ld";
  if (instruction.opcode == "cvta") {
    instruction.opcode = "mov";
    instruction.modifiers = {instruction.has("u32") ? "b32" : "b64"};
  } else if (effect_of(instruction) == Effect::kAccess && instruction.operands.size() >= 2) {
    if (instruction.has("L2::cache_hint") && instruction.operands.size() > 2) instruction.operands.pop_back();
    std::erase_if(instruction.modifiers, [](const auto& word) { return space_modifier(word) || is_cache_hint(word); });
    Operand& place = instruction.operands[address_position(instruction)];
    if (place.is_register() && out.width_of(place) != 64) {
      const Operand wide = out.new_register(64);
      out.emit("cvt.u64.u32", {wide, reg(place.index)});
      place.index = wide.index;
    }
  }
  out.listing.push_back(std::move(instruction));
}

}  // namespace

void place_symbols(Listing& listing, const Module& module, const Signature& signature, Kernel& kernel) {
  Code& code = kernel.code;
  for (const Argument& argument : signature.arguments) {
    for (const DeviceFunction& offered : argument.functions) {
      const auto function = std::ranges::find(module.functions, offered.symbol, &Function::name);
      code.function_addresses[offered.symbol] = function_address(function - module.functions.begin());
    }
    if (!argument.is_buffer) continue;
    code.regions.push_back({.name = argument.name, .type = argument.type, .is_users = true, .is_argument = true});
  }
  std::map<uint32_t, uint32_t> region_of_variable;
  for (const uint32_t variable : reached_variables(listing, module)) {
    region_of_variable[variable] = code.regions.size();
    code.regions.push_back(variable_region(module.variables[variable], signature));
    place_in_space(code, module.variables[variable]);
  }
  code.frame_bytes = round_up(code.frame_bytes, 16U);
  code.static_shared_bytes = round_up(code.static_shared_bytes, 16U);
  for (Region& region : code.regions) {  // every extern __shared__ array starts after the static ones
    if (region.space == Space::kShared && region.shape.empty()) region.offset = code.static_shared_bytes;
  }
  const auto count_below = [&](Space space) {
    return static_cast<uint32_t>(std::ranges::count_if(code.regions, [&](const Region& r) { return r.space < space; }));
  };
  code.buffer_count = count_below(Space::kLocal);
  code.region_count = {count_below(Space::kShared), static_cast<uint32_t>(code.regions.size())};
  if (code.region_count.wide > kMaxWideRegions || code.region_count.all - code.region_count.wide > kMaxSharedRegions) {
    refuse("the kernel uses more than {} shared arrays or {} other variables.", kMaxSharedRegions, kMaxWideRegions);
  }

  const auto resolve = [&](Operand& leaf) {
    if (leaf.kind == Operand::Kind::kFunction) leaf = integer(function_address(leaf.index));
    if (leaf.kind != Operand::Kind::kVariable) return;
    const uint32_t region = region_of_variable.at(leaf.index);
    leaf.kind = Operand::Kind::kInteger;
    leaf.bits = region_address(region, code.regions[region].space, code.region_count) + std::exchange(leaf.offset, 0);
  };
  for (const auto& [variable, region] : region_of_variable) {
    for (Relocation relocation : module.variables[variable].relocations) {
      resolve(relocation.target);
      for (uint32_t byte = 0; byte < std::min(relocation.bytes, 8U); ++byte) {
        code.regions[region].initial.at(relocation.offset + byte) =
            relocation.target.bits >> relocation.shift >> 8 * byte;
      }
    }
  }

  Writer out{kernel};
  for (Instruction& instruction : listing) {
    out.location = instruction.location;
    for (Operand& operand : instruction.operands) for_each_leaf(operand, resolve);
    make_generic(out, std::move(instruction));
  }
  listing = std::move(out.listing);
}

}  // namespace warplens::ptx
