#include "copy/copier.hpp"

#include "base/system.hpp"
#include "device/copy_command.hpp"
#include "memory/pinned_registry.hpp"
#include "work/background_task.hpp"
#include "work/operation_group.hpp"

namespace clferry::detail {
namespace {

PinnedLease block_under(const Endpoint& end, const Extent& extent) {
  if (end.host == nullptr) return nullptr;
  const Footprint span = footprint(extent, end.pitches);
  return find_pinned({end.host + span.lowest, span.bytes});
}

bool touches_a_mapping(const Endpoint& host, const Extent& extent) {
  const Footprint span = footprint(extent, host.pitches);
  return overlaps_mapped_block({host.host + span.lowest, span.bytes});
}

/// Kernels must heed a buffer's access flags, which copies ignore, and are slow in host memory.
bool kernel_can_copy(const Storage& buffer, Direction direction) {
  const cl_mem_flags forbidding =
      direction == Direction::upload ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY;
  return buffer.placement() != Placement::host && (buffer.flags() & forbidding) == 0;
}

bool kernel_can_copy(const CopyRequest& request) {
  const Direction direction = request.shape.direction();
  const Storage* const storage = request.storage[direction == Direction::upload ? 0 : 1].get();
  return storage != nullptr && !request.shape.device().is_image() &&
         kernel_can_copy(*storage, direction);
}

bool is_untouched(const CopyShape& shape) {
  return shape.destination.host != nullptr && shape.bytes() >= tuning::kFaultInFromBytes &&
         is_packed(shape.extent, shape.destination.pitches) &&
         !system::is_resident(shape.destination.host + shape.bytes() / 2);
}

}  // namespace

Copier::Copier(const Resources& resources)
    : mode_(resources.mode),
      driver_memory_(resources.pinned.driver()),
      ring_(resources.pinned, resources.tuning),
      flip_kernel_(resources.context, resources.device.info.id, resources.scheduler.logger()),
      scatter_kernel_(resources.context, resources.device.info.id, resources.scheduler.logger()),
      transfers_{resources.device,
                 resources.tuning,
                 resources.queues,
                 resources.scheduler,
                 resources.meter,
                 resources.copy_threads,
                 ring_,
                 timer_},
      scratch_{transfers_, resources.device_memory, flip_kernel_, resources.callback_threads,
               [this](CopyRequest request, Prerequisites after) {
                 return prepare(std::move(request), std::move(after));
               }} {}

PlannedCopy Copier::plan(CopyRequest request, bool may_block) {
  CopyShape& shape = request.shape;
  if (!shape.destination.is_image() && !shape.source.is_image())
    collapse(shape.extent, shape.destination.pitches, shape.source.pitches);
  std::array blocks = {block_under(shape.destination, shape.extent),
                       block_under(shape.source, shape.extent)};
  const bool destination_is_pinned = driver_memory_.is_pinned(blocks[0]);
  const bool has_one_queue = transfers_.queues.is_single();
  CopyFacts facts{.shape = shape,
                  .role = request.role,
                  .host_is_pinned = destination_is_pinned || driver_memory_.is_pinned(blocks[1]),
                  .destination_is_untouched = !destination_is_pinned && is_untouched(shape),
                  .kernel_can_copy = kernel_can_copy(request),
                  .has_staging_buffer = request.stream_buffer != nullptr,
                  .has_staged_end = request.staged_end != nullptr,
                  .mode = mode_,
                  .memory_is_shared = transfers_.device.in_place.has_value(),
                  .may_block = may_block && (!has_one_queue || transfers_.scheduler.idle()),
                  .follows_unawaited_copies =
                      !has_one_queue && unawaited_copies_ >= tuning::kCopiesBeforeBatching,
                  .ring_is_unused = ring_.is_unused()};
  facts.host_is_mapped = facts.host_is_pinned && blocks[destination_is_pinned ? 0 : 1]->mapping;
  facts.host_is_partly_mapped = transfers_.device.quirks.copy_must_stay_in_mapping &&
                                !facts.host_is_mapped && shape.host().host != nullptr &&
                                touches_a_mapping(shape.host(), shape.extent);
  if (shape.bytes() > tuning::kSmallCopyBytes) {
    facts.copy_threads_sleep = transfers_.threads.are_asleep();
    facts.timings = timer_.timings_for(shape, /*or_larger=*/request.role.is_pipelined);
  }
  return {facts,
          plan_copy(facts, transfers_.device.quirks, transfers_.tuning),
          std::move(request.storage),
          std::move(blocks),
          request.stream_buffer,
          std::move(request.staged_end)};
}

void Copier::log(const PlannedCopy& copy) const {
  const Logger& logger = transfers_.scheduler.logger();
  if (!logger.admits(LogLevel::debug)) return;
  logger.write(LogLevel::debug,
               fmt::format("{}: {} path ({})", describe_copy(copy.shape()),
                           to_string(copy.plan.route.path), copy.plan.route.reason));
}

Copier::Started Copier::start(CopyRequest request, Prerequisites after) {
  // Only an operation claims its memory, which a graphics API's memory needs.
  const bool is_shared = std::ranges::any_of(
      request.storage, [](const auto& storage) { return storage && storage->ownership(); });
  PlannedCopy copy = plan(std::move(request), /*may_block=*/after.empty() && !is_shared);
  log(copy);
  Started started{copy.plan.route};
  if (copy.plan.method != Method::blocking && copy.plan.method != Method::batched) {
    started.operation = operation_for(std::move(copy), std::move(after));
    transfers_.scheduler.submit(started.operation);
    return started;
  }
  try {
    if (copy.plan.method == Method::batched) {
      started.operation = add_to_batch(copy);
    } else {
      copy_blocking(copy);
    }
  } catch (const Error& error) {
    started.error = std::make_exception_ptr(within(describe_copy(copy.shape()), error));
  }
  return started;
}

std::shared_ptr<Operation> Copier::prepare(CopyRequest request, Prerequisites after) {
  PlannedCopy copy = plan(std::move(request), /*may_block=*/false);
  log(copy);
  return operation_for(std::move(copy), std::move(after));
}

std::shared_ptr<Operation> Copier::prepare_batch(BatchRequest request, Prerequisites after) {
  BatchFacts facts{.mode = mode_, .memory_is_shared = transfers_.device.in_place.has_value()};
  for (const auto& buffer : request.buffers)
    facts.kernel_can_copy.push_back(kernel_can_copy(*buffer, request.direction));
  BatchPlan plan = plan_batch(std::move(request.pieces), facts);
  return copy_batch(scratch_, scatter_kernel_, std::move(request), std::move(plan),
                    std::move(after));
}

std::shared_ptr<Operation> Copier::operation_for(PlannedCopy copy, Prerequisites after) {
  if (copy.plan.method == Method::last_row_apart) {
    Operations parts;
    for (const Box& box : with_last_row_apart(copy.shape().extent))
      parts.push_back(prepare({copy.shape().part(box), copy.storage, copy.facts.role}, {}));
    return make_group(transfers_.scheduler, "a pitched copy", std::move(parts), std::move(after));
  }
  if (copy.plan.method != Method::pieces)
    return copy_through_scratch(scratch_, std::move(copy), std::move(after));
  const bool pins_ring = copy.plan.pins_ring_afterwards;
  const auto transfer = std::make_shared<Transfer>(transfers_, std::move(copy), std::move(after));
  if (pins_ring) pin_ring_after(*transfer);
  return transfer;
}

void Copier::copy_blocking(const PlannedCopy& copy) {
  const CopyShape& shape = copy.shape();
  const Direction direction = shape.direction();
  const QueueRole role =
      direction == Direction::upload ? QueueRole::small_upload : QueueRole::small;
  Command command = issue_copy(transfers_.queues[role], shape, /*blocking=*/true);
  // Before OpenCL 2, a blocking write promises only that its source may be reused.
  command.wait();
  command.check_status();
  transfers_.meter.count(copy.plan.route.path, shape.bytes());
  transfers_.meter.record(command, activity_kind(direction), shape.bytes());
  if (shape.bytes() > tuning::kSmallCopyBytes) transfers_.threads.note_bypassed();
  if (unawaited_copies_ < tuning::kCopiesBeforeBatching) ++unawaited_copies_;
}

std::shared_ptr<Operation> Copier::add_to_batch(PlannedCopy& copy) {
  const Direction direction = copy.shape().direction();
  const std::lock_guard lock(batches_mutex_);
  std::weak_ptr<SmallCopyBatch>& latest = batches_[direction == Direction::upload ? 0 : 1];
  std::shared_ptr<SmallCopyBatch> batch = latest.lock();
  latest_batched_ = Clock::now();
  if (batch && batch->try_add(copy)) return batch;
  // This thread collects the earlier batches itself; see `tuning::kBatchGap`.
  transfers_.scheduler.try_poll();
  batch = std::make_shared<SmallCopyBatch>(transfers_.scheduler, transfers_.meter, latest_batched_,
                                           transfers_.queues[queue_for(copy.shape())], direction,
                                           copy.plan.route);
  std::ignore = batch->try_add(copy);
  transfers_.scheduler.submit(batch);
  latest = batch;
  return batch;
}

// Afterwards, not beside the copy, since pinning holds up the driver's other work.
void Copier::pin_ring_after(Operation& copy) {
  const auto task = std::make_shared<BackgroundTask>(
      transfers_.scheduler, scratch_.callback_threads, "pinning the staging memory",
      [this](BackgroundTask&) { ring_.pin_all(); });
  copy.when_ended([this, task] { transfers_.scheduler.submit(task); });
  ring_.mark_used();
}

}  // namespace clferry::detail
