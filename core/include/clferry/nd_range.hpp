#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <span>

namespace clferry {

/// A number of work-items in each of one to three dimensions: `{count}` or `{width, height}`.
class WorkSize {
 public:
  static constexpr std::size_t kMostDimensions = 3;

  /// Any integer, so that a list of `int`s needs no casts.
  struct Count {
    template <std::integral Integer>
    constexpr Count(Integer count) noexcept : value(static_cast<std::size_t>(count)) {}
    std::size_t value;
  };

  /// No dimensions, which stands for a size that is not given.
  constexpr WorkSize() = default;

  constexpr WorkSize(std::initializer_list<Count> counts) noexcept : dimensions_(counts.size()) {
    std::ranges::transform(counts.begin(), counts.begin() + kept(), counts_.begin(), &Count::value);
  }

  constexpr explicit WorkSize(std::span<const std::size_t> counts) noexcept
      : dimensions_(counts.size()) {
    std::copy_n(counts.begin(), kept(), counts_.begin());
  }

  /// As many as were given. A launch refuses more than three.
  [[nodiscard]] constexpr std::size_t dimensions() const noexcept { return dimensions_; }
  [[nodiscard]] constexpr std::span<const std::size_t> counts() const noexcept {
    return {counts_.data(), kept()};
  }

 private:
  [[nodiscard]] constexpr std::size_t kept() const noexcept {
    return std::min(dimensions_, kMostDimensions);
  }

  std::size_t dimensions_ = 0;
  std::array<std::size_t, kMostDimensions> counts_ = {};
};

/// The work-items of a launch. A range with a zero in `global` launches nothing.
struct NDRange {
  WorkSize global = {};
  /// The size of a work-group. If it is given, `global` is rounded up to a multiple of it, so the
  /// kernel must check its bounds. If not, the kernel's `reqd_work_group_size` is used, or else the
  /// driver chooses, and nothing is rounded.
  WorkSize local = {};
};

}  // namespace clferry
