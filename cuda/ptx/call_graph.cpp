#include "cuda/ptx/call_graph.h"

#include <algorithm>

#include "cuda/ptx/opcodes.h"

namespace warplens::ptx {
namespace {

bool reaches_itself(const std::vector<std::vector<uint32_t>>& callees, uint32_t function) {
  std::vector<bool> seen(callees.size());
  std::vector<uint32_t> pending = callees[function];
  while (!pending.empty() && !seen[function]) {
    const uint32_t next = pending.back();
    pending.pop_back();
    if (seen[next]) continue;
    seen[next] = true;
    pending.insert(pending.end(), callees[next].begin(), callees[next].end());
  }
  return seen[function];
}

}  // namespace

Call parse_call(const Instruction& call) {
  Call parts;
  bool has_target = false;
  for (const Operand& operand : call.operands) {
    if (operand.kind == Operand::Kind::kList) {
      (has_target ? parts.arguments : parts.results) = operand.items;
    } else if (!has_target) {
      parts.target = operand;
      has_target = true;
    }
  }
  return parts;
}

CallGraph::CallGraph(const Module& module) : module_(module), address_taken_(module.functions.size()) {
  const auto note = [&](const Operand& operand) {
    if (operand.kind == Operand::Kind::kFunction) address_taken_[operand.index] = true;
  };
  for (const Variable& variable : module.variables) {
    for (const Relocation& relocation : variable.relocations) note(relocation.target);
  }
  for (const Function& function : module.functions) {
    for (const Statement& statement : function.body) {
      if (statement.instruction.opcode != "call") std::ranges::for_each(statement.instruction.operands, note);
    }
  }

  std::vector<std::vector<uint32_t>> callees;
  for (const Function& function : module.functions) {
    std::vector<uint32_t>& called = callees.emplace_back();
    for (const Statement& statement : function.body) {
      if (statement.instruction.opcode != "call") continue;
      std::ranges::copy(targets(parse_call(statement.instruction)), std::back_inserter(called));
    }
  }
  for (uint32_t function = 0; function < callees.size(); ++function) {
    recursive_.push_back(reaches_itself(callees, function));
  }
}

std::vector<uint32_t> CallGraph::targets(const Call& call) const {
  if (call.target.kind == Operand::Kind::kFunction) return {call.target.index};
  const auto same_sizes = [&](const std::vector<uint32_t>& formal, const std::vector<Operand>& actual) {
    return std::ranges::equal(formal, actual, [&](uint32_t variable, const Operand& operand) {
      return operand.kind == Operand::Kind::kVariable &&
             module_.variables[variable].bytes == module_.variables[operand.index].bytes;
    });
  };
  std::vector<uint32_t> found;
  for (uint32_t index = 0; index < module_.functions.size(); ++index) {
    const Function& function = module_.functions[index];
    if (address_taken_[index] && function.is_defined && same_sizes(function.parameters, call.arguments) &&
        same_sizes(function.results, call.results)) {
      found.push_back(index);
    }
  }
  return found;
}

std::vector<uint32_t> live_across(const Function& function, size_t call) {
  std::vector<size_t> label_positions(function.labels.size());
  for (size_t at = 0; at < function.body.size(); ++at) {
    const Instruction& instruction = function.body[at].instruction;
    if (instruction.opcode == "label") label_positions[instruction.operands[0].index] = at;
  }

  // Walks on from the call. A register is live if some path reads it before setting it.
  std::vector<uint32_t> live;
  for (uint32_t candidate = 0; candidate < function.registers.size(); ++candidate) {
    std::vector<bool> seen(function.body.size());
    std::vector<size_t> pending{call + 1};
    bool is_read = false;
    while (!pending.empty() && !is_read) {
      const size_t at = pending.back();
      pending.pop_back();
      if (at >= seen.size() || seen[at]) continue;
      seen[at] = true;
      const Instruction& instruction = function.body[at].instruction;
      bool ends = instruction.opcode == "ret" || instruction.opcode == "bra";
      is_read = instruction.guard && instruction.guard->index == candidate;
      if (instruction.opcode == "call") {
        const Operand target = parse_call(instruction).target;
        is_read = is_read || (target.is_register() && target.index == candidate);
      } else {
        for_each_input(instruction, [&](const Operand& input) { is_read = is_read || input.index == candidate; });
        for_each_result(instruction, [&](const Operand& result) { ends = ends || result.index == candidate; });
      }
      if ((instruction.opcode == "bra" || instruction.opcode == "brx") && !instruction.operands.empty()) {
        for_each_leaf(instruction.operands.back(), [&](const Operand& target) {
          if (target.kind == Operand::Kind::kLabel) pending.push_back(label_positions[target.index]);
        });
      }
      if (!ends || instruction.guard) pending.push_back(at + 1);
    }
    if (is_read) live.push_back(candidate);
  }
  return live;
}

}  // namespace warplens::ptx
