#pragma once

// Direct3D 12's side of a handover: resource states, fences, and the copy if there is one.

#include "api/sharing/direct3d.hpp"
#include "api/sharing/graphics_resource.hpp"
#include "api/sharing/import.hpp"

#include <deque>
#include <vector>

namespace clferry::detail {

/// The caller's buffer or texture slice and its queue, once they have been checked.
struct D3d12Object {
  ComPtr<ID3D12Resource> resource;
  ComPtr<ID3D12CommandQueue> queue;
  ComPtr<ID3D12Device> device = {};
  ResourceShape shape = {};
  D3D12_RESOURCE_STATES state = D3D12_RESOURCE_STATE_COMMON;
  /// One for each plane.
  std::vector<UINT> subresources = {};
};

class D3d12Resource final : public QueuedResource {
 public:
  /// Unless `add_copy` follows, OpenCL uses the object's own memory.
  explicit D3d12Resource(D3d12Object object);
  ~D3d12Resource() override;

  /// OpenCL uses a new buffer, laid out by `copy_layout_of`, which the object is copied to and
  /// from. The buffer can be imported if `is_shared`, and else it is mapped.
  ID3D12Resource* add_copy(bool is_shared);
  [[nodiscard]] const std::vector<HostPlane>& mapped_planes() const { return mapped_; }

  [[nodiscard]] std::uint64_t native() const noexcept override;
  void retain_native() const noexcept override;
  void submit(Handover handover, const SyncPoint& sync) override;
  [[nodiscard]] std::vector<HostSurface> host_planes() const override;

 private:
  /// A command list may not be submitted again while it runs, so each handover in flight has one.
  struct Commands {
    ComPtr<ID3D12CommandAllocator> allocator = {};
    ComPtr<ID3D12GraphicsCommandList> list = {};
    std::uint64_t handover = 0;
  };

  [[nodiscard]] std::uint64_t signalled_by_queue() const override;
  void signal_from_host(std::uint64_t number) override;

  [[nodiscard]] Commands open_commands();
  void record(ID3D12GraphicsCommandList* list, Handover handover) const;
  void copy(ID3D12GraphicsCommandList* list, bool from_object) const;

  const D3d12Object object_;
  ComPtr<ID3D12Resource> copy_;
  std::vector<HostPlane> mapped_;
  ComPtr<ID3D12Fence> by_queue_;
  ComPtr<ID3D12Fence> by_host_;
  /// The oldest first.
  std::deque<Commands> submitted_;
};

}  // namespace clferry::detail
