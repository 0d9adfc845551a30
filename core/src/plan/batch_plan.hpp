#pragma once

// Which pieces of a batch travel together, and how they are laid out for that. Pure functions.

#include <clferry/options.hpp>

#include "plan/endpoint.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace clferry::detail {

inline constexpr std::size_t kBuffersPerPack = 32;
inline constexpr std::size_t kPackAlignmentBytes = 16;

/// One copy of a batch, which is not empty.
struct BatchPiece {
  std::byte* host = nullptr;
  std::size_t buffer = 0;  ///< Numbers the batch's buffers from zero.
  std::size_t offset = 0;
  std::size_t bytes = 0;
};

/// Everything besides its pieces that decides how a batch is done.
struct BatchFacts {
  /// For each buffer, as in `CopyFacts`.
  std::vector<bool> kernel_can_copy = {};
  PathMode mode = PathMode::automatic;
  bool memory_is_shared = false;
};

struct BatchPlan {
  /// These go in packs, in this order.
  std::vector<BatchPiece> packed = {};
  /// Each of these is a copy with a plan of its own.
  std::vector<BatchPiece> separate = {};
};

[[nodiscard]] BatchPlan plan_batch(std::vector<BatchPiece> pieces, const BatchFacts& facts);

/// A piece, or a part of a long one, as the kernel reads it from a pack's table.
struct Segment {
  cl_ulong buffer_offset;
  cl_uint pack_offset;
  cl_ushort bytes;
  cl_ushort buffer;  ///< Among the pack's buffers.
};

/// Small pieces side by side, which cross the link in one copy to or from scratch memory. Their
/// bytes come first, each at an offset with the alignment that it has in its buffer. The table
/// follows, and tells a kernel where they belong.
struct Pack {
  std::vector<Segment> table = {};     ///< By ascending `pack_offset`.
  std::vector<std::byte*> hosts = {};  ///< One for each segment.
  std::vector<std::size_t> buffers = {};
  std::size_t table_offset = 0;

  [[nodiscard]] std::size_t bytes() const { return table_offset + table.size() * sizeof(Segment); }
};

/// Packs as many of the first `pieces` as fit, and takes them off the span.
[[nodiscard]] Pack take_pack(std::span<const BatchPiece>& pieces);

/// The bytes that a batch writes for the piece at `index` of the caller's list.
struct WrittenRange {
  std::uint64_t begin;
  std::uint64_t end;
  std::size_t index;
};

/// The indices, in ascending order, of two ranges that overlap, if any do. None may be empty.
[[nodiscard]] std::optional<std::pair<std::size_t, std::size_t>> find_overlap(
    std::vector<WrittenRange> ranges);

}  // namespace clferry::detail
