// Map and unmap. A map gives a new shadow, which reaches the device only when its unmap runs.

#include <algorithm>

#include "hooks.hpp"
#include "models.hpp"
#include "scheduler.hpp"
#include "transfer.hpp"

namespace clferry::strict {
namespace {

using std::size_t;

// Rows of a mapped image are this much apart, for programs that ignore the returned pitch.
constexpr size_t kRowPaddingBytes = 64;

Access access_for_map(const Memory& memory, cl_map_flags flags) {
  constexpr cl_map_flags kKeeping = CL_MAP_READ | CL_MAP_WRITE;
  require(flags == CL_MAP_WRITE_INVALIDATE_REGION || (flags & ~kKeeping) == 0, CL_INVALID_VALUE);
  if ((flags & CL_MAP_READ) != 0) memory.require_host_access(Access::read);
  if (flags == CL_MAP_READ) return Access::read;
  memory.require_host_access(Access::write);
  return Access::write;
}

std::shared_ptr<Mapping> new_mapping(const Memory& memory, const Origin& origin,
                                     const Extent& extent, Access access) {
  auto mapping = std::make_shared<Mapping>();
  mapping->owner = &memory;
  mapping->device = memory.device.at(origin);
  mapping->extent = extent;
  mapping->access = access;
  for (const auto& other : memory.storage->mappings()) {
    if (other->unmap_enqueued || other->failed) continue;
    require((access == Access::read && other->access == Access::read) ||
                !boxes_overlap(mapping->device, extent, other->device, other->extent),
            CL_INVALID_OPERATION);
  }
  if (memory.host.start != nullptr) {
    mapping->host = memory.host.at(origin);
    return mapping;
  }
  Extent padded = extent;
  if (memory.type != CL_MEM_OBJECT_BUFFER) padded.row_bytes += kRowPaddingBytes;
  mapping->shadow = allocate_block(padded.bytes());
  mapping->host = packed(mapping->shadow.get(), padded);
  return mapping;
}

Region enqueue_map(const Enqueue& call, cl_command_type type, const std::shared_ptr<Memory>& memory,
                   cl_map_flags flags, const Origin& origin, const Extent& extent) {
  const auto mapping = new_mapping(*memory, origin, extent, access_for_map(*memory, flags));
  const bool discards = flags == CL_MAP_WRITE_INVALIDATE_REGION;
  Storage& storage = *memory->storage;

  Work work{.type = type, .uses = {{memory, Access::none}}};
  // The program's own memory is written only when it must be, because it may be read-only.
  work.begin = [&storage, mapping, discards] {
    if (mapping->shadow) return !discards;
    return discards || storage.newer_than_host;
  };
  work.run = [mapping, discards] {
    if (discards) {
      poison_box(mapping->host, mapping->extent);
    } else {
      copy_box(mapping->host, mapping->device, mapping->extent);
    }
    return CL_COMPLETE;
  };
  work.end = [&storage, mapping, whole = !memory->parent && extent == memory->extent](bool done) {
    mapping->in_force = done;
    mapping->failed = !done;
    if (done && whole) storage.newer_than_host = false;
  };

  storage.add_mapping(mapping);
  try {
    scheduler().enqueue(call, std::move(work));
  } catch (const Refusal&) {
    storage.end_mapping(*mapping);
    throw;
  }
  return mapping->host;
}

void* map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                 size_t offset, size_t bytes, cl_uint wait_count, const cl_event* wait_list,
                 cl_event* event, cl_int* /*status*/) {
  return enqueue_map({queue, wait_count, wait_list, event, blocking}, CL_COMMAND_MAP_BUFFER,
                     buffer_range(buffer, offset, bytes).memory, flags, {offset}, {bytes})
      .start;
}

void* map_image(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags,
                const size_t* origin, const size_t* region, size_t* row_pitch, size_t* slice_pitch,
                cl_uint wait_count, const cl_event* wait_list, cl_event* event,
                cl_int* /*status*/) {
  const ImageBox box(image, origin, region);
  const cl_mem_object_type type = box.side.memory->type;
  const bool layered_rows = type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
  const bool has_slices = type == CL_MEM_OBJECT_IMAGE3D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
  require(row_pitch != nullptr && (slice_pitch != nullptr || !(layered_rows || has_slices)),
          CL_INVALID_VALUE);
  const Region host =
      enqueue_map({queue, wait_count, wait_list, event, blocking}, CL_COMMAND_MAP_IMAGE,
                  box.side.memory, flags, box.origin, box.extent);
  *row_pitch = host.row_pitch_bytes;
  if (slice_pitch != nullptr) *slice_pitch = has_slices ? host.slice_pitch_bytes : 0;
  if (layered_rows) *slice_pitch = host.row_pitch_bytes;
  return host.start;
}

cl_int unmap(cl_command_queue queue, cl_mem handle, void* pointer, cl_uint wait_count,
             const cl_event* wait_list, cl_event* event) {
  const auto memory = lookup<Memory>(handle);
  Storage& storage = *memory->storage;
  const auto found =
      std::find_if(storage.mappings().begin(), storage.mappings().end(), [&](const auto& one) {
        return one->owner == memory.get() && one->host.start == pointer && !one->unmap_enqueued;
      });
  require(found != storage.mappings().end(), CL_INVALID_VALUE);
  const auto& mapping = *found;
  require(!traits().is_rusticl || mapping->in_force || mapping->failed, CL_INVALID_VALUE);

  Work work{.type = CL_COMMAND_UNMAP_MEM_OBJECT, .uses = {{memory, Access::none}}};
  work.begin = [mapping] { return mapping->in_force && mapping->access == Access::write; };
  work.run = [mapping] {
    copy_box(mapping->device, mapping->host, mapping->extent);
    return CL_COMPLETE;
  };
  if (!storage.in_place())
    work.corrupt = [mapping] { poison_box(mapping->device, mapping->extent); };
  work.end = [&storage, mapping](bool /*succeeded*/) { storage.end_mapping(*mapping); };
  scheduler().enqueue({queue, wait_count, wait_list, event}, std::move(work));
  mapping->unmap_enqueued = true;
  return CL_SUCCESS;
}

}  // namespace

void hook_maps(cl_icd_dispatch& table) {
  STRICT_HOOK(clEnqueueMapBuffer, map_buffer);
  STRICT_HOOK(clEnqueueMapImage, map_image);
  STRICT_HOOK(clEnqueueUnmapMemObject, unmap);
}

}  // namespace clferry::strict
