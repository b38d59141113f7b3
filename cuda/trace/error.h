#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace warplens {

// An input or launch that is refused. The message is for the user: it names the cause, with its numbers.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The machine or its GPU has too little of it for what was asked.
struct MemoryError : Error {
  using Error::Error;
};

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace warplens
