#include "app/worker/process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <fstream>
#include <ranges>
#include <thread>

#include "cuda/trace/error.h"

namespace warplens::app {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> environment_for(const Command& command) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!command.environment.contains({*entry, std::strcspn(*entry, "=")})) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : command.environment) {
    if (value) entries.push_back(name + '=' + *value);
  }
  return entries;
}

std::vector<char*> pointers_to(const std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(),
                         [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  return pointers;
}

// Between fork and exec, where only system calls are safe. Returns only if it fails.
void become(const Command& command, char* const* words, char* const* environment) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (command.output >= 0) {
    setpgid(0, 0);
    dup2(command.input >= 0 ? command.input : open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(command.output, STDOUT_FILENO);
    dup2(command.output, STDERR_FILENO);
  }
  for (const int descriptor : command.inherited) fcntl(descriptor, F_SETFD, 0);
  if (command.folder.empty() || chdir(command.folder.c_str()) == 0) execve(command.file.c_str(), words, environment);
}

}  // namespace

Child::Child(const Command& command) : leads_group_(command.output >= 0) {
  const std::vector<std::string> environment = environment_for(command);
  const std::vector<char*> word_list = pointers_to(command.words), environment_list = pointers_to(environment);
  auto [mine, theirs] = socket_pair();
  id_ = fork();
  if (id_ == 0) {
    become(command, word_list.data(), environment_list.data());
    const int error = errno;
    send(theirs.get(), &error, sizeof error, MSG_NOSIGNAL);
    _exit(1);
  }
  int error = id_ < 0 ? errno : 0;
  theirs = Descriptor();
  while (id_ > 0 && recv(mine.get(), &error, sizeof error, 0) < 0 && errno == EINTR) continue;
  if (error == 0) return;
  if (id_ > 0) reap(0);
  refuse("cannot start {}{}: {}.", command.file, command.folder.empty() ? "" : " in " + command.folder,
         std::strerror(error));
}

Child::~Child() { kill(); }

void Child::reap(int options) {
  int how = 0;
  pid_t ended = 0;
  do ended = waitpid(id_, &how, options);
  while (ended < 0 && errno == EINTR);
  if (ended == 0) return;
  signal_ = WIFSIGNALED(how) ? WTERMSIG(how) : 0;
  status_ = signal_ != 0 ? 128 + signal_ : WEXITSTATUS(how);
}

std::optional<int> Child::status() {
  if (!status_) reap(WNOHANG);
  return status_;
}

bool Child::is_reading() const {
  const auto first_line = [&](const char* name) {
    std::string line;
    std::getline(std::ifstream(fmt::format("/proc/{}/{}", id_, name)), line);
    return line;
  };
  if (const std::string call = first_line("syscall"); !call.empty())
    return call.starts_with(fmt::format("{} {:#x} ", SYS_read, STDIN_FILENO));
  return first_line("stat").find(") S ") != std::string::npos;
}

std::optional<int> Child::wait_while(const std::function<bool()>& goes_on) {
  while (!status() && goes_on()) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  return status_;
}

std::optional<int> Child::wait_for(std::chrono::milliseconds longest) {
  const auto end = std::chrono::steady_clock::now() + longest;
  return wait_while([&] { return std::chrono::steady_clock::now() < end; });
}

void Child::kill() {
  if (status_) return;
  ::kill(leads_group_ ? -id_ : id_, SIGKILL);
  reap(0);
}

std::vector<fs::path> search_path() {
  const char* path = std::getenv("PATH");
  std::vector<fs::path> folders;
  for (const auto folder : std::views::split(std::string_view(path != nullptr ? path : ""), ':'))
    folders.emplace_back(folder.begin(), folder.end());
  return folders;
}

fs::path find_program(const std::string& name, const std::vector<fs::path>& folders) {
  const auto found = std::ranges::find_if(folders, [&](const fs::path& folder) {
    std::error_code ignored;
    return folder.is_absolute() && fs::is_regular_file(folder / name, ignored) &&
           access((folder / name).c_str(), X_OK) == 0;
  });
  return found != folders.end() ? *found / name : "";
}

std::pair<Descriptor, Descriptor> socket_pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    refuse("cannot open a socket: {}.", std::strerror(errno));
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

fs::path make_unique_folder(const fs::path& parent) {
  std::error_code ignored;
  fs::create_directories(parent, ignored);
  std::string pattern = parent / "warplens-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr)
    refuse("cannot make a folder in {}: {}.", parent.string(), std::strerror(errno));
  return pattern;
}

ScratchFolder::ScratchFolder() {
  std::error_code ignored;
  const std::string usual = fs::canonical(fs::temp_directory_path(ignored), ignored);
  const bool is_plain = !usual.empty() && std::ranges::all_of(usual, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::strchr("/._-", letter) != nullptr;
  });
  path = make_unique_folder(is_plain ? usual : "/tmp");
}

void ScratchFolder::remove() const {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

}  // namespace warplens::app
