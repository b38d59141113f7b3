#pragma once

#include <set>
#include <string>
#include <vector>

#include "cuda/source/dialect.h"
#include "cuda/source/tokens.h"

namespace warplens::source {

inline constexpr const char* kPreludeName = "warplens_prelude.h";

// The shuffles and votes without _sync, which the toolkit has dropped, among the lanes that are active. It is a header
// for nvcc too.
extern const char* const kLegacyWarpFunctions;
bool is_legacy_warp_function(std::string_view word);

// The value of a macro that the system's headers define after these `includes`; empty for any other name.
std::string_view system_macro(std::string_view name, const std::vector<std::string>& includes);

// Its output needs the host's help, so it is stood in for even where it is found.
bool is_old_printf(std::string_view header);

// The text that takes the place of one of the samples' headers of device code, or nothing for any other name.
std::string_view stand_in_for(std::string_view header);

// What takes the place of the standard headers that these #include lines lead to; empty if they lead to none.
std::string_view host_std_for(std::string_view includes);

// A header that stands in for the system's and the toolkit's. It holds only what `code` names and the user has not
// `declared`: a library header can cost a second, and a definition of ours could clash with the user's.
std::string prelude_for(TokenSpan code, const std::set<std::string>& declared, const std::vector<std::string>& includes,
                        const Dialect& dialect);

}  // namespace warplens::source
