#include "app/worker/failure.h"

#include "cuda/ptx/kernel.h"

namespace warplens::app {

Failure current_failure(std::string_view work) {
  try {
    throw;
  } catch (const source::CompileError& error) {
    return {error.what(), error.diagnostics};
  } catch (const ptx::Unsupported& error) {
    return {error.what(), {{error.file, error.line, true, error.message}}};
  } catch (const Error& error) {
    return {error.what()};
  } catch (const std::bad_alloc&) {
    return {"this machine ran out of memory."};
  } catch (const std::exception& error) {
    return {fmt::format("Warplens failed on this {}, through a fault of its own: {}.", work, error.what())};
  }
}

}  // namespace warplens::app
