#pragma once

// Copies of resources, as operations of a command.

#include "mirrors.hpp"
#include "resource.hpp"
#include "submission.hpp"

#include <clferry/engine.hpp>

#include <cstddef>

namespace clferry::cal {

/// A rectangle of a resource's bytes; its rows are the resource's pitch apart.
struct Region {
  std::size_t offset_bytes = 0;
  Extent extent;

  /// Every element, and the padding of the rows.
  [[nodiscard]] static Region whole(const Layout& layout) { return {0, {layout.bytes()}}; }

  /// Whether no element of `layout` lies outside it.
  [[nodiscard]] bool covers(const Layout& layout) const;
  [[nodiscard]] std::size_t bytes() const { return extent.row_bytes * extent.rows; }
  [[nodiscard]] bool empty() const { return bytes() == 0; }
};

/// Whether a copy between the two must pass through pinned memory of the size of its region.
[[nodiscard]] bool needs_staging(const Resource& destination, const Resource& source);

/// Copies a region of `source` to `offset_bytes` in `destination`, wherever each lives, and as
/// `memmove` would if they overlap. `engine` serves where neither is on a device. If the copy
/// `needs_staging`, `submission` must have that memory.
void copy_region(Submission& submission, const Engine& engine, Resource& destination,
                 std::size_t offset_bytes, Resource& source, const Region& region);

/// Between a resource on the host and the same place in its mirror.
void upload_to_mirror(Submission& submission, Mirror& mirror, Resource& resource,
                      const Region& region);
void download_from_mirror(Submission& submission, Resource& resource, Mirror& mirror,
                          const Region& region);

}  // namespace clferry::cal
