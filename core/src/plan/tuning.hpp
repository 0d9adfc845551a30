#pragma once

// Every number that trades speed against memory or CPU time. `Tuning` holds those that follow from
// the host. clferry_bench shows the effect of changing one.

#include "base/topology.hpp"

#include <chrono>
#include <cstddef>
#include <optional>

namespace clferry::detail {

/// DMA runs at less than half its speed on cache lines that are still in a core's own cache. So the
/// staging ring is larger than the caches of the threads that work on it, and a copy goes round all
/// of it: by the time that the device comes back to a line, later work has evicted that line.
struct Tuning {
  /// Threads that copy, besides the one that polls the driver, which copies too.
  unsigned copy_threads = 0;
  /// How many of them work on a copy in one direction. More would not be faster, and their caches
  /// would call for a larger ring.
  unsigned one_way_threads = 0;

  /// The ring of each direction has this many pinned blocks of this size.
  std::size_t ring_blocks = 0;
  std::size_t block_bytes = 0;

  /// Non-temporal stores fill staging buffers fastest for each core, but make the device read from
  /// main memory. With enough cores that is the limit, and ordinary stores win.
  bool fills_through_cache = false;
  /// With so few cores, staging may lose to any driver.
  bool has_few_cores = false;

  /// How long to poll a DMA without sleeping.
  std::chrono::microseconds dma_spin = {};
  /// How long a thread that has run out of work looks for more before it sleeps.
  std::chrono::microseconds idle_spin = {};

