#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace clferry::detail {

/// The sole right, in this process, to make a `CL_MEM_USE_HOST_PTR` buffer over some memory:
/// commands on buffers whose host ranges overlap are undefined. Drop it after the buffer.
using HostClaim = std::shared_ptr<const void>;

/// Null if a part of `bytes` is claimed already.
[[nodiscard]] HostClaim try_claim(std::span<const std::byte> bytes);

}  // namespace clferry::detail
