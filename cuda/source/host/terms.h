#pragma once

// The numbers of host code, each with how it was worked out, so that a size can be told in terms of a kernel's scalars.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "cuda/source/tokens.h"

namespace warplens::source::host {

struct Node;
using Term = std::shared_ptr<const Node>;

struct Node {
  enum class Kind : uint8_t {
    kLeaf,
    kSizeOf,
    kRandom,      // from rand()
    kVariable,    // `left`, as a variable held it
    kConversion,  // `left`, as a float or back as an integer
    kOperation,
    kExtreme,  // the lesser or the greater of two, where it is not known which
    kCall,     // a function of `left` that varies, or one that draws a number
  };

  Kind kind = Kind::kLeaf;
  std::optional<long double> value;  // holds every 64-bit integer
  bool is_float = false;
  bool varies = false;           // from one round of a loop to the next
  bool is_tallied = false;       // by a loop that has ended
  bool is_power_of_two = false;  // though it is not known which
  char symbol = 0;               // + - * / or %; < or > for the lesser or the greater of `left` and `right`
  uint16_t constant = 0;         // as in Token; for an operation, of its symbol
  uint32_t nodes = 1;            // in the whole term
  Term left;
  Term right;
  std::string type;  // that sizeof was asked about, or that is narrower than int and converted to; a call's function
};

Term unknown();
Term random_number();
Term drawn(const std::string& function, bool is_float);  // a new number at each call
Term whole(int64_t value);
Term literal(const Token& token);
Term size_of(const std::string& type);

// What a variable holds once the term is assigned to it.
Term held(const Term& term, bool varies);

// Without the variables and conversions that it has passed through.
Term unwrapped(const Term& term);

// What it holds after the last round.
Term tallied(const Term& term);

bool is_integer_type(std::string_view type);
bool is_float_type(std::string_view type);
std::optional<uint32_t> bytes_of_type(std::string_view type);

// Any type but a number's leaves the term as it is.
Term converted(const Term& term, std::string_view type);

// The same, and a number that an integer of up to 32 bits cannot hold wraps around.
Term stored_as(const Term& term, std::string_view type);

// Any of C's binary operators.
Term apply(std::string_view symbol, const Term& left, const Term& right);

// The same operation, noting which macro has made its symbol.
Term written_with(const Token& symbol, const Term& term);

// The lesser for <, and the greater for >. Where it is known which, it is held as by a variable, with the other as
// `right`.
Term extreme(char symbol, const Term& one, const Term& other);
inline bool is_extreme(const Term& term) { return term->symbol == '<' || term->symbol == '>'; }

// ceil, min, sqrt and the like; null for another name. `second` may be null.
Term apply_function(std::string_view name, const Term& first, const Term& second);

// The a / b, rounded up, that `a % b ? a / b + 1 : a / b` is; null for a choice between other terms.
Term rounded_quotient(const Term& one, const Term& other);

// Whether both were worked out in the same way from the same variables and macros.
bool is_same(const Term& a, const Term& b);

// Whether `whole` was worked out from the variable or macro that `part` is, or is a copy of.
bool is_part_of(const Term& part, const Term& whole);

bool is_drawn(const Term& term);  // it varies and is not known, as a random number
std::optional<bool> truth_of(const Term& term);

// "random(97,123)" for 'a' + rand() % 26; empty for a term of any other form.
std::string random_range(const Term& term);

// Empty if it is not known.
std::string number_text(const Term& term);

// Its inverse: unknown for a text that is no number.
Term number_from(const std::string& text);

}  // namespace warplens::source::host
