#pragma once

// What a scene needs, beside its Setup, to repeat a launch that a whole program made.

#include <string>
#include <vector>

#include "cuda/source/source.h"
#include "cuda/trace/launch.h"
#include "cuda/trace/texture.h"

namespace warplens::app {

// A pointer among the parameters or in a buffer.
struct Link {
  uint32_t holder = kNoRegion;  // none for the parameters
  uint32_t target = kNoRegion;  // with none, `offset` is the pointer's whole value
  uint64_t at = 0;              // in bytes
  int64_t offset = 0;
};

struct LinkedTexture {
  uint32_t target = 0;
  Texture texture;  // its address is the offset in the target
};

struct Wiring {
  std::vector<Link> links;
  std::vector<LinkedTexture> textures;
};

// Gives every pointer the address that a traced kernel sees. A buffer that is filled with a pattern holds none.
void wire_launch(Launch& launch, const Wiring& wiring, const Code& code);

// A kernel as nvcc built it for its program.
struct RecordedKernel {
  source::Compiled written;
  std::string optimized_ptx;
  Resources resources;
  uint32_t line = 0;                 // of its heading
  std::vector<std::string> sources;  // the text of each of its files at the time

  source::Compiled compiled(Build build) const;
};

struct RecordedRegion {
  std::string key;  // see key_of
  std::vector<ByteRange> unwritten;
  std::vector<uint8_t> hidden;  // the bytes of one that is not the user's, which a Setup cannot name
};

struct RecordedLaunch {
  std::string kernel;
  std::string kernel_file;
  std::vector<Argument> arguments;      // with the buffers that were reached through pointers in data
  std::vector<RecordedRegion> regions;  // as the wiring numbers them
  Wiring wiring;
};

// What stays the same of a region in another build.
inline const std::string& key_of(const Region& region) { return region.is_argument ? region.name : region.symbol; }

// For a launch of any build of the kernel, also an edited one.
void apply_recorded(Launch& launch, const RecordedLaunch& recorded, const Code& code);

}  // namespace warplens::app
