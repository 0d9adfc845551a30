#pragma once

#include "memory/pinned_pool.hpp"
#include "memory/storage.hpp"
#include "plan/endpoint.hpp"

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace clferry::detail {

class Core;

/// What a stream will upload next. A staged download may leave it in the slot that it drains.
struct Refill {
  InputPart input;
  std::size_t margin_bytes = 0;  ///< The upload's `pipeline_margin_bytes`.
};

/// A copy whose arguments have been checked.
struct CopyRequest {
  Endpoint destination;
  Endpoint source;
  Extent extent;
  /// The objects behind the two ends, where the caller could map or drop them.
  std::array<std::shared_ptr<Storage>, 2> storage = {};
  /// One of many in a pipeline, so that the link is busy before it starts and after it ends.
  bool pipelined = false;
  /// If so, how much goes before it or after it, whichever is less, as far as that is known.
  std::size_t pipeline_margin_bytes = SIZE_MAX;
  /// For a stream's upload: that stream, whose downloads may have staged the source already.
  std::optional<std::uint64_t> stream = {};
  std::optional<Refill> refill = {};
  /// False where flipping its rows on the device has been tried.
  bool may_flip = true;
};

/// Keeps mappings away from a copy's buffers until dropped. Throws if one is mapped.
[[nodiscard]] std::array<Storage::Claim, 2> claim_ends(const CopyRequest& request);

/// Keeps the pool's blocks at a copy's destination and source from being reused or freed.
struct PinnedEnds {
  std::array<PinnedPool::Lease, 2> blocks;

  /// Whether that end is pinned: not if it has no block, or one of ordinary pages.
  [[nodiscard]] bool operator[](std::size_t end) const noexcept {
    return blocks[end] && blocks[end]->is_pinned;
  }
};

/// As in "<description> failed".
[[nodiscard]] std::string describe_copy(Direction direction, std::size_t bytes);

/// A request with its path chosen.
struct RoutedCopy {
  /// `may_block` says that nothing keeps the copy from being done within its call.
  RoutedCopy(Core& core, CopyRequest checked, bool may_block = false);

  [[nodiscard]] const Endpoint& host() const {
    return direction == Direction::upload ? request.source : request.destination;
  }
  [[nodiscard]] const Endpoint& device() const {
    return direction == Direction::upload ? request.destination : request.source;
  }
  [[nodiscard]] std::string describe() const;

  CopyRequest request;
  Direction direction;
  PinnedEnds pinned;
  bool is_lone = false;
  bool flips_on_device = false;
  Route route;
};

/// Does a small copy with one blocking command, if it can; throws if the copy fails.
[[nodiscard]] bool try_express(Core& core, const RoutedCopy& copy);

}  // namespace clferry::detail
