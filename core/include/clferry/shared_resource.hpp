#pragma once

#include <clferry/buffer.hpp>
#include <clferry/event.hpp>
#include <clferry/export.hpp>
#include <clferry/frame.hpp>
#include <clferry/image.hpp>
#include <clferry/route.hpp>
#include <clferry/wait_list.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <type_traits>

namespace clferry {

namespace detail {
struct Access;
struct SharedResourceState;

// A handle of a graphics API is a pointer, except Vulkan's in a 32-bit program.
template <class Handle>
[[nodiscard]] std::uint64_t handle_to_integer(Handle handle) noexcept {
  if constexpr (std::is_pointer_v<Handle>) {
    return reinterpret_cast<std::uintptr_t>(handle);
  } else {
    return handle;
  }
}

template <class Handle>
[[nodiscard]] Handle integer_to_handle(std::uint64_t integer) noexcept {
  if constexpr (std::is_pointer_v<Handle>) {
    return reinterpret_cast<Handle>(static_cast<std::uintptr_t>(integer));
  } else {
    return integer;
  }
}
}  // namespace detail

/// What OpenCL does with a shared resource. Where bytes must move, it saves one of the two copies.
enum class SharedAccess {
  read_write,
  read,       ///< It writes nothing.
  overwrite,  ///< It writes every byte after each acquire; the old contents are not fetched.
};

/// How to share a resource.
struct SharingOptions {
  SharedAccess access = SharedAccess::read_write;
  /// What the planes of a video frame must be, even if that takes a copy. If unset, they are
  /// whichever needs no copy, and else buffers; ask `Plane::is_image`.
  std::optional<FrameStorage> storage = {};
  /// Throws, with the cause, instead of choosing a way that copies.
  bool require_zero_copy = false;
};

/// A value of a Vulkan timeline semaphore or of a Direct3D 12 fence.
struct SyncPoint {
  /// `semaphore_or_fence` is a `VkSemaphore` or an `ID3D12Fence*`. Null means none.
  template <class Handle>
  SyncPoint(Handle semaphore_or_fence, std::uint64_t at_value) noexcept
      : object(detail::handle_to_integer(semaphore_or_fence)), value(at_value) {}

  std::uint64_t object;
  std::uint64_t value;
};

/// A shared handle to a buffer or a texture of a graphics API, as OpenCL sees it. The functions of
/// `<clferry/vulkan.hpp>`, `<clferry/d3d11.hpp>` and `<clferry/d3d12.hpp>` make one. It may outlive
/// its `Engine`, but not the graphics device or the native object.
///
/// The resource belongs to the graphics API until it is acquired. The engine refuses it in copies,
/// fills, launches and mappings until then, and again once it is released.
///
/// The last handle releases the resource if it is acquired, and waits until neither API uses it for
/// the engine any more.
class CLFERRY_API SharedResource {
 public:
  SharedResource() = default;

  /// The resource for OpenCL: a buffer, a plain texture, or an NV12 or P010 one. They stay the
  /// same from one acquire to the next. The two that do not fit the resource throw.
  [[nodiscard]] Buffer buffer() const;
  [[nodiscard]] Image image() const;
  [[nodiscard]] Frame frame() const;

  /// `Path::zero_copy`, `Path::on_device` or `Path::staged`, and why.
  [[nodiscard]] Route route() const;

  /// Takes the resource from the graphics API, after the work that its queue has been given so far
  /// and after the previous release. `after` holds back OpenCL's side only.
  ///
  /// With Vulkan and Direct3D 12, this call and `release` submit to the queue. Each acquire needs
  /// a release, even if it fails.
  Event acquire(const WaitList& after = {}) const { return acquire({0U, 0}, after); }
  /// The same, and after `wait` has been reached, for work on another queue.
  Event acquire(const SyncPoint& wait, const WaitList& after = {}) const;

  /// Gives the resource back once everything in `after` has ended, well or badly. It is the
  /// graphics API's again when the `Event` has ended. With Vulkan and Direct3D 12 there is no need
  /// to wait for that: the queue holds back whatever is submitted after this call.
  Event release(const WaitList& after = {}) const { return release({0U, 0}, after); }
  /// The same, and then signals `signal`, even after a failure, so that no queue hangs.
  Event release(const SyncPoint& signal, const WaitList& after = {}) const;

  /// The `VkBuffer`, `VkImage`, `ID3D11Resource*` or `ID3D12Resource*`. It adds no reference.
  template <class Handle>
  [[nodiscard]] Handle native() const {
    return detail::integer_to_handle<Handle>(native_integer());
  }

  /// Ends the sharing, for every handle, and returns the native object. With Direct3D, the
  /// reference that the sharing held is now the caller's. Waits for the last release, and throws
  /// if the resource is acquired.
  template <class Handle>
  [[nodiscard]] Handle detach() const {
    return detail::integer_to_handle<Handle>(detach_integer());
  }

 private:
  friend struct detail::Access;
  [[nodiscard]] std::uint64_t native_integer() const;
  [[nodiscard]] std::uint64_t detach_integer() const;

  std::shared_ptr<detail::SharedResourceState> state_;
};

}  // namespace clferry
