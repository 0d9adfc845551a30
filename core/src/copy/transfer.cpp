#include "copy/transfer.hpp"

#include "base/system.hpp"
#include "device/copy_command.hpp"

#include <boost/align/align_up.hpp>

#include <algorithm>
#include <tuple>

namespace clferry::detail {
namespace {

bool is_running(const std::optional<HostJob>& job) { return job && !job->done(); }

}  // namespace

Transfer::Transfer(const TransferResources& resources, PlannedCopy copy, Prerequisites after)
    : Operation(resources.scheduler, std::move(after), copy.plan.route),
      resources_(resources),
      copy_(std::move(copy)),
      direction_(copy_.shape().direction()),
      cutter_(copy_.shape().extent, copy_.shape().pixel_unit()) {
  if (copy_.plan.is_timed) resources_.timer.reserve(copy_.shape());
}

Operation::Outcome Transfer::advance(Mode mode) {
  try {
    const bool is_first_step = !began_ && !failed();
    if (is_first_step) {
      began_ = Clock::now();
      if (disturbs_timing()) timer_token_ = resources_.timer.start();
      claims_ = copy_.claim_buffers();
      if (copy_.staged_end) copy_.staged_end->open();
      if (copy_.plan.faults_in)
        system::prefer_huge_pages({copy_.shape().destination.host, copy_.shape().bytes()});
    }
    bool progressed = collect();
    progressed |= retire();
    progressed |= issue(mode);
    if (admit(mode)) {
      progressed = true;
      std::ignore = issue(mode);
      // Waking a thread takes about as long as the first DMA, so the two go side by side.
      if (is_first_step && path() == Path::staged && direction_ == Direction::download)
        resources_.threads.wake(copy_.plan.copy_threads);
    }
    if (mode == Mode::run) progressed |= prefetch_row_ends();
    if (pieces_.empty() && (failed() || cutter_.left_bytes() == 0)) return Outcome::ended;
    return progressed ? Outcome::progressed : Outcome::waiting;
  } catch (const Error& error) {
    throw within(describe(), error);
  }
}

StagingRing::Result Transfer::take_staging(std::size_t bytes, bool may_pin) {
  if (const StreamBuffer* const own = copy_.stream_buffer)
    return {.buffer = {own->block, own->block->bytes.first(bytes)}};
  StagingRing::Result result = resources_.ring.take({direction_, bytes, pieces_.empty(), may_pin});
  was_held_up_ |= result.pinned_more || result.refused;
  if (result.refused && copy_.plan.must_stage) {
    const PinnedLease block = ordinary_block(bytes);
    return {.buffer = {block, block->bytes}};
  }
  if (result.refused) {
    CopyFacts facts = copy_.facts;
    facts.staging_was_refused = true;
    const bool is_timed = copy_.plan.is_timed;
    copy_.plan = plan_copy(facts, resources_.device.quirks, resources_.tuning);
    copy_.plan.is_timed = is_timed;
    set_route(copy_.plan.route);
  }
  return result;
}

bool Transfer::admit(Mode mode) {
  constexpr std::size_t kMaxPieces = 256;  // For boxes that go row by row.
  bool admitted = false;
  // Pinning takes milliseconds: never in the caller's call, and one block at a time.
  bool may_pin = mode == Mode::run;
  while (!failed() && cutter_.left_bytes() > 0 && in_flight_bytes_ < copy_.plan.in_flight_bytes &&
         pieces_.size() < kMaxPieces) {
    const Box box = cutter_.peek(next_piece_bytes(copy_.facts, copy_.plan, cutter_.cut_bytes()),
                                 copy_.plan.piece_dimensions);
    StagingRing::Result staging;
    if (path() == Path::staged) {
      staging = take_staging(volume(box.extent), may_pin);
      if (staging.refused) continue;
      if (!staging.buffer.block) break;
      may_pin = may_pin && !staging.pinned_more;
    }
    Piece& piece = pieces_.emplace_back();
    if (to_issue_ == pieces_.end()) to_issue_ = std::prev(pieces_.end());
    if (to_collect_ == pieces_.end()) to_collect_ = std::prev(pieces_.end());
    piece.box = box;
    piece.path = path();
    piece.staging = std::move(staging.buffer);
    cutter_.take(box);
    in_flight_bytes_ += volume(box.extent);
    admitted = true;
    if (copy_.plan.faults_in) {
      post_fault_in(piece);
    } else if (piece.path == Path::staged && direction_ == Direction::upload) {
      post_fill(piece);
    }
    // The first command must not wait until all the pieces have been set up.
    if (pieces_.size() == 1) std::ignore = issue(mode);
  }
  return admitted;
}

CopyShape Transfer::command_shape(const Piece& piece) const {
  CopyShape shape = copy_.shape().part(piece.box);
  if (piece.path == Path::staged)
    shape.host() = {.host = piece.staging.bytes.data(), .pitches = packed(shape.extent)};
  return shape;
}

bool Transfer::issue(Mode mode) {
  // Given ordinary memory, drivers block their caller even when asked not to.
  if (mode != Mode::run && path() == Path::driver) return false;
  const auto first = to_issue_;
  while (to_issue_ != pieces_.end() && !is_running(to_issue_->before)) {
    Piece& piece = *to_issue_++;
    if (failed() || piece.path == Path::on_host) continue;
    if (piece.before) piece.before->rethrow();
    const CopyShape shape = command_shape(piece);
    piece.command =
        issue_copy(resources_.queues.next_for(queue_for(copy_.shape())), shape, /*blocking=*/false);
    piece.command->flush();
    if (piece.path == Path::pinned && direction_ == Direction::download &&
        !copy_.facts.memory_is_shared) {
      piece.row_ends = {shape.destination.host, shape.extent, shape.destination.pitches};
    }
    // A driver that has blocked for one piece would block for the next, while others wait.
    if (piece.path == Path::driver) break;
  }
  return to_issue_ != first;
}

bool Transfer::collect() {
  const auto first = to_collect_;
  while (to_collect_ != to_issue_ && (!to_collect_->command || to_collect_->command->poll())) {
    Piece& piece = *to_collect_++;
    if (failed()) continue;
    if (piece.path == Path::on_host) {
      post(piece.after, host_copy(piece));
      continue;
    }
    piece.command->check_status();
    if (piece.path == Path::staged && direction_ == Direction::download) post_emptying(piece);
    resources_.meter.record(*piece.command, activity_kind(direction_), volume(piece.box.extent),
                            {.chunk = copy_.facts.role.chunk});
  }
  return to_collect_ != first;
}

bool Transfer::retire() {
  bool retired = false;
  while (pieces_.begin() != to_collect_ && !is_running(pieces_.front().after)) {
    const Piece& piece = pieces_.front();
    if (!failed()) {
      if (piece.after) piece.after->rethrow();
      resources_.meter.count(piece.path, volume(piece.box.extent));
      const std::optional<HostJob>& job =
          direction_ == Direction::upload ? piece.before : piece.after;
      if (Trace& trace = resources_.meter.trace(); job && trace.enabled())
        trace.record(job->activity(), {.chunk = copy_.facts.role.chunk});
    }
    in_flight_bytes_ -= volume(piece.box.extent);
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

HostCopy Transfer::host_copy(const Piece& piece) const {
  const CopyShape& whole = copy_.shape();
  CopyShape part = whole.part(piece.box);
  if (piece.path == Path::staged)
    (direction_ == Direction::upload ? part.destination : part.source) =
        command_shape(piece).host();
  const auto before = static_cast<std::size_t>(offset_of(piece.box, packed(whole.extent)));
  const CopyRole& role = copy_.facts.role;
  const std::size_t margin = role.is_pipelined
                                 ? role.pipeline_margin_bytes
                                 : std::min(before, whole.bytes() - before - part.bytes());
  return {part.destination.host, part.destination.pitches,
          part.source.host,      part.source.pitches,
          part.extent,           choose_loop(direction_, whole.extent, margin, resources_.tuning)};
}

void Transfer::post(std::optional<HostJob>& job, const HostCopy& copy,
                    const std::optional<HostCopy>& then) {
  const unsigned threads = copy_.plan.copy_threads;
  resources_.threads.post(job.emplace(copy, then, grain_bytes(volume(copy.extent), threads),
                                      resources_.meter.trace().enabled()),
                          threads);
}

void Transfer::post_end_copy(std::optional<HostJob>& job, const Piece& piece) {
  const EndCopy copy{copy_.staged_end.get(), copy_.shape().part(piece.box).host().offset,
                     piece.staging.bytes, direction_ == Direction::upload};
  const unsigned threads = copy_.plan.copy_threads;
  resources_.threads.post(job.emplace(copy, grain_bytes(copy.staging.size(), threads),
                                      resources_.meter.trace().enabled()),
                          threads);
}

void Transfer::post_fill(Piece& piece) {
  if (copy_.staged_end) return post_end_copy(piece.before, piece);
  if (StreamBuffer* const own = copy_.stream_buffer) {
    const std::span<const std::byte> held = std::exchange(own->holds, {});
    if (held.data() == copy_.shape().source.host && held.size() == copy_.shape().bytes()) return;
  }
  post(piece.before, host_copy(piece));
}

void Transfer::post_emptying(Piece& piece) {
  if (copy_.staged_end) return post_end_copy(piece.after, piece);
  HostCopy emptying = host_copy(piece);
  StreamBuffer* const own = copy_.stream_buffer;
  if (own == nullptr || own->refill.empty()) return post(piece.after, emptying);
  const Extent extent{own->refill.size()};
  emptying.loop = CopyLoop::streaming_before_overwrite;
  post(piece.after, emptying,
       HostCopy{own->block->bytes.data(), packed(extent), own->refill.data(), packed(extent),
                extent, CopyLoop::cached});
  own->holds = own->refill;
}

void Transfer::post_fault_in(Piece& piece) {
  std::byte* const base = copy_.shape().destination.host;
  const auto* const wanted = static_cast<std::byte*>(
      boost::alignment::align_up(base + cutter_.cut_bytes(), system::kHugePageBytes));
  const std::size_t end = std::min(static_cast<std::size_t>(wanted - base), copy_.shape().bytes());
  const std::size_t begin = std::exchange(faulted_bytes_, end);
  if (begin == end) return;
  resources_.threads.post(piece.before.emplace(std::span(base + begin, end - begin)),
                          copy_.plan.copy_threads);
  // A piece has few huge pages, but several pieces are faulted in at once.
  resources_.threads.wake(copy_.plan.copy_threads);
}

Clock::duration Transfer::spin() const noexcept {
  // While a large piece is queued behind the running one, a late look costs nothing.
  const bool is_direct = path() != Path::staged && path() != Path::on_host;
  return is_direct && in_flight_bytes_ >= 2 * tuning::kDirectPieceBytes
             ? Clock::duration{}
             : resources_.tuning.dma_spin;
}

void Transfer::release() noexcept {
  if (copy_.plan.is_timed) {
    const bool counts =
        began_ && !failed() && !was_held_up_ && resources_.timer.ran_alone(timer_token_);
    resources_.timer.record(copy_.shape(), path(),
                            counts ? std::optional(Clock::now() - *began_) : std::nullopt);
  }
  if (began_ && disturbs_timing()) resources_.timer.end();
  claims_ = {};
  copy_.release();
}

}  // namespace clferry::detail
