#pragma once

// A program's device code: its kernels, and the memory in which its variables last from launch to launch.

#include <list>

#include "app/program/build.h"
#include "app/program/device_memory.h"
#include "app/program/pointer_types.h"
#include "app/worker/builds.h"
#include "cuda/ptx/module.h"

namespace warplens::app {

struct Home {
  Allocation* allocation = nullptr;
  uint64_t type = 0;
  std::string name;
};

class ProgramKernel;

class ProgramModule {
 public:
  ProgramModule(const BuiltProgram& program, uint32_t index, const ProgramRequest& request, DeviceMemory& memory);

  // Each is made when it is first asked for. They throw Error.
  ProgramKernel& kernel(const std::string& entry);
  ProgramKernel& kernel_at(uint64_t address);  // as device code takes it

  // Also says which of the request's sources it stands in. Throws Error.
  std::pair<RecordedKernel, uint32_t> describe(const std::string& entry);
  std::vector<uint32_t> parameter_bytes(const std::string& entry) const;
  uint32_t most_parameter_bytes() const;  // of any kernel, with their padding
  uint32_t launch_bound(const std::string& entry) const;
  uint32_t architecture() const { return traced_.architecture; }

  PointerTypes types;
  std::map<std::string, Home> homes;  // by symbol

 private:
  struct File {
    uint32_t number = 0;
    std::string spelling;  // in a .file line
    std::string name;      // the same, unescaped
    std::string path;      // for the user
    std::optional<uint32_t> source;
  };

  void find_user_files();
  void place_variables(DeviceMemory& memory);
  const ptx::Function& function(const std::string& entry) const;

  const BuiltProgram& program_;
  const BuiltModule& built_;
  const ProgramRequest& request_;
  ptx::Module traced_;
  std::vector<File> files_;
  std::map<std::string, std::shared_ptr<ProgramKernel>> kernels_;
};

class ProgramKernel {
 public:
  ProgramKernel(ProgramModule& in, const std::string& entry, Build build);

  const std::string& name() const { return recorded.written.signature.kernel; }

  // As it is declared. Throws ptx::Unsupported.
  std::shared_ptr<Built> declared();

  // With the buffers that one launch reaches.
  std::shared_ptr<Built> variant(const std::vector<Argument>& arguments, uint32_t textures);

  ProgramModule& module;
  RecordedKernel recorded;
  uint32_t source = 0;
  std::vector<uint32_t> parameter_bytes;
  std::vector<uint64_t> parameter_types;
  uint32_t launch_bound = 0;
  bool reads_clock = false;  // or another kernel of its module does

 private:
  Build build_;
  std::shared_ptr<Built> declared_;
  std::list<std::shared_ptr<Built>> variants_;  // the last used first
};

// "ns::reduce<float,256>" for its symbol.
std::string kernel_name(const std::string& symbol);

}  // namespace warplens::app
