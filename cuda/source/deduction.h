#pragma once

// The template arguments that a call leaves out, from the types of what it passes.

#include "cuda/source/slice.h"

namespace warplens::source {

// What `parameter` of the template `target` stands for in the call within `user` whose ( is at token `call`, in the
// terms of `user`. Empty unless an argument's type is plain to see.
Tokens deduce(const Program& program, const Declaration& target, const std::string& parameter, const Declaration& user,
              size_t call);

// The same for the pack that ends its parameters. Empty unless each is a number, or a variable of a plain type.
std::vector<Tokens> deduce_pack(const Program& program, const Declaration& target, const Declaration& user,
                                size_t call);

}  // namespace warplens::source
