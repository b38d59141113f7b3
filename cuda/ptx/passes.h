#pragma once

// The passes from a parsed module to a Kernel, in the order in which lower() runs them.

#include <vector>

#include "cuda/ptx/kernel.h"
#include "cuda/ptx/module.h"

namespace warplens::ptx {

using Listing = std::vector<Instruction>;

// Inlines every call. Recursion becomes a loop over a stack in local memory, and a call through a pointer becomes a
// choice among the functions whose address is taken. Adds the local variables that this needs to the module.
Listing inline_calls(Module& module, const Lowering& lowering, Kernel& kernel);

// Rewrites textures, tensor cores, asynchronous copies and more as instructions that both engines trace: see
// expansions/. Adds the variables that this needs to the module.
void expand_instructions(Listing& listing, Module& module, const Lowering& lowering, Kernel& kernel);

// Gives each buffer and variable its region, replaces symbols by addresses, and makes every address generic.
void place_symbols(Listing& listing, const Module& module, const Signature& signature, Kernel& kernel);

// Refuses what the engines cannot run, and pins float rounding so that neither fuses on its own.
void check_instructions(Listing& listing, const Kernel& kernel);

void build_graph(Listing listing, Kernel& kernel);

// Notes in kernel.code where a thread computes with a variable that it cannot have set, whichever way it came.
void find_unset_reads(Kernel& kernel);

// Zeroes the registers that can be read before they are set, so that both engines read the same.
void define_registers(Kernel& kernel);

// Propagates copies and constant addresses, and turns unused results into nops. Accesses and branches stay.
void simplify(Kernel& kernel);

// Numbers the sites, and describes them and the segments in kernel.code.
void number_sites(Kernel& kernel);

// Finds loops, and for each branch where its lanes rejoin.
void find_joins(Kernel& kernel);

// The variable that malloc and new take from. The names of those that keep its accounts start alike.
inline constexpr const char* kHeapSymbol = "__warplens_heap";
inline constexpr const char* kHeapCounterSymbol = "__warplens_heap_used";   // of a kernel that allocates
inline constexpr const char* kHeapReusedSymbol = "__warplens_heap_reused";  // written where freed memory may be given

// The variable in which cooperative groups keep the barrier of a grid.
inline constexpr const char* kGridSymbol = "__warplens_grid";

// What stands in for a function's address. It lies in no region.
inline uint64_t function_address(uint32_t function) { return 0x7f00000000000000ULL + 16ULL * function; }

}  // namespace warplens::ptx
