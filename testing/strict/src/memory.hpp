#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "object.hpp"
#include "region.hpp"

namespace clferry::strict {

inline constexpr cl_mem_flags kPersistentAmd = cl_mem_flags{1} << 6;
inline constexpr cl_mem_flags kKernelAccess =
    CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
inline constexpr cl_mem_flags kHostAccess =
    CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
inline constexpr cl_mem_flags kHostPointerUse =
    CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

enum class Access { none, read, write };

struct Memory;

/// One map call, from its enqueue until its unmap has run or its object is gone.
struct Mapping {
  const Memory* owner = nullptr;
  Region host;
  Region device;
  Extent extent;
  Access access = Access::read;
  /// What `host` points into; null under CL_MEM_USE_HOST_PTR.
  Block shadow;
  bool in_force = false;
  bool failed = false;
  bool unmap_enqueued = false;
  bool ended = false;
};

/// The bytes behind a memory object and the sub-buffers and images made from it. They are the
/// layer's own memory, which PoCL uses in place, so that only kernels need PoCL.
class Storage {
 public:
  /// `host` is the program's memory, under CL_MEM_USE_HOST_PTR and CL_MEM_COPY_HOST_PTR.
  Storage(cl_mem_flags flags, const Extent& extent, const Region& host, bool host_located);
  ~Storage();
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;

  /// Counts the bytes against the limits, once. False if they do not fit.
  bool commit();
  bool committed() const { return committed_; }
  std::byte* start() const { return start_; }
  bool in_place() const { return !block_; }

  void add_mapping(const std::shared_ptr<Mapping>& mapping);
  void end_mapping(Mapping& mapping);
  const std::vector<std::shared_ptr<Mapping>>& mappings() const { return mappings_; }

  /// Whether the program's memory under CL_MEM_USE_HOST_PTR is out of date.
  bool newer_than_host = false;

 private:
  Block block_;
  std::byte* start_ = nullptr;
  const std::byte* host_pointer_ = nullptr;
  std::size_t device_bytes_ = 0;
  std::size_t pinned_bytes_ = 0;
  bool committed_ = false;
  std::vector<std::shared_ptr<Mapping>> mappings_;
};

/// A buffer, a sub-buffer or an image.
struct Memory : ObjectOf<cl_mem, CL_INVALID_MEM_OBJECT> {
  using ObjectOf::ObjectOf;
  ~Memory() override;

  /// Refuses the call unless the flags let the host make this access.
  void require_host_access(Access access) const;
  /// Whether a mapping in force makes this access by the device undefined.
  bool mapped_against(Access access) const;

  std::shared_ptr<Context> context;
  std::shared_ptr<Memory> parent;
  std::shared_ptr<Storage> storage;
  cl_mem_flags flags = 0;
  cl_mem_object_type type = CL_MEM_OBJECT_BUFFER;
  Extent extent;
  std::size_t element_bytes = 1;
  Region device;
  /// Starts at null except under CL_MEM_USE_HOST_PTR.
  Region host;
  std::vector<std::function<void()>> destructor_callbacks;
};

/// What a new buffer or image is to be.
struct MemoryRequest {
  cl_context context = nullptr;
  cl_mem_flags flags = 0;
  Extent extent;
  Region host;
  /// CL_MEM_LOCATION_HOST_NV.
  bool host_located = false;
};

/// Makes the real object, with these flags, over this host pointer.
using RealMaker = std::function<cl_mem(cl_mem_flags, void*, cl_int*)>;

std::shared_ptr<Memory> make_memory(const MemoryRequest& request, const RealMaker& make_real);
/// A sub-buffer or an image over part of `parent`, whose flags fill the gaps in `flags`.
std::shared_ptr<Memory> make_view(const std::shared_ptr<Memory>& parent, cl_mem_flags flags,
                                  std::size_t offset_bytes, const Extent& extent,
                                  const RealMaker& make_real);

/// Both refuse the call if the object is of the other kind.
std::shared_ptr<Memory> lookup_buffer(cl_mem handle);
std::shared_ptr<Memory> lookup_image(cl_mem handle);

/// The mapping that holds this host address, or null.
std::shared_ptr<Mapping> mapping_at(const std::byte* address);

/// Lowers the peaks of device and pinned memory to what is in use.
void reset_memory_peaks();

}  // namespace clferry::strict
