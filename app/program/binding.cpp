#include "app/program/binding.h"

#include <algorithm>
#include <set>

#include "app/scene/pointer_fills.h"
#include "cuda/ptx/passes.h"

namespace warplens::app {
namespace {

using ptx::kHeapSymbol;

constexpr size_t kLongestName = 40;
// So few objects may be of a derived class, or keep an address in an integer. In more, data might pass for one.
constexpr uint64_t kFewObjectsBytes = 4096;

Shape shape_of(const Allocation& allocation, const Argument& argument) {
  const uint64_t size = argument.type.bytes, elements = ceil_div(allocation.bytes, size);
  Shape inner = argument.inner_shape;
  if (allocation.row_bytes != 0 && allocation.row_bytes % size == 0 && allocation.row_bytes < allocation.bytes) {
    inner = {allocation.row_bytes / size};
    if (allocation.rows * allocation.row_bytes < allocation.bytes) inner.insert(inner.begin(), allocation.rows);
  }
  const uint64_t count = element_count(inner);
  if (count == 0 || elements % count != 0) return {elements};
  inner.insert(inner.begin(), elements / count);
  return inner;
}

DataType texel_type(const Texture& texture) {
  constexpr std::pair<Scalar, const char*> kNames[] = {
      {Scalar::kI8, "char"}, {Scalar::kU8, "uchar"}, {Scalar::kI16, "short"}, {Scalar::kU16, "ushort"},
      {Scalar::kI32, "int"}, {Scalar::kU32, "uint"}, {Scalar::kF16, "half"},  {Scalar::kF32, "float"}};
  const auto* named = std::ranges::find(kNames, texture.channel, &std::pair<Scalar, const char*>::first);
  const uint32_t size = bytes_of(texture.channel), count = std::clamp(texture.channels, 1U, 4U);
  DataType type{named != std::end(kNames) ? named->second : "texel", size * count};
  if (count > 1) type.name += std::to_string(count);
  for (uint32_t channel = 0; channel < count; ++channel)
    type.fields.push_back({count > 1 ? std::string(1, "xyzw"[channel]) : "", channel * size, texture.channel});
  return type;
}

std::string stray_member_text(const std::string& holder, const std::string& member) {
  if (member.find("_vptr") != std::string::npos) {
    return holder + " was made on the host, so its virtual functions are the host's. Construct it in a kernel.";
  }
  return member +
         " points to host memory, which a kernel cannot reach. A copy takes only the pointer: give what it points to "
         "device memory of its own.";
}

// Buffers are numbered as they are found: the parameters', the variables, and then those that pointers in data reach.
class Binder {
 public:
  Binder(ProgramKernel& kernel, DeviceMemory& memory, std::span<const BufferSetup> earlier)
      : kernel_(kernel),
        types_(kernel.module.types),
        memory_(memory),
        earlier_(earlier),
        code_(kernel.declared()->kernel->code),
        arguments_(kernel.recorded.written.signature.arguments) {}

  Binding bind(std::string_view packed) {
    parameters_.resize(code_.parameter_bytes);
    for (size_t index = 0; index < kernel_.parameter_bytes.size(); ++index) {
      const std::string_view bytes = packed.substr(0, kernel_.parameter_bytes[index]);
      std::ranges::copy(bytes, parameters_.begin() + code_.parameter_offsets.at(index));
      packed.remove_prefix(bytes.size());
    }
    for (uint32_t region = 0; region < code_.buffer_count; ++region) {
      buffers_.emplace_back();
      names_.push_back(code_.regions[region].name);
      taken_.insert(names_.back());
      if (!code_.regions[region].is_argument) bind_variable(region);
    }
    bind_parameters();
    while (scanned_ < buffers_.size() || !to_scan_again_.empty())
      scan(to_scan_again_.empty() ? scanned_++ : to_scan_again_.extract(to_scan_again_.begin()).value());
    return finish();
  }

 private:
  uint64_t place_of(const Argument& argument) const {
    return code_.parameter_offsets.at(argument.parameter) + argument.offset;
  }
  uint64_t parameter_at(uint64_t at) const { return load_as<uint64_t>(&parameters_[at]); }

  void own(uint32_t slot, Allocation& allocation, uint64_t type, uint64_t pointer) {
    const ElementType& element = types_.at(type);
    const uint64_t phase =
        pointer >= allocation.address ? (pointer - allocation.address) % element.elements.type.bytes : 0;
    const bool scans_words = is_heap(allocation) || may_hide_pointers(allocation, element);
    buffers_[slot] = {&allocation, &element, phase, scans_words, !element.pointers.empty()};
    slots_[&allocation] = slot;
  }

