#pragma once

#include <clferry/cl_header.hpp>
#include <clferry/event.hpp>

#include <concepts>
#include <initializer_list>
#include <ranges>
#include <utility>
#include <variant>
#include <vector>

namespace clferry {

namespace detail {
template <class Range>
concept EventRange = std::same_as<std::ranges::range_value_t<Range>, Event> ||
    std::same_as<std::ranges::range_value_t<Range>, cl_event>;
}  // namespace detail

/// What must have succeeded before work starts: `{sent, kernel_event}`, or any range of `Event`s or
/// `cl_event`s. Order comes from wait lists alone, even on one buffer. Waiting work reads its
/// source only afterwards, holds up nothing else, and fails if anything on its list fails.
///
/// The engine retains each `cl_event` and flushes its queue. Events may belong to other engines.
class WaitList {
 public:
  using Entry = std::variant<Event, cl_event>;

  WaitList() = default;
  WaitList(std::initializer_list<Entry> entries) : entries_(entries) {}

  template <detail::EventRange Range>
  WaitList(const Range& range) {
    for (const auto& entry : range) entries_.emplace_back(entry);
  }

  void add(Entry entry) { entries_.push_back(std::move(entry)); }

  [[nodiscard]] const std::vector<Entry>& entries() const noexcept { return entries_; }

 private:
  std::vector<Entry> entries_;
};

}  // namespace clferry
