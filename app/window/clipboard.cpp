#include "app/window/clipboard.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "app/worker/process.h"
#include "cuda/trace/error.h"

namespace warplens::app {
namespace {

using namespace std::chrono_literals;

constexpr auto kLongestWait = 5s;

// Either program reads all its input, leaves a process behind that serves the clipboard, and exits. Returns false if
// it is not installed.
bool hand_over(const std::vector<std::string>& words, const Descriptor& input) {
  const std::string file = find_program(words[0], search_path());
  if (file.empty()) return false;
  const Descriptor nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
  if (Child({.file = file, .words = words, .input = input.get(), .output = nowhere.get()}).wait_for(kLongestWait) != 0)
    refuse("{} did not take the picture.", words[0]);
  return true;
}

}  // namespace

void copy_to_clipboard(std::string_view bytes, const char* media_type) {
  const Descriptor input(memfd_create("clipboard", MFD_CLOEXEC));
  if (pwrite(input.get(), bytes.data(), bytes.size(), 0) != std::ssize(bytes))
    refuse("cannot copy the picture: {}.", std::strerror(errno));
  const char* wayland = std::getenv("WAYLAND_DISPLAY");
  const bool is_wayland = wayland != nullptr && *wayland != '\0';
  if (is_wayland && hand_over({"wl-copy", "--type", media_type}, input)) return;
  if (hand_over({"xclip", "-selection", "clipboard", "-target", media_type}, input)) return;
  refuse("copying a picture needs {}. Install it, or save the picture instead.",
         is_wayland ? "wl-copy, from the package wl-clipboard" : "the program xclip");
}

}  // namespace warplens::app