  void bind_variable(uint32_t slot) {
    const Region& region = code_.regions[slot];
    if (region.symbol.starts_with(kHeapSymbol)) return bind_heap_part(slot, region);
    const auto home = kernel_.module.homes.find(region.symbol);
    if (home != kernel_.module.homes.end()) own(slot, *home->second.allocation, home->second.type, 0);
  }

  // All of a program's launches share the heap and its accounts, and those hold no pointers.
  void bind_heap_part(uint32_t slot, const Region& region) {
    Allocation*& part = memory_.heap[region.symbol];
    if (part == nullptr) {
      part = &memory_.add_variable(element_count(region.shape) * region.type.bytes);
      if (is_heap(*part)) part->bytes = 0;  // see grow_heap
    }
    own(slot, *part, 0, 0);
    buffers_[slot].scans_words = is_heap(*part);
  }

  bool is_heap(const Allocation& allocation) const {
    const auto found = memory_.heap.find(kHeapSymbol);
    return found != memory_.heap.end() && found->second == &allocation;
  }

  uint64_t pointee_of(const Argument& argument) {
    const std::vector<PointerField>& fields = types_.at(kernel_.parameter_types.at(argument.parameter)).pointers;
    const auto found = std::ranges::find(fields, argument.offset, &PointerField::offset);
    return found == fields.end() ? 0 : found->pointee;
  }

  void bind_parameters() {
    std::vector<std::pair<uint32_t, Argument*>> pointers;
    for (Argument& argument : arguments_) {
      if (argument.is_buffer) pointers.emplace_back(pointers.size(), &argument);
    }
    // Of several pointers into one allocation, the one with the smallest elements shows it.
    std::ranges::stable_sort(pointers, {}, [](const auto& pointer) { return pointer.second->type.bytes; });
    for (const auto& [slot, argument] : pointers) {
      const uint64_t value = parameter_at(place_of(*argument));
      const auto texture = memory_.textures.find(value);
      const uint64_t address = texture != memory_.textures.end() ? texture->second.address : value;
      Allocation* allocation = memory_.find(address);
      if (texture != memory_.textures.end()) argument->type = texel_type(texture->second);
      if (allocation != nullptr && !argument->texture && slots_.contains(allocation))
        note_sharing(*argument, slots_.at(allocation));
      if (allocation != nullptr && !slots_.contains(allocation)) own(slot, *allocation, pointee_of(*argument), address);
      if (allocation == nullptr && value != 0) note_stray(*argument, value);
    }
    std::set<uint64_t> seen;
    for (const Argument& argument : std::vector(arguments_)) {
      if (!argument.is_buffer && (argument.type.bytes != kWord || is_float(argument.type.fields.at(0).scalar)))
        continue;
      const uint64_t at = place_of(argument), value = parameter_at(at);
      seen.insert(at);
      if (!follow(kNoRegion, at, value, 0, [&] { return '*' + argument.name; }) && argument.is_buffer)
        wiring_.links.push_back({kNoRegion, kNoRegion, at, static_cast<int64_t>(value)});
    }
    for (uint32_t index = 0; index < kernel_.parameter_types.size(); ++index) {
      for (const PointerField& field : types_.at(kernel_.parameter_types[index]).pointers) {
        const uint64_t at = code_.parameter_offsets.at(index) + field.offset;
        if (!seen.contains(at)) follow(kNoRegion, at, parameter_at(at), field.pointee, [&] { return field.path; });
      }
    }
  }

  // A second pointer into an allocation may have a type with pointers where the first has none.
  void see_also_as(uint32_t slot, const ElementType& other) {
    Bound& bound = buffers_[slot];
    if (bound.scans_words || &other == bound.type || other.pointers.empty()) return;
    bound.scans_words = true;
    if (slot < scanned_) to_scan_again_.insert(slot);
  }

  // Many 64-bit integers may well have an address's value by chance, so the first of them has to tell.
  bool may_hide_pointers(const Allocation& allocation, const ElementType& element) {
    if (allocation.bytes <= kFewObjectsBytes) return element.may_hide_pointers || element.is_class;
    if (!element.may_hide_pointers || element.elements.type.bytes != kWord) return element.may_hide_pointers;
    for (uint64_t at = 0; at + kWord <= allocation.bytes; at += kWord) {
      const auto value = load_as<uint64_t>(allocation.contents + at);
      if (value != 0 && value != UINT64_MAX) return memory_.find(value) != nullptr;
    }
    return false;
  }

