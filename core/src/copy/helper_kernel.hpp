#pragma once

#include "device/command.hpp"

#include <atomic>
#include <mutex>
#include <string_view>

namespace clferry::detail {

/// A kernel of the engine's own, for a copy that no command can do. It is compiled when it is first
/// needed. Thread-safe.
class HelperKernel {
 public:
  enum class State { unbuilt, ready, unavailable };

  /// The texts have static storage.
  struct Description {
    std::string_view source;
    std::string_view name;
    /// What the engine does if the kernel cannot be built, for the log.
    std::string_view fallback;
    std::size_t group_size;  ///< Wanted; the device may allow less.
  };

  [[nodiscard]] State state() const noexcept { return state_; }

  /// Compiles it, unless that has been tried. A failure is logged.
  void build() noexcept;

 protected:
  HelperKernel(cl_context context, cl_device_id device, Logger logger, Description description)
      : context_(context), device_(device), logger_(logger), description_(description) {}

  /// The sole use of the kernel, which must be ready, for one launch.
  class Call {
   public:
    /// `what` has static storage, and reads as in "<what> failed".
    Call(HelperKernel& helper, std::string_view what)
        : helper_(helper), lock_(helper.mutex_), what_(what) {}

    /// Sets the next argument.
    template <class T>
    void pass(const T& value) {
      check(clSetKernelArg(helper_.kernel_(), next_index_++, sizeof(T), &value), what_);
    }

    /// Enqueues `rows` rows of `groups` work-groups each.
    [[nodiscard]] Command issue(cl_command_queue queue, std::size_t groups, std::size_t rows);

   private:
    HelperKernel& helper_;
    std::lock_guard<std::mutex> lock_;
    std::string_view what_;
    cl_uint next_index_ = 0;
  };

  [[nodiscard]] std::size_t group_size() const noexcept { return description_.group_size; }

 private:
  cl_context context_;
  cl_device_id device_;
  const Logger logger_;
  std::atomic<State> state_ = State::unbuilt;

  std::mutex mutex_;  ///< For the build, and then for the kernel's arguments.
  Description description_;
  cl::Kernel kernel_;
};

}  // namespace clferry::detail
