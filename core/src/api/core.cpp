#include "api/core.hpp"

#include <clferry/size.hpp>

namespace clferry::detail {
namespace {

/// How long each stage of exit waits for work in flight.
constexpr std::chrono::seconds kExitTimeout{2};

}  // namespace

std::shared_ptr<Core> Core::create(cl::Context context, cl_device_id id, const Options& options) {
  return {new Core(std::move(context), id, options), destroy};
}

Core::Core(cl::Context owned, cl_device_id id, const Options& options)
    : settings(resolve_settings(options)),
      logger{settings.log},
      device(describe_device(id, settings)),
      context(std::move(owned)),
      host(this_host(system::numa_node_of(pci_address_of(id)))),
      tuning(tune(host, {settings.threads, settings.pinned_limit_bytes,
                         device.info.kind == DeviceKind::cpu})),
      trace(options.on_activity, settings.trace, device.info.name, logger),
      queues(context(), id, device.info.queues == QueueMode::single,
             options.profiling || trace.enabled(), options.compute_queue),
      driver_memory(context(), device, queues,
                    host.is_one_node_of_several ? host.cpus : system::CpuSet{}, logger),
      pinned(PinnedPool::create(driver_memory, PinnedBudget::of_process(),
                                settings.pinned_limit_bytes, logger)),
      device_memory(driver_memory, device, *pinned, logger),
      copy_threads(host.cpus, tuning.copy_threads, tuning.idle_spin),
      scheduler(
          std::make_shared<Scheduler>(logger, host.cpus, [this] { return copy_threads.help(); })),
      callback_threads(allowed_cpus(), tuning.idle_spin),
      copier({context(), device, tuning, settings.path, queues, *pinned, device_memory, *scheduler,
              copy_threads, callback_threads, meter}),
      compute{context(), id, queues, *scheduler, callback_threads, meter},
      streams{device, *pinned, device_memory, copier, compute} {
  if (device.quirks.flush_is_barrier) queues.add_alternate_queues();
  logger.write(
      LogLevel::info,
      fmt::format("{}: {} path ({}), {} ({}), {} copy threads, pinned limit {}", device.info.name,
                  to_string(device.info.route.path), device.info.route.reason,
                  queues.is_single() ? "one queue" : "separate queues", device.info.queues_reason,
                  tuning.copy_threads, format_size(settings.pinned_limit_bytes)));
  process::add_exit_listener(*this);
}

Core::~Core() {
  // What is left borrows nothing, but its result may be in a buffer that the caller still has.
  scheduler->await_idle(Clock::time_point::max());
  process::remove_exit_listener(*this);
  scheduler->stop();
}

void Core::destroy(Core* core) noexcept {
  if (process::driver_is_gone()) {
    process::abandon(core);
    return;
  }
  if (process::exit_has_begun()) core->scheduler->cancel_all();
  if (!CallbackThreads::is_current()) {
    delete core;
    return;
  }
  // A callback held the last handle, and its thread cannot wait for itself.
  try {
    std::thread([core] { delete core; }).detach();
  } catch (const std::exception&) {
    process::abandon(core);
  }
}

void Core::finish_work() noexcept {
  if (scheduler->await_rest(Clock::now() + kExitTimeout)) return;
  scheduler->cancel_all();
  scheduler->await_rest(Clock::now() + kExitTimeout);
}

void Core::stop_threads() noexcept {
  scheduler->cancel_all();
  scheduler->await_idle(Clock::now() + kExitTimeout);
  scheduler->stop();
}

Statistics Core::statistics() const {
  return {.bytes = meter.bytes(),
          .pool = pinned->statistics(),
          .fallbacks = {.pinning = pinned->fallbacks(), .placement = device_memory.fallbacks()}};
}

}  // namespace clferry::detail
