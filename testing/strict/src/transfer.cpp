#include "transfer.hpp"

#include "callbacks.hpp"
#include "models.hpp"
#include "scheduler.hpp"

#include <thread>

namespace clferry::strict {
namespace {

constexpr std::size_t kHugeBytes = std::size_t{1} << 31;
constexpr std::size_t kLargestBufferedWriteBytes = std::size_t{1} << 20;

bool fits(std::size_t offset, std::size_t count, std::size_t limit) {
  return count != 0 && count <= limit && offset <= limit - count;
}

Work transfer_work(cl_command_type type, const Side& destination, const Side& source,
                   const Extent& extent, const std::shared_ptr<Mapping>& host_mapping) {
  Work work{.type = type};
  if (destination.memory) work.uses.push_back({destination.memory, Access::write});
  if (source.memory) work.uses.push_back({source.memory, Access::read});
  work.begin = [host_mapping, call = current_call] {
    if (host_mapping && host_mapping->shadow && host_mapping->ended) {
      driver().report(Rule::dead_mapped_pointer,
                      "the command of " + std::string(call) +
                          " ran after its host pointer had been unmapped or released");
    }
    return !driver().count_transfer(call);
  };
  const Settings& settings = driver().settings;
  const std::chrono::microseconds per_mib =
      host_mapping ? settings.pinned_time_per_mib : settings.pageable_time_per_mib;
  const bool has_host_end = !destination.memory || !source.memory;
  const auto time = per_mib * (has_host_end ? extent.bytes() >> 10U : 0) / 1024;
  work.run = [to = destination.region, from = source.region, extent, time] {
    std::this_thread::sleep_for(time);
    copy_box(to, from, extent);
    return CL_COMPLETE;
  };
  work.corrupt = [to = destination.region, extent] { poison_box(to, extent); };
  return work;
}

// OpenCL 1.2 lets a blocking write return as soon as the source has been read. It must not fail
// after that, because the caller need not have asked for the event.
bool may_return_early(const Enqueue& call, const Memory& destination, const Extent& extent) {
  return call.blocking != CL_FALSE && call.wait_count == 0 &&
         extent.bytes() <= kLargestBufferedWriteBytes && driver().fault.command == 0 &&
         destination.storage->committed() && lookup<Queue>(call.queue)->pending.empty();
}

void enqueue_buffered_write(Enqueue call, cl_command_type type, const Side& destination,
                            const Region& source, const Extent& extent) {
  Callbacks::forbid_inside();
  const std::shared_ptr<std::byte> snapshot = allocate_block(extent.bytes());
  const Side buffered{nullptr, packed(snapshot.get(), extent)};
  copy_box(buffered.region, source, extent);
  Work work = transfer_work(type, destination, buffered, extent, nullptr);
  work.end = [snapshot](bool /*succeeded*/) {};
  call.blocking = CL_FALSE;
  const auto command = scheduler().enqueue(call, std::move(work));
  command->is_deferred = true;
  scheduler().flush(*command->queue);
}

// What ROCm and Intel's driver do with the host memory of a read or write.
void check_host_memory(const Region& host, const Extent& extent, const Mapping* mapping) {
  constexpr std::size_t kLargestUnlockedBytes = std::size_t{1} << 20;
  const std::size_t span_bytes = host.span_bytes(extent);
  if (mapping == nullptr) {
    if ((traits().locks_rect_span && extent.rows * extent.slices > 1) ||
        (traits().is_rocm && span_bytes > kLargestUnlockedBytes)) {
      driver().counters.locked_bytes += span_bytes;
    }
  } else if (traits().is_rocm &&
             host.start + span_bytes >
                 mapping->host.start + mapping->host.span_bytes(mapping->extent)) {
    driver().report(Rule::copy_leaves_mapping,
                    std::string(current_call) + " starts in a mapped buffer and runs past its end");
  }
}

}  // namespace

Side buffer_range(cl_mem buffer, std::size_t offset_bytes, std::size_t bytes) {
  auto memory = lookup_buffer(buffer);
  require(fits(offset_bytes, bytes, memory->extent.row_bytes), CL_INVALID_VALUE);
  return {memory, memory->device.at({offset_bytes})};
}

ImageBox::ImageBox(cl_mem image, const std::size_t* origin_pixels,
                   const std::size_t* region_pixels) {
  auto memory = lookup_image(image);
  const std::size_t pixel_bytes = memory->element_bytes;
  require(origin_pixels != nullptr && region_pixels != nullptr &&
              fits(origin_pixels[0], region_pixels[0], memory->extent.row_bytes / pixel_bytes) &&
              fits(origin_pixels[1], region_pixels[1], memory->extent.rows) &&
              fits(origin_pixels[2], region_pixels[2], memory->extent.slices),
          CL_INVALID_VALUE);
  origin = {origin_pixels[0] * pixel_bytes, origin_pixels[1], origin_pixels[2]};
  extent = {region_pixels[0] * pixel_bytes, region_pixels[1], region_pixels[2]};
  side = {memory, memory->device.at(origin)};
}

void refuse_huge(std::size_t bytes) {
  if (bytes < kHugeBytes) return;
  driver().report(Rule::huge_command, std::string(current_call) + " was asked for " +
                                          std::to_string(bytes) + " bytes, which is 2^31 or more");
  throw Refusal{CL_INVALID_VALUE};
}

cl_int enqueue_transfer(const Enqueue& call, cl_command_type type, const Side& destination,
                        const Side& source, const Extent& extent) {
  refuse_huge(extent.bytes());
  if (destination.memory && source.memory) {
    require(destination.memory->storage != source.memory->storage ||
                !boxes_overlap(destination.region, extent, source.region, extent),
            CL_MEM_COPY_OVERLAP);
    scheduler().enqueue(call, transfer_work(type, destination, source, extent, nullptr));
    return CL_SUCCESS;
  }

  const bool writes = destination.memory != nullptr;
  const std::byte* host = (writes ? source : destination).region.start;
  require(host != nullptr, CL_INVALID_VALUE);
  (writes ? destination : source)
      .memory->require_host_access(writes ? Access::write : Access::read);
  const auto mapping = mapping_at(host);
  check_host_memory((writes ? source : destination).region, extent, mapping.get());
  if (writes && may_return_early(call, *destination.memory, extent)) {
    enqueue_buffered_write(call, type, destination, source.region, extent);
  } else {
    scheduler().enqueue(call, transfer_work(type, destination, source, extent, mapping));
  }
  Counters& counters = driver().counters;
  (mapping ? counters.pinned_transfer_bytes : counters.pageable_transfer_bytes) += extent.bytes();
  return CL_SUCCESS;
}

}  // namespace clferry::strict
