#pragma once

#include <cstddef>
#include <ranges>
#include <span>
#include <type_traits>

namespace clferry {

/// Contiguous, trivially copyable values that outlive the expression which names them: a container
/// by name, or a view such as `std::span`. An owning temporary is not one, because the work would
/// outlive it.
template <class Range>
concept HostRange = std::ranges::contiguous_range<Range> && std::ranges::sized_range<Range> &&
    std::ranges::borrowed_range<Range> &&
    std::is_trivially_copyable_v<std::ranges::range_value_t<Range>>;

/// A `HostRange` whose values may be written.
template <class Range>
concept WritableHostRange = HostRange<Range> &&
    !std::is_const_v<std::remove_reference_t<std::ranges::range_reference_t<Range>>>;

namespace detail {

/// The bytes of a range, const if its values are.
template <HostRange Range>
auto bytes_of(Range&& range) noexcept {
  const std::span values(std::ranges::data(range), std::ranges::size(range));
  if constexpr (WritableHostRange<Range>) {
    return std::as_writable_bytes(values);
  } else {
    return std::as_bytes(values);
  }
}

}  // namespace detail
}  // namespace clferry
