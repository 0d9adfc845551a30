#include "memory.hpp"

#include <algorithm>
#include <bit>
#include <fstream>
#include <limits>
#include <map>

#include "callbacks.hpp"
#include "models.hpp"

namespace clferry::strict {
namespace {

constexpr std::size_t kCacheLineBytes = 64;

struct MemoryUse {
  std::size_t device_bytes = 0;
  std::size_t pinned_bytes = 0;
  /// The lengths of the host ranges under CL_MEM_USE_HOST_PTR, by their start.
  std::multimap<const std::byte*, std::size_t> host_ranges;
  std::multimap<const std::byte*, std::shared_ptr<Mapping>> mappings;
};

MemoryUse& memory_use() {
  static auto* const instance = new MemoryUse;
  return *instance;
}

void register_host_range(const std::byte* start, std::size_t bytes) {
  auto& host_ranges = memory_use().host_ranges;
  const auto after = host_ranges.lower_bound(start + bytes);
  if (after != host_ranges.begin() && std::prev(after)->first + std::prev(after)->second > start) {
    driver().report(Rule::overlapping_host_ranges,
                    std::string(current_call) + " used " + std::to_string(bytes) +
                        " bytes of host memory that overlap another live CL_MEM_USE_HOST_PTR "
                        "object");
  }
  host_ranges.emplace(start, bytes);
}

bool works_in_place(const Region& host, const Extent& extent) {
  return traits().zero_copy_when_aligned && extent.rows * extent.slices == 1 &&
         reinterpret_cast<std::uintptr_t>(host.start) % kPageBytes == 0 &&
         extent.row_bytes % kCacheLineBytes == 0;
}

bool is_read_only(const void* pointer) {
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  std::ifstream maps("/proc/self/maps");
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
  char dash = 0;
  for (std::string access; maps >> std::hex >> begin >> dash >> end >> access;) {
    if (begin <= address && address < end) return access[1] != 'w';
    maps.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  return false;
}

void require_valid_flags(cl_mem_flags flags, const void* host_pointer) {
  const cl_mem_flags known = kKernelAccess | kHostAccess | kHostPointerUse |
                             (traits().persistent_memory ? kPersistentAmd : 0);
  const cl_mem_flags placement = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | kPersistentAmd;
  const cl_mem_flags source = CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;
  require((flags & ~known) == 0, CL_INVALID_VALUE);
  for (const cl_mem_flags exclusive : {kKernelAccess, kHostAccess, placement, source}) {
    require(std::popcount(flags & exclusive) <= 1, CL_INVALID_VALUE);
  }
  require((host_pointer != nullptr) == ((flags & source) != 0), CL_INVALID_HOST_PTR);
  // Reading the process's maps is slow, so only a buffer that may well be read-only is checked.
  constexpr cl_mem_flags kReadOnlyInPlace = CL_MEM_USE_HOST_PTR | CL_MEM_READ_ONLY;
  if (traits().refuses_read_only_pages && (flags & kReadOnlyInPlace) == kReadOnlyInPlace &&
      (flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)) == 0) {
    require(!is_read_only(host_pointer), CL_OUT_OF_HOST_MEMORY);
  }
}

std::shared_ptr<Memory> adopt_real(const RealMaker& make_real, cl_mem_flags flags, void* start) {
  cl_int status = CL_SUCCESS;
  cl_mem made = make_real(flags, start, &status);
  require_success(status);
  return std::make_shared<Memory>(made);
}

bool descends_from(const Memory* memory, const Memory* ancestor) {
  while (memory != nullptr && memory != ancestor) memory = memory->parent.get();
  return memory != nullptr;
}

}  // namespace

Storage::Storage(cl_mem_flags flags, const Extent& extent, const Region& host, bool host_located) {
  const bool uses_host_pointer = (flags & CL_MEM_USE_HOST_PTR) != 0;
  if (uses_host_pointer && works_in_place(host, extent)) {
    start_ = host.start;
  } else {
    block_ = allocate_block(extent.bytes());
    start_ = block_.get();
    if (host.start != nullptr) copy_box(packed(start_, extent), host, extent);
  }

  Counters& counters = driver().counters;
  ++counters.allocations;
  if ((flags & kPersistentAmd) != 0 && !traits().is_rocm) ++counters.persistent_allocations;
  if (uses_host_pointer) {
    host_pointer_ = host.start;
    register_host_range(host.start, host.span_bytes(extent));
    (in_place() ? counters.zero_copy_bytes : counters.hidden_copy_bytes) += extent.bytes();
  }

  const bool allocates_host = (flags & CL_MEM_ALLOC_HOST_PTR) != 0 && !host_located;
  const bool pinned = uses_host_pointer || allocates_host || host_located;
  if (pinned) pinned_bytes_ = extent.bytes();
  if (!pinned || (allocates_host && traits().nvidia_buffers)) device_bytes_ = extent.bytes();
}

Storage::~Storage() {
  if (host_pointer_ != nullptr)
    memory_use().host_ranges.erase(memory_use().host_ranges.find(host_pointer_));
  if (!committed_) return;
  memory_use().device_bytes -= device_bytes_;
  memory_use().pinned_bytes -= pinned_bytes_;
}

bool Storage::commit() {
  if (committed_) return true;
  const Settings& limits = driver().settings;
  MemoryUse& used = memory_use();
  if ((device_bytes_ != 0 && used.device_bytes + device_bytes_ > limits.device_bytes) ||
      (pinned_bytes_ != 0 && used.pinned_bytes + pinned_bytes_ > limits.pinned_bytes)) {
    return false;
  }
  used.device_bytes += device_bytes_;
  used.pinned_bytes += pinned_bytes_;
  Counters& counters = driver().counters;
  counters.peak_device_bytes = std::max(counters.peak_device_bytes, used.device_bytes);
  counters.peak_pinned_bytes = std::max(counters.peak_pinned_bytes, used.pinned_bytes);
  committed_ = true;
  return true;
}

void Storage::add_mapping(const std::shared_ptr<Mapping>& mapping) {
  mappings_.push_back(mapping);
  memory_use().mappings.emplace(mapping->host.start, mapping);
}

void Storage::end_mapping(Mapping& mapping) {
  if (mapping.ended) return;
  mapping.ended = true;
  auto entry = memory_use().mappings.lower_bound(mapping.host.start);
  while (entry->second.get() != &mapping) ++entry;
  memory_use().mappings.erase(entry);
  std::erase_if(mappings_, [](const auto& listed) { return listed->ended; });
}

Memory::~Memory() {
  driver().real->clReleaseMemObject(handle());
  for (const auto& mapping : std::vector(storage->mappings())) {
    if (mapping->owner == this) storage->end_mapping(*mapping);
  }
  if (destructor_callbacks.empty()) return;
  callbacks().post([registered = std::move(destructor_callbacks)] {
    std::for_each(registered.rbegin(), registered.rend(), [](const auto& call) { call(); });
  });
}

void Memory::require_host_access(Access access) const {
  const cl_mem_flags other_only =
      access == Access::read ? CL_MEM_HOST_WRITE_ONLY : CL_MEM_HOST_READ_ONLY;
  require((flags & (other_only | CL_MEM_HOST_NO_ACCESS)) == 0, CL_INVALID_OPERATION);
}

bool Memory::mapped_against(Access access) const {
  if (access == Access::none) return false;
  const auto& mappings = storage->mappings();
  return std::any_of(mappings.begin(), mappings.end(), [&](const auto& mapping) {
    return mapping->in_force && (access == Access::write || mapping->access == Access::write) &&
           (descends_from(this, mapping->owner) || descends_from(mapping->owner, this));
  });
}

std::shared_ptr<Memory> make_memory(const MemoryRequest& request, const RealMaker& make_real) {
  auto context = lookup<Context>(request.context);
  require_valid_flags(request.flags, request.host.start);
  auto storage =
      std::make_shared<Storage>(request.flags, request.extent, request.host, request.host_located);
  if (driver().settings.commit == Commit::at_creation) {
    require(storage->commit(), CL_MEM_OBJECT_ALLOCATION_FAILURE);
  }
  auto memory = adopt_real(make_real, (request.flags & kKernelAccess) | CL_MEM_USE_HOST_PTR,
                           storage->start());
  memory->context = std::move(context);
  memory->flags = request.flags;
  memory->extent = request.extent;
  memory->device = packed(storage->start(), request.extent);
  if ((request.flags & CL_MEM_USE_HOST_PTR) != 0) memory->host = request.host;
  memory->storage = std::move(storage);
  return memory;
}

std::shared_ptr<Memory> make_view(const std::shared_ptr<Memory>& parent, cl_mem_flags flags,
                                  std::size_t offset_bytes, const Extent& extent,
                                  const RealMaker& make_real) {
  require((flags & ~(kKernelAccess | kHostAccess)) == 0, CL_INVALID_VALUE);
  auto view = adopt_real(make_real, flags & kKernelAccess, nullptr);
  view->context = parent->context;
  view->parent = parent;
  view->storage = parent->storage;
  view->flags = flags;
  for (const cl_mem_flags group : {kKernelAccess, kHostAccess, kHostPointerUse}) {
    if ((flags & group) == 0) view->flags |= parent->flags & group;
  }
  view->extent = extent;
  view->device = packed(parent->device.start + offset_bytes, extent);
  if (parent->host.start != nullptr) view->host = packed(parent->host.start + offset_bytes, extent);
  return view;
}

std::shared_ptr<Memory> lookup_buffer(cl_mem handle) {
  auto memory = lookup<Memory>(handle);
  require(memory->type == CL_MEM_OBJECT_BUFFER, CL_INVALID_MEM_OBJECT);
  return memory;
}

std::shared_ptr<Memory> lookup_image(cl_mem handle) {
  auto memory = lookup<Memory>(handle);
  require(memory->type != CL_MEM_OBJECT_BUFFER, CL_INVALID_MEM_OBJECT);
  return memory;
}

std::shared_ptr<Mapping> mapping_at(const std::byte* address) {
  const auto after = memory_use().mappings.upper_bound(address);
  if (after == memory_use().mappings.begin()) return nullptr;
  const auto& mapping = std::prev(after)->second;
  const bool inside = address < mapping->host.start + mapping->host.span_bytes(mapping->extent);
  return inside ? mapping : nullptr;
}

void reset_memory_peaks() {
  driver().counters.peak_device_bytes = memory_use().device_bytes;
  driver().counters.peak_pinned_bytes = memory_use().pinned_bytes;
}

}  // namespace clferry::strict
