#include "cuda/ptx/inlining/library_calls.h"

#include "cuda/trace/text.h"

namespace warplens::ptx {

void call_library(Writer& out, const std::string& name, const Call& call, ParameterValues& values) {
  const auto argument = [&](size_t index) {
    if (index >= call.arguments.size()) out.unsupported(fmt::format("calling {} without its arguments", name));
    Operand value = out.new_register(64);
    values[call.arguments[index].index].load(out, 0, {.bits = 64}, value);
    return value;
  };
  const auto result = [&](uint32_t bytes) {
    return call.results.empty() ? out.new_register(8 * bytes) : values[call.results[0].index].piece(out, 0, bytes);
  };
  if (name == "__assertfail") {
    out.fail("assert", argument(0));
  } else if (name == "vprintf") {
    out.emit("printf", {result(4), argument(0), argument(1)});
  } else if (name == "malloc") {
    out.emit("malloc", {result(8), argument(0)});
  } else if (name == "free") {
    out.emit("free", {argument(0)});
  } else if (constexpr std::string_view kRuntime = "__cudaCDP2"; name.starts_with(kRuntime)) {
    out.unsupported(fmt::format("calling cuda{} in a kernel", name.substr(kRuntime.size())));
  } else {
    out.unsupported(fmt::format("calling {}, which has no code in this file,", demangle(name)));
  }
}

}  // namespace warplens::ptx
