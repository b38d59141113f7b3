// A file is the line "warplens launch format-1 HASH" and then the members that are listed here, in cereal's binary
// form. Some have a stamp of the program in place of the format, and hold the same.

#include "app/worker/recorded_file.h"

#include "app/scene/files.h"
#include "app/worker/plain_archive.h"

namespace warplens::app {
namespace {

constexpr std::string_view kHeading = "warplens launch ", kFormatWord = "format-", kFormat = "format-1 ";

template <class... Structs>
constexpr size_t kMembers = (boost::pfr::tuple_size_v<Structs> + ...);

static_assert(kMembers<Field, DataType, TextureUse, Sampling, Variable, source::Diagnostic, Local, LocalBinding,
                       FrameArray, Resources, RecordedRegion, ByteRange, Wiring, Link, LinkedTexture, Texture> == 53,
              "These are stored whole, so a change to one needs a new format.");

void arguments(auto& archive, std::vector<Argument>& all) {
  cereal::size_type count = all.size();
  archive(cereal::make_size_tag(count));
  all.resize(count);
  for (Argument& one : all) {
    archive(one.name, one.parameter, one.offset, one.is_buffer, one.is_const, one.type, one.inner_shape, one.texture,
            one.holder);
  }
}

// The oldest stamped files lack one byte before the optimized PTX. Eight bytes on, they have its first letter, where
// the others have the top byte of its length.
bool tells_of_launches(std::istream& stream) {
  std::array<char, 1 + sizeof(cereal::size_type)> next{};
  const std::streampos start = stream.tellg();
  stream.read(next.data(), next.size()).seekg(start);
  return next.back() == 0;
}

bool tells_of_launches(const std::ostream&) { return true; }

void members(auto& archive, auto& stream, RecordedKernel& kernel) {
  source::Compiled& code = kernel.written;
  archive(code.signature.kernel, code.signature.entry);
  arguments(archive, code.signature.arguments);
  archive(code.signature.variables, code.ptx, code.user_files, code.warnings, code.user_paths, code.locals,
          code.frame_arrays);
  if (tells_of_launches(stream)) archive(code.launches_kernels);
  archive(kernel.optimized_ptx, kernel.resources, kernel.line, kernel.sources);
}

void members(auto& archive, auto& /*stream*/, RecordedLaunch& launch) {
  archive(launch.kernel, launch.kernel_file);
  arguments(archive, launch.arguments);
  archive(launch.regions, launch.wiring);
}

std::string hash_of(std::string_view bytes) { return fmt::format("{:x}", std::hash<std::string_view>()(bytes)); }

void save(const std::string& path, auto record) {
  std::ostringstream stream;
  cereal::BinaryOutputArchive archive(stream);
  members(archive, stream, record);
  write_file(path, fmt::format("{}{}{}\n{}", kHeading, kFormat, hash_of(stream.view()), stream.view()));
}

std::string body_of(const std::string& path) {
  if (file_stamp(path).empty()) refuse("the record of this launch, {}, is gone. Run the program again.", path);
  const std::string file = read_file(path);
  const std::string_view heading = std::string_view(file).substr(0, file.find('\n'));
  const std::string_view words = heading.substr(std::min(kHeading.size(), heading.size()));
  if (words.starts_with(kFormatWord) && !words.starts_with(kFormat))
    refuse("the record of this launch, {}, is from a newer Warplens.", path);
  std::string body = file.substr(std::min(heading.size() + 1, file.size()));
  if (!heading.starts_with(kHeading) || !heading.ends_with(' ' + hash_of(body)))
    refuse("the record of this launch, {}, is damaged. Run the program again.", path);
  return body;
}

template <class Record>
Record load(const std::string& path) {
  std::istringstream stream(body_of(path));
  cereal::BinaryInputArchive archive(stream);
  Record record;
  try {
    members(archive, stream, record);
    if (stream.peek() == EOF) return record;
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): refused below, like bytes that are left over
  }
  refuse("{} is not the record of a launch that was expected. Run the program again.", path);
}

}  // namespace

void save_recorded(const std::string& path, const RecordedKernel& kernel) { save(path, kernel); }
void save_recorded(const std::string& path, const RecordedLaunch& launch) { save(path, launch); }

RecordedKernel load_recorded_kernel(const std::string& path) { return load<RecordedKernel>(path); }

RecordedLaunch load_recorded_launch(const std::string& path) {
  auto launch = load<RecordedLaunch>(path);
  launch.kernel_file =
      std::filesystem::path(path).replace_filename(std::filesystem::path(launch.kernel_file).filename());
  return launch;
}

}  // namespace warplens::app
