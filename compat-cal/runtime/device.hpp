#pragma once

#include "budget.hpp"
#include "device_list.hpp"
#include "exports.hpp"
#include "function.hpp"
#include "kernel_files.hpp"
#include "launch_burst.hpp"
#include "opencl_calls.hpp"

#include <clferry/detail/quirks.hpp>
#include <clferry/engine.hpp>

#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

namespace clferry::cal {

struct Object;

/// The threads that IL may count on to run in lock operation.
inline constexpr CALuint kWavefrontThreads = 64;

/// An open device. Thread-safe, and the slow calls need not hold the runtime's lock.
class Device {
 public:
  Device(CALuint ordinal, const ListedDevice& listed, KernelFolders folders);

  [[nodiscard]] CALuint ordinal() const { return ordinal_; }
  [[nodiscard]] const Engine& engine() const { return engine_; }
  [[nodiscard]] const std::shared_ptr<Budget>& memory() const { return memory_; }
  [[nodiscard]] std::size_t max_group_threads() const { return max_group_threads_; }
  /// See `il::Launch::group_array_bytes`.
  [[nodiscard]] std::size_t group_array_bytes() const { return group_array_bytes_; }
  [[nodiscard]] const detail::Quirks& quirks() const { return quirks_; }

  /// An engine in the same context whose commands have timestamps. They slow every command down, so
  /// only launches whose time somebody asked for go there.
  [[nodiscard]] const Engine& timed_engine();

  /// The queue on which the engine runs kernels, for programs that bring their own.
  [[nodiscard]] cl_command_queue kernel_queue();

  /// Null where the engine must see every kernel: to time or trace it, or to share one queue.
  [[nodiscard]] LaunchBurst* burst() const { return burst_.get(); }

  /// The entry points of an object. Loading the same source again gives the same functions, with
  /// the kernels that they have built.
  [[nodiscard]] Functions load(const Object& object);

 private:
  struct Loaded {
    CALuint language;
    std::string source;
    Functions functions;
  };

  [[nodiscard]] Functions load_anew(const Object& object) const;

  CALuint ordinal_;
  KernelFolders folders_;
  bool times_everything_;
  Engine engine_;
  std::shared_ptr<Budget> memory_;
  std::size_t max_group_threads_;
  std::size_t group_array_bytes_;
  detail::Quirks quirks_;

  std::mutex lazy_mutex_;
  std::optional<Engine> timed_engine_;
  OwnedQueue kernel_queue_;
  std::shared_ptr<LaunchBurst> burst_;

  std::mutex loaded_mutex_;
  std::list<Loaded> loaded_;  ///< The most recently used first.
};

}  // namespace clferry::cal
