#include <clferry/buffer.hpp>

#include "api/access.hpp"
#include "api/core.hpp"

namespace clferry {

using detail::Access;
using detail::BufferState;
using detail::process::make_guarded;

class detail::MappingState {
 public:
  MappingState(const std::shared_ptr<BufferState>& buffer, MapAccess access, std::size_t offset,
               std::size_t bytes)
      : buffer_(buffer),
        claim_(Storage::claim(
            buffer->storage,
            access == MapAccess::read ? Storage::Use::read_mapping : Storage::Use::write_mapping,
            "map")),
        range_(buffer->core->queues[QueueRole::device], buffer->storage->native(),
               flags_for(access), offset, bytes, buffer->core->logger) {}

  [[nodiscard]] MappedRange& range() noexcept { return range_; }

 private:
  static cl_map_flags flags_for(MapAccess access) {
    if (access == MapAccess::overwrite) return CL_MAP_WRITE_INVALIDATE_REGION;
    return access == MapAccess::read ? CL_MAP_READ : CL_MAP_READ | CL_MAP_WRITE;
  }

  std::shared_ptr<BufferState> buffer_;
  Storage::Claim claim_;
  MappedRange range_;
};

Buffer Engine::allocate(std::size_t bytes, Placement placement) const {
  const auto& core = Access::core(*this);
  return Access::make_buffer(
      make_guarded<BufferState>(core, core->device_memory.allocate(bytes, placement)), bytes);
}

Buffer Engine::wrap(cl_mem buffer) const {
  using detail::query;
  constexpr std::string_view kWhat = "wrap: asking about the cl_mem";
  const auto& core = Access::core(*this);
  if (buffer == nullptr) detail::reject("wrap: the cl_mem is null");
  if (query<cl_mem_object_type>(clGetMemObjectInfo, buffer, CL_MEM_TYPE, kWhat) !=
      CL_MEM_OBJECT_BUFFER) {
    detail::reject("wrap: the cl_mem is not a buffer; images go to wrap_image");
  }
  detail::require_same_context(core->context(),
                               query<cl_context>(clGetMemObjectInfo, buffer, CL_MEM_CONTEXT, kWhat),
                               "wrap", "the cl_mem");
  const auto flags = query<cl_mem_flags>(clGetMemObjectInfo, buffer, CL_MEM_FLAGS, kWhat);
  Placement placement = Placement::device;
  if ((flags & core->device.quirks.mappable_flags) != 0) placement = Placement::device_mappable;
  if ((flags & (CL_MEM_ALLOC_HOST_PTR | CL_MEM_USE_HOST_PTR)) != 0) placement = Placement::host;

  const auto bytes = query<std::size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE, kWhat);
  auto storage = std::make_shared<detail::Storage>(
      detail::retained<cl::Memory>(clRetainMemObject, buffer, "wrap: retaining the cl_mem"),
      placement, bytes, flags);
  if (auto* const parent =
          query<cl_mem>(clGetMemObjectInfo, buffer, CL_MEM_ASSOCIATED_MEMOBJECT, kWhat)) {
    storage->set_root(parent, query<std::size_t>(clGetMemObjectInfo, buffer, CL_MEM_OFFSET, kWhat));
  }
  return Access::make_buffer(make_guarded<BufferState>(core, std::move(storage)), bytes);
}

cl_mem Buffer::native() const noexcept {
  const auto& state = Access::state(*this);
  return state ? state->storage->native() : nullptr;
}

Placement Buffer::placement() const noexcept {
  const auto& state = Access::state(*this);
  return state ? state->storage->placement() : Placement::device;
}

BufferView BufferView::slice(std::size_t offset_bytes, std::size_t bytes) const {
  if (offset_bytes > size() || bytes > size() - offset_bytes) {
    detail::reject("slice: {} bytes at offset {} do not fit in {} bytes", bytes, offset_bytes,
                   size());
  }
  BufferView part = *this;
  part.offset_ += offset_bytes;
  part.size_ = bytes;
  return part;
}

Mapping BufferView::map(MapAccess access) const {
  detail::process::require_driver();
  if (size() == 0) return {};
  return Access::make<Mapping>(
      std::make_unique<detail::MappingState>(state_, access, offset_, size_));
}

Mapping::Mapping() noexcept = default;
Mapping::Mapping(Mapping&&) noexcept = default;

Mapping& Mapping::operator=(Mapping&& other) noexcept {
  Mapping previous(std::move(other));
  state_.swap(previous.state_);
  return *this;
}

Mapping::~Mapping() { detail::process::GuardedDelete{}(state_.release()); }

std::span<std::byte> Mapping::bytes() const noexcept {
  return state_ ? state_->range().bytes() : std::span<std::byte>();
}

void Mapping::unmap() {
  if (!state_) return;
  detail::process::require_driver();
  const std::unique_ptr<detail::MappingState> ending = std::move(state_);
  ending->range().unmap();
}

}  // namespace clferry
