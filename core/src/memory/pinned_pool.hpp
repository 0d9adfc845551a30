#pragma once

#include <clferry/statistics.hpp>

#include "memory/driver_memory.hpp"
#include "memory/pinned_budget.hpp"

#include <array>
#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

namespace clferry::detail {

/// All pinned memory of an engine, under one cap. Pinning is slow, so blocks are made on demand and
/// kept by size class. Thread-safe; the driver is never called under the lock. A lease may outlive
/// the pool.
class PinnedPool : public std::enable_shared_from_this<PinnedPool> {
 public:
  /// Who a block is for. The two keep their idle blocks apart, each within a bound: for the
  /// caller, twice the most that it has used at once.
  enum class Purpose { caller, staging };

  [[nodiscard]] static std::shared_ptr<PinnedPool> create(const DriverMemory& driver,
                                                          PinnedBudget& budget,
                                                          std::size_t limit_bytes, Logger logger);

  /// Memory that `find_pinned` knows. If pinning fails, that is counted and the block is of
  /// ordinary pages, which copies keep alive all the same.
  [[nodiscard]] PinnedLease allocate(std::size_t bytes, Purpose purpose);
  /// The same for the caller's memory, but the result is null if pinning fails.
  [[nodiscard]] PinnedLease pin(std::span<std::byte> host, bool is_const);

  /// The staging block of this size that has been idle longest, or null.
  [[nodiscard]] PinnedLease reuse_staging(std::size_t bytes);
  /// A new one. Throws an `Error` if the cap or the driver refuses.
  [[nodiscard]] PinnedLease pin_staging(std::size_t bytes);

  /// Frees the blocks that are not in use, and tells whether there were any.
  bool trim();

  /// Counts and logs that `bytes` of ordinary memory are used for want of pinned memory.
  void count_fallback(std::size_t bytes, const Error& cause);

  [[nodiscard]] const DriverMemory& driver() const noexcept { return driver_; }
  [[nodiscard]] std::size_t limit_bytes() const noexcept { return limit_bytes_; }

  struct StagingBytes {
    std::size_t used;
    std::size_t held;  ///< With the idle blocks.
  };
  [[nodiscard]] StagingBytes staging_bytes() const;
  [[nodiscard]] Statistics::Pool statistics() const;
  [[nodiscard]] std::uint64_t fallbacks() const noexcept { return fallbacks_; }

 private:
  /// Gives its bytes back to the budget when it is freed.
  using Block = std::shared_ptr<PinnedBlock>;

  /// The blocks of one `Purpose`.
  struct Shelf {
    std::multimap<std::size_t, Block> idle;  ///< By size, and among equals oldest first.
    std::size_t idle_bytes = 0;
    std::size_t used_bytes = 0;
    /// What the users asked for, which their blocks round up.
    std::size_t asked_bytes = 0;
    std::size_t peak_asked_bytes = 0;
  };

  PinnedPool(const DriverMemory& driver, PinnedBudget& budget, std::size_t limit_bytes,
             Logger logger);

  [[nodiscard]] Shelf& shelf_of(Purpose purpose) {
    return shelves_[static_cast<std::size_t>(purpose)];
  }
  [[nodiscard]] Block reuse(std::size_t bytes, Shelf& shelf);
  /// Pins `in_place`, or if that is null new memory for `shelf`. Throws if anything refuses.
  [[nodiscard]] Block grow(std::size_t bytes, std::byte* in_place, Shelf* shelf);
  [[nodiscard]] std::size_t reserve(std::size_t least_bytes, std::size_t wanted_bytes,
                                    Shelf* shelf);
  void evict_largest(Shelf& shelf, std::vector<Block>& evicted);
  /// With no `shelf`, the block is freed when the lease ends.
  [[nodiscard]] PinnedLease lend(Block block, std::size_t asked_bytes, Shelf* shelf);
  void take_back(Block& block, std::size_t asked_bytes, Shelf* shelf) noexcept;

  const DriverMemory& driver_;
  PinnedBudget& budget_;
  const std::size_t limit_bytes_;
  const Logger logger_;
  std::atomic<std::uint64_t> fallbacks_ = 0;

  mutable std::mutex mutex_;
  std::array<Shelf, 2> shelves_;
  Statistics::Pool counts_;
};

}  // namespace clferry::detail
