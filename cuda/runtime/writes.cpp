// A system call fails on a page that guard_until_done has closed, and raises no signal. So the functions that save
// results read their bytes first, and a missing wait is told as any other.

#include <dlfcn.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cstdio>

#include "cuda/runtime/order.h"

namespace {

template <class Function>
Function* next(Function* /*own*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

using warplens::runtime::touch_guarded;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved ones
size_t fwrite(const void* bytes, size_t size, size_t count, FILE* file) {
  static auto* const real = next(fwrite, "fwrite");
  touch_guarded(bytes, size * count);
  return real(bytes, size, count, file);
}

ssize_t write(int file, const void* bytes, size_t count) {
  static auto* const real = next(write, "write");
  touch_guarded(bytes, count);
  return real(file, bytes, count);
}

ssize_t writev(int file, const iovec* parts, int count) {
  static auto* const real = next(writev, "writev");
  for (int part = 0; part < count; ++part) touch_guarded(parts[part].iov_base, parts[part].iov_len);
  return real(file, parts, count);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
