#pragma once

#include <clferry/cl_header.hpp>
#include <clferry/engine.hpp>
#include <clferry/export.hpp>
#include <clferry/frame_shape.hpp>
#include <clferry/host_frame.hpp>
#include <clferry/plane.hpp>

#include <cstddef>
#include <memory>
#include <vector>

namespace clferry {

namespace detail {
struct FrameState;
}

/// What a frame's planes are.
enum class FrameStorage {
  /// Sub-buffers of one allocation, with pitches that are multiples of 64 bytes. Always there.
  buffers,
  /// `CL_R` and `CL_RG` images of `CL_UNORM_INT8` or `CL_UNORM_INT16`, as FFmpeg makes them.
  images,
};

/// A plane that someone else owns: a buffer, or a 2D image at least as large as the plane.
struct ForeignPlane {
  cl_mem memory = nullptr;
  /// For a buffer. Planes may share one, at multiples of the device's base address alignment.
  std::size_t row_pitch_bytes = 0;
  std::size_t offset_bytes = 0;
};

/// A shared handle to a planar video frame on the device. May outlive its `Engine`, and may be
/// dropped while copies use it.
class CLFERRY_API Frame {
 public:
  Frame() = default;

  /// A frame with unspecified contents. A format or size that the device lacks is named.
  [[nodiscard]] static Frame allocate(const Engine& engine, const FrameShape& shape,
                                      FrameStorage storage = FrameStorage::buffers);

  /// A frame over the caller's planes, which are retained.
  [[nodiscard]] static Frame wrap(const Engine& engine, const FrameShape& shape,
                                  const std::vector<ForeignPlane>& planes);

  /// Whether the device has the image formats that `FrameStorage::images` needs for `format`.
  [[nodiscard]] static bool supports_images(const Engine& engine, PixelFormat format);

  [[nodiscard]] FrameShape shape() const noexcept;
  [[nodiscard]] Plane plane(std::size_t index) const;

  /// Copy all planes, under the rules of the engine's copies. The shapes must be equal.
  Event upload(const ConstHostFrame& source, const WaitList& after = {}) const;
  Event download(const HostFrame& destination, const WaitList& after = {}) const;

 private:
  friend struct detail::Access;
  std::shared_ptr<detail::FrameState> state_;
};

}  // namespace clferry
