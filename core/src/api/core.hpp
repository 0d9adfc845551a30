#pragma once

#include <clferry/options.hpp>
#include <clferry/statistics.hpp>

#include "api/done_events.hpp"
#include "base/process.hpp"
#include "compute/burst.hpp"
#include "copy/copy_threads.hpp"
#include "copy/flip_kernel.hpp"
#include "device/command.hpp"
#include "device/device.hpp"
#include "device/queues.hpp"
#include "memory/device_memory.hpp"
#include "memory/pinned_pool.hpp"
#include "work/callback_threads.hpp"
#include "work/scheduler.hpp"
#include "work/trace.hpp"

#include <array>
#include <atomic>
#include <memory>

namespace clferry::detail {

/// The parts of an engine. Every public handle shares it; operations only refer to it, since it
/// waits for them before it goes.
class Core final : private process::Resident {
 public:
  [[nodiscard]] static std::shared_ptr<Core> create(cl::Context context, cl_device_id id,
                                                    const Options& options);

  void count(Path path, std::size_t bytes) noexcept {
    bytes_by_path_[static_cast<std::size_t>(path)].fetch_add(bytes, std::memory_order_relaxed);
  }

  /// Puts a command that has ended on the timeline, if there is one.
  void record(const Command& command, Activity::Kind kind, std::size_t bytes) noexcept;

  [[nodiscard]] Statistics statistics() const;

  const Settings settings;
  const Logger logger;
  const Device device;
  const cl::Context context;
  Trace timeline;
  Queues queues;
  Burst burst;
  const DriverMemory driver_memory;
  PinnedPool pinned;
  DeviceMemory device_memory;
  FlipKernel flip_kernel;
  CopyThreads copy_threads;
  const std::shared_ptr<Scheduler> scheduler;
  CallbackThreads callback_threads;
  DoneEvents done_events{*this};

 private:
  Core(cl::Context owned, cl_device_id id, const Options& options);
  ~Core();

  static void destroy(Core* core) noexcept;
  void settle() noexcept override;
  void halt() noexcept override;

  std::array<std::atomic<std::uint64_t>, static_cast<std::size_t>(Path::on_host) + 1>
      bytes_by_path_ = {};
};

}  // namespace clferry::detail
