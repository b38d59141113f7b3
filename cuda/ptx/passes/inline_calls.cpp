#include <algorithm>
#include <deque>

#include "cuda/ptx/call_graph.h"
#include "cuda/ptx/inlining/call_stack.h"
#include "cuda/ptx/inlining/library_calls.h"
#include "cuda/ptx/inlining/parameters.h"
#include "cuda/ptx/opcodes.h"
#include "cuda/ptx/passes.h"
#include "cuda/ptx/user_lines.h"
#include "cuda/ptx/writer.h"

namespace warplens::ptx {
namespace {

constexpr size_t kMaxInlineDepth = 256;

// One inlined copy of a function.
struct Instance {
  uint32_t function = 0;
  uint32_t first_register = 0;
  uint32_t first_label = 0;
  size_t at = 0;  // the statement being copied
  Operand entry;
  Operand exit;
  ParameterValues parameters;
  std::optional<Operand> allocated_before;  // if it uses alloca
  Operand return_to;                        // recursion: 0 for the outer call, else 1 + an index in `returns`
  std::vector<Operand> returns;
};

class Inliner {
 public:
  Inliner(Module& module, const Lowering& lowering, const Function& entry, Writer& out)
      : module_(module),
        lowering_(lowering),
        out_(out),
        calls_(module),
        locations_(user_locations(module, lowering.user_files)),
        parameters_(module, entry, out),
        call_stack_(module, out) {}

  void copy_kernel(uint32_t entry) {
    copy_body(enter(entry));
    out_.emit("exit");
  }

 private:
  Instance& enter(uint32_t index) {
    const Function& function = module_.functions[index];
    if (instances_.size() > kMaxInlineDepth) out_.unsupported(fmt::format("nesting over {} calls", kMaxInlineDepth));
    out_.check_size();
    RegisterWidths& registers = out_.kernel.registers;
    Instance& instance = instances_.emplace_back(index, registers.size(), out_.labels);
    registers.insert(registers.end(), function.registers.begin(), function.registers.end());
    out_.labels += function.labels.size();
    instance.entry = out_.new_label();
    instance.exit = out_.new_label();
    if (calls_.is_recursive(index)) prepare_recursion(instance);
    return instance;
  }

  // A recursive call reads the result before the statements that store it have been copied.
  void prepare_recursion(Instance& instance) {
    const Function& function = module_.functions[instance.function];
    instance.return_to = out_.new_register(32);
    out_.move(instance.return_to, integer(0));
    for (const Statement& statement : function.body) {
      const Instruction& store = statement.instruction;
      if (store.opcode != "st" || !parameters_.is_access(store)) continue;
      const Operand& place = store.operands[0];
      if (std::ranges::find(function.results, place.index) == function.results.end()) continue;
      const uint32_t bytes = store.types()[0].bytes();
      for (uint32_t item = 0; item < store.vector_length(); ++item) {
        instance.parameters[place.index].piece(out_, place.offset + item * bytes, bytes);
      }
    }
  }

  void copy_body(Instance& instance) {
    const Function& function = module_.functions[instance.function];
    const bool as_written = lowering_.build == Build::kWritten;
    const std::vector<bool> skips = short_circuits(function);
    const bool is_users_function = starts_on_user_line(function, locations_);
    const auto bound = bind_locals(function, lowering_.bindings, out_.kernel.locals);
    out_.emit("label", {instance.entry});
    if (std::ranges::any_of(function.body, [](const Statement& one) { return CallStack::handles(one.instruction); })) {
      instance.allocated_before = out_.new_register(64);
      out_.move(*instance.allocated_before, call_stack_.allocated());
    }
    for (; instance.at < function.body.size(); ++instance.at) {
      const Statement& statement = function.body[instance.at];
      const bool is_users = statement.position != kNone && locations_[statement.position];
      if (is_users) out_.location = *locations_[statement.position];
      if (!statement.is_understood) {
        const std::string_view text = statement.text;
        out_.unsupported(fmt::format("the PTX instruction {}", text.substr(0, text.find_first_of(" \t\n", 8))));
      }
      Instruction instruction = renamed(statement.instruction, instance);
      instruction.is_counted_branch = !as_written || (is_users_function && !skips[instance.at]);
      copy(instruction, instance);
      if (bound.empty() || instruction.opcode == "call") continue;
      for_each_result(statement.instruction, [&](const Operand& result) {
        for (auto [it, end] = bound.equal_range(result.index); it != end; ++it) {
          out_.emit("local", {integer(it->second), reg(instance.first_register + result.index)});
        }
      });
    }
    out_.emit("label", {instance.exit});
    if (instance.allocated_before) out_.move(call_stack_.allocated(), *instance.allocated_before);
    for (size_t index = 0; index < instance.returns.size(); ++index) {
      out_.jump_if("eq", instance.return_to, index + 1, instance.returns[index]);
    }
  }

