#include "app/program/toolkit.h"

#include <dlfcn.h>
#include <nvrtc.h>

#include <cstdlib>
#include <vector>

#include "app/worker/process.h"
#include "cuda/trace/error.h"

namespace warplens::app {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

fs::path first_with(const Paths& folders, std::initializer_list<std::string> names) {
  std::error_code ignored;
  for (const fs::path& folder : folders) {
    for (const std::string& name : names) {
      if (folder.is_absolute() && fs::is_regular_file(folder / name, ignored))
        return fs::canonical((folder / name).parent_path(), ignored) / fs::path(name).filename();
    }
  }
  return {};
}

Paths usual_folders() {
  Paths folders = search_path();
  folders.insert(folders.end(), {"/usr/local/cuda/bin", "/usr/bin"});
  return folders;
}

// Libraries lie in ROOT/lib or in ROOT/targets/x86_64-linux/lib.
Paths compiler_folders() {
  Paths folders;
  std::error_code ignored;
  if (Dl_info library{}; dladdr(nvrtcGetErrorString(NVRTC_SUCCESS), &library) != 0 && library.dli_fname != nullptr) {
    const fs::path above = fs::canonical(library.dli_fname, ignored).parent_path().parent_path();
    folders.push_back((above.parent_path().filename() == "targets" ? above / "../.." : above) / "bin");
  }
  folders.push_back(fs::read_symlink("/proc/self/exe", ignored).parent_path());
  if (const char* home = std::getenv("CUDA_HOME")) folders.push_back(fs::path(home) / "bin");
  const Paths usual = usual_folders();
  folders.insert(folders.end(), usual.begin(), usual.end());
  return folders;
}

}  // namespace

Toolkit find_toolkit() {
  Toolkit toolkit{first_with(compiler_folders(), {"nvcc"})};
  if (toolkit.nvcc.empty())
    refuse("whole programs are built with nvcc, and there is none beside NVRTC, in CUDA_HOME or on the PATH.");
  Paths folders = usual_folders();
  folders.insert(folders.begin(), toolkit.nvcc.parent_path());
  toolkit.host_compiler = first_with(folders, {"x86_64-conda-linux-gnu-c++", "g++", "c++"});
  if (toolkit.host_compiler.empty()) refuse("nvcc needs g++, and there is none beside it or on the PATH.");
  toolkit.line_finder = first_with(folders, {"x86_64-conda-linux-gnu-addr2line", "addr2line"});
  const fs::path root = fs::canonical(toolkit.nvcc).parent_path().parent_path(), target = root / "targets/x86_64-linux";
  toolkit.runtime = first_with({target / "lib", root / "lib64", root / "lib", root / "lib/x86_64-linux-gnu"},
                               {"libcudart.so.13", "libcudart.so"});
  toolkit.headers = first_with({target / "include", root / "include"}, {"cuda_runtime.h"}).parent_path();
  return toolkit;
}

}  // namespace warplens::app
