#include "app/program/kept_launches.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <fstream>

#include "app/program/folding.h"
#include "app/scene/files.h"
#include "app/scene/folders.h"
#include "app/scene/resolve.h"
#include "app/worker/process.h"
#include "app/worker/recorded_file.h"
#include "cuda/ptx/passes.h"

namespace warplens::app {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kBudget = uint64_t{256} << 20;
constexpr uint64_t kBudgetForNotable = uint64_t{1} << 30;
constexpr uint64_t kFileOverhead = 4096;
constexpr size_t kMostLaunches = 200, kMostErrors = 20;
constexpr size_t kRunsKept = 4;

// Exact, so that the scene's launch has the same bits.
std::string scalar_text(const uint8_t* bytes, Scalar scalar) {
  if (scalar == Scalar::kI64) return std::to_string(load_as<int64_t>(bytes));
  if (scalar == Scalar::kU64) return std::to_string(load_as<uint64_t>(bytes));
  if (scalar == Scalar::kF32) return fmt::format("{}", load_as<float>(bytes));
  return fmt::format("{}", load_number(bytes, scalar));
}

Descriptor open_folder(const fs::path& folder) {
  return Descriptor(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

// Where the file system has no locks, nothing is held.
void remove_unless_held(const fs::path& run) {
  const Descriptor lock = open_folder(run);
  std::error_code ignored;
  if (flock(lock.get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) fs::remove_all(run, ignored);
}

}  // namespace

Setup setup_of(const Binding& binding, const ProgramRequest& request) {
  const analysis::Program& program = *binding.built->program;
  const Geometry& geometry = binding.launch.geometry;
  Setup setup{.kernel = program.signature.kernel, .build = request.build, .gpu = request.gpu};
  setup.block = geometry.block;
  setup.grid = geometry.grid;
  setup.shared = std::to_string(geometry.shared_bytes);
  setup.timeout_seconds = request.timeout_seconds;
  setup.scale = Scale::kFull;
  for (const Argument& argument : program.signature.arguments) {
    if (argument.is_buffer) continue;
    const uint64_t at = program.code.parameter_offsets.at(argument.parameter) + argument.offset;
    setup.arguments[argument.name] = scalar_text(&binding.launch.parameters.at(at), argument.type.fields.at(0).scalar);
  }
  for (const auto& [name, fill] : binding.detours) setup.buffers[name].fill = fill;
  return setup;
}

std::string make_keeping_folder() {
  const fs::path parent = programs_folder();
  std::error_code ignored;
  std::vector<std::pair<fs::file_time_type, fs::path>> earlier;
  for (const fs::directory_entry& entry : fs::directory_iterator(parent, ignored)) {
    if (entry.path().filename().string().starts_with("warplens-"))
      earlier.emplace_back(entry.last_write_time(ignored), entry);
  }
  std::ranges::sort(earlier, std::greater());
  for (size_t index = kRunsKept - 1; index < earlier.size(); ++index) remove_unless_held(earlier[index].second);
  return make_unique_folder(parent);
}

Descriptor hold_run(const std::string& recorded) {
  Descriptor lock = open_folder(fs::path(recorded).parent_path());
  flock(lock.get(), LOCK_SH | LOCK_NB);
  return lock;
}

// Launches that share data share its file.
std::string LaunchKeeper::save_bytes(const std::vector<uint8_t>& bytes) {
  const std::string_view view(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  std::string path = fs::path(record_.folder) / fmt::format("{:016x}.bin", std::hash<std::string_view>()(view));
  if (!data_files_.insert(path).second) return path;
  std::ofstream file(path, std::ios::binary);
  if (!(file << view << std::flush)) refuse("cannot write {}: {}.", path, std::strerror(errno));
  bytes_ += bytes.size() + kFileOverhead;
  return path;
}

void LaunchKeeper::offer(uint64_t launch, const ProgramKernel& kernel, const Binding& binding, const analysis::Run& run,
                         bool has_error) {
  uint64_t total = bytes_;
  for (const BufferSetup& buffer : binding.launch.buffers) total += buffer.fill.bytes->size() + kFileOverhead;
  const bool is_notable = !kernel_files_.contains(&kernel) || (has_error && errors_++ < kMostErrors);
  const bool fits = is_notable ? total <= kBudgetForNotable : total <= kBudget && record_.kept.size() < kMostLaunches;
  if (record_.request.only_until ? launch != *record_.request.only_until : !fits) return;

  const fs::path folder = record_.folder;
  fs::create_directories(folder);
  if (!kernel_files_.contains(&kernel)) {
    kernel_files_[&kernel] = folder / fmt::format("kernel-of-{}", launch);
    save_recorded(kernel_files_[&kernel], kernel.recorded);
  }
  Setup setup = setup_of(binding, record_.request);
  RecordedLaunch recorded{kernel.name(), kernel_files_[&kernel], run.program->signature.arguments, {}, binding.wiring};
  for (uint32_t index = 0; index < run.code().buffer_count; ++index) {
    const Region& region = run.code().regions[index];
    const BufferSetup& buffer = binding.launch.buffers[index];
    recorded.regions.push_back({key_of(region), buffer.unwritten});
    if (region.is_users) {
      const Shape shape =
          region.is_argument ? folded_shape(run, index, setup, binding.built->axes.usage) : buffer.shape;
      BufferChoice& choice = setup.buffers[region.name];
      choice.shape = as_expressions(shape);
      if (choice.fill.empty()) choice.fill = buffer.fill.bytes->empty() ? "zeros" : save_bytes(*buffer.fill.bytes);
    } else if (region.symbol.starts_with(ptx::kHeapSymbol) ||
               (!region.holds_addresses && binding.buffers[index].holds_pointers)) {
      recorded.regions.back().hidden = *buffer.fill.bytes;
      bytes_ += buffer.fill.bytes->size();
    }
  }
  setup.recorded = folder / fmt::format("launch-{}", launch);
  save_recorded(setup.recorded, recorded);
  bytes_ += binding.wiring.links.size() * sizeof(Link);
  record_.kept[launch] = {kernel.source, std::move(setup)};
}

}  // namespace warplens::app
