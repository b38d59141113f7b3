#include "app/scene/data_use.h"

#include <algorithm>
#include <ranges>

#include "cuda/ptx/indexing/steps.h"

namespace warplens::app {
namespace {

using ptx::Indexing;
using ptx::Polynomial;
using ptx::Symbol;
using Kind = Symbol::Kind;

// Null unless the sum is just one symbol of this kind. A byte may be masked after it is loaded.
const Symbol* as_symbol(const Polynomial& sum, Kind kind, const std::vector<Symbol>& symbols) {
  if (sum.terms().size() != 1) return nullptr;
  const auto& [product, coefficient] = *sum.terms().begin();
  if (product.size() != 1 || coefficient != 1) return nullptr;
  const Symbol& symbol = symbols[product[0]];
  if (symbol.kind == Kind::kRemainder && symbol.right.constant() == 256) return as_symbol(symbol.left, kind, symbols);
  return symbol.kind == kind ? &symbol : nullptr;
}

bool moves_in_loop(const Polynomial& offset, const std::vector<Symbol>& symbols) {
  return std::ranges::any_of(offset.terms() | std::views::keys | std::views::join, [&](uint32_t factor) {
    return symbols[factor].kind == Kind::kTrip || symbols[factor].kind == Kind::kUnknown;
  });
}

bool is_followed(const Symbol& loaded, uint32_t bytes, const Indexing& indexing) {
  return std::ranges::count(indexing.accesses, Indexing::Access{loaded.index, loaded.left + Polynomial(bytes)}) > 0;
}

std::string length_of(uint32_t region, uint32_t bytes, const Indexing& indexing, const Signature& signature) {
  for (const Polynomial& reach : ptx::reaches_of(indexing, region, bytes)) {
    if (const Symbol* scalar = as_symbol(reach, Kind::kArgument, indexing.symbols))
      return signature.arguments[scalar->index].name;
  }
  return "";
}

// As the 30 of words[i * 30 + j].
std::string share_in(const Polynomial& offset, uint32_t bytes, const Indexing& indexing, const Signature& signature) {
  for (const Kind kind : {Kind::kThread, Kind::kBlock}) {
    for (const auto& [product, step] : offset.terms()) {
      const auto own = std::ranges::find_if(product, [&](uint32_t factor) {
        return indexing.symbols[factor].kind == kind && indexing.symbols[factor].index == 0;
      });
      if (own == product.end()) continue;
      if (product.size() == 1) return step > bytes ? std::to_string(step / bytes) : "";
      const Symbol& other = indexing.symbols[product[own == product.begin() ? 1 : 0]];
      const bool is_scalar = product.size() == 2 && step == bytes && other.kind == Kind::kArgument;
      return is_scalar ? signature.arguments[other.index].name : "";
    }
  }
  return "";
}

}  // namespace

std::map<std::string, DataUse> data_use_of(const ptx::Kernel& kernel, const Signature& signature,
                                           const Indexing& indexing) {
  const Code& code = kernel.code;
  const ptx::Equalities equalities = ptx::read_equalities(kernel, signature);
  std::map<std::string, DataUse> uses;
  const auto add_test = [&](const Polynomial& one, const Polynomial& other) {
    const Symbol* loaded = as_symbol(one, Kind::kLoaded, equalities.symbols);
    if (loaded == nullptr) return;
    DataUse& use = uses[code.regions[loaded->index].name];
    if (const std::optional<int64_t> number = other.constant()) use.constants.insert(*number);
    use.ends_at_zero |= other.constant() == 0 && moves_in_loop(loaded->left, equalities.symbols);
    if (const Symbol* scalar = as_symbol(other, Kind::kArgument, equalities.symbols))
      use.scalars.insert(signature.arguments[scalar->index].name);
    if (const Symbol* element = as_symbol(other, Kind::kLoaded, equalities.symbols);
        element != nullptr && element->index != loaded->index)
      use.buffers.insert(code.regions[element->index].name);
  };
  for (const auto& [left, right] : equalities.pairs) {
    add_test(left, right);
    add_test(right, left);
  }
  for (const Indexing::Access& access : indexing.accesses) {
    const Region& region = code.regions[access.region];
    DataUse& own = uses[region.name];
    (access.is_atomic ? own.has_atomics : (access.writes ? own.is_stored : own.is_loaded)) = true;
    const std::vector<uint32_t> parts = indexing.symbols_in(access.offset);
    const bool is_in_loop =
        std::ranges::any_of(parts, [&](uint32_t part) { return indexing.symbols[part].kind == Kind::kTrip; });
    for (const uint32_t part : parts) {
      const Symbol& loaded = indexing.symbols[part];
      if (loaded.kind != Kind::kLoaded) continue;
      const Region& from = code.regions[loaded.index];
      DataUse& use = uses[from.name];
      use.is_index = true;
      if (use.range.empty() && access.offset == Polynomial(region.type.bytes, {part}))
        use.range = length_of(access.region, region.type.bytes, indexing, signature);
      use.starts_rows |= is_in_loop && loaded.varies && from.type.fields.size() == 1 &&
                         access.offset.coefficient({part}) == region.type.bytes &&
                         is_followed(loaded, from.type.bytes, indexing);
    }
    if (own.share.empty() && region.type.bytes > 0)
      own.share = share_in(access.offset, region.type.bytes, indexing, signature);
  }
  return uses;
}

}  // namespace warplens::app
