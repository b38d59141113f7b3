#pragma once

// Calls that count or set bytes where elements were meant. Only a kernel shows how large those are.

#include "app/program/binding.h"
#include "app/program/journal.h"

namespace warplens::app {

class ByteCounts {
 public:
  explicit ByteCounts(Journal& journal) : journal_(journal) {}

  void see(const wire::Step& step, const Allocation& allocation);
  void see(const Binding& binding, const analysis::Run& run);

  // At the program's end, since the rest of a short copy may follow.
  void finish();

 private:
  struct Use {
    uint32_t odd_value = 0;  // that cudaMemset has left in it
    std::string name;        // in the last launch that wrote it
    uint64_t elements = 0;   // if that wrote them all, and each has several bytes
    uint64_t copies_back = 0;
    uint64_t short_copies = 0;
    uint64_t pointer_copies = 0;
  };

  Journal& journal_;
  std::map<uint32_t, Use> uses_;  // by Allocation::logged
};

}  // namespace warplens::app
