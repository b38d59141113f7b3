#include "cuda/ptx/passes.h"

namespace warplens::ptx {

Unsupported::Unsupported(const Code& code, Location where, const std::string& what)
    : Error(fmt::format("{}:{}: {} is not supported.", code.files.at(where.file), where.line, what)),
      file(code.files.at(where.file)),
      line(where.line),
      message(what + " is not supported") {}

Kernel lower(std::string_view ptx, const Lowering& lowering) {
  Module module = parse_module(ptx);
  Kernel kernel{.ptx_version = module.version, .architecture = module.architecture};
  kernel.code.files = lowering.user_paths;
  Listing listing = inline_calls(module, lowering, kernel);
  expand_instructions(listing, module, lowering, kernel);
  place_symbols(listing, module, lowering.signature, kernel);
  check_instructions(listing, kernel);
  build_graph(std::move(listing), kernel);
  if (lowering.build == Build::kWritten) find_unset_reads(kernel);
  define_registers(kernel);
  simplify(kernel);
  number_sites(kernel);
  find_joins(kernel);
  return kernel;
}

}  // namespace warplens::ptx
