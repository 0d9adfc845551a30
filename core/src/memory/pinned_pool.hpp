#pragma once

#include <clferry/statistics.hpp>

#include "memory/driver_memory.hpp"

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>

namespace clferry::detail {

/// All pinned memory of an engine, under one cap. Pinning is slow, so blocks are made on demand and
/// kept by size class. Thread-safe; the driver is never called under the lock.
class PinnedPool {
 public:
  /// A block in use. Every copy holds one for its memory, so no block is reused under the device.
  using Lease = std::shared_ptr<const PinnedBlock>;

  PinnedPool(const DriverMemory& driver, std::size_t limit_bytes, Logger logger);

  /// Memory that `find` knows by address. If pinning fails, that is counted and the block is of
  /// ordinary pages, which copies keep alive all the same.
  [[nodiscard]] Lease allocate(std::size_t bytes);
  /// The same for the caller's memory, but the result is null if pinning fails.
  [[nodiscard]] Lease pin(std::span<std::byte> host, bool is_const);

  /// As `allocate`, but counted as staging in the statistics.
  [[nodiscard]] Lease allocate_stream_slot(std::size_t bytes);

  /// The block that holds all of `host`, if any.
  [[nodiscard]] Lease find(std::span<const std::byte> host) const;

  struct StagingRequest {
    std::size_t bytes = 0;
    /// A copy's first block may use the part of the budget that keeps large copies from starving
    /// it.
    bool is_first = false;
    bool may_grow = false;
    bool is_download = false;
    /// Prefers a block that last went the other way. A drained one is in the copy threads' caches,
    /// where a fill wants it and DMA does not; one that the device has read is not.
    bool alternates = false;
    /// Gets the block that holds this, if it is still idle. Others are given that block last.
    std::optional<InputPart> wanted = {};
  };

  /// Null with `refused` unset means that asking again later will do.
  struct Staging {
    Lease lease = {};
    bool refused = false;
    bool grew = false;
    bool holds_wanted = false;
  };

  [[nodiscard]] Staging try_staging(const StagingRequest& request);

  /// Whether copies may be waiting for staging, and would take any block as soon as it is idle.
  [[nodiscard]] bool is_short_of_staging() const;

  /// Frees the blocks that are not in use, and tells whether there were any.
  bool trim();

  [[nodiscard]] std::size_t limit_bytes() const noexcept { return limit_bytes_; }
  [[nodiscard]] Statistics::Pool statistics() const;
  [[nodiscard]] std::uint64_t fallbacks() const noexcept { return fallbacks_; }

 private:
  enum class Purpose { caller, in_place, stream_slot, staging };

  struct Known {
    std::size_t bytes;
    std::weak_ptr<const PinnedBlock> lease;
  };

  using Block = std::unique_ptr<PinnedBlock>;

  [[nodiscard]] Lease allocate_for(Purpose purpose, std::size_t bytes);
  [[nodiscard]] Block reuse(const StagingRequest& request);
  /// Throws an `Error` if the cap or the driver refuses.
  [[nodiscard]] Block grow(std::size_t bytes, std::byte* in_place);
  void make_room_for_staging(std::size_t bytes);
  [[nodiscard]] std::size_t reserve(std::size_t least_bytes, std::size_t wanted_bytes);
  [[nodiscard]] Lease lend(Block block, Purpose purpose);
  void take_back(Block block, Purpose purpose) noexcept;
  void count_fallback(std::size_t bytes, const Error& cause);

  const DriverMemory& driver_;
  const std::size_t limit_bytes_;
  const Logger logger_;
  std::atomic<std::uint64_t> fallbacks_ = 0;

  mutable std::mutex mutex_;
  std::multimap<std::size_t, Block> idle_;
  std::map<const std::byte*, Known> known_;
  Statistics::Pool counts_;
  std::size_t staging_bytes_ = 0;
  std::size_t stream_slot_bytes_ = 0;
  /// Staging could not grow, and makes do with what it has until that is all back.
  bool staging_is_capped_ = false;
};

}  // namespace clferry::detail
