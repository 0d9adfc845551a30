#pragma once

#include "copy/copier.hpp"
#include "work/background_task.hpp"

namespace clferry::detail {

/// One half of a copy between two engines.
struct PeerHalf {
  Copier& copier;
  Scheduler& scheduler;
  /// The whole download or upload, but for its host memory.
  CopyRequest request;
};

/// Moves the bytes through a few slots of `pool`, so that the download of one piece overlaps the
/// upload of the one before. It blocks until that is done, has failed, or `task` is cancelled; by
/// then both engines have let go of the slots.
void copy_between_engines(const PeerHalf& download, const PeerHalf& upload, PinnedPool& pool,
                          const Tuning& tuning, BackgroundTask& task);

}  // namespace clferry::detail
