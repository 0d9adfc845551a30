// Reads, writes, copies, fills and migrations of buffers.

#include <algorithm>
#include <bit>
#include <span>

#include "hooks.hpp"
#include "models.hpp"
#include "scheduler.hpp"
#include "transfer.hpp"

namespace clferry::strict {
namespace {

using std::size_t;

constexpr size_t kLargestPatternBytes = 128;

Extent rect_extent(const size_t* region) {
  require(region != nullptr && region[0] != 0 && region[1] != 0 && region[2] != 0,
          CL_INVALID_VALUE);
  return {region[0], region[1], region[2]};
}

// One side of a rect call, as the program describes it.
struct Rect {
  const size_t* origin;
  size_t row_pitch_bytes;
  size_t slice_pitch_bytes;

  Region pitches(const Extent& extent) const {
    const size_t row = row_pitch_bytes != 0 ? row_pitch_bytes : extent.row_bytes;
    const size_t slice = slice_pitch_bytes != 0 ? slice_pitch_bytes : row * extent.rows;
    require(origin != nullptr && row >= extent.row_bytes && slice / row >= extent.rows &&
                slice % row == 0,
            CL_INVALID_VALUE);
    return {nullptr, row, slice};
  }

  Side in_buffer(cl_mem buffer, const Extent& extent) const {
    Region region = pitches(extent);
    const size_t offset_bytes = region.offset_of({origin[0], origin[1], origin[2]});
    Side side = buffer_range(buffer, offset_bytes, region.span_bytes(extent));
    region.start = side.region.start;
    return {side.memory, region};
  }

  Side in_host(const void* pointer, const Extent& extent) const {
    require(pointer != nullptr, CL_INVALID_VALUE);
    Region region = pitches(extent);
    region.start = packed(pointer, extent).start;
    return {nullptr, region.at({origin[0], origin[1], origin[2]})};
  }
};

cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                   size_t bytes, void* pointer, cl_uint wait_count, const cl_event* wait_list,
                   cl_event* event) {
  return enqueue_transfer({queue, wait_count, wait_list, event, blocking}, CL_COMMAND_READ_BUFFER,
                          {nullptr, packed(pointer, {bytes})}, buffer_range(buffer, offset, bytes),
                          {bytes});
}

cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                    size_t bytes, const void* pointer, cl_uint wait_count,
                    const cl_event* wait_list, cl_event* event) {
  return enqueue_transfer({queue, wait_count, wait_list, event, blocking}, CL_COMMAND_WRITE_BUFFER,
                          buffer_range(buffer, offset, bytes), {nullptr, packed(pointer, {bytes})},
                          {bytes});
}

cl_int copy_buffer(cl_command_queue queue, cl_mem source, cl_mem destination, size_t source_offset,
                   size_t destination_offset, size_t bytes, cl_uint wait_count,
                   const cl_event* wait_list, cl_event* event) {
  return enqueue_transfer({queue, wait_count, wait_list, event}, CL_COMMAND_COPY_BUFFER,
                          buffer_range(destination, destination_offset, bytes),
                          buffer_range(source, source_offset, bytes), {bytes});
}

template <cl_command_type Type, class Pointer>
cl_int read_or_write_rect(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                          const size_t* buffer_origin, const size_t* host_origin,
                          const size_t* region, size_t buffer_row_pitch, size_t buffer_slice_pitch,
                          size_t host_row_pitch, size_t host_slice_pitch, Pointer pointer,
                          cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  const Extent extent = rect_extent(region);
  const Side device =
      Rect{buffer_origin, buffer_row_pitch, buffer_slice_pitch}.in_buffer(buffer, extent);
  const Side host = Rect{host_origin, host_row_pitch, host_slice_pitch}.in_host(pointer, extent);
  const bool reads = Type == CL_COMMAND_READ_BUFFER_RECT;
  return enqueue_transfer({queue, wait_count, wait_list, event, blocking}, Type,
                          reads ? host : device, reads ? device : host, extent);
}

