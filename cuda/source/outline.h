#pragma once

// Splits a file into its namespace-level declarations. It reads shapes, not meanings, so host code may be broken.

#include <string>
#include <vector>

#include "cuda/source/tokens.h"

namespace warplens::source {

struct Range {
  size_t begin = 0;
  size_t end = 0;
};

struct Declaration {
  enum class Kind : uint8_t {
    kScaffold,        // opens or closes a namespace or a linkage block, or is a layout pragma
    kUsingNamespace,  // `names` holds the namespace's path
    kHost,            // never compiled
    kNeutral,         // a type, a constant or a constexpr function, which either side may use
    kDevice,
    kKernel,
  };

  Kind kind = Kind::kHost;
  Range range;
  std::vector<std::string> names;  // what it declares, unqualified; for a member, its class
  std::string scope;               // "" or "a::b::"
  bool is_operator = false;        // can be used without being named
  bool is_template = false;
  bool is_specialization = false;  // begins with template<>
  bool has_body = false;
  size_t template_list = 0;   // the index of the < after `template`
  size_t name = 0;            // the index of a function's name
  size_t parameter_list = 0;  // the index of a function's (, or 0
};

struct Outline {
  std::vector<Declaration> declarations;
  std::vector<Range> host_members;          // of the classes among them
  std::vector<Declaration> shared_methods;  // their __host__ __device__ ones that have a body
  std::vector<size_t> device_prototypes;    // the names of their device functions that have no body there
  std::vector<size_t> constexpr_functions;  // where `constexpr` stands on a function with no execution space
  std::vector<std::string> namespaces;      // each part of each one's name, and their aliases
};

Outline outline_of(TokenSpan tokens);

// The declarations in a class's body, with their places among all of `tokens`.
std::vector<Declaration> members_in(TokenSpan tokens, Range body);

// The names that a variable declaration or a typedef declares.
std::vector<std::string> declared_names(TokenSpan declaration);

// Whether a function template's parameter, without its default, stands for a type: `class T`, or `Concept T`.
bool is_type_parameter(TokenSpan tokens, const Declaration& function, TokenSpan parameter);

inline TokenSpan tokens_in(TokenSpan tokens, Range range) {
  return tokens.subspan(range.begin, range.end - range.begin);
}

}  // namespace warplens::source