  Instruction renamed(Instruction instruction, const Instance& instance) const {
    const auto rename = [&](Operand& leaf) {
      if (leaf.is_register()) leaf.index += instance.first_register;
      if (leaf.kind == Operand::Kind::kLabel) leaf.index += instance.first_label;
    };
    for (Operand& operand : instruction.operands) for_each_leaf(operand, rename);
    if (instruction.guard) rename(*instruction.guard);
    instruction.location = out_.location;
    return instruction;
  }

  void copy(Instruction instruction, Instance& instance) {
    if (instruction.opcode == "brkpt") instruction.opcode = "trap";
    if (instruction.opcode == "ret") {
      if (instances_.size() == 1) {
        out_.kernel.end = out_.location;
        instruction.is_original = false;
      }
      instruction.opcode = "bra";
      instruction.operands = {instance.exit};
    }
    if (instruction.opcode == "bra") return out_.listing.push_back(std::move(instruction));

    // Guards outside jumps are rare (inline assembly), so they become jumps and the engines need none.
    std::optional<Operand> skip;
    if (instruction.guard) {
      skip = out_.new_label();
      Instruction& jump = out_.emit("bra", {*skip});
      jump.guard = std::exchange(instruction.guard, std::nullopt);
      jump.guard->negated = !jump.guard->negated;
      jump.is_original = std::exchange(instruction.is_original, false);
    }
    expand(std::move(instruction), instance);
    if (skip) out_.emit("label", {*skip});
  }

  void expand(Instruction instruction, Instance& instance) {
    const std::string& opcode = instruction.opcode;
    const bool dissolves = opcode == "call" || opcode == "trap" || opcode == "brx" || CallStack::handles(instruction) ||
                           parameters_.is_access(instruction);
    if (!dissolves) {
      for (Operand& operand : instruction.operands) resolve_frame(operand, instance);
      std::erase(instruction.modifiers, "param");  // through a pointer, which resolve_frame made generic
      return out_.listing.push_back(std::move(instruction));
    }
    out_.emit("nop").is_original = instruction.is_original;
    if (opcode == "trap") return out_.fail("trap");
    if (opcode == "call") return call(parse_call(instruction), instance);
    if (opcode == "brx") return jump_by_index(instruction);
    if (CallStack::handles(instruction)) return call_stack_.write(instruction);
    parameters_.access(instruction, instance.parameters);
  }

  void jump_by_index(const Instruction& jump) {
    if (jump.operands.size() != 2 || !jump.operands[0].is_register()) out_.unsupported("this form of brx.idx");
    const std::vector<Operand>& targets = jump.operands[1].items;
    for (size_t index = 0; index < targets.size(); ++index) {
      out_.jump_if("eq", jump.operands[0], index, targets[index]).is_counted_branch = jump.is_counted_branch;
    }
    out_.fail("trap");
  }

  // A parameter whose address is taken moves to local memory, and each level of a recursion has its own frame.
  void resolve_frame(Operand& operand, Instance& instance) {
    if (operand.kind != Operand::Kind::kVariable) return;
    if (parameters_.is_parameter(operand)) operand.index = copy_to_local(operand.index, instance).index;
    if (module_.variables[operand.index].space == Space::kLocal && calls_.is_recursive(instance.function))
      operand = call_stack_.at_current_level(operand);
  }

  Operand copy_to_local(uint32_t parameter, Instance& instance) {
    Operand local = call_stack_.add_local("a parameter", module_.variables[parameter].bytes);
    const ParameterPieces contents = parameters_.contents(parameter, instance.parameters);
    for (const auto& [piece, value] : contents.pieces()) {
      Operand place = address(local, piece.first);
      resolve_frame(place, instance);
      out_.emit(fmt::format("st.b{}", 8 * piece.second), {place, value});
    }
    return local;
  }

