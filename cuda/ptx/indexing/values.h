#pragma once

#include <map>
#include <unordered_map>

#include "cuda/ptx/indexing/indexing.h"

namespace warplens::ptx {

// Works out what a kernel's integer registers hold, and adds the symbols that this needs to `indexing`.
//
// The compiler gives each value a register of its own, so one with several setters is where paths meet or a loop comes
// round. A fixed place in the frame is treated as such a register.
class Values {
 public:
  Values(const Kernel& kernel, const Signature& signature, Indexing& indexing);

  Polynomial of(const Operand& operand, Type type);

  // Nothing if its pointer is not known.
  std::optional<Indexing::Access> access_of(const Instruction& access);

  bool gave_up() const;

 private:
  using Place = uint64_t;  // a register, or an address in the frame

  struct Setter {
    const Instruction* instruction = nullptr;
    uint32_t segment = 0;
    uint32_t item = 0;  // of a vector
  };

  Polynomial held_in(Place place);
  Polynomial merged(Place place, const std::vector<Setter>& setters);
  std::optional<Polynomial> set_by(const Setter& setter);
  std::optional<Polynomial> computed(const Instruction& instruction, Type type);
  std::optional<Polynomial> loaded(const Instruction& load, uint32_t skipped_bytes);
  std::optional<Polynomial> argument_at(const std::string& holder, int64_t offset);
  Polynomial special(const std::string& name);

  Polynomial times(Polynomial left, Polynomial right);
  Polynomial divided(Symbol::Kind kind, const Polynomial& left, const Polynomial& right);
  Polynomial livelier(const Polynomial& one, const Polynomial& other) const;
  Polynomial unknown(Place place);
  Polynomial named(Symbol symbol);

  const Code& code_;
  const Signature& signature_;
  Indexing& indexing_;
  std::map<Symbol, uint32_t> numbers_;
  std::unordered_map<Place, std::vector<Setter>> setters_;
  std::unordered_map<Place, Polynomial> known_;
  std::vector<Place> history_;            // of known_
  std::unordered_map<Place, bool> open_;  // those being worked out, and whether they came up again
  uint32_t steps_ = 0;
};

}  // namespace warplens::ptx
