#include <fcntl.h>

#include <cstdlib>
#include <string_view>

#include "app/commands/commands.h"
#include "app/program/host.h"
#include "app/worker/session.h"

int main(int count, char** words) {
  const auto is_child = [&](std::string_view role) { return count == 3 && words[1] == role; };
  const auto socket = [&] {
    const int descriptor = static_cast<int>(std::strtol(words[2], nullptr, 10));
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);  // or a compiler that outlived this process would keep it open
    return descriptor;
  };
  if (is_child("--worker")) return warplens::app::serve(socket());
  if (is_child("--program")) return warplens::app::serve_program(socket());
  return warplens::app::run_command_line(count, words);
}
