#pragma once

#include <clferry/options.hpp>
#include <clferry/statistics.hpp>

#include "base/process.hpp"
#include "base/topology.hpp"
#include "stream/resources.hpp"

#include <memory>

namespace clferry::detail {

/// Owns the parts of an engine, and hands each the others that it needs. Every public handle shares
/// it. Operations only refer to the parts, since the core waits for them before it goes.
class Core final : private process::ExitListener {
 public:
  [[nodiscard]] static std::shared_ptr<Core> create(cl::Context context, cl_device_id id,
                                                    const Options& options);

  [[nodiscard]] Statistics statistics() const;

  const Settings settings;
  const Logger logger;
  const Device device;
  const cl::Context context;
  const Host host;
  const Tuning tuning;
  Trace trace;
  Meter meter{trace};
  Queues queues;
  const DriverMemory driver_memory;
  const std::shared_ptr<PinnedPool> pinned;
  DeviceMemory device_memory;
  CopyThreads copy_threads;
  const std::shared_ptr<Scheduler> scheduler;
  CallbackThreads callback_threads;
  Copier copier;
  ComputeResources compute;
  const StreamResources streams;

 private:
  Core(cl::Context owned, cl_device_id id, const Options& options);
  ~Core();

  static void destroy(Core* core) noexcept;
  void finish_work() noexcept override;
  void stop_threads() noexcept override;
};

}  // namespace clferry::detail
