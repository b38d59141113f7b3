#include "cuda/gpu/watch.h"

#include <thread>
#include <vector>

namespace warplens::gpu {

using namespace std::chrono_literals;

Stop Watch::wait() {
  const Driver& cuda = driver();
  const Clock::time_point start = Clock::now();
  for (CUresult status{}; (status = cuda.cuStreamQuery(nullptr)) != CUDA_SUCCESS;) {
    if (status != CUDA_ERROR_NOT_READY) check(status, "running the kernel");
    if (Clock::now() - start > 10ms) std::this_thread::sleep_for(200us);
    if (Clock::now() - last_look_ > 50ms) look();
    if (control_.cancel) stop(Stop::kCancel);
  }
  control_.is_stopping = false;
  return control_.cancel ? Stop::kCancel : stop_;
}

void Watch::look() {
  LaunchTotals totals{};
  const Driver& cuda = driver();
  check(cuda.cuMemcpyDtoHAsync(&totals, totals_.address, sizeof totals, side_.handle), "reading progress");
  check(cuda.cuStreamSynchronize(side_.handle), "reading progress");
  uint64_t exited = 0;
  for (const auto& stripe : totals.stripes) exited += stripe.exited_threads;
  last_look_ = Clock::now();
  if (std::exchange(exited_, exited) != exited) last_progress_ = last_look_;
  control_.progress = static_cast<float>(1.0 * exited / launch_.traced().count / launch_.geometry.block.volume());
  if (std::chrono::duration<double>(last_look_ - last_progress_).count() > launch_.timeout_seconds)
    stop(Stop::kTimeout);
  if (launch_.most_seconds && std::chrono::duration<double>(last_look_ - start_).count() > *launch_.most_seconds)
    stop(Stop::kCancel);
}

void Watch::stop(Stop why) {
  if (stop_ != Stop::kNo) return;
  stop_ = why;
  control_.is_stopping = true;
  const std::vector<LaunchTotals::Flag> flags(kMaxStripes, {why});
  check(driver().cuMemcpyHtoDAsync(totals_.address + offsetof(LaunchTotals, flags), flags.data(),
                                   sizeof(LaunchTotals::flags), side_.handle),
        "stopping the kernel");
  check(driver().cuStreamSynchronize(side_.handle), "stopping the kernel");
}

}  // namespace warplens::gpu
