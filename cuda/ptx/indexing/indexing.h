#pragma once

// How a kernel works out its indices and what it compares them with, read from its code without running it.
//
// This serves guesses, and proves nothing: it ignores overflow and which paths are taken, and of several values that
// may reach a place it keeps the one that varies most.

#include <map>
#include <set>
#include <vector>

#include "cuda/ptx/indexing/polynomial.h"
#include "cuda/ptx/kernel.h"

namespace warplens::ptx {

struct Symbol {
  enum class Kind : uint8_t {
    kArgument,   // index in Signature::arguments
    kBlockSize,  // index is the axis, for these four
    kGridSize,
    kThread,
    kBlock,
    kTrip,       // how often a loop has come round; index tells the loops apart
    kSum,        // left: one that does not vary and is a factor, as in row * (width - 2)
    kQuotient,   // left / right
    kRemainder,  // left % right
    kLoaded,     // from byte `left` of region `index`
    kUnknown,
  };
  Kind kind = Kind::kUnknown;
  uint32_t index = 0;
  Polynomial left, right;
  bool varies = false;  // between threads, or in a loop

  auto operator<=>(const Symbol&) const = default;
};

struct Indexing {
  struct Access {
    uint32_t region = 0;
    Polynomial offset;  // in bytes
    bool writes = false;
    bool is_atomic = false;

    auto operator<=>(const Access&) const = default;
  };

  // The kernel asks whether value < end, or the opposite; or the value is a remainder.
  struct Bound {
    Polynomial value;  // every term varies
    Polynomial end;    // none does

    auto operator<=>(const Bound&) const = default;
  };

  std::vector<Symbol> symbols;  // the factors of a Product are places in this list
  std::vector<Access> accesses;
  std::vector<Bound> bounds;
  std::map<uint32_t, std::vector<Type>> types;  // by region: of the numbers that are accessed, each once
  bool later_blocks_loop_longer = false;        // as in for (j = 0; j <= i; j++)

  bool varies(const Product& product) const;
  bool follows_arguments(uint32_t symbol) const;  // and nothing else
  Polynomial varying_part(const Polynomial& sum) const;

  // Null unless the sum is a multiple of one symbol.
  const Symbol* lone_symbol(const Polynomial& sum) const {
    const bool is_lone = sum.terms().size() == 1 && sum.terms().begin()->first.size() == 1;
    return is_lone ? &symbols[sum.terms().begin()->first[0]] : nullptr;
  }

  // Each once, with those that they are made from; but not those that only say where a value was loaded.
  std::vector<uint32_t> symbols_in(const Polynomial& sum) const;
};

// Empty for a kernel that is too large to read quickly.
Indexing read_indexing(const Kernel& kernel, const Signature& signature);

// The integers that a kernel tests with == or !=, in symbols of their own.
struct Equalities {
  std::vector<Symbol> symbols;
  std::set<std::pair<Polynomial, Polynomial>> pairs;
};

Equalities read_equalities(const Kernel& kernel, const Signature& signature);

}  // namespace warplens::ptx
