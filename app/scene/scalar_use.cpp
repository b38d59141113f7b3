#include "app/scene/scalar_use.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "app/scene/roles.h"

namespace warplens::app {
namespace {

using ptx::Indexing;
using ptx::Polynomial;
using ptx::Symbol;
using Kind = Symbol::Kind;
using Names = std::set<std::string>;

class Reader {
 public:
  Reader(const Indexing& indexing, const Signature& signature) : indexing_(indexing), signature_(signature) {}

  ScalarUse use() const {
    ScalarUse use{.idle = idle(), .pivots = rows_picked(), .spacings = spacings()};
    Names steps, guards;
    for (const Indexing::Access& access : indexing_.accesses) {
      use.places.merge(names_in(access.offset));
      steps.merge(names_in(indexing_.varying_part(access.offset)));
    }
    for (const Indexing::Bound& bound : indexing_.bounds) guards.merge(names_in(bound.end + bound.value));
    std::erase_if(use.places, [&](const std::string& name) { return steps.contains(name) || guards.contains(name); });
    std::erase_if(use.pivots, [&](const std::string& name) { return steps.contains(name); });
    for (const Symbol& symbol : indexing_.symbols) {
      const std::string whole = symbol.kind == Kind::kQuotient ? lone_name(symbol.left) : "";
      const Symbol* divisor = whole.empty() ? nullptr : indexing_.lone_symbol(symbol.right);
      if (divisor == nullptr || symbol.right.terms().begin()->second != 1) continue;
      if (divisor->kind == Kind::kBlockSize && divisor->index == 0) use.shared_out.insert(whole);
      if (divisor->kind == Kind::kArgument) use.quotients.emplace(whole, name_of(*divisor));
    }
    return use;
  }

 private:
  const std::string& name_of(const Symbol& argument) const { return signature_.arguments[argument.index].name; }

  // Empty unless the sum is a multiple of one argument.
  std::string lone_name(const Polynomial& sum) const {
    const Symbol* symbol = indexing_.lone_symbol(sum);
    return symbol != nullptr && symbol->kind == Kind::kArgument ? name_of(*symbol) : "";
  }

  Names names_in(const Polynomial& sum) const {
    Names names;
    for (const uint32_t part : indexing_.symbols_in(sum)) {
      if (indexing_.symbols[part].kind == Kind::kArgument) names.insert(name_of(indexing_.symbols[part]));
    }
    return names;
  }

  Names idle() const {
    Names idle;
    for (const Argument& argument : signature_.arguments) {
      if (is_integer(argument) && !indexing_.accesses.empty()) idle.insert(argument.name);
    }
    for (const Symbol& symbol : indexing_.symbols) {
      if (symbol.kind == Kind::kArgument) idle.erase(name_of(symbol));
    }
    return idle;
  }

  // Both factors of k * n, where that index steps by no argument and nothing is taken off: (h - 1) * w is the last row
  // of h.
  Names rows_picked() const {
    Names picked;
    for (const Indexing::Access& access : indexing_.accesses) {
      const Names steps = names_in(indexing_.varying_part(access.offset));
      const auto& terms = access.offset.terms();
      if (!steps.empty() || std::ranges::any_of(terms | std::views::values, [](int64_t times) { return times < 0; }))
        continue;
      for (const ptx::Product& product : terms | std::views::keys) {
        if (product.size() == 2 && !indexing_.varies(product)) picked.merge(names_in(Polynomial(1, product)));
      }
    }
    return picked;
  }

  // As in in[y * stride * width + x * stride].
  Names spacings() const {
    Names spacings;
    for (const Indexing::Access& access : indexing_.accesses) {
      std::map<std::string, std::set<uint32_t>> axes;
      for (const ptx::Product& product : access.offset.terms() | std::views::keys) {
        const auto is_thread = [&](uint32_t factor) { return indexing_.symbols[factor].kind == Kind::kThread; };
        const auto thread = std::ranges::find_if(product, is_thread);
        for (const uint32_t factor : thread == product.end() ? ptx::Product() : product) {
          if (indexing_.symbols[factor].kind == Kind::kArgument)
            axes[name_of(indexing_.symbols[factor])].insert(indexing_.symbols[*thread].index);
        }
      }
      for (const auto& [name, along] : axes) {
        if (along.contains(0) && along.contains(1) && role_of(name) == Role::kStride) spacings.insert(name);
      }
    }
    return spacings;
  }

  const Indexing& indexing_;
  const Signature& signature_;
};

}  // namespace

ScalarUse scalar_use_of(const Indexing& indexing, const Signature& signature) {
  return Reader(indexing, signature).use();
}

}  // namespace warplens::app
