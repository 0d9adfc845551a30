#pragma once

#include "base/clock.hpp"
#include "plan/endpoint.hpp"
#include "plan/path_timings.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <mutex>

namespace clferry::detail {

/// An engine's `PathTimings`, for each direction and each fourfold step in size from 1 MiB to
/// 64 MiB: a driver may well win at one size and lose at another. Thread-safe.
class PathTimer {
 public:
  /// The timings for a copy. A chunk of a pipeline cannot be timed, since it shares the link, so
  /// with `or_larger` it gets those of the next larger size that has a winner.
  [[nodiscard]] PathTimings timings_for(const CopyShape& copy, bool or_larger) {
    const std::lock_guard lock(mutex_);
    Row& row = row_of(copy);
    auto* const own = row.begin() + column_of(copy);
    auto* const decided = std::find_if(
        own, row.end(), [](const PathTimings& timings) { return timings.winner().has_value(); });
    return or_larger && decided != row.end() ? *decided : *own;
  }

  /// Every large transfer says when it starts and ends, since it would slow down a timed one.
  /// `start` returns a token for `ran_alone`.
  [[nodiscard]] std::uint64_t start() noexcept {
    const std::uint64_t token = ++starts_;
    return ++running_ == 1 ? token : 0;
  }
  [[nodiscard]] bool ran_alone(std::uint64_t token) const noexcept { return token == starts_; }
  void end() noexcept { --running_; }

  /// A copy is being timed from `reserve` to `record`. It passes no `time` if that says nothing of
  /// its path: if it failed, had to pin memory on its way, or did not run alone.
  void reserve(const CopyShape& copy) {
    const std::lock_guard lock(mutex_);
    row_of(copy)[column_of(copy)].is_busy = true;
  }

  void record(const CopyShape& copy, Path path, std::optional<Clock::duration> time) {
    const std::lock_guard lock(mutex_);
    PathTimings& timings = row_of(copy)[column_of(copy)];
    timings.is_busy = false;
    if (!time) ++timings.spoiled;
    if (!time || timings.winner()) return;
    PathTimings::Samples& samples = path == Path::staged ? timings.staged : timings.driver;
    ++samples.count;
    samples.best_bytes_per_second =
        std::max(samples.best_bytes_per_second,
                 static_cast<double>(copy.bytes()) / std::chrono::duration<double>(*time).count());
  }

 private:
  using Row = std::array<PathTimings, 5>;

  [[nodiscard]] Row& row_of(const CopyShape& copy) {
    return rows_[copy.direction() == Direction::upload ? 0 : 1];
  }
  [[nodiscard]] static std::size_t column_of(const CopyShape& copy) {
    const auto doublings = static_cast<std::size_t>(std::bit_width((copy.bytes() - 1) >> 20U));
    return std::min((doublings + 1) / 2, std::tuple_size_v<Row> - 1);
  }

  std::atomic<unsigned> running_ = 0;
  std::atomic<std::uint64_t> starts_ = 0;
  std::mutex mutex_;
  std::array<Row, 2> rows_;
};

}  // namespace clferry::detail