  void note_sharing(const Argument& argument, uint32_t owner) {
    see_also_as(owner, types_.at(pointee_of(argument)));
    const auto found = std::ranges::find(arguments_, names_[owner], &Argument::name);
    if (found != arguments_.end() && !found->texture) detours_[argument.name] = same_fill(found->name);
  }

  // Where Linux puts a program, its heap and its stack.
  bool is_on_host(uint64_t value) const { return value >> 46 == 1 && !memory_.is_in_file(value); }

  void note_stray(const Argument& argument, uint64_t value) {
    const char* what = argument.texture            ? "is no texture or surface object"
                       : memory_.is_in_file(value) ? "points to memory that was freed, or far outside its allocation"
                                                   : "points to host memory, which a kernel cannot reach";
    if (value >> 48 == ptx::function_address(0) >> 48) return;
    stray_.push_back(fmt::format("{} {}.", argument.name, what));
    if (!argument.texture && !memory_.is_in_file(value)) detours_[argument.name] = kHostFill;
  }

  template <class Name>
  uint32_t slot_for(Allocation& allocation, uint64_t type, uint64_t pointer, const Name& wanted_name) {
    if (const auto found = slots_.find(&allocation); found != slots_.end()) {
      see_also_as(found->second, types_.at(type));
      return found->second;
    }
    const auto slot = static_cast<uint32_t>(buffers_.size());
    buffers_.emplace_back();
    own(slot, allocation, is_heap(allocation) ? 0 : type, pointer);
    const source::Elements& elements = buffers_[slot].type->elements;
    std::string name = is_heap(allocation) ? "heap" : wanted_name();
    if (name.empty() || name.size() > kLongestName || taken_.contains(name))
      name = fmt::format("{}#{}", elements.type.name, slot - code_.buffer_count + 1);
    taken_.insert(name);
    names_.push_back(name);
    arguments_.push_back({.name = name,
                          .parameter = kNoParameter,
                          .is_buffer = true,
                          .type = elements.type,
                          .inner_shape = elements.shape});
    return slot;
  }

  // Returns whether the value is a pointer into an allocation.
  template <class Name>
  bool follow(uint32_t holder, uint64_t at, uint64_t value, uint64_t type, const Name& name) {
    Allocation* allocation = memory_.find(value);
    if (allocation == nullptr) {
      if (code_.texture_slots > 0) follow_texture(value, name);
      return false;
    }
    wiring_.links.push_back(
        {holder, slot_for(*allocation, type, value, name), at, static_cast<int64_t>(value - allocation->address)});
    return true;
  }

  template <class Name>
  void follow_texture(uint64_t handle, const Name& name) {
    const auto found = memory_.textures.find(handle);
    if (found == memory_.textures.end() || !textures_.insert(handle).second) return;
    Texture texture = found->second;
    Allocation* allocation = memory_.find(texture.address);
    if (allocation == nullptr) return;
    const bool is_new = !slots_.contains(allocation);
    const uint32_t slot = slot_for(*allocation, 0, texture.address, name);
    if (is_new) arguments_.back().type = texel_type(texture);
    if (is_new || allocation->row_bytes != 0) buffers_[slot].scans_words = false;
    texture.address -= allocation->address;
    wiring_.textures.push_back({slot, texture});
  }

  void scan(uint32_t slot) {
    Bound bound = buffers_[slot];
    if (bound.allocation == nullptr) return;
    // A struct can hold a texture's handle, which is a plain number.
    const bool may_hold_handles = code_.texture_slots > 0 && bound.type->elements.type.bytes % kWord == 0;
    const std::string holder = names_[slot];
    std::set<const PointerField*> told;
    const bool is_single = bound.allocation->bytes < 2 * uint64_t{bound.type->elements.type.bytes};
    for_each_pointer(bound, bound.scans_words, [&](uint64_t at, uint64_t element, const PointerField* field) {
      const auto name = [&] {
        const std::string path = field != nullptr ? field->path : "";
        if (is_single) return path.empty() ? '*' + holder : holder + '.' + path;
        return fmt::format("{}[{}]{}{}", holder, element, path.empty() ? "" : ".", path);
      };
      const auto value = load_as<uint64_t>(bound.allocation->contents + at);
      if (follow(slot, at, value, field != nullptr ? field->pointee : 0, name)) {
        buffers_[slot].holds_pointers = true;
      } else if (field != nullptr && is_on_host(value) && told.insert(field).second) {
        stray_.push_back(stray_member_text(holder, name()));
      }
    });
    for (uint64_t at = 0; may_hold_handles && !bound.scans_words && at + kWord <= bound.allocation->bytes; at += kWord)
      follow_texture(load_as<uint64_t>(bound.allocation->contents + at), [&] { return holder + ".texture"; });
  }

