#include "copy/host_job.hpp"

#include "base/system.hpp"

#include <algorithm>

namespace clferry::detail {
namespace {

/// Copies those of the bytes from `begin` to `end` that the box has.
void copy_range(const HostCopy& box, std::size_t begin, std::size_t end) noexcept {
  const Extent& extent = box.extent;
  end = std::min(end, volume(extent));
  const std::size_t row = begin / extent.row_bytes;
  Box at{begin % extent.row_bytes, row % extent.rows, row / extent.rows, {}};
  const bool has_padding = !is_packed(extent, box.destination_pitches);
  constexpr std::size_t kPrefetchBytes = 4096;
  const std::size_t rows_ahead = kPrefetchBytes / extent.row_bytes + 1;
  const CopyFunction copy = copy_function(box.loop);
  while (begin < end) {
    const std::size_t bytes = std::min(end - begin, extent.row_bytes - at.x);
    std::byte* const destination = box.destination + offset_of(at, box.destination_pitches);
    if (has_padding && at.x == 0 && at.y + rows_ahead < extent.rows) {
      // The lines at the ends of a row are not all ours, so they must be fetched to be written.
      const std::byte* const next_row =
          destination + static_cast<std::ptrdiff_t>(rows_ahead) * box.destination_pitches.row;
      prefetch_for_writing(next_row);
      prefetch_for_writing(next_row + extent.row_bytes - 1);
    }
    copy(destination, box.source + offset_of(at, box.source_pitches), bytes);
    begin += bytes;
    at.x = 0;
    if (++at.y == extent.rows) {
      at.y = 0;
      ++at.z;
    }
  }
}

}  // namespace

HostJob::HostJob(const HostCopy& copy, const std::optional<HostCopy>& then, std::size_t grain_bytes,
                 bool timed)
    : copy_(copy),
      then_(then),
      grain_bytes_(grain_bytes),
      grains_((std::max(volume(copy.extent), then_bytes()) + grain_bytes - 1) / grain_bytes),
      timed_(timed),
      left_(grains_) {}

HostJob::HostJob(const EndCopy& copy, std::size_t grain_bytes, bool timed)
    : HostJob({nullptr, {}, nullptr, {}, {copy.staging.size()}}, std::nullopt, grain_bytes, timed) {
  end_copy_ = copy;
}

HostJob::HostJob(std::span<std::byte> untouched)
    : grain_bytes_(system::kHugePageBytes),
      skew_bytes_(reinterpret_cast<std::uintptr_t>(untouched.data()) % grain_bytes_),
      grains_((skew_bytes_ + untouched.size() + grain_bytes_ - 1) / grain_bytes_),
      left_(grains_) {
  copy_.destination = untouched.data();
  copy_.extent = {untouched.size()};
}

void HostJob::run(std::size_t grain) noexcept {
  const std::size_t begin = std::max(grain * grain_bytes_, skew_bytes_) - skew_bytes_;
  const std::size_t end = (grain + 1) * grain_bytes_ - skew_bytes_;
  if (timed_ && grain == 0) start_ = Clock::now();
  if (end_copy_.end != nullptr) {
    run_end_copy(begin, std::min(end, end_copy_.staging.size()));
  } else if (copy_.source == nullptr) {
    system::fault_in({copy_.destination + begin, std::min(end, volume(copy_.extent)) - begin});
  } else {
    copy_range(copy_, begin, end);
    if (then_) copy_range(*then_, begin, end);
    publish_stores();
  }
  if (timed_) end_.store(Clock::now(), std::memory_order_relaxed);
  left_.fetch_sub(1, std::memory_order_release);
}

void HostJob::run_end_copy(std::size_t begin, std::size_t end) noexcept {
  const std::span<std::byte> part = end_copy_.staging.subspan(begin, end - begin);
  try {
    end_copy_.fills_staging ? end_copy_.end->read(end_copy_.position + begin, part)
                            : end_copy_.end->write(end_copy_.position + begin, part);
  } catch (...) {
    if (!has_failed_.exchange(true)) error_ = std::current_exception();
  }
}

Activity HostJob::activity() const noexcept {
  const std::size_t bytes = volume(copy_.extent) + then_bytes();
  return {Activity::Kind::host_copy, start_, std::max(start_, end_.load()), bytes};
}

}  // namespace clferry::detail
