#pragma once

// Every number that trades speed against memory or CPU time. They were fitted on a PCIe 5 link
// with 16 cores; clferry_bench shows the effect of changing one.

#include <chrono>
#include <cstddef>

namespace clferry::detail::tuning {

inline constexpr std::size_t kKiB = 1024;
inline constexpr std::size_t kMiB = 1024 * kKiB;
using Microseconds = std::chrono::microseconds;

// Copies

/// Up to this size, one blocking command is faster than anything that involves a thread.
inline constexpr std::size_t kExpressBytes = 256 * kKiB;

/// It is faster up to these too, when the copy threads would have to wake and the caches are cold.
inline constexpr std::size_t kLoneUploadBytes = 1 * kMiB;
inline constexpr std::size_t kLoneDownloadBytes = 2 * kMiB;

/// Copies that need no staging are still cut up, so that others can get between the pieces and no
/// command nears the 2 GiB at which some drivers fail.
inline constexpr std::size_t kDirectPieceBytes = 64 * kMiB;
inline constexpr std::size_t kDirectWindowBytes = 3 * kDirectPieceBytes;
inline constexpr std::size_t kDevicePieceBytes = 1024 * kMiB;

/// Staged pieces are small where only one of CPU and link is busy (the start of an upload, the end
/// of a download), and large elsewhere, where the cost of a command counts.
inline constexpr std::size_t kMinStagedPieceBytes = 128 * kKiB;
inline constexpr std::size_t kLastUploadPieceBytes = 1 * kMiB;

/// The slots that one copy goes round.
struct Ring {
  std::size_t piece_bytes;
  std::size_t window_bytes;

  bool operator==(const Ring&) const = default;
};
/// These stay in the shared cache, and are warm after the first round.
inline constexpr Ring kSmallRing = {2 * kMiB, 12 * kMiB};
inline constexpr Ring kMediumRing = {4 * kMiB, 16 * kMiB};
/// This one overflows the private caches, which spares a long upload the demoting.
inline constexpr Ring kLargeRing = {8 * kMiB, 40 * kMiB};
inline constexpr std::size_t kMediumRingDownloadBytes = 128 * kMiB;
inline constexpr std::size_t kLargeRingUploadBytes = 512 * kMiB;

/// Short rows are drained more slowly than they arrive, so more slots would only stand full.
inline constexpr Ring kShortRowsRing = {2 * kMiB, 8 * kMiB};
inline constexpr std::size_t kShortRowBytes = 4 * kKiB;
/// Below this an upload's slots hardly get warm, and it leans on the caches and on memory alike.
inline constexpr std::size_t kWarmUploadBytes = 128 * kMiB;

/// Smaller bottom-up boxes, and narrower ones, are staged even from pinned memory.
inline constexpr std::size_t kFlipFromBytes = 4 * kMiB;
inline constexpr std::size_t kFlipFromRowBytes = 1 * kKiB;

/// Of a download into pinned rows, the ends of this many are prefetched between two polls.
inline constexpr std::size_t kRowEndsPerStep = 8192;
/// One row in this many, at the start, is left out: the DMA would get there first.
inline constexpr std::size_t kRowEndsLeadDivisor = 16;

/// Scratch memory on the device.
inline constexpr std::size_t kRelaySlots = 3;
inline constexpr std::size_t kRelayPieceBytes = 8 * kMiB;
/// A flip takes far less time than its DMA, and each launch leaves the link idle for a moment.
inline constexpr std::size_t kFlipPieceBytes = 32 * kMiB;

/// Staging that all copies together may hold.
inline constexpr std::size_t kStagingBudgetBytes = 128 * kMiB;
/// Staging and the pinned slots of streams together, with the idle blocks of every size.
inline constexpr std::size_t kStagingKeptBytes = 224 * kMiB;

/// Downloads from this size up look whether their destination's pages exist yet.
inline constexpr std::size_t kFaultInFromBytes = 4 * kMiB;
inline constexpr Ring kFaultInRing = {8 * kMiB, 64 * kMiB};

// Copy threads

/// More threads than this add nothing on a link of 55 GB/s.
inline constexpr unsigned kDefaultThreads = 14;
/// Left for the thread that talks to the driver, and for the driver's own.
inline constexpr unsigned kReservedCpus = 2;

/// How many sleeping threads the caller wakes itself; they wake the rest.
inline constexpr std::size_t kRecruitFirst = 1;
inline constexpr std::size_t kBytesPerWokenThread = 128 * kKiB;
/// The thread that talks to the driver copies too while fewer threads than this do.
inline constexpr std::size_t kHelpBelowThreads = 8;

/// All threads share each piece, a grain at a time, so that its DMA can start early.
inline constexpr std::size_t kMinGrainBytes = 32 * kKiB;
inline constexpr std::size_t kMaxGrainBytes = 256 * kKiB;

inline constexpr std::size_t kCacheLineBytes = 64;

/// Shorter rows go through plain `memcpy`.
inline constexpr std::size_t kShortestVectorRowBytes = 512;

/// What the copy threads' private caches hold together; see memory_copy.hpp.
inline constexpr std::size_t kPrivateCachesBytes = 32 * kMiB;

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
/// Pinned slots of one stream's producers and consumers together.
inline constexpr std::size_t kHostSlotBudgetBytes = 96 * kMiB;
/// Device slots kept for the next stream.
inline constexpr std::size_t kSlotCacheBytes = 256 * kMiB;

// Waits

/// How long to poll without sleeping after the last sign of progress.
inline constexpr Microseconds kDmaSpin{3000};
inline constexpr Microseconds kBriefSpin{100};
inline constexpr Microseconds kIdleThreadSpin{300};

/// After that, naps are this fraction of the time waited, which bounds the time lost to them.
inline constexpr int kNapDivisor = 32;
inline constexpr int kRelaxedNapDivisor = 2;
inline constexpr Microseconds kMinNap{50};
inline constexpr Microseconds kMaxNap{1000};
/// The longest that work stands still when a stream's thread stays in a callback.
inline constexpr Microseconds kAttendedNap{500};

/// Launches, and the caller's polls of them, this close together are a burst. Any call to the
/// driver from another thread holds it up. So while it lasts and nobody waits, the launching thread
/// does the flushing, and the engine's own leaves each launch alone for up to the delay.
inline constexpr Microseconds kBurstGap{30};
inline constexpr Microseconds kBurstDelay{2000};
inline constexpr unsigned kLaunchesPerFlush = 16;

inline constexpr std::chrono::seconds kStallWarning{5};

}  // namespace clferry::detail::tuning