  SharedBytes copy_of(std::span<const uint8_t> bytes, uint32_t region) const {
    const bool is_same = region < earlier_.size() && std::ranges::equal(*earlier_[region].fill.bytes, bytes);
    return is_same ? earlier_[region].fill.bytes : SharedBytes({bytes.begin(), bytes.end()});
  }

  Binding finish() {
    Binding binding{.built = kernel_.variant(arguments_, wiring_.textures.size()),
                    .stray = std::move(stray_),
                    .detours = std::move(detours_)};
    const Code& code = binding.built->kernel->code;
    // In the code, the buffers that were reached come before the variables.
    const auto declared = static_cast<uint32_t>(std::ranges::count_if(code_.regions, &Region::is_argument));
    const auto region_of_slot = [&](uint32_t slot) -> uint32_t {
      if (slot < declared || slot == kNoRegion) return slot;
      return slot < code_.buffer_count ? slot + buffers_.size() - code_.buffer_count
                                       : slot - code_.buffer_count + declared;
    };
    binding.buffers.resize(buffers_.size());
    for (uint32_t slot = 0; slot < buffers_.size(); ++slot) binding.buffers[region_of_slot(slot)] = buffers_[slot];
    for (Link& link : wiring_.links)
      link = {region_of_slot(link.holder), region_of_slot(link.target), link.at, link.offset};
    for (LinkedTexture& linked : wiring_.textures) linked.target = region_of_slot(linked.target);
    binding.wiring = std::move(wiring_);

    std::erase_if(arguments_, [](const Argument& argument) { return !argument.is_buffer; });
    binding.launch.parameters = std::move(parameters_);
    binding.launch.parameters.resize(code.parameter_bytes);
    for (uint32_t index = 0; index < code.buffer_count; ++index) {
      const Region& region = code.regions[index];
      const Allocation* allocation = binding.buffers.at(index).allocation;
      BufferSetup& buffer = binding.launch.buffers.emplace_back();
      buffer.shape = !region.is_argument
                         ? region.shape
                         : (allocation != nullptr ? shape_of(*allocation, arguments_[index]) : Shape{0});
      if (allocation == nullptr) {
        buffer.fill.bytes = SharedBytes(region.initial);
        continue;
      }
      const uint64_t bytes = std::min(element_count(buffer.shape) * region.type.bytes, allocation->bytes);
      buffer.fill.bytes = copy_of({allocation->contents, bytes}, index);
      buffer.unwritten = allocation->unwritten;
      if (region.is_argument) buffer.missing_bytes = element_count(buffer.shape) * region.type.bytes - bytes;
      // A kept launch's file holds whole elements.
      if (buffer.missing_bytes > 0) buffer.fill.bytes.to_change().resize(bytes + buffer.missing_bytes);
    }
    wire_launch(binding.launch, binding.wiring, code);
    return binding;
  }

  ProgramKernel& kernel_;
  PointerTypes& types_;
  DeviceMemory& memory_;
  std::span<const BufferSetup> earlier_;
  const Code& code_;  // as declared
  std::vector<Argument> arguments_;
  std::vector<uint8_t> parameters_;
  std::vector<Bound> buffers_;
  std::vector<std::string> names_;
  std::set<std::string> taken_;
  std::map<std::string, std::string> detours_;
  std::map<const Allocation*, uint32_t> slots_;
  uint32_t scanned_ = 0;  // slots
  std::set<uint32_t> to_scan_again_;
  std::set<uint64_t> textures_;
  Wiring wiring_;
  std::vector<std::string> stray_;
};

}  // namespace

Binding bind(ProgramKernel& kernel, std::string_view parameters, DeviceMemory& memory,
             std::span<const BufferSetup> earlier) {
  return Binder(kernel, memory, earlier).bind(parameters);
}

}  // namespace warplens::app
