#include "cuda/runtime/context.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <utility>

#include "cuda/runtime/callers.h"
#include "cuda/runtime/order.h"
#include "cuda/runtime/pools.h"

namespace warplens::runtime {
namespace {

constexpr int kRefused = 2;
constexpr std::chrono::milliseconds kTimeToArrive{900};

thread_local cudaError_t last_error = cudaSuccess;

[[noreturn]] void quit(const char* why) {
  std::fputs(why, stderr);
  std::fflush(nullptr);
  _exit(kRefused);
}

uint8_t* map_memory(int descriptor) {
  void* mapped = mmap(nullptr, wire::memory_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, descriptor, 0);
  if (mapped == MAP_FAILED) quit("warplens: no room for the device's addresses. Is `ulimit -v` set?\n");
  madvise(mapped, wire::memory_bytes(), MADV_DONTDUMP);
  return static_cast<uint8_t*>(mapped);
}

Context& connect() {
  Context& made = *new Context;
  const char* numbers = std::getenv(wire::kDescriptors);
  if (numbers == nullptr) quit("This program is linked to Warplens's runtime. Start it with `warplens run`.\n");
  char* comma = nullptr;
  made.socket = static_cast<int>(std::strtol(numbers, &comma, 10));
  made.memory = static_cast<int>(std::strtol(comma + 1, nullptr, 10));
  unsetenv(wire::kDescriptors);
  for (const int descriptor : {made.socket, made.memory}) fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  made.base = map_memory(made.memory);
  made.contents = map_memory(made.memory);
  mprotect(made.base + wire::kDeviceZone, wire::zone_bytes(), PROT_NONE);

  wire::send(made.socket, wire::Kind::kHello, wire::Hello{reinterpret_cast<uint64_t>(made.base)});
  const std::optional<wire::Message> answer = wire::receive(made.socket);
  if (!answer || answer->kind != wire::Kind::kAnswer) quit("");
  made.device = answer->as<wire::Device>();
  made.toolkit_runtime = answer->tail;
  if (made.device.is_watched) {
    // As on a terminal, where reading also shows a prompt that ends no line.
    for (FILE* stream : {stdin, stdout}) std::setvbuf(stream, nullptr, _IOLBF, 0);
  }

  watch_for_crashes();
  return made;
}

[[gnu::constructor]] void start() { context(); }

// A GPU's driver prints what has arrived by the end, as after a sleep.
[[gnu::destructor]] void finish() {
  if (context().output.empty()) return;
  if (std::chrono::steady_clock::now() - context().last_launch > kTimeToArrive) {
    std::fwrite(context().output.data(), 1, context().output.size(), stdout);
    return notice(
        "What the last kernels printed shows only by luck: call cudaDeviceSynchronize() before the program ends.");
  }
  notice("What the last kernels printed was lost, as on a GPU: call cudaDeviceSynchronize() before the program ends.");
}

// The toolkit's runtime knows the words for every code, and needs no driver to give them.
const char* words_for(cudaError_t code, const char* function) {
  static void* const library = dlopen(context().toolkit_runtime.c_str(), RTLD_LAZY | RTLD_LOCAL | RTLD_DEEPBIND);
  void* const found = library != nullptr ? dlsym(library, function) : nullptr;
  if (found == nullptr) return code == cudaSuccess ? "no error" : "an error that the toolkit's libcudart.so would name";
  return reinterpret_cast<const char* (*)(cudaError_t)>(found)(code);
}

}  // namespace

void require(bool condition, const char* cause, cudaError_t code) {
  if (!condition) throw Failure{code, cause};
}

Context& context() {
  static Context& connected = connect();
  return connected;
}

cudaError_t query(const char* function, const std::function<void()>& body) {
  Context& current = context();
  const std::scoped_lock lock(current.mutex);
  current.function = function;
  const char* const outer = std::exchange(running_function, function);
  cudaError_t result = cudaSuccess;
  try {
    body();
  } catch (const Failure& failure) {
    if (!failure.cause.empty()) note_failure(cudaGetErrorName(failure.code) + (": " + failure.cause));
    result = last_error = failure.code;
  }
  running_function = outer;
  return result;
}

cudaError_t call(const char* function, const std::function<void()>& body) {
  return query(function, [&] {
    require(context().sticky == cudaSuccess, "", context().sticky);
    body();
  });
}

void wait_for_device() {
  host_waits_for_all();
  take_results();
}

void take_results() {
  Context& current = context();
  current.is_busy = false;
  release_spare_pool_memory();
  for (const auto& [text, file] : {std::pair{&current.output, stdout}, {&current.error_output, stderr}}) {
    if (text->empty()) continue;
    std::fwrite(text->data(), 1, text->size(), file);
    std::fflush(file);
    text->clear();
  }
  if (current.pending == cudaSuccess) return;
  current.sticky = std::exchange(current.pending, cudaSuccess);
  throw Failure{current.sticky, "a kernel has failed, and so will every later call"};
}

void note(const wire::Step& step) { wire::send(context().socket, wire::Kind::kStep, step, context().function); }

void note_failure(const std::string& words) {
  tell_callers();
  wire::send(context().socket, wire::Kind::kStep, wire::Step{ProgramStep::Kind::kFailure},
             context().function + ('\n' + words));
}

void notice(std::string_view sentence) { wire::send(context().socket, wire::Kind::kNotice, wire::Nothing{}, sentence); }

wire::Message await_answer() {
  std::optional<wire::Message> answer = wire::receive(context().socket);
  if (!answer || answer->kind != wire::Kind::kAnswer) quit("");
  return std::move(*answer);
}

}  // namespace warplens::runtime

using namespace warplens::runtime;

// NOLINTNEXTLINE(bugprone-reserved-identifier): it must not meet a name of the program's
extern "C" void __cudaStopAt(const char* function) {
  query(function, [&] { ask(warplens::wire::Kind::kLacking, warplens::wire::Nothing{}, function); });
}

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }
cudaError_t cudaPeekAtLastError() { return last_error; }
const char* cudaGetErrorString(cudaError_t error) { return words_for(error, "cudaGetErrorString"); }
const char* cudaGetErrorName(cudaError_t error) { return words_for(error, "cudaGetErrorName"); }
