#pragma once

#include "base/check.hpp"
#include "base/system.hpp"

#include <system_error>
#include <thread>
#include <utility>

namespace clferry::detail {

/// Starts one of the library's threads on `cpus`, whatever the caller's own affinity is. `name` has
/// static storage. Throws `ErrorCode::out_of_memory` if the system refuses.
template <class Body>
[[nodiscard]] std::thread start_thread(const char* name, system::CpuSet cpus, Body body) {
  try {
    return std::thread([name, cpus = std::move(cpus), body = std::move(body)] {
      system::set_thread_cpus(cpus);
      system::become_engine_thread(name);
      body();
    });
  } catch (const std::system_error& error) {
    throw Error(ErrorCode::out_of_memory,
                fmt::format("cannot start the thread {} ({}); the limit on threads or on memory "
                            "may have been reached (see ulimit -a)",
                            name, error.what()));
  }
}

/// Keeps the calling thread on `cpus` for a scope, so that the memory which it allocates comes from
/// their NUMA node. An empty set changes nothing.
class ScopedAffinity {
 public:
  explicit ScopedAffinity(const system::CpuSet& cpus) {
    if (cpus.empty()) return;
    previous_ = system::thread_cpus();
    system::set_thread_cpus(cpus);
  }
  ScopedAffinity(const ScopedAffinity&) = delete;
  ~ScopedAffinity() {
    if (!previous_.empty()) system::set_thread_cpus(previous_);
  }

 private:
  system::CpuSet previous_;
};

}  // namespace clferry::detail
