#pragma once

// What the host reader knows of variables and allocations.

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "cuda/source/host/terms.h"

namespace warplens::source::host {

struct Value;

// An allocation or an array.
struct Memory {
  Term bytes;
  Term count;                       // of elements, for a container
  std::optional<std::string> fill;  // nothing until it is written; then as in HostBuffer
  int doubt = 0;                    // Store::doubt when it was made
  std::vector<Term> sides;          // of an array of arrays, without the first
  size_t stars = 0;                 // in the type of such an array's elements
  std::map<int64_t, Value*> cells;  // the elements that were named
  bool is_set_by_kernel = false;    // one was the first to be given it
};

// A number, a pointer, a struct, a function's name or a type. With none of these, it has not been set.
struct Value {
  Term number;  // with `memory`, the element that it points to
  Memory* memory = nullptr;
  Value* target = nullptr;  // of &variable
  std::map<std::string, Value*> members;
  std::string function;
  std::vector<std::string> template_arguments;
  std::string type;  // as declared, with a * for each level of pointer or array
  bool is_type = false;
  bool is_array = false;
};

// What an expression gives, and where that can be assigned.
struct Operand {
  Value value;
  Value* cell = nullptr;
  Memory* element_of = nullptr;
  Term index;
  std::string designator;      // the n of {.n = 1}
  std::vector<Operand> parts;  // of a list in braces
};

class Store {
 public:
  // The values that cells were given, or that they had.
  using Changes = std::map<Value*, Value>;

  int doubt = 0;  // how many of the open branches may not be taken each time
  int loops = 0;
  size_t effects = 0;  // stores to memory, allocations and launches so far

  Value* make_cell(const std::string& type);
  Memory* allocate(Term bytes);
  Value* member(Value& owner, const std::string& name);
  Operand element(const Value& pointer, const Term& index);

  // Converts to the cell's type, and copies a struct's members.
  void assign(Value* cell, const Value& value, bool varies, int depth = 0);
  void write(const Operand& place, const Value& value);

  // Code that was not read has had its address.
  void spoil(const Value& pointer, int depth = 0);
  void forget(Value* cell, int depth = 0);
  void forget_objects(const Value& pointer);  // in the memory that it points to, which is spoiled too
  void give_away(const Operand& place);       // to code that may store anything there

  size_t mark() const { return journal_.size(); }
  Changes undo_to(size_t mark);
  void forget_since(size_t mark);

  // After branches of which any one may have been taken.
  void merge(const std::vector<Changes>& branches);

 private:
  void set(Value* cell, Value value);

  std::deque<Value> cells_;
  std::deque<Memory> memories_;
  std::vector<std::pair<Value*, Value>> journal_;
};

// How far so many steps take a pointer into memory, which may point to rows.
Term in_elements(const Value& pointer, Term steps);

// An unknown number stays the same unknown each time that its cell is read.
Term number_of(const Operand& operand);

// With a number, unless it is a pointer or a struct.
Value value_of(const Operand& operand);

// The one struct that a pointer leads to; null for an array of them, or anything else.
const Value* pointed_struct(const Value& pointer);

// What a copy from here holds.
std::string fill_of(const Value& pointer);

}  // namespace warplens::source::host
