#include "copy/transfer.hpp"

#include "api/core.hpp"
#include "base/system.hpp"
#include "copy/express.hpp"

#include <boost/align/align_up.hpp>

#include <algorithm>
#include <bit>
#include <tuple>

namespace clferry::detail {
namespace {

Endpoint packed_in(const PinnedPool::Lease& slot, const Extent& extent) {
  return {.host = slot ? slot->bytes.data() : nullptr, .pitches = packed(extent)};
}

QueueRole role_for(const RoutedCopy& copy) {
  const Direction direction = copy.direction;
  if (volume(copy.request.extent) <= tuning::kExpressBytes) return small_role(direction);
  if (direction == Direction::upload) return QueueRole::upload;
  return direction == Direction::download ? QueueRole::download : QueueRole::device;
}

StagingFacts staging_facts(const RoutedCopy& copy) {
  const CopyRequest& request = copy.request;
  return {copy.direction, volume(request.extent), request.extent.row_bytes, request.pipelined};
}

std::optional<InputPart> input_part(const CopyRequest& request, const Box& box) {
  if (!request.stream) return std::nullopt;
  return InputPart{*request.stream, request.source.at(box).host, volume(box.extent)};
}

bool is_running(const std::optional<HostJob>& job) { return job && !job->done(); }

}  // namespace

Transfer::Transfer(Core& core, RoutedCopy copy, Prerequisites after)
    : Operation(core.scheduler, std::move(after), copy.route),
      core_(core),
      copy_(std::move(copy)),
      path_(copy_.route.path),
      ring_(choose_ring(staging_facts(copy_))),
      cutter_(copy_.request.extent, pixel_unit(copy_.request.destination, copy_.request.source)) {}

Operation::Outcome Transfer::advance(Mode mode) {
  try {
    const bool first_step = !std::exchange(begun_, true);
    if (first_step && !failed()) begin();
    bool progressed = collect();
    progressed |= retire();
    progressed |= issue(mode);
    if (admit(mode)) {
      progressed = true;
      std::ignore = issue(mode);
      // Waking a thread takes about as long as the first DMA, so the two go side by side.
      if (first_step && path_ == Path::staged && copy_.direction == Direction::download) {
        core_.copy_threads.expect(flight_bytes_ / tuning::kBytesPerWokenThread);
      }
    }
    if (mode == Mode::run) progressed |= prefetch_row_ends();
    if (pieces_.empty() && (failed() || cutter_.left_bytes() == 0)) return Outcome::ended;
    return progressed ? Outcome::progressed : Outcome::waiting;
  } catch (const Error& error) {
    throw within(describe(), error);
  }
}

void Transfer::begin() {
  const CopyRequest& request = copy_.request;
  claims_ = claim_ends(request);
  // Page faults, taken one by one in the middle of a copy, would cost far more than the copy.
  const std::size_t bytes = volume(request.extent);
  if (request.destination.is_host() && !copy_.pinned[0] && bytes >= tuning::kFaultInFromBytes &&
      is_packed(request.extent, request.destination.pitches) &&
      !system::is_resident(request.destination.host + bytes / 2)) {
    system::prefer_huge_pages({request.destination.host, bytes});
    faulted_bytes_ = 0;
    ring_ = tuning::kFaultInRing;
  }
}

std::size_t Transfer::window_bytes() const {
  if (path_ == Path::on_device) return 2 * tuning::kDevicePieceBytes;
  if (path_ != Path::staged && path_ != Path::on_host) return tuning::kDirectWindowBytes;
  return ring_.window_bytes;
}

Box Transfer::next_box() const {
  const CopyRequest& request = copy_.request;
  if (path_ == Path::on_host) return cutter_.peek(ring_.piece_bytes, 3);
  if (path_ != Path::staged) {
    return cutter_.peek(
        path_ == Path::on_device ? tuning::kDevicePieceBytes : tuning::kDirectPieceBytes,
        command_dimensions(request.destination, request.source, request.extent));
  }
  const bool uploading = copy_.direction == Direction::upload;
  const Endpoint& device = copy_.device();
  // An upload also ends on smaller pieces, since the CPU may be the slower of the two.
  std::size_t from_ramp =
      uploading ? std::min(cutter_.cut_bytes(),
                           std::max(cutter_.left_bytes() / 2, tuning::kLastUploadPieceBytes))
                : cutter_.left_bytes() / 2;
  if (request.pipelined) from_ramp = SIZE_MAX;
  return cutter_.peek(staged_piece_bytes(ring_, from_ramp, core_.pinned.limit_bytes()),
                      device.is_image() ? 3 : rect_dimensions(device.pitches));
}

bool Transfer::admit(Mode mode) {
  constexpr std::size_t kMaxPieces = 256;  // For boxes that go row by row.
  const CopyRequest& request = copy_.request;
  bool admitted = false;
  // Pinning takes milliseconds: never in the caller's call, and one block at a time.
  bool may_grow = mode == Mode::run;
  while (!failed() && cutter_.left_bytes() > 0 && flight_bytes_ < window_bytes() &&
         pieces_.size() < kMaxPieces) {
    const Box box = next_box();
    PinnedPool::Staging staging;
    if (path_ == Path::staged) {
      staging = core_.pinned.try_staging({.bytes = std::bit_ceil(volume(box.extent)),
                                          .is_first = pieces_.empty(),
                                          .may_grow = may_grow,
                                          .is_download = copy_.direction == Direction::download,
                                          .alternates = request.pipelined,
                                          .wanted = input_part(request, box)});
      if (staging.refused) {
        path_ = copy_.pinned[0] || copy_.pinned[1] ? Path::pinned : Path::driver;
        set_route({path_, "no pinned memory could be had for staging"});
        continue;
      }
      if (!staging.lease) break;
      may_grow = may_grow && !staging.grew;
    }
    Piece& piece = pieces_.emplace_back();
    if (to_issue_ == pieces_.end()) to_issue_ = std::prev(pieces_.end());
    if (to_collect_ == pieces_.end()) to_collect_ = std::prev(pieces_.end());
    piece.box = box;
    piece.path = path_;
    piece.slot = std::move(staging.lease);
    cutter_.take(box);
    flight_bytes_ += volume(box.extent);
    admitted = true;
    if (faulted_bytes_) {
      post_fault_in(piece);
    } else if (piece.slot && copy_.direction == Direction::upload && !staging.holds_wanted) {
      post_copy(piece.before,
                host_copy(packed_in(piece.slot, box.extent), request.source.at(box), box));
    }
    // The first command must not wait until the whole window has been set up.
    if (pieces_.size() == 1) std::ignore = issue(mode);
  }
  return admitted;
}

bool Transfer::issue(Mode mode) {
  // Given ordinary memory, drivers block their caller even when asked not to.
  if (mode != Mode::run && path_ == Path::driver) return false;
  const CopyRequest& request = copy_.request;
  const auto first = to_issue_;
  while (to_issue_ != pieces_.end() && !is_running(to_issue_->before)) {
    Piece& piece = *to_issue_++;
    if (failed() || piece.path == Path::on_host) continue;
    Endpoint destination = request.destination.at(piece.box);
    Endpoint source = request.source.at(piece.box);
    if (piece.slot)
      (source.is_host() ? source : destination) = packed_in(piece.slot, piece.box.extent);
    piece.command = issue_copy(core_.queues[role_for(copy_)], destination, source, piece.box.extent,
                               /*blocking=*/false);
    piece.command->flush();
    if (piece.path == Path::pinned && destination.is_host() && !core_.device.in_place)
      piece.row_ends = {destination.host, piece.box.extent, destination.pitches};
    // A driver that has blocked for one piece would block for the next, while others wait.
    if (piece.path == Path::driver) break;
  }
  return to_issue_ != first;
}

bool Transfer::collect() {
  const CopyRequest& request = copy_.request;
  const auto first = to_collect_;
  while (to_collect_ != to_issue_ && (!to_collect_->command || to_collect_->command->poll())) {
    Piece& piece = *to_collect_++;
    const Box& box = piece.box;
    if (failed()) continue;
    if (piece.path == Path::on_host) {
      post_copy(piece.after, host_copy(request.destination.at(box), request.source.at(box), box));
      continue;
    }
    piece.command->check_status();
    if (piece.slot && copy_.direction == Direction::download) post_drain(piece);
    core_.record(*piece.command, activity_kind(copy_.direction), volume(box.extent));
  }
  return to_collect_ != first;
}

bool Transfer::retire() {
  bool retired = false;
  while (pieces_.begin() != to_collect_ && !is_running(pieces_.front().after)) {
    const Piece& piece = pieces_.front();
    if (!failed()) {
      core_.count(piece.path, volume(piece.box.extent));
      const std::optional<HostJob>& job =
          copy_.direction == Direction::upload ? piece.before : piece.after;
      if (job && core_.timeline.enabled()) core_.timeline.record(job->activity());
      if (piece.refilled) piece.slot->holds = piece.refilled;
    }
    flight_bytes_ -= volume(piece.box.extent);
    pieces_.pop_front();
    retired = true;
  }
  return retired;
}

bool Transfer::prefetch_row_ends() {
  if (to_collect_ == to_issue_ || to_collect_->row_ends.done()) return false;
  // Not for writing: once the DMA had caught up, the two would fight over each line.
  to_collect_->row_ends.advance(tuning::kRowEndsPerStep,
                                [](const std::byte* end) { prefetch_for_reading(end); });
  return true;
}

CopyFunction Transfer::copy_function(const Box& box) const {
  const CopyRequest& request = copy_.request;
  const std::size_t bytes = volume(request.extent);
  const auto before = static_cast<std::size_t>(offset_of(box, packed(request.extent)));
  const std::size_t margin = request.pipelined
                                 ? request.pipeline_margin_bytes
                                 : std::min(before, bytes - before - volume(box.extent));
  return core_.copy_threads.kernels()[choose_loop(staging_facts(copy_), margin)];
}

HostCopy Transfer::host_copy(const Endpoint& to, const Endpoint& from, const Box& box) const {
  return {to.host, to.pitches, from.host, from.pitches, box.extent, copy_function(box)};
}

void Transfer::post_copy(std::optional<HostJob>& job, const HostCopy& copy,
                         const std::optional<HostCopy>& then) {
  CopyThreads& threads = core_.copy_threads;
  threads.post(job.emplace(copy, then, grain_bytes(volume(copy.extent), threads.count()),
                           core_.timeline.enabled()));
}

std::optional<Refill> Transfer::useful_refill() const {
  std::optional<Refill> refill = copy_.request.refill;
  if (!refill || core_.pinned.is_short_of_staging()) return std::nullopt;
  const std::size_t most = staged_piece_bytes(ring_, SIZE_MAX, core_.pinned.limit_bytes());
  refill->input.bytes = std::min(refill->input.bytes, most);
  // Only then is this copy a single piece, whose slot is the size of the upload's first.
  const bool fits =
      std::bit_ceil(refill->input.bytes) == std::bit_ceil(volume(copy_.request.extent));
  return fits ? refill : std::nullopt;
}

void Transfer::post_drain(Piece& piece) {
  const Endpoint slot = packed_in(piece.slot, piece.box.extent);
  HostCopy drain = host_copy(copy_.request.destination.at(piece.box), slot, piece.box);
  const std::optional<Refill> refill = useful_refill();
  if (!refill) {
    post_copy(piece.after, drain);
    return;
  }
  const CopyKernels& kernels = core_.copy_threads.kernels();
  const std::size_t bytes = refill->input.bytes;
  const Extent extent{bytes};
  const CopyLoop fill = choose_loop({Direction::upload, bytes, bytes, true}, refill->margin_bytes);
  drain.copy = kernels.drain_to_refill;
  post_copy(piece.after, drain,
            HostCopy{slot.host, packed(extent), refill->input.start, packed(extent), extent,
                     kernels[fill]});
  piece.refilled = refill->input;
}

void Transfer::post_fault_in(Piece& piece) {
  std::byte* const base = copy_.request.destination.host;
  const auto* const wanted = static_cast<std::byte*>(
      boost::alignment::align_up(base + cutter_.cut_bytes(), system::kHugePageBytes));
  const std::size_t end =
      std::min(static_cast<std::size_t>(wanted - base), volume(copy_.request.extent));
  const std::size_t begin = std::exchange(*faulted_bytes_, end);
  if (begin < end)
    core_.copy_threads.post(piece.before.emplace(std::span(base + begin, end - begin)));
}

Clock::duration Transfer::spin() const noexcept {
  if (core_.device.info.kind == DeviceKind::cpu) return tuning::kBriefSpin;
  // While a large piece is queued behind the running one, a late look costs nothing.
  const bool direct = path_ != Path::staged && path_ != Path::on_host;
  return direct && flight_bytes_ >= 2 * tuning::kDirectPieceBytes ? Clock::duration{}
                                                                  : tuning::kDmaSpin;
}

void Transfer::release() noexcept {
  claims_ = {};
  copy_.pinned = {};
  copy_.request.storage = {};
}

}  // namespace clferry::detail
