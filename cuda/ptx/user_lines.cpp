#include "cuda/ptx/user_lines.h"

#include <algorithm>
#include <ranges>

namespace warplens::ptx {
namespace {

bool moves_predicate(const Instruction& instruction) {
  return instruction.opcode == "mov" && instruction.has("pred") && instruction.operands.size() == 2;
}

}  // namespace

std::vector<std::optional<Location>> user_locations(const Module& module, const std::vector<std::string>& user_files) {
  std::map<uint32_t, uint32_t> users;
  for (const auto& [number, name] : module.files) {
    const auto found = std::ranges::find(user_files, name);
    if (found != user_files.end()) users[number] = static_cast<uint32_t>(found - user_files.begin());
  }
  std::vector<std::optional<Location>> locations;
  for (const Position& position : module.positions) {
    if (const auto file = users.find(position.file); file != users.end() && position.line != 0) {
      locations.emplace_back(Location{file->second, position.line});
    } else {
      locations.push_back(position.caller == kNone || position.line == 0 ? std::nullopt : locations[position.caller]);
    }
  }
  return locations;
}

bool starts_on_user_line(const Function& function, const std::vector<std::optional<Location>>& locations) {
  const auto first = std::ranges::find_if(function.body, [](const Statement& one) { return one.position != kNone; });
  return first != function.body.end() && locations[first->position];
}

std::multimap<uint32_t, uint32_t> bind_locals(const Function& function, const std::vector<LocalBinding>& bindings,
                                              std::vector<Local>& locals) {
  std::multimap<uint32_t, uint32_t> bound;
  for (const LocalBinding& binding : bindings) {
    const std::string& name = binding.register_name;
    const size_t digits = name.find_last_not_of("0123456789") + 1;
    const auto range = function.named_registers.find(name.substr(0, digits));
    if (binding.function != function.name || range == function.named_registers.end() || digits == name.size()) continue;
    const size_t local = std::ranges::find(locals, binding.local) - locals.begin();
    if (local == locals.size()) locals.push_back(binding.local);
    bound.emplace(range->second + std::stoul(name.substr(digits)), local);
  }
  return bound;
}

// The compiler sets the condition's result just before such a jump, and picks it up first thing at the target.
std::vector<bool> short_circuits(const Function& function) {
  std::vector<uint32_t> picked_up(function.labels.size(), kNone);
  uint32_t predicate = kNone;
  for (const Statement& statement : function.body | std::views::reverse) {
    const Instruction& instruction = statement.instruction;
    if (instruction.opcode == "label") {
      picked_up[instruction.operands[0].index] = predicate;
    } else {
      const bool copies = moves_predicate(instruction) && instruction.operands[1].is_register();
      predicate = copies ? instruction.operands[1].index : kNone;
    }
  }
  std::vector<bool> found(function.body.size());
  for (size_t at = 1; at < function.body.size(); ++at) {
    const Instruction& jump = function.body[at].instruction;
    const Instruction& before = function.body[at - 1].instruction;
    found[at] = jump.opcode == "bra" && jump.operands.size() == 1 && jump.operands[0].kind == Operand::Kind::kLabel &&
                moves_predicate(before) && before.operands[0].index == picked_up[jump.operands[0].index];
  }
  return found;
}

}  // namespace warplens::ptx
