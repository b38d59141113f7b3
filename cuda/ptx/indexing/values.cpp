#include "cuda/ptx/indexing/values.h"

#include <algorithm>
#include <bit>

#include "cuda/ptx/opcodes.h"

namespace warplens::ptx {
namespace {

using Kind = Symbol::Kind;

constexpr uint32_t kMostSteps = 200000;
constexpr size_t kDeepest = 300, kMostTerms = 48, kMostFactors = 8;

bool is_small(const Polynomial& sum) {
  return sum.terms().size() <= kMostTerms &&
         std::ranges::all_of(sum.terms(), [](const auto& term) { return term.first.size() <= kMostFactors; });
}

// The address of a load or a store that always reaches one place in the frame.
std::optional<uint64_t> place_in_frame(const Instruction& access, const Code& code) {
  if (access.site == kNone || !code.sites[access.site].frame_offset) return std::nullopt;
  return access.operands[address_position(access)].bits;
}

}  // namespace

Values::Values(const Kernel& kernel, const Signature& signature, Indexing& indexing)
    : code_(kernel.code), signature_(signature), indexing_(indexing) {
  for (uint32_t segment = 0; segment < kernel.segments.size(); ++segment) {
    for (const Instruction& instruction : kernel.segments[segment].code) {
      const auto place = instruction.opcode == "st" ? place_in_frame(instruction, code_) : std::nullopt;
      if (!place && !sets_first_operand(instruction)) continue;
      const std::vector<Operand> items = items_of(instruction.operands[place ? 1 : 0]);
      for (uint32_t item = 0; item < items.size(); ++item) {
        if (!place && !items[item].is_register()) continue;
        const Place target = place ? *place + Place{item} * instruction.types()[0].bytes() : items[item].index;
        setters_[target].push_back({&instruction, segment, item});
      }
    }
  }
}

bool Values::gave_up() const { return steps_ > kMostSteps; }

Polynomial Values::of(const Operand& operand, Type type) {
  if (operand.is_register()) return held_in(operand.index);
  if (operand.kind == Operand::Kind::kSpecial) return special(operand.name);
  if (operand.kind != Operand::Kind::kInteger) return unknown(kNone);
  return Polynomial(type.bits == 32 ? static_cast<int32_t>(operand.bits) : static_cast<int64_t>(operand.bits));
}

std::optional<Indexing::Access> Values::access_of(const Instruction& access) {
  const Operand& place = access.operands[address_position(access)];
  const Polynomial address = of(place, {.bits = 64}) + Polynomial(place.offset);
  const uint32_t region = region_of(address.coefficient({}), code_.region_count);
  if (region == kNoRegion) return std::nullopt;
  const uint64_t start = region_address(region, code_.regions[region].space, code_.region_count);
  return Indexing::Access{region, address - Polynomial(static_cast<int64_t>(start)), access.opcode != "ld",
                          access.opcode == "atom" || access.opcode == "red"};
}

Polynomial Values::held_in(Place place) {
  if (const auto found = known_.find(place); found != known_.end()) return found->second;
  const auto setters = setters_.find(place);
  if (setters == setters_.end() || ++steps_ > kMostSteps || open_.size() > kDeepest) return unknown(place);
  // Every loop passes through a place with several setters, which is where it is cut. One with a single setter comes up
  // again only in a loop that nothing enters.
  const bool merges = setters->second.size() > 1;
  const Place key = merges ? place : ~Place{open_.size()};
  if (const auto [open, is_new] = open_.emplace(key, false); !is_new) {
    open->second = true;
    return unknown(place);
  }
  const size_t before = history_.size();
  std::optional<Polynomial> value = merges ? merged(place, setters->second) : set_by(setters->second[0]);
  // What was worked out from its stand-in no longer holds.
  for (; open_.at(key) && history_.size() > before; history_.pop_back()) known_.erase(history_.back());
  open_.erase(key);
  history_.push_back(place);
  return known_[place] = value && is_small(*value) ? *value : unknown(place);
}

Polynomial Values::merged(Place place, const std::vector<Setter>& setters) {
  Polynomial self = unknown(place);
  const auto needs_self = [&](const Polynomial& sum) {
    return std::ranges::binary_search(indexing_.symbols_in(sum), self.terms().begin()->first[0]);
  };
  std::optional<Polynomial> start;
  Polynomial advance;
  for (const Setter& setter : setters) {
    const std::optional<Polynomial> value = set_by(setter);
    if (!value) return self;
    if (!needs_self(*value)) {
      if (start && start->constant() && value->constant() && start != value) return self;
      start = start ? livelier(*start, *value) : *value;
    } else if (needs_self(*value - self)) {
      return self;
    } else {
      advance = advance + times(*value - self, named({.kind = Kind::kTrip, .index = setter.segment, .varies = true}));
    }
  }
  return start ? *start + advance : self;
}

std::optional<Polynomial> Values::set_by(const Setter& setter) {
  const Instruction& instruction = *setter.instruction;
  const std::vector<Type> types = instruction.types();
  if (types.empty() || std::ranges::any_of(types, &Type::is_float) || types[0].is_predicate()) return std::nullopt;
  if (instruction.opcode == "st") return of(items_of(instruction.operands[1])[setter.item], types[0]);
  if (instruction.opcode == "ld") return loaded(instruction, setter.item * types[0].bytes());
  if (!instruction.operands[0].is_register() || instruction.has("hi")) return std::nullopt;
  return computed(instruction, types.back());
}

std::optional<Polynomial> Values::computed(const Instruction& instruction, Type type) {
  const std::string& opcode = instruction.opcode;
  const auto input = [&](size_t position) {
    const Type wide = position == 3 && instruction.has("wide") ? Type{.bits = 64} : type;
    return position < instruction.operands.size() ? of(instruction.operands[position], wide) : unknown(kNone);
  };
  if (opcode == "mov" || opcode == "cvt" || opcode == "abs") return input(1);
  if (opcode == "neg") return Polynomial() - input(1);
  if (opcode == "not") return Polynomial(-1) - input(1);
  if (opcode == "add") return input(1) + input(2);
  if (opcode == "sub") return input(1) - input(2);
  if (opcode == "mul" || opcode == "mul24") return times(input(1), input(2));
  if (opcode == "mad" || opcode == "mad24") return times(input(1), input(2)) + input(3);
  if (opcode == "div") return divided(Kind::kQuotient, input(1), input(2));
  if (opcode == "rem") return divided(Kind::kRemainder, input(1), input(2));
  if (opcode == "min" || opcode == "max" || opcode == "selp") {
    const Polynomial one = input(1), other = input(2);
    if (opcode == "selp" && one.constant() && other.constant()) return std::nullopt;
    return livelier(one, other);
  }
  if (opcode != "shl" && opcode != "shr" && opcode != "and") return std::nullopt;
  const int64_t number = input(2).constant().value_or(-1);
  if (opcode == "and") {
    if (number <= 0 || number > INT32_MAX || !std::has_single_bit(static_cast<uint64_t>(number) + 1))
      return std::nullopt;
    return divided(Kind::kRemainder, input(1), Polynomial(number + 1));
  }
  if (number < 0 || number >= 31) return std::nullopt;
  const Polynomial power(int64_t{1} << number);
  return opcode == "shl" ? input(1) * power : divided(Kind::kQuotient, input(1), power);
}

std::optional<Polynomial> Values::loaded(const Instruction& load, uint32_t skipped_bytes) {
  if (load.has("param")) return argument_at("", static_cast<int64_t>(load.operands[1].bits + skipped_bytes));
  if (const auto place = place_in_frame(load, code_)) return held_in(*place + skipped_bytes);
  const std::optional<Indexing::Access> access = access_of(load);
  if (!access) return std::nullopt;
  const Region& region = code_.regions[access->region];
  const Polynomial offset = access->offset + Polynomial(skipped_bytes);
  if (region.space == Space::kLocal && offset.constant())
    return held_in(region_address(access->region, region.space, code_.region_count) + *offset.constant());
  if (region.space == Space::kLocal || region.space == Space::kShared) return std::nullopt;
  if (auto held = argument_at(region.name, offset.coefficient({}) % std::max<int64_t>(region.type.bytes, 1)))
    return held;
  return named({.kind = Kind::kLoaded, .index = access->region, .left = offset});
}

// A pointer is the address of its buffer.
std::optional<Polynomial> Values::argument_at(const std::string& holder, int64_t offset) {
  uint32_t buffers = 0;
  for (uint32_t index = 0; index < signature_.arguments.size(); ++index) {
    const Argument& argument = signature_.arguments[index];
    const uint32_t region = argument.is_buffer ? buffers++ : kNoRegion;
    if (argument.holder != holder || argument.parameter >= code_.parameter_offsets.size()) continue;
    if ((holder.empty() ? code_.parameter_offsets[argument.parameter] : 0) + argument.offset != offset) continue;
    if (!argument.is_buffer) return named({.kind = Kind::kArgument, .index = index});
    return Polynomial(static_cast<int64_t>(region_address(region, Space::kGlobal, code_.region_count)));
  }
  return std::nullopt;
}

Polynomial Values::special(const std::string& name) {
  constexpr std::pair<std::string_view, Kind> kKinds[] = {
      {"%tid.", Kind::kThread}, {"%ctaid.", Kind::kBlock}, {"%ntid.", Kind::kBlockSize}, {"%nctaid.", Kind::kGridSize}};
  for (const auto& [prefix, kind] : kKinds) {
    if (!name.starts_with(prefix)) continue;
    return named({.kind = kind,
                  .index = static_cast<uint32_t>(name.back() - 'x'),
                  .varies = kind == Kind::kThread || kind == Kind::kBlock});
  }
  return unknown(kNone);
}

Polynomial Values::times(Polynomial left, Polynomial right) {
  if (left.constant() || right.constant()) return left * right;
  for (Polynomial* factor : {&left, &right}) {
    if (factor->terms().size() > 1 && indexing_.varying_part(*factor).terms().empty())
      *factor = named({.kind = Kind::kSum, .left = *factor});
  }
  return left * right;
}

Polynomial Values::divided(Kind kind, const Polynomial& left, const Polynomial& right) {
  const std::optional<int64_t> number = left.constant(), divisor = right.constant();
  if (number && divisor > 0) return Polynomial(kind == Kind::kQuotient ? *number / *divisor : *number % *divisor);
  if (divisor > 0 && common_divisor(left) % *divisor == 0)
    return kind == Kind::kQuotient ? ptx::divided(left, *divisor) : Polynomial();
  return named({.kind = kind, .left = left, .right = right});
}

Polynomial Values::livelier(const Polynomial& one, const Polynomial& other) const {
  const auto rank = [&](const Polynomial& sum) {
    return std::tuple(indexing_.varying_part(sum).terms().size(), !sum.constant(), sum.terms().size());
  };
  return rank(other) > rank(one) ? other : one;
}

Polynomial Values::unknown(Place place) {
  return named({.kind = Kind::kUnknown, .left = Polynomial(static_cast<int64_t>(place)), .varies = true});
}

Polynomial Values::named(Symbol symbol) {
  for (const Polynomial* part : {&symbol.left, &symbol.right})
    symbol.varies |= !indexing_.varying_part(*part).terms().empty();
  const auto [entry, is_new] = numbers_.try_emplace(symbol, indexing_.symbols.size());
  if (is_new) indexing_.symbols.push_back(std::move(symbol));
  return Polynomial(1, {entry->second});
}

}  // namespace warplens::ptx
