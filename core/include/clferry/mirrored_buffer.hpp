#pragma once

#include <clferry/cl_header.hpp>
#include <clferry/engine.hpp>
#include <clferry/export.hpp>

#include <cstddef>
#include <memory>
#include <span>

namespace clferry {

namespace detail {
struct MirrorState;
}

/// One of a `MirroredBuffer`'s two copies.
enum class Side { host, device };

/// The caller's host memory and a device buffer, kept alike by copying only when the data changes
/// side. Say where and how you are about to use the data; a side that may be written is dirty until
/// the other has caught up, so the two are never dirty together.
///
/// Calls block until their copy has ended, and one that throws leaves the dirty side dirty. Movable
/// but not thread-safe. It may outlive its `Engine`; the host memory must outlive it. Dropping it
/// copies nothing.
class CLFERRY_API MirroredBuffer {
 public:
  /// Starts host-dirty, and allocates device memory only when it first needs some.
  template <WritableHostRange Range>
  MirroredBuffer(const Engine& engine, Range&& host)
      : state_(make_state(engine, detail::bytes_of(host))) {}
  MirroredBuffer(MirroredBuffer&&) noexcept = default;
  MirroredBuffer& operator=(MirroredBuffer&&) noexcept = default;

  /// Waits for `after`, such as the kernels that write the buffer, and makes the host memory
  /// current. `MapAccess::overwrite` skips the copy.
  std::span<std::byte> on_host(MapAccess access, const WaitList& after = {});

  /// The same for the device. `after` is such as the kernels that still read the old contents.
  Buffer on_device(MapAccess access, const WaitList& after = {});

  [[nodiscard]] bool is_dirty(Side side) const noexcept;

  /// Takes the caller's buffer, retained, as the device side, of which there must be none yet. It
  /// may be longer than the host memory. `current` is the side that has the data.
  void wrap(cl_mem buffer, Side current);

  /// The device side, or null. Not retained for the caller, and not brought up to date.
  [[nodiscard]] cl_mem native() const noexcept;

  /// Makes the host memory current and lets go of the device side. The result, empty if there was
  /// none, holds our last reference; a wrapped buffer stays its owner's.
  Buffer detach(const WaitList& after = {});

 private:
  [[nodiscard]] static std::shared_ptr<detail::MirrorState> make_state(const Engine& engine,
                                                                       std::span<std::byte> host);

  std::shared_ptr<detail::MirrorState> state_;
};

}  // namespace clferry