  [[nodiscard]] std::size_t ring_bytes() const { return ring_blocks * block_bytes; }
};

/// What an engine's settings and device add to the host.
struct TuningLimits {
  std::optional<unsigned> copy_threads = {};
  std::size_t pinned_limit_bytes = SIZE_MAX;
  bool device_is_cpu = false;
};

[[nodiscard]] Tuning tune(const Host& host, const TuningLimits& limits);

namespace tuning {

inline constexpr std::size_t kKiB = 1024;
inline constexpr std::size_t kMiB = 1024 * kKiB;
using Microseconds = std::chrono::microseconds;

// Copies

/// Up to this size, one command is faster than anything that involves a thread.
inline constexpr std::size_t kSmallCopyBytes = 256 * kKiB;
/// It is faster up to these sizes too, when the copy threads would first have to wake.
inline constexpr std::size_t kIdleUploadBytes = 1 * kMiB;
inline constexpr std::size_t kIdleDownloadBytes = 2 * kMiB;

/// After this many small copies that the caller did not wait for, the next ones go in batches.
inline constexpr unsigned kCopiesBeforeBatching = 4;
inline constexpr std::size_t kCopiesPerBatch = 128;
/// Two threads in one driver slow each other. So the scheduler's thread leaves the batches to the
/// thread that fills them, until no copy has been added for this long.
inline constexpr Microseconds kBatchGap{100};

/// Copies that need no staging are still cut up, so that others can get between the pieces and no
/// command nears the 2 GiB at which some drivers fail.
inline constexpr std::size_t kDirectPieceBytes = 64 * kMiB;
inline constexpr std::size_t kDevicePieceBytes = 1024 * kMiB;

/// Staged pieces are small where only one of CPU and link is busy (the start of an upload, the end
/// of a download), and large elsewhere, where the cost of a command counts.
inline constexpr std::size_t kMinStagedPieceBytes = 128 * kKiB;
inline constexpr std::size_t kLastUploadPieceBytes = 1 * kMiB;
inline constexpr std::size_t kShortCopyPieceBytes = 2 * kMiB;
inline constexpr std::size_t kPiecesPerCopy = 16;

/// Pinning a byte takes about four times as long as staging it saves. So a first copy pins the ring
/// on its way only if it is this many times as large as the ring.
inline constexpr std::size_t kRingsToPayForPinning = 5;

/// Smaller bottom-up boxes, and narrower ones, are staged even from pinned memory.
inline constexpr std::size_t kFlipFromBytes = 4 * kMiB;
inline constexpr std::size_t kFlipFromRowBytes = 1 * kKiB;

/// Of a download into pinned rows, the ends of this many are prefetched between two polls.
inline constexpr std::size_t kRowEndsPerStep = 8192;
/// One row in this many, at the start, is left out: the DMA would get there first.
inline constexpr std::size_t kRowEndsLeadDivisor = 16;

/// Scratch memory on the device.
inline constexpr std::size_t kScratchBuffers = 3;
inline constexpr std::size_t kScratchPieceBytes = 8 * kMiB;
/// A flip takes far less time than its DMA, and each launch leaves the link idle for a moment.
inline constexpr std::size_t kFlipPieceBytes = 32 * kMiB;
/// Scratch buffers that are kept for the next copy or stream.
inline constexpr std::size_t kScratchKeptBytes = 256 * kMiB;

/// A stream gets staging buffers of its own only while all staging in use stays below this.
inline constexpr std::size_t kStreamStagingBytes = 128 * kMiB;
/// Idle staging blocks are freed before all staging together would pass this.
inline constexpr std::size_t kStagingKeptBytes = 224 * kMiB;

/// Downloads from this size up look whether their destination's pages exist yet.
inline constexpr std::size_t kFaultInFromBytes = 4 * kMiB;

// Batches, files and copies between engines

/// Up to this size, a batch's piece travels faster in a pack than with a command of its own, even
/// from pinned memory. Where memory is shared, a pack saves the commands but copies twice more.
inline constexpr std::size_t kPackedPieceBytes = 256 * kKiB;
inline constexpr std::size_t kSharedPackedPieceBytes = 16 * kKiB;
/// Fewer small pieces do not pay for a pack's kernel.
inline constexpr std::size_t kFewestPackedPieces = 8;
/// What one work-group copies of a pack.
inline constexpr std::size_t kSegmentBytes = 16 * kKiB;
inline constexpr std::size_t kPacksInFlight = 6;

/// A read of more than this part of the host's memory bypasses the page cache. It would evict all
/// else from there, and then its own start. A smaller one is worth keeping for the next read.
inline constexpr std::size_t kPageCacheDivisor = 2;

inline constexpr std::size_t kPeerSlots = 6;

// Copy threads

inline constexpr unsigned kMaxCopyThreads = 1024;
/// The thread that polls the driver copies too while fewer copy threads than this are at work.
inline constexpr unsigned kHelpBelowThreads = 8;

/// All threads share each piece, a grain at a time, so that its DMA can start early.
inline constexpr std::size_t kMinGrainBytes = 32 * kKiB;
inline constexpr std::size_t kMaxGrainBytes = 512 * kKiB;

/// Shorter rows go through plain `memcpy`.
inline constexpr std::size_t kShortestVectorRowBytes = 512;

// Streams

inline constexpr std::size_t kMinChunkBytes = 1 * kMiB;
inline constexpr std::size_t kMaxChunkBytes = 8 * kMiB;
inline constexpr std::size_t kChunksPerStream = 16;
/// With fewer, the link waits for the copy threads or they for it; more add nothing.
inline constexpr std::size_t kStreamSlots = 8;
/// Chunks whose uploads are queued ahead of their kernels, where no staging needs the lead. NVIDIA
/// reports a kernel's end only after every DMA enqueued before it, so more delay the downloads.
inline constexpr std::size_t kDirectUploadsAhead = 2;
inline constexpr std::size_t kInPlaceChunkBytes = 64 * kMiB;
/// Pinned memory of one stream's producers and consumers together.
inline constexpr std::size_t kHostSlotBudgetBytes = 96 * kMiB;

// Waits

/// How long to poll without sleeping after the last sign of progress.
inline constexpr Microseconds kDmaSpin{3000};
inline constexpr Microseconds kBriefSpin{100};

/// After that, sleeps are this fraction of the time waited, which bounds the time lost to them.
inline constexpr int kSleepDivisor = 32;
inline constexpr int kRelaxedSleepDivisor = 2;
inline constexpr Microseconds kMinSleep{50};
inline constexpr Microseconds kMaxSleep{1000};
/// The longest that work stands still when a stream's thread stays in a callback.
inline constexpr Microseconds kCallbackSleep{500};

/// Launches, and the caller's polls of them, this close together are a burst. Two threads in one
/// driver slow each other. So while a burst lasts and nobody waits, the launching thread flushes
/// the queue, and the scheduler's thread leaves each launch alone for up to the delay.
inline constexpr Microseconds kBurstGap{30};
inline constexpr Microseconds kBurstDelay{2000};
inline constexpr unsigned kLaunchesPerFlush = 16;

inline constexpr std::chrono::seconds kStallWarning{5};

}  // namespace tuning
}  // namespace clferry::detail
