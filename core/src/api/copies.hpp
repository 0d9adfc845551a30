#pragma once

// The checks of the engine's pitched copies, for work that is made of several.

#include <clferry/surface.hpp>

#include "copy/planned_copy.hpp"

#include <string_view>

namespace clferry::detail {

class Core;

/// These throw, beginning with `call`, as the engine's copies do. The extent is not empty.
[[nodiscard]] CopyRequest checked_upload(const Core& core, std::string_view call,
                                         const DeviceSurface& destination,
                                         const ConstHostSurface& source, const Extent& extent);
[[nodiscard]] CopyRequest checked_download(const Core& core, std::string_view call,
                                           const HostSurface& destination,
                                           const DeviceSurface& source, const Extent& extent);
[[nodiscard]] CopyRequest checked_device_copy(const Core& core, std::string_view call,
                                              const DeviceSurface& destination,
                                              const DeviceSurface& source, const Extent& extent);

/// An upload to all of `view` or a download from it, whose host end the caller fills in.
[[nodiscard]] CopyRequest checked_buffer_copy(const Core& core, std::string_view call,
                                              Direction direction, const BufferView& view);

/// Whether two views have a byte in common, even through different handles or sub-buffers.
[[nodiscard]] bool share_bytes(const BufferView& a, const BufferView& b);

}  // namespace clferry::detail
