#include "plan/launch_plan.hpp"

#include "base/check.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstdint>

namespace clferry::detail {

std::string to_string(const WorkSize& size) {
  return fmt::format("{}", fmt::join(size.counts(), " x "));
}

bool is_empty(const NDRange& range) { return std::ranges::count(range.global.counts(), 0U) > 0; }

NDRange rounded_up(const NDRange& range) {
  const std::size_t dimensions = range.global.dimensions();
  if (dimensions == 0 || dimensions > WorkSize::kMostDimensions)
    reject("launch: the global size has {} dimensions, but must have 1 to 3", dimensions);
  const auto is_huge = [](std::size_t count) { return count > PTRDIFF_MAX; };
  if (std::ranges::any_of(range.global.counts(), is_huge) ||
      std::ranges::any_of(range.local.counts(), is_huge)) {
    reject(
        "launch: the range is larger than any device's; was a negative number passed as a size?");
  }
  if (range.local.dimensions() == 0) return range;
  if (range.local.dimensions() != dimensions) {
    reject("launch: the global size has {} dimensions but the local size has {}", dimensions,
           range.local.dimensions());
  }
  std::array<std::size_t, WorkSize::kMostDimensions> global = {};
  double groups = 1;
  for (std::size_t axis = 0; axis < dimensions; ++axis) {
    const std::size_t group = range.local.counts()[axis];
    if (group == 0) {
      reject("launch: the local size is {}; leave it out to let the driver choose",
             to_string(range.local));
    }
    global[axis] = (range.global.counts()[axis] + group - 1) / group * group;
    const std::size_t along_axis = global[axis] / group;
    groups *= static_cast<double>(along_axis);
  }
  // Some drivers count them in 32 bits, and crash.
  if (groups > UINT32_MAX)
    reject("launch: the range has 2^32 work-groups or more; launch it in parts");
  return {WorkSize(std::span(global).first(dimensions)), range.local};
}

std::string work_group_advice(const NDRange& range, const RequiredGroup& required) {
  if (required[0] == 0) {
    return fmt::format("the device cannot run it in work-groups of {}; use smaller ones",
                       to_string(range.local));
  }
  const std::size_t needed = required[2] > 1 ? 3 : required[1] > 1 ? 2 : 1;
  const auto group = std::span(required).first(std::max(needed, range.global.dimensions()));
  if (needed > range.global.dimensions()) {
    return fmt::format(
        "it requires work-groups of {}, so launch it with an NDRange of {} dimensions",
        fmt::join(group, " x "), needed);
  }
  if (std::ranges::equal(group, range.local.counts())) {
    return fmt::format("the device cannot run the work-groups of {} that it requires",
                       fmt::join(group, " x "));
  }
  return fmt::format(
      "it requires work-groups of {}; launch it with an NDRange whose local size is {{{}}}, which "
      "rounds the work-items up, and have the kernel check its bounds",
      fmt::join(group, " x "), fmt::join(group, ", "));
}

}  // namespace clferry::detail
