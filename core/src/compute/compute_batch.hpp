#pragma once

#include "device/command.hpp"
#include "work/meter.hpp"

#include <boost/container/small_vector.hpp>

#include <exception>
#include <optional>
#include <string>

namespace clferry::detail {

/// The commands of one callback on one queue: those whose events we have, and a marker that ends
/// with all the others.
class ComputeBatch {
 public:
  /// What a warning says of kernels that do not end.
  static constexpr std::string_view kAwaited =
      "the device; the kernel may be long, or the driver may be compiling it, which some do at its "
      "first launch and can take minutes";

  /// The batch runs after `previous`, a flushed command of another queue, if that is given.
  void open(Meter& meter, cl_command_queue queue, cl_event previous);

  /// `is_kernel` puts the command into the trace, under `name` if that is known.
  void add(Command command, bool is_kernel, std::string name = {});

  /// Gives the batch's kernels the position of their chunk or frame in the trace.
  void set_chunk(std::size_t position) noexcept { chunk_ = position; }
  [[nodiscard]] std::optional<std::size_t> chunk() const noexcept { return chunk_; }

  /// It must be called once the queue has been handed to the callback, whatever the callback did,
  /// and never throws: if the driver refuses a marker, it waits for the queue instead.
  void close(bool needs_marker) noexcept;

  /// Must follow `close`, unless something else flushes the queue.
  void flush() noexcept;

  /// Whether all commands have ended; `error()` is then the first failure.
  [[nodiscard]] bool poll() noexcept;
  [[nodiscard]] const std::exception_ptr& error() const noexcept { return error_; }

  [[nodiscard]] cl_command_queue queue() const noexcept { return queue_; }
  [[nodiscard]] cl_event last_event() const noexcept;

 private:
  struct Entry {
    Command command;
    bool is_kernel;
    std::string name;
  };

  void add_marker(cl_event after);
  void record() noexcept;

  Meter* meter_ = nullptr;
  cl_command_queue queue_ = nullptr;
  boost::container::small_vector<Entry, 2> entries_;
  std::optional<std::size_t> chunk_;
  std::size_t ended_ = 0;
  std::exception_ptr error_;
};

}  // namespace clferry::detail