cl_int copy_rect(cl_command_queue queue, cl_mem source, cl_mem destination,
                 const size_t* source_origin, const size_t* destination_origin,
                 const size_t* region, size_t source_row_pitch, size_t source_slice_pitch,
                 size_t destination_row_pitch, size_t destination_slice_pitch, cl_uint wait_count,
                 const cl_event* wait_list, cl_event* event) {
  const Extent extent = rect_extent(region);
  const Side from =
      Rect{source_origin, source_row_pitch, source_slice_pitch}.in_buffer(source, extent);
  const Side to =
      Rect{destination_origin, destination_row_pitch, destination_slice_pitch}.in_buffer(
          destination, extent);
  require(source != destination || from.region.row_pitch_bytes == to.region.row_pitch_bytes ||
              from.region.slice_pitch_bytes == to.region.slice_pitch_bytes,
          CL_INVALID_VALUE);
  return enqueue_transfer({queue, wait_count, wait_list, event}, CL_COMMAND_COPY_BUFFER_RECT, to,
                          from, extent);
}

cl_int fill_buffer(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t pattern_bytes,
                   size_t offset, size_t bytes, cl_uint wait_count, const cl_event* wait_list,
                   cl_event* event) {
  const Side target = buffer_range(buffer, offset, bytes);
  require(pattern != nullptr && std::has_single_bit(pattern_bytes) &&
              pattern_bytes <= kLargestPatternBytes && offset % pattern_bytes == 0 &&
              bytes % pattern_bytes == 0,
          CL_INVALID_VALUE);
  refuse_huge(bytes);
  std::array<std::byte, kLargestPatternBytes> kept{};
  std::memcpy(kept.data(), pattern, pattern_bytes);
  const auto fill = [kept, pattern_bytes, bytes, start = target.region.start] {
    std::memcpy(start, kept.data(), pattern_bytes);
    for (size_t done = pattern_bytes; done < bytes; done *= 2) {
      std::memcpy(start + done, start, std::min(done, bytes - done));
    }
    return CL_COMPLETE;
  };
  scheduler().enqueue(
      {queue, wait_count, wait_list, event},
      {.type = CL_COMMAND_FILL_BUFFER,
       .uses = {{target.memory, Access::write}},
       .run = fill,
       .corrupt = [region = target.region, bytes] { poison_box(region, {bytes}); }});
  return CL_SUCCESS;
}

cl_int migrate(cl_command_queue queue, cl_uint count, const cl_mem* handles,
               cl_mem_migration_flags flags, cl_uint wait_count, const cl_event* wait_list,
               cl_event* event) {
  constexpr cl_mem_migration_flags kKnown =
      CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
  require(count != 0 && handles != nullptr && (flags & ~kKnown) == 0, CL_INVALID_VALUE);
  if (traits().migration_keeps_list) {
    driver().report(Rule::unsafe_migration, "this driver would go on reading the array of objects");
  }
  const bool discards = (flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) != 0;
  Work work{.type = CL_COMMAND_MIGRATE_MEM_OBJECTS};
  for (cl_mem handle : std::span(handles, count)) {
    work.uses.push_back({lookup<Memory>(handle), discards ? Access::write : Access::none});
  }
  if (discards) {
    work.run = [uses = work.uses] {
      for (const Use& use : uses) poison_box(use.memory->device, use.memory->extent);
      return CL_COMPLETE;
    };
  }
  scheduler().enqueue({queue, wait_count, wait_list, event}, std::move(work));
  return CL_SUCCESS;
}

}  // namespace

void hook_buffer_commands(cl_icd_dispatch& table) {
  STRICT_HOOK(clEnqueueReadBuffer, read_buffer);
  STRICT_HOOK(clEnqueueWriteBuffer, write_buffer);
  STRICT_HOOK(clEnqueueCopyBuffer, copy_buffer);
  STRICT_HOOK(clEnqueueReadBufferRect, (read_or_write_rect<CL_COMMAND_READ_BUFFER_RECT, void*>));
  STRICT_HOOK(clEnqueueWriteBufferRect,
              (read_or_write_rect<CL_COMMAND_WRITE_BUFFER_RECT, const void*>));
  STRICT_HOOK(clEnqueueCopyBufferRect, copy_rect);
  STRICT_HOOK(clEnqueueFillBuffer, fill_buffer);
  STRICT_HOOK(clEnqueueMigrateMemObjects, migrate);
}

}  // namespace clferry::strict
