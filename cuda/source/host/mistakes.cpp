// Copies that CUDA would refuse, so that the program does not do what its launch shows.

#include "cuda/source/host/reader.h"

namespace warplens::source::host {
namespace {

constexpr size_t kMostMistakes = 8;

bool is_on_host(const Value& pointer) { return pointer.memory != nullptr && pointer.memory->is_on_host; }

std::string wrong_direction(const Value& to, const Value& from, std::string_view kind) {
  const bool to_host = is_on_host(to) && kind.ends_with("ToDevice");
  const bool from_host = is_on_host(from) && kind.starts_with("cudaMemcpyDeviceTo");
  if (!to_host && !from_host) return "";
  return fmt::format(
      "this copy fails: its {} is the host's memory, and its direction is {}. The destination comes first.",
      to_host ? "destination" : "source", kind);
}

std::string overrun(const Value& pointer, std::string_view role, const Term& bytes) {
  if (!is_at_start(pointer) || pointer.is_vector) return "";
  const Memory& memory = *pointer.memory;
  if (!memory.is_from_cuda || !memory.bytes->value || bytes->varies || !(bytes->value > memory.bytes->value)) return "";
  return fmt::format("this copy fails: it takes {} bytes, and its {} has {}. Sizes count bytes: is a sizeof missing?",
                     number_text(bytes), role, number_text(memory.bytes));
}

}  // namespace

void Reader::check_copy(const Operands& arguments) {
  if (arguments.size() < 4 || store_.unsure > 0 || is_defining_lambda_ || mistakes_.size() >= kMostMistakes) return;
  const Value &to = arguments[0].value, &from = arguments[1].value;
  const Term bytes = number_of(arguments[2]);
  for (std::string message : {wrong_direction(to, from, arguments[3].value.function), overrun(to, "destination", bytes),
                              overrun(from, "source", bytes)}) {
    if (!message.empty() && bytes->value != 0) mistakes_.try_emplace(frames_.back().statement, std::move(message));
  }
}

}  // namespace warplens::source::host