  void call(const Call& parts, Instance& caller) {
    if (!std::ranges::all_of(parts.arguments,
                             [&](const Operand& operand) { return parameters_.is_parameter(operand); })) {
      out_.unsupported("a call with arguments in registers");
    }
    if (!parts.target.is_register()) return call_function(parts.target, parts, caller);
    const Operand done = out_.new_label();
    for (const uint32_t target : calls_.targets(parts)) {
      const Operand other = out_.new_label();
      out_.jump_if("ne", parts.target, function_address(target), other);
      call_function({.kind = Operand::Kind::kFunction, .index = target}, parts, caller);
      out_.emit("bra", {done});
      out_.emit("label", {other});
    }
    out_.fail("call", parts.target);
    out_.emit("label", {done});
  }

  void call_function(const Operand& target, const Call& parts, Instance& caller) {
    if (target.kind != Operand::Kind::kFunction) out_.unsupported("this form of call");
    const Function& function = module_.functions[target.index];
    if (function.parameters.size() != parts.arguments.size() || function.results.size() < parts.results.size()) {
      out_.unsupported(fmt::format("calling {} with other parameters than it declares", function.name));
    }
    if (!function.is_defined) return call_library(out_, function.name, parts, caller.parameters);
    const auto active = std::ranges::find(instances_, target.index, &Instance::function);
    if (active != instances_.end()) return call_recursively(active - instances_.begin(), parts, caller);
    const Location location = out_.location;
    Instance& callee = enter(target.index);
    pass_arguments(parts, caller, callee);
    copy_body(callee);
    out_.location = location;
    take_results(parts, caller, callee);
    instances_.pop_back();
  }

  void pass_arguments(const Call& parts, Instance& caller, Instance& callee) {
    const Function& function = module_.functions[callee.function];
    for (size_t index = 0; index < parts.arguments.size(); ++index) {
      callee.parameters[function.parameters[index]].assign(out_, caller.parameters[parts.arguments[index].index]);
    }
  }

  void take_results(const Call& parts, Instance& caller, Instance& callee) {
    const Function& function = module_.functions[callee.function];
    for (size_t index = 0; index < parts.results.size(); ++index) {
      caller.parameters[parts.results[index].index].assign(out_, callee.parameters[function.results[index]]);
    }
  }

  // What the instances from `level` inwards need again after a call that re-enters them.
  std::vector<Operand> registers_to_save(size_t level) {
    std::vector<Operand> saved;
    for (; level < instances_.size(); ++level) {
      Instance& instance = instances_[level];
      const Function& function = module_.functions[instance.function];
      saved.push_back(instance.return_to);
      if (instance.allocated_before) saved.push_back(*instance.allocated_before);
      for (const uint32_t live : live_across(function, instance.at))
        saved.push_back(reg(instance.first_register + live));
      for (const uint32_t parameter : function.parameters) {
        for (const auto& piece : instance.parameters[parameter].pieces()) saved.push_back(piece.second);
      }
    }
    return saved;
  }

  void call_recursively(size_t level, const Call& parts, Instance& caller) {
    Instance& callee = instances_[level];
    const std::vector<Operand> saved = registers_to_save(level);
    call_stack_.push(saved);
    pass_arguments(parts, caller, callee);
    const Operand back = callee.returns.emplace_back(out_.new_label());
    out_.move(callee.return_to, integer(callee.returns.size()));
    out_.emit("bra", {callee.entry});

    out_.emit("label", {back});
    take_results(parts, caller, callee);
    call_stack_.pop(saved);
  }

  const Module& module_;
  const Lowering& lowering_;
  Writer& out_;
  CallGraph calls_;
  std::vector<std::optional<Location>> locations_;
  Parameters parameters_;
  CallStack call_stack_;
  std::deque<Instance> instances_;  // from the kernel to the function that is being copied
};

}  // namespace

Listing inline_calls(Module& module, const Lowering& lowering, Kernel& kernel) {
  const auto entry = std::ranges::find(module.functions, lowering.signature.entry, &Function::name);
  if (entry == module.functions.end() || !entry->is_defined)
    refuse("the PTX has no kernel named {}.", lowering.signature.entry);
  kernel.code.max_threads = entry->max_threads;
  Writer out{kernel};
  Inliner(module, lowering, *entry, out).copy_kernel(entry - module.functions.begin());
  return std::move(out.listing);
}

}  // namespace warplens::ptx
