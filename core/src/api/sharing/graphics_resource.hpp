#pragma once

// The graphics API's side of a shared resource. Each API implements it.

#include <clferry/shared_resource.hpp>
#include <clferry/surface.hpp>

#include <cstdint>
#include <vector>

namespace clferry::detail {

/// One acquire or one release of a resource.
struct Handover {
  /// They are counted from 1, and alternate.
  std::uint64_t number = 0;
  SharedAccess access = SharedAccess::read_write;

  [[nodiscard]] bool is_acquire() const noexcept { return number % 2 == 1; }
  /// Whether the other side needs the contents.
  [[nodiscard]] bool carries_contents() const noexcept {
    return access != (is_acquire() ? SharedAccess::overwrite : SharedAccess::read);
  }
};

/// The caller's thread calls `submit`, possibly far ahead. The scheduler makes the other calls for
/// one handover at a time, in order, and none of them may wait for the device.
class GraphicsResource {
 public:
  /// Waits for the graphics work that it has submitted.
  virtual ~GraphicsResource() = default;

  [[nodiscard]] virtual std::uint64_t native() const noexcept = 0;
  /// Adds a reference to the native object, where the API counts them.
  virtual void retain_native() const noexcept {}

  /// Puts the handover into the order of the graphics work. If it throws, nothing has happened.
  virtual void submit(Handover handover, const SyncPoint& sync) = 0;

  /// Asked until it is true: whether OpenCL's part of the handover may start.
  [[nodiscard]] virtual bool try_begin(Handover handover) = 0;

  /// Where OpenCL has imported nothing: the host memory to copy from or to, until `end`.
  [[nodiscard]] virtual std::vector<HostSurface> host_planes() const = 0;

  /// OpenCL's part is over. It is called even if `try_begin` never succeeded.
  virtual void end(Handover handover, bool succeeded) = 0;

  /// Asked after `end`, until it is true: whether other queues may use the resource.
  [[nodiscard]] virtual bool has_finished(Handover /*handover*/) { return true; }
};

/// For an API whose queue can wait for the host. Each handover is one submission, which signals its
/// number. That of a release first waits until the host has signalled the same number.
class QueuedResource : public GraphicsResource {
 public:
  [[nodiscard]] bool try_begin(Handover handover) final {
    return !handover.is_acquire() || has_finished(handover);
  }
  void end(Handover handover, bool /*succeeded*/) final {
    if (!handover.is_acquire()) signal_from_host(handover.number);
  }
  [[nodiscard]] bool has_finished(Handover handover) final {
    return signalled_by_queue() >= handover.number;
  }

 private:
  [[nodiscard]] virtual std::uint64_t signalled_by_queue() const = 0;
  virtual void signal_from_host(std::uint64_t number) = 0;
};

}  // namespace clferry::detail
