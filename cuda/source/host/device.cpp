// What host code asks about the card, answered as the chosen one would.

#include "cuda/hardware/occupancy.h"
#include "cuda/source/host/reader.h"

namespace warplens::source::host {
namespace {

struct Property {
  const char* member;     // of cudaDeviceProp
  const char* attribute;  // after cudaDevAttr, and before X, Y or Z where there are three values
  std::vector<int64_t> values;
};

std::vector<Property> properties_of(const hardware::Card& card) {
  return {{"warpSize", "WarpSize", {kWarpSize}},
          {"major", "ComputeCapabilityMajor", {card.architecture / 10}},
          {"minor", "ComputeCapabilityMinor", {card.architecture % 10}},
          {"multiProcessorCount", "MultiProcessorCount", {card.sm_count}},
          {"maxThreadsPerBlock", "MaxThreadsPerBlock", {card.max_threads_per_block}},
          {"maxThreadsDim", "MaxBlockDim", {card.max_block.x, card.max_block.y, card.max_block.z}},
          {"maxGridSize", "MaxGridDim", {card.max_grid.x, card.max_grid.y, card.max_grid.z}},
          {"maxThreadsPerMultiProcessor", "MaxThreadsPerMultiProcessor", {int64_t{card.max_warps_per_sm} * kWarpSize}},
          {"maxBlocksPerMultiProcessor", "MaxBlocksPerMultiprocessor", {card.max_blocks_per_sm}},
          {"regsPerBlock", "MaxRegistersPerBlock", {card.max_registers_per_block}},
          {"regsPerMultiprocessor", "MaxRegistersPerMultiprocessor", {card.registers_per_sm}},
          {"sharedMemPerBlock", "MaxSharedMemoryPerBlock", {card.shared_per_block}},
          {"sharedMemPerBlockOptin", "MaxSharedMemoryPerBlockOptin", {card.shared_per_block_optin}},
          {"sharedMemPerMultiprocessor", "MaxSharedMemoryPerMultiprocessor", {card.shared_per_sm}}};
}

Term attribute_of(const hardware::Card& card, const std::string& name) {
  for (const Property& property : properties_of(card)) {
    for (size_t at = 0; at < property.values.size(); ++at) {
      const std::string axis = property.values.size() > 1 ? std::string(1, "XYZ"[at]) : "";
      if (name == fmt::format("cudaDevAttr{}{}", property.attribute, axis)) return whole(property.values[at]);
    }
  }
  return unknown();
}

std::optional<uint32_t> count_in(const Term& term) {
  return term->value >= 0 && term->value <= INT32_MAX ? std::optional(static_cast<uint32_t>(*term->value))
                                                      : std::nullopt;
}

struct Filling {
  uint32_t threads = 0;
  uint32_t blocks = 0;  // on one SM
};

uint32_t resident_blocks(const hardware::Card& card, const Needs& kernel, uint32_t threads, uint32_t shared) {
  const Resources& used = kernel.resources;
  return hardware::occupancy(card, threads, used.registers, used.static_shared_bytes + shared).blocks_per_sm;
}

// The largest of the blocks that put the most threads on an SM, as cudaOccupancyMaxPotentialBlockSize has it.
Filling fullest(const hardware::Card& card, const Needs& kernel, uint32_t shared, uint32_t limit) {
  limit = std::min({limit == 0 ? UINT32_MAX : limit, card.max_threads_per_block, kernel.most_threads});
  Filling best;
  for (uint32_t side = round_up<uint32_t>(limit, kWarpSize); side > 0; side -= kWarpSize) {
    const uint32_t threads = std::min(side, limit);
    const uint32_t blocks = resident_blocks(card, kernel, threads, shared);
    if (threads * blocks > best.threads * best.blocks) best = {threads, blocks};
  }
  return best;
}

}  // namespace

bool asks_about_device(TokenSpan tokens) {
  return std::ranges::any_of(tokens, [](const Token& token) {
    return is_one_of(token.text, {"cudaGetDeviceProperties", "cudaDeviceGetAttribute"}) ||
           token.text.starts_with("cudaOccupancyMax");
  });
}

bool Reader::device_call(const std::string& name, const Operands& arguments) {
  Value* first = arguments[0].value.target;
  if (first == nullptr) return false;
  const hardware::Card& card = device_.card;
  if (name == "cudaGetDeviceProperties") {
    store_.forget(first);
    for (const Property& property : properties_of(card)) {
      Operands parts;
      for (const int64_t value : property.values) parts.push_back({{.number = whole(value)}});
      const Value value = parts.size() == 1 ? parts[0].value : constructed({"vector", "int"}, parts, true);
      store_.assign(store_.member(*first, property.member), value, false);
    }
    return true;
  }
  if (name == "cudaGetDeviceCount" && device_.is_alone) {
    store_.assign(first, {.number = whole(1)}, false);
    return true;
  }
  if (name == "cudaDeviceGetAttribute" && arguments.size() > 1) {
    store_.assign(first, {.number = attribute_of(card, arguments[1].value.function)}, false);
    return true;
  }
  const auto count_at = [&](size_t at) { return at < arguments.size() ? count_in(number_of(arguments[at])) : 0; };
  const auto needs_at = [&](size_t at) -> std::optional<Needs> {
    if (at >= arguments.size() || !device_.needs) return std::nullopt;
    const Value& kernel = arguments[at].value;
    return device_.needs({.kernel = kernel.function, .template_arguments = kernel.template_arguments});
  };
  if (name == "cudaOccupancyMaxActiveBlocksPerMultiprocessor") {
    const auto threads = count_at(2), shared = count_at(3);
    const std::optional<Needs> kernel = threads && shared ? needs_at(1) : std::nullopt;
    if (!kernel) return false;
    store_.assign(first, {.number = whole(resident_blocks(card, *kernel, *threads, *shared))}, false);
    return true;
  }
  if (name != "cudaOccupancyMaxPotentialBlockSize" || arguments.size() < 3 || arguments[1].value.target == nullptr)
    return false;
  const auto shared = count_at(3), limit = count_at(4);
  const std::optional<Needs> kernel = shared && limit ? needs_at(2) : std::nullopt;
  if (!kernel) return false;
  const Filling best = fullest(card, *kernel, *shared, *limit);
  store_.assign(first, {.number = whole(int64_t{best.blocks} * card.sm_count)}, false);
  store_.assign(arguments[1].value.target, {.number = whole(best.threads)}, false);
  return true;
}

}  // namespace warplens::source::host
