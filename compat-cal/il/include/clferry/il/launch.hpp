#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "clferry/il/translate.hpp"

namespace clferry::il {

/// The resource bound to a name. It starts at byte 0 of its buffer, which is aligned to 16 bytes,
/// and a kernel touches nothing past element `(height - 1) * pitch + width`. For `g[]`, constants
/// and untyped UAVs, that many elements are one run of bytes, the padding of rows included.
struct Surface {
  Format format = Format::float32_4;
  std::uint32_t width = 0;   ///< In elements; 0 means that nothing is bound.
  std::uint32_t height = 1;  ///< In rows.
  std::uint32_t pitch = 0;   ///< Elements from row to row; 0 means `width`.

  /// For constants, their bytes, if the host has them now. With `Binding::fits_arguments` the plan
  /// then copies them into its arguments, and the launch needs no buffer for them.
  std::span<const std::byte> contents{};
};

/// The pixels to shade. Those that an output lacks are computed and not stored there.
struct Domain {
  std::uint32_t x = 0;
  std::uint32_t y = 0;
  std::uint32_t width = 0;
  std::uint32_t height = 0;
};

/// The values of an input register at three corners of the domain; the layout of `CALparam`.
struct Interpolant {
  std::array<float, 4> upper_left{};
  std::array<float, 4> lower_left{};
  std::array<float, 4> lower_right{};
};

/// The most that the indexed arrays and private UAVs of a whole group may take.
inline constexpr std::size_t kMaxGroupArrayBytes = std::size_t{4} << 20;

struct Launch {
  std::vector<Surface> surfaces{};  ///< Parallel to `Interface::bindings`.
  Samplers samplers{};

  /// Set this when a buffer that the kernel writes is bound under a second name too.
  bool aliased = false;

  Domain domain{};  ///< Pixel shaders only.
  /// Pixel shaders only: the values of `v0` to `v7`, which otherwise hold the pixel's position.
  std::optional<std::array<Interpolant, 8>> interpolants{};

  Size3 group_size{};   ///< Compute shaders only: threads in a group, CAL's `gridBlock`.
  Size3 group_count{};  ///< Compute shaders only: groups, CAL's `gridSize`.

  /// `CL_DEVICE_MAX_WORK_GROUP_SIZE`.
  std::size_t device_group_threads = 1024;
  /// A driver that runs on the CPU keeps a group's arrays on one thread's stack, so lower this to
  /// half of that stack where it is smaller than the usual 8 MiB.
  std::size_t group_array_bytes = kMaxGroupArrayBytes;
  /// Set this on Intel's CPU runtime, which mixes up the threads' negated floats at a barrier.
  bool driver_loses_negations = false;
  /// Set this on PoCL 7 and later, which may load a value again after a barrier instead of keeping
  /// it.
  bool driver_repeats_loads = false;
};

/// One kernel argument: the buffer of a binding, or `size` bytes of `value`.
struct Argument {
  std::optional<std::size_t> buffer{};  ///< A place in `Interface::bindings`.
  std::size_t size = 0;
  std::array<std::uint32_t, 4> value{};
};

/// What a kernel is told of a surface. Sizes saturate.
enum class Measure : std::uint8_t {
  shape,  ///< uint4: width, height, pitch, and elements in all.
  words,  ///< uint: the size in words of 4 bytes.
  bytes,  ///< uint: the size in bytes.
};

[[nodiscard]] Argument argument_for(const Surface& surface, Measure measure);
/// uint4: x, y, width, height.
[[nodiscard]] Argument argument_for(const Domain& domain);

/// The work-items of a launch.
struct Range {
  std::array<std::size_t, 3> offset{};
  std::array<std::size_t, 3> global_size{};
  std::array<std::size_t, 3> local_size{};  ///< Zeros leave it to the driver.

  /// There is nothing to run, and OpenCL 1.2 would refuse the sizes.
  [[nodiscard]] bool empty() const {
    return global_size[0] == 0 || global_size[1] == 0 || global_size[2] == 0;
  }
};

/// The work-items along one axis of `groups` work-groups. Throws `LaunchError` if a 32-bit program
/// cannot count them.
[[nodiscard]] std::size_t threads_in(std::uint64_t groups, std::size_t group_size);
/// The same for as many groups as cover `pixels`.
[[nodiscard]] std::size_t threads_over(std::uint64_t pixels, std::size_t group_size);

/// A launch in OpenCL's terms. Its range has no offset, and always a local size.
struct LaunchPlan {
  Variant variant;
  std::vector<Argument> arguments;  ///< In the kernel's order.
  Range range;
};

/// A pure function, cheap enough for every launch. Throws `LaunchError` if a name in use has no
/// resource, or if the group is one that the program or the device cannot have.
[[nodiscard]] LaunchPlan plan_launch(const Program& program, const Launch& launch);

/// Whether a launch replaces every element of a binding's surface without reading any, so that the
/// old contents need not reach the device.
[[nodiscard]] bool overwrites(const Program& program, const Launch& launch, std::size_t binding);

}  // namespace clferry::il
