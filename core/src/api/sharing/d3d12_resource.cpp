#include "api/sharing/d3d12_resource.hpp"

namespace clferry::detail {
namespace {

void transition(ID3D12GraphicsCommandList* list, ID3D12Resource* resource, UINT subresource,
                D3D12_RESOURCE_STATES from, D3D12_RESOURCE_STATES to) {
  D3D12_RESOURCE_BARRIER barrier = {};
  barrier.Type = D3D12_RESOURCE_BARRIER_TYPE_TRANSITION;
  barrier.Transition = {resource, subresource, from, to};
  if (from != to) list->ResourceBarrier(1, &barrier);
}

}  // namespace

D3d12Resource::D3d12Resource(D3d12Object object) : object_(std::move(object)) {
  for (ComPtr<ID3D12Fence>* const fence : {std::addressof(by_queue_), std::addressof(by_host_)}) {
    check_hresult(
        object_.device->CreateFence(0, D3D12_FENCE_FLAG_NONE, IID_PPV_ARGS(fence->GetAddressOf())),
        "creating a fence");
  }
}

D3d12Resource::~D3d12Resource() {
  if (submitted_.empty() || signalled_by_queue() >= submitted_.back().handover) return;
  const HANDLE reached = CreateEventW(nullptr, FALSE, FALSE, nullptr);
  if (SUCCEEDED(by_queue_->SetEventOnCompletion(submitted_.back().handover, reached)))
    WaitForSingleObject(reached, INFINITE);
  CloseHandle(reached);
}

ID3D12Resource* D3d12Resource::add_copy(bool is_shared) {
  const FrameLayout layout = copy_layout_of(object_.shape);
  // A mapped buffer has the memory of a readback heap. As a custom heap it can be uploaded from
  // too, so a release that has failed writes back what the acquire read, and nothing is lost.
  D3D12_HEAP_PROPERTIES heap = {};
  heap.Type = is_shared ? D3D12_HEAP_TYPE_DEFAULT : D3D12_HEAP_TYPE_CUSTOM;
  if (!is_shared) {
    heap.CPUPageProperty = D3D12_CPU_PAGE_PROPERTY_WRITE_BACK;
    heap.MemoryPoolPreference = D3D12_MEMORY_POOL_L0;
  }
  const D3D12_RESOURCE_DESC buffer = {D3D12_RESOURCE_DIMENSION_BUFFER,
                                      0,
                                      layout.bytes,
                                      1,
                                      1,
                                      1,
                                      DXGI_FORMAT_UNKNOWN,
                                      {1, 0},
                                      D3D12_TEXTURE_LAYOUT_ROW_MAJOR,
                                      D3D12_RESOURCE_FLAG_NONE};
  check_hresult(object_.device->CreateCommittedResource(
                    &heap, is_shared ? D3D12_HEAP_FLAG_SHARED : D3D12_HEAP_FLAG_NONE, &buffer,
                    D3D12_RESOURCE_STATE_COMMON, nullptr, IID_PPV_ARGS(copy_.GetAddressOf())),
                "allocating the copy of the resource");
  if (!is_shared) {
    void* start = nullptr;
    check_hresult(copy_->Map(0, nullptr, &start), "mapping the copy of the resource");
    mapped_ = host_planes_at(start, layout.planes);
  }
  return copy_.Get();
}

std::uint64_t D3d12Resource::native() const noexcept {
  return handle_to_integer(object_.resource.Get());
}

void D3d12Resource::retain_native() const noexcept { object_.resource->AddRef(); }

D3d12Resource::Commands D3d12Resource::open_commands() {
  constexpr std::string_view kWhat = "opening a command list";
  Commands commands;
  // The newest stays, since the destructor waits for it.
  if (submitted_.size() > 1 && submitted_.front().handover <= signalled_by_queue()) {
    commands = std::move(submitted_.front());
    submitted_.pop_front();
    check_hresult(commands.allocator->Reset(), kWhat);
    check_hresult(commands.list->Reset(commands.allocator.Get(), nullptr), kWhat);
    return commands;
  }
  const D3D12_COMMAND_LIST_TYPE type = object_.queue->GetDesc().Type;
  check_hresult(
      object_.device->CreateCommandAllocator(type, IID_PPV_ARGS(commands.allocator.GetAddressOf())),
      kWhat);
  check_hresult(object_.device->CreateCommandList(0, type, commands.allocator.Get(), nullptr,
                                                  IID_PPV_ARGS(commands.list.GetAddressOf())),
                kWhat);
  return commands;
}

void D3d12Resource::copy(ID3D12GraphicsCommandList* list, bool from_object) const {
  const FrameLayout layout = copy_layout_of(object_.shape);
  ID3D12Resource* const own = object_.resource.Get();
  if (std::holds_alternative<std::size_t>(object_.shape)) {
    return list->CopyBufferRegion(from_object ? copy_.Get() : own, 0,
                                  from_object ? own : copy_.Get(), 0, layout.bytes);
  }
  const D3D12_RESOURCE_DESC made = own->GetDesc();
  for (std::size_t plane = 0; plane < layout.planes.size(); ++plane) {
    D3D12_TEXTURE_COPY_LOCATION texture = {own, D3D12_TEXTURE_COPY_TYPE_SUBRESOURCE_INDEX, {}};
    texture.SubresourceIndex = object_.subresources[plane];
    D3D12_TEXTURE_COPY_LOCATION buffer = {
        copy_.Get(), D3D12_TEXTURE_COPY_TYPE_PLACED_FOOTPRINT, {}};
    object_.device->GetCopyableFootprints(&made, texture.SubresourceIndex, 1, 0,
                                          &buffer.PlacedFootprint, nullptr, nullptr, nullptr);
    buffer.PlacedFootprint.Offset = layout.planes[plane].offset;
    buffer.PlacedFootprint.Footprint.RowPitch = static_cast<UINT>(layout.planes[plane].row_pitch);
    list->CopyTextureRegion(from_object ? &buffer : &texture, 0, 0, 0,
                            from_object ? &texture : &buffer, nullptr);
  }
}

void D3d12Resource::record(ID3D12GraphicsCommandList* list, Handover handover) const {
  const bool acquires = handover.is_acquire();
  const auto change_object = [&](D3D12_RESOURCE_STATES from, D3D12_RESOURCE_STATES to) {
    for (const UINT each : object_.subresources)
      transition(list, object_.resource.Get(), each, from, to);
  };
  // Another API finds a resource in the common state.
  constexpr auto kCommon = D3D12_RESOURCE_STATE_COMMON;
  if (!copy_)
    return acquires ? change_object(object_.state, kCommon) : change_object(kCommon, object_.state);
  if (!handover.carries_contents()) return;
  const auto of_object =
      acquires ? D3D12_RESOURCE_STATE_COPY_SOURCE : D3D12_RESOURCE_STATE_COPY_DEST;
  const auto of_copy = acquires ? D3D12_RESOURCE_STATE_COPY_DEST : D3D12_RESOURCE_STATE_COPY_SOURCE;
  change_object(object_.state, of_object);
  transition(list, copy_.Get(), 0, kCommon, of_copy);
  copy(list, /*from_object=*/acquires);
  transition(list, copy_.Get(), 0, of_copy, kCommon);
  change_object(of_object, object_.state);
}

void D3d12Resource::submit(Handover handover, const SyncPoint& sync) {
  constexpr std::string_view kWhat = "submitting to the Direct3D queue";
  Commands commands = open_commands();
  record(commands.list.Get(), handover);
  check_hresult(commands.list->Close(), "recording a command list");

  ID3D12CommandQueue* const queue = object_.queue.Get();
  auto* const callers = integer_to_handle<ID3D12Fence*>(sync.object);
  if (!handover.is_acquire()) {
    check_hresult(queue->Wait(by_host_.Get(), handover.number), kWhat);
  } else if (callers != nullptr) {
    check_hresult(queue->Wait(callers, sync.value), kWhat);
  }
  ID3D12CommandList* const list = commands.list.Get();
  queue->ExecuteCommandLists(1, &list);
  check_hresult(queue->Signal(by_queue_.Get(), handover.number), kWhat);
  if (!handover.is_acquire() && callers != nullptr)
    check_hresult(queue->Signal(callers, sync.value), kWhat);
  commands.handover = handover.number;
  submitted_.push_back(std::move(commands));
}

std::vector<HostSurface> D3d12Resource::host_planes() const { return surfaces_of(mapped_); }

// The fences of a removed device have the largest value, so no wait for one hangs.
std::uint64_t D3d12Resource::signalled_by_queue() const { return by_queue_->GetCompletedValue(); }

void D3d12Resource::signal_from_host(std::uint64_t number) {
  check_hresult(by_host_->Signal(number), "signalling a fence");
}

}  // namespace clferry::detail
