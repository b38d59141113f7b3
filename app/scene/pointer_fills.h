#pragma once

// The fills that give a pointer no memory of its own: null, host and same(NAME).

#include "app/scene/setup.h"
#include "app/scene/usage.h"
#include "cuda/analysis/run.h"

namespace warplens::app {

inline constexpr const char* kHostFill = "host";

std::string same_fill(const std::string& owner);

// Nothing for a fill that gives contents.
std::optional<analysis::Detour> detour_of(const std::string& fill);

analysis::Detours detours_of(const Setup& setup);

// The buffer whose memory it shares, or else its own name.
std::string owner_of(const Setup& setup, const std::string& buffer);

// Throws Error for such a fill that cannot be followed.
void check_detours(const Setup& setup, const Signature& signature);

// Where the file's launch passes the host's memory, or one allocation twice. What the user has chosen stays.
void take_detours(Setup& setup, const source::HostLaunch& host, const Signature& signature, const Usage& usage);

}  // namespace warplens::app
