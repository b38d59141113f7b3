#include "app/scene/pointer_fills.h"

#include <algorithm>
#include <tuple>

#include "app/scene/from_file.h"
#include "app/scene/origin.h"

namespace warplens::app {
namespace {

using analysis::Detour;

constexpr std::string_view kSame = "same(";

const Argument* plain_pointer(const Signature& signature, const std::string& name) {
  const auto found = std::ranges::find(signature.arguments, name, &Argument::name);
  return found != signature.arguments.end() && found->is_buffer && !found->texture ? &*found : nullptr;
}

bool is_left_to_file(const Setup& setup, const std::string& name) {
  const BufferChoice& buffer = setup.buffers.at(name);
  return origin_of(setup, name) != Origin::kGiven && !setup.expected.contains(name) &&
         (buffer.fill.empty() || origin_of(setup, contents_key(name)) != Origin::kGiven);
}

void take_detour(Setup& setup, const std::string& name, const std::string& fill) {
  setup.buffers.at(name).fill = fill;
  setup.guessed.erase(contents_key(name));
  note_taken(setup, contents_key(name));
}

// Pointers that are only read through do not disturb each other, and are clearer with a map for each.
void share_memory(Setup& setup, const std::vector<const Argument*>& pointers, const Usage& usage) {
  const auto use = [&](const Argument* one) {
    return usage.data.contains(one->name) ? usage.data.at(one->name) : DataUse{};
  };
  const auto writes = [&](const Argument* one) { return use(one).is_stored || use(one).has_atomics; };
  if (std::ranges::none_of(pointers, writes)) return;
  // The one that is read has the contents that the kernel needs.
  const Argument* owner = std::ranges::min(
      pointers, {}, [&](const Argument* one) { return std::tuple(one->type.bytes, !use(one).is_loaded); });
  for (const Argument* one : pointers) {
    if (one != owner) take_detour(setup, one->name, same_fill(owner->name));
  }
}

}  // namespace

std::string same_fill(const std::string& owner) { return fmt::format("{}{})", kSame, owner); }

std::optional<Detour> detour_of(const std::string& fill) {
  if (fill == source::kNullFill) return Detour{Detour::Kind::kNull};
  if (fill == kHostFill) return Detour{Detour::Kind::kHost};
  if (!fill.starts_with(kSame) || !fill.ends_with(')')) return std::nullopt;
  return Detour{Detour::Kind::kSame, fill.substr(kSame.size(), fill.size() - kSame.size() - 1)};
}

analysis::Detours detours_of(const Setup& setup) {
  analysis::Detours detours;
  for (const auto& [name, buffer] : setup.buffers) {
    if (const std::optional<Detour> detour = detour_of(buffer.fill)) detours[name] = *detour;
  }
  return detours;
}

std::string owner_of(const Setup& setup, const std::string& buffer) {
  const auto detour = setup.buffers.contains(buffer) ? detour_of(setup.buffers.at(buffer).fill) : std::nullopt;
  return detour && detour->kind == Detour::Kind::kSame ? detour->owner : buffer;
}

void check_detours(const Setup& setup, const Signature& signature) {
  const analysis::Detours detours = detours_of(setup);
  for (const auto& [name, detour] : detours) {
    if (detour.kind == Detour::Kind::kNull) continue;
    const std::string& fill = setup.buffers.at(name).fill;
    if (plain_pointer(signature, name) == nullptr) refuse("{} is no pointer, so it cannot be {}.", name, fill);
    if (detour.kind == Detour::Kind::kSame &&
        (plain_pointer(signature, detour.owner) == nullptr || detours.contains(detour.owner)))
      refuse("{} cannot be {}: that must name another pointer parameter, with memory of its own.", name, fill);
  }
}

void take_detours(Setup& setup, const source::HostLaunch& host, const Signature& signature, const Usage& usage) {
  std::map<std::pair<uint32_t, std::string>, std::vector<const Argument*>> by_address;
  for (const auto& [name, buffer] : host.buffers) {
    const Argument* pointer = plain_pointer(signature, name);
    if (pointer == nullptr || !pointer->holder.empty() || !is_left_to_file(setup, name)) continue;
    if (buffer.is_on_host) take_detour(setup, name, kHostFill);
    if (!buffer.is_on_host && !holds_buffers(*pointer, signature) && !buffer.factors.empty())
      by_address[{buffer.allocation, buffer.start}].push_back(pointer);
  }
  for (auto& [address, pointers] : by_address) {
    std::ranges::sort(pointers);
    share_memory(setup, pointers, usage);
  }
}

}  // namespace warplens::app
