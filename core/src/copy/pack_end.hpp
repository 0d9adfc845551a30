#pragma once

#include "base/copy_loops.hpp"
#include "copy/staged_end.hpp"
#include "plan/batch_plan.hpp"
#include "plan/tuning.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace clferry::detail {

/// A pack as one end of a copy: its pieces, where the caller has them, and then its table.
class PackEnd final : public StagedEnd {
 public:
  explicit PackEnd(Pack pack) : pack_(std::move(pack)) {}

  [[nodiscard]] const Pack& pack() const noexcept { return pack_; }

  void read(std::size_t position, std::span<std::byte> staging) const override {
    for_each_part(position, staging.size(),
                  [&](std::byte* host, std::size_t at, std::size_t bytes) {
                    copy(&staging[at], host, bytes);
                  });
    const std::size_t begin = std::max(position, pack_.table_offset);
    if (const std::size_t end = position + staging.size(); begin < end) {
      copy(&staging[begin - position],
           &std::as_bytes(std::span(pack_.table))[begin - pack_.table_offset], end - begin);
    }
    publish_stores();
  }

  void write(std::size_t position, std::span<const std::byte> staging) const override {
    for_each_part(position, staging.size(),
                  [&](std::byte* host, std::size_t at, std::size_t bytes) {
                    copy(host, &staging[at], bytes);
                  });
    publish_stores();
  }

 private:
  void copy(std::byte* destination, const std::byte* source, std::size_t bytes) const {
    if (bytes >= tuning::kShortestVectorRowBytes) return streaming_(destination, source, bytes);
    std::memcpy(destination, source, bytes);
  }

  /// Calls `move(host, distance from position, bytes)` for what each segment has in this window.
  template <class Move>
  void for_each_part(std::size_t position, std::size_t bytes, const Move& move) const {
    // The pieces lie anywhere, so the processor cannot foresee the next one by itself.
    constexpr std::size_t kPrefetchedSegments = 4;
    const std::vector<Segment>& table = pack_.table;
    const auto first = std::ranges::partition_point(table, [&](const Segment& segment) {
      return segment.pack_offset + segment.bytes <= position;
    });
    for (auto i = static_cast<std::size_t>(first - table.begin());
         i < table.size() && table[i].pack_offset < position + bytes; ++i) {
      prefetch_for_reading(pack_.hosts[std::min(i + kPrefetchedSegments, table.size() - 1)]);
      const std::size_t start = table[i].pack_offset;
      const std::size_t begin = std::max(start, position);
      const std::size_t end = std::min(start + table[i].bytes, position + bytes);
      move(pack_.hosts[i] + (begin - start), begin - position, end - begin);
    }
  }

  const Pack pack_;
  const CopyFunction streaming_ = copy_function(CopyLoop::streaming);
};

}  // namespace clferry::detail
