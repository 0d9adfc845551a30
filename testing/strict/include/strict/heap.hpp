#pragma once

#include <malloc.h>

#include <cstddef>

namespace clferry::strict {

/// What malloc has handed out, with the large blocks that it maps one by one. 0 where a sanitizer
/// has replaced the allocator.
inline std::size_t heap_bytes_in_use() {
  const auto heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

}  // namespace clferry::strict
