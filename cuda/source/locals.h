#pragma once

// The parameters and local variables of a host function, as far as their declarations' shapes tell.

#include "cuda/source/outline.h"

namespace warplens::source {

struct LocalName {
  size_t at = 0;       // where it is declared
  Tokens type;         // with its stars and const, and without &; for an alias, `using` or `typedef` and what follows
  Tokens initializer;  // after =
  bool is_array = false;
};

// Whether the word at `at` is looked up in something else, as in a.b and a::b.
inline bool names_member(TokenSpan tokens, size_t at) { return is_one_of(text_at(tokens, at - 1), {".", "->", "::"}); }

// The declaration that is in reach at token `before`; nothing for a name from outside the function. For a method in
// its class, `function` is the class.
std::optional<LocalName> local_name(TokenSpan tokens, const Declaration& function, const std::string& name,
                                    size_t before);

// The first template argument of a type such as std::vector<float>; empty for any other.
Tokens element_of(TokenSpan type);

// Of the elements that v.data(), raw_pointer_cast(v.data()) or &v[0] point to, in a vector or the like; else empty.
Tokens pointed_type(TokenSpan tokens, const Declaration& function, TokenSpan expression, size_t before);

}  // namespace warplens::source
