// Copies and launches that CUDA would refuse, so that the program does not do what its launch shows.

#include "cuda/source/host/mistakes.h"

#include "cuda/source/host/reader.h"
#include "cuda/trace/text.h"

namespace warplens::source::host {
namespace {

constexpr size_t kMostMistakes = 8;
constexpr int kSharedWithoutAsking = 48 << 10;  // on every card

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

// By registering it, through its own operator new, or on a system where a GPU reaches all of it.
bool may_share_host_memory(TokenSpan tokens, size_t at) {
  if (tokens[at] == "operator" && text_at(tokens, at + 1) == "new") return true;
  return tokens[at].is_word() &&
         has_any(tokens[at].text, {"HostRegister", "ageableMemory", "cudaMemAdvise", "cudaMemPrefetch"});
}

// The reader copies an object member by member, also where its class would allocate.
bool defines_copy(TokenSpan tokens, size_t at) {
  if (tokens[at] == "operator" && text_at(tokens, at + 1) == "=") return true;
  const size_t type = at + (text_at(tokens, at + 2) == "const" ? 3 : 2);
  return tokens[at].is_word() && text_at(tokens, at + 1) == "(" && text_at(tokens, type) == tokens[at].text &&
         is_one_of(text_at(tokens, type + 1), {"&", "const", "<"});
}

void check_shared(HostLaunch& launch, const Call& call, TokenSpan tokens) {
  const auto may_ask = [](const Token& token) { return token.is_word() && has_any(token.text, {"SetAttribute"}); };
  if (!call.is_usual || call.shared->value.value_or(0) <= kSharedWithoutAsking || std::ranges::any_of(tokens, may_ask))
    return;
  launch.mistakes.push_back(
      {launch.file, launch.line,
       fmt::format("this launch fails: it takes {} bytes of shared memory, and a kernel gets {} unless it asks. Call "
                   "cudaFuncSetAttribute with cudaFuncAttributeMaxDynamicSharedMemorySize first.",
                   number_text(call.shared), kSharedWithoutAsking)});
}

}  // namespace

void settle_mistakes(HostLaunch& launch, const Call& call, const Program& program) {
  const TokenSpan tokens = program.text.tokens;
  check_shared(launch, call, tokens);
  bool shares = false, copies = false;
  for (size_t at = 0; at < tokens.size(); ++at) {
    shares |= may_share_host_memory(tokens, at);
    copies |= defines_copy(tokens, at);
  }
  uint32_t allocations = 0;
  for (auto& [name, buffer] : launch.buffers) {
    buffer.is_on_host &= !shares && !copies;
    if (copies) buffer.allocation = allocations++;
  }
  if (shares || copies) return;
  for (const auto& [token, message] : call.mistakes) {
    const Place place = tokens[token].place;
    launch.mistakes.push_back({program.text.files[place.file].path, place.line, message});
  }
}

void Reader::check_copy(const Operands& arguments) {
  if (arguments.size() < 4 || store_.unsure > 0 || is_defining_lambda_ || mistakes_.size() >= kMostMistakes) return;
  const Value &to = arguments[0].value, &from = arguments[1].value;
  const Term bytes = number_of(arguments[2]);
  for (const std::string& message : {wrong_direction(to, from, arguments[3].value.function),
                                     overrun(to, "destination", bytes), overrun(from, "source", bytes)}) {
    if (!message.empty() && bytes->value != 0) mistakes_.try_emplace(frames_.back().statement, message);
  }
}

}  // namespace warplens::source::host
