#pragma once

#include <clferry/route.hpp>

#include <optional>

namespace clferry::detail {

/// How staging and the driver's own path have done, for one direction and one class of sizes.
struct PathTimings {
  struct Samples {
    unsigned count = 0;
    /// The best counts, since whatever else the host does can only slow a copy down.
    double best_bytes_per_second = 0;
  };

  Samples staged = {};
  Samples driver = {};
  /// A copy is being timed now. Timing a second one beside it would spoil both.
  bool is_busy = false;
  /// Copies whose time could not be used.
  unsigned spoiled = 0;

  /// A program whose copies always overlap gives no usable time, so the engine stops trying.
  [[nodiscard]] bool can_time_more() const { return !is_busy && spoiled < 8; }

  /// The path that has done worse so far, or has not been timed.
  [[nodiscard]] Path next_to_time() const {
    if (staged.count == 0 || driver.count == 0)
      return staged.count == 0 ? Path::staged : Path::driver;
    return staged.best_bytes_per_second < driver.best_bytes_per_second ? Path::staged
                                                                       : Path::driver;
  }

  /// A path has lost once it has been timed twice, since a first copy finds everything cold, and
  /// three times if it comes close.
  [[nodiscard]] std::optional<Path> winner() const {
    const bool driver_leads = next_to_time() == Path::staged;
    const Samples& leader = driver_leads ? driver : staged;
    const Samples& other = driver_leads ? staged : driver;
    const bool is_close = leader.best_bytes_per_second < 1.5 * other.best_bytes_per_second;
    if (other.count < (is_close ? 3 : 2)) return std::nullopt;
    return driver_leads ? Path::driver : Path::staged;
  }
};

}  // namespace clferry::detail
