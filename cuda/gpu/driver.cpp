#include "cuda/gpu/driver.h"

#include <dlfcn.h>

#include <array>
#include <variant>

namespace warplens::gpu {
namespace {

using Cause = NoGpu::Cause;

constexpr uint32_t kOldestArchitecture = 75;  // that this toolkit compiles for

std::string describe(const Driver& cuda, CUresult result) {
  const char* name = "an unknown error";
  const char* text = "";
  cuda.cuGetErrorName(result, &name);
  cuda.cuGetErrorString(result, &text);
  return fmt::format("{} ({})", text != nullptr ? text : "", name != nullptr ? name : "an unknown error");
}

uint32_t attribute_of(const Driver& cuda, CUdevice_attribute attribute) {
  int value = 0;
  cuda.cuDeviceGetAttribute(&value, attribute, cuda.device);
  return static_cast<uint32_t>(value);
}

void read_facts(Driver& cuda) {
  const auto get = [&](CUdevice_attribute attribute) { return attribute_of(cuda, attribute); };
  std::array<char, 256> name{};
  cuda.cuDeviceGetName(name.data(), name.size() - 1, cuda.device);
  cuda.facts = {
      .name = name.data(),
      .architecture =
          10 * get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) + get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
      .sm_count = get(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
      .max_threads_per_block = get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
      .max_block = {get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X), get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y),
                    get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)},
      .max_grid = {get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X), get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
                   get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)},
      .max_threads_per_sm = get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
      .max_blocks_per_sm = get(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR),
      .registers_per_sm = get(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR),
      .max_registers_per_block = get(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK),
      .shared_per_sm = get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
      .shared_per_block = get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
      .shared_per_block_optin = get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
      .reserved_shared_per_block = get(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK),
  };
  // In exclusive mode only the worker can have a context, so the window could not map what it shares.
  cuda.can_share_memory = get(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE) == CU_COMPUTEMODE_DEFAULT &&
                          get(CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED) != 0 &&
                          get(CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED) != 0;
}

void demand(const Driver& cuda, CUresult result) {
  if (result == CUDA_SUCCESS) return;
  Cause cause = Cause::kUnavailable;
  if (result == CUDA_ERROR_NO_DEVICE) cause = Cause::kNoDevice;
  if (result == CUDA_ERROR_SYSTEM_DRIVER_MISMATCH || result == CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE)
    cause = Cause::kMismatch;
  throw NoGpu(cause, "the NVIDIA driver reports: " + describe(cuda, result));
}

void load_library(Driver& cuda) {
  cuda.library = dlopen("libcuda.so.1", RTLD_NOW);
  if (cuda.library == nullptr) {
    // A file that was found is named with its folder.
    const std::string trouble = dlerror();
    if (trouble.starts_with("libcuda.so.1:")) throw NoGpu(Cause::kNoDriver, "no NVIDIA driver is installed");
    throw NoGpu(Cause::kBadLibrary, fmt::format("the NVIDIA driver does not load ({})", trouble));
  }

// The header renames many functions to their current version, so the name is expanded before it is quoted.
#define WARPLENS_QUOTE(name) #name
#define WARPLENS_LOAD(name)                                                             \
  cuda.name = reinterpret_cast<decltype(cuda.name)>(cuda.symbol(WARPLENS_QUOTE(name))); \
  is_complete = is_complete && cuda.name != nullptr;
  bool is_complete = true;
  WARPLENS_DRIVER_FUNCTIONS(WARPLENS_LOAD)
#undef WARPLENS_LOAD
#undef WARPLENS_QUOTE

  if (cuda.cuDriverGetVersion == nullptr || cuda.cuDriverGetVersion(&cuda.version) != CUDA_SUCCESS)
    throw NoGpu(Cause::kBadLibrary, "libcuda.so.1 is a stub for linking, not the NVIDIA driver");
  if (cuda.version < CUDA_VERSION || !is_complete) {
    throw NoGpu(Cause::kOldDriver, fmt::format("the NVIDIA driver supports CUDA {}, and {} is needed",
                                               version_text(cuda.version), version_text(CUDA_VERSION)));
  }
}

// By facts that do not change, so that the window and its worker choose alike.
void choose_device(Driver& cuda) {
  int count = 0;
  demand(cuda, cuda.cuDeviceGetCount(&count));
  NoGpu why(Cause::kNoDevice, "the NVIDIA driver finds no GPU");
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    demand(cuda, cuda.cuDeviceGet(&cuda.device, ordinal));
    read_facts(cuda);
    if (cuda.facts.architecture < kOldestArchitecture) {
      why = {Cause::kOldDevice, fmt::format("the {} is sm_{}, and sm_{} or newer is needed", cuda.facts.name,
                                            cuda.facts.architecture, kOldestArchitecture)};
    } else if (attribute_of(cuda, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE) == CU_COMPUTEMODE_PROHIBITED) {
      why = {Cause::kUnavailable, fmt::format("the compute mode of the {} forbids its use", cuda.facts.name)};
    } else {
      return;
    }
  }
  throw NoGpu(why);
}

std::variant<Driver, NoGpu> open_driver() {
  try {
    Driver cuda;
    load_library(cuda);
    demand(cuda, cuda.cuInit(0));
    choose_device(cuda);
    demand(cuda, cuda.cuDevicePrimaryCtxRetain(&cuda.context, cuda.device));
    return cuda;
  } catch (const NoGpu& why) {
    return why;
  }
}

}  // namespace

void* Driver::symbol(const char* name) const { return dlsym(library, name); }

const Driver& driver() {
  static const auto* const kOpened = new std::variant<Driver, NoGpu>(open_driver());  // outlives every handle
  if (const auto* why = std::get_if<NoGpu>(kOpened)) throw NoGpu(*why);
  const auto& cuda = std::get<Driver>(*kOpened);
  cuda.cuCtxSetCurrent(cuda.context);
  return cuda;
}

std::string version_text(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

void check(CUresult result, std::string_view doing) {
  if (result == CUDA_SUCCESS) return;
  if (result == CUDA_ERROR_OUT_OF_MEMORY) {
    size_t free = 0, total = 0;
    driver().cuMemGetInfo(&free, &total);
    throw MemoryError(
        fmt::format("the GPU ran out of memory while {}: {} of its {} MiB are free.", doing, free >> 20, total >> 20));
  }
  if (result == CUDA_ERROR_LAUNCH_TIMEOUT)
    throw WatchdogError("the display's watchdog ended the kernel on the GPU. The CPU engine has no such limit.");
  throw DriverError(fmt::format("the GPU failed while {}: {}.", doing, describe(driver(), result)));
}

}  // namespace warplens::gpu
