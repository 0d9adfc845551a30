#include "api/sharing/d3d11_resource.hpp"

#include "base/check.hpp"

namespace clferry::detail {
namespace {

class D3d11Resource : public GraphicsResource {
 public:
  explicit D3d11Resource(const D3d11Object& object) : object_(object) {
    object.device->GetImmediateContext(context_.GetAddressOf());
    if (const auto protection = interface_of<ID3D10Multithread>(object.device.Get()))
      protection->SetMultithreadProtected(TRUE);
  }

  [[nodiscard]] std::uint64_t native() const noexcept final {
    return handle_to_integer(object_.resource.Get());
  }
  void retain_native() const noexcept final { object_.resource->AddRef(); }

  void submit(Handover /*handover*/, const SyncPoint& sync) final {
    if (sync.object != 0)
      reject("Direct3D 11 takes no SyncPoint: its immediate context is the order");
  }
  [[nodiscard]] bool try_begin(Handover /*handover*/) override { return true; }
  [[nodiscard]] std::vector<HostSurface> host_planes() const override { return {}; }
  void end(Handover /*handover*/, bool /*succeeded*/) override {}

 protected:
  const D3d11Object object_;
  ComPtr<ID3D11DeviceContext> context_;
};

/// An acquire maps one staging resource, and a release another. So neither waits for the copy of
/// the other, and the driver can choose memory that suits each direction.
class StagedD3d11Resource final : public D3d11Resource {
 public:
  StagedD3d11Resource(const D3d11Object& object, SharedAccess access) : D3d11Resource(object) {
    if (access != SharedAccess::overwrite) for_acquire_ = staging_for(D3D11_CPU_ACCESS_READ);
    if (access != SharedAccess::read) for_release_ = staging_for(D3D11_CPU_ACCESS_WRITE);
  }

  [[nodiscard]] bool try_begin(Handover handover) override {
    if (!handover.carries_contents()) return true;
    const Staging& staging = staging_of(handover);
    if (handover.is_acquire() && begun_ != handover.number && staging.is_a_copy) {
      context_->CopySubresourceRegion(staging.resource.Get(), 0, 0, 0, 0, object_.resource.Get(),
                                      object_.subresource, nullptr);
    }
    if (std::exchange(begun_, handover.number) != handover.number) context_->Flush();
    D3D11_MAPPED_SUBRESOURCE mapped = {};
    const HRESULT result = context_->Map(staging.resource.Get(), staging.subresource,
                                         handover.is_acquire() ? D3D11_MAP_READ : D3D11_MAP_WRITE,
                                         D3D11_MAP_FLAG_DO_NOT_WAIT, &mapped);
    if (result == DXGI_ERROR_WAS_STILL_DRAWING) return false;
    check_hresult(result, "mapping a staging resource");
    mapped_ = mapped;
    return true;
  }

  [[nodiscard]] std::vector<HostSurface> host_planes() const override {
    // A plane follows the last row of the one before. Some drivers' DepthPitch leaves it out.
    std::vector<HostSurface> planes;
    auto* first_row = static_cast<std::byte*>(mapped_.pData);
    for (const ResourcePlane& plane : planes_of(object_.shape)) {
      const std::size_t pitch = std::holds_alternative<std::size_t>(object_.shape)
                                    ? plane.extent().row_bytes
                                    : mapped_.RowPitch;
      planes.push_back({first_row, static_cast<std::ptrdiff_t>(pitch)});
      first_row += pitch * plane.image.height_pixels;
    }
    return planes;
  }

  void end(Handover handover, bool succeeded) override {
    if (std::exchange(mapped_, {}).pData == nullptr) return;
    const Staging& staging = staging_of(handover);
    context_->Unmap(staging.resource.Get(), staging.subresource);
    if (!handover.is_acquire() && succeeded && staging.is_a_copy) {
      context_->CopySubresourceRegion(object_.resource.Get(), object_.subresource, 0, 0, 0,
                                      staging.resource.Get(), 0, nullptr);
    }
  }

 private:
  struct Staging {
    ComPtr<ID3D11Resource> resource = {};
    UINT subresource = 0;
    /// False where the caller's own resource can be mapped.
    bool is_a_copy = true;
  };

  [[nodiscard]] const Staging& staging_of(Handover handover) const {
    return handover.is_acquire() ? for_acquire_ : for_release_;
  }

  [[nodiscard]] Staging staging_for(D3D11_CPU_ACCESS_FLAG access) const {
    constexpr std::string_view kWhat = "creating a staging resource";
    const auto cpu_access = static_cast<UINT>(access);
    if (object_.usage == D3D11_USAGE_STAGING && (object_.cpu_access & cpu_access) != 0)
      return {object_.resource, object_.subresource, /*is_a_copy=*/false};
    if (const auto* const bytes = std::get_if<std::size_t>(&object_.shape)) {
      const D3D11_BUFFER_DESC wanted = {
          static_cast<UINT>(*bytes), D3D11_USAGE_STAGING, 0, cpu_access, 0, 0};
      ComPtr<ID3D11Buffer> buffer;
      check_hresult(object_.device->CreateBuffer(&wanted, nullptr, buffer.GetAddressOf()), kWhat);
      return {buffer.Get()};
    }
    D3D11_TEXTURE2D_DESC own = {};
    interface_of<ID3D11Texture2D>(object_.resource.Get())->GetDesc(&own);
    const D3D11_TEXTURE2D_DESC wanted = {
        own.Width,      own.Height,          1, 1,          own.Format,
        own.SampleDesc, D3D11_USAGE_STAGING, 0, cpu_access, 0};
    ComPtr<ID3D11Texture2D> texture;
    check_hresult(object_.device->CreateTexture2D(&wanted, nullptr, texture.GetAddressOf()), kWhat);
    return {texture.Get()};
  }

  Staging for_acquire_;
  Staging for_release_;
  /// The number of the last handover that `try_begin` has seen.
  std::uint64_t begun_ = 0;
  D3D11_MAPPED_SUBRESOURCE mapped_ = {};
};

}  // namespace

std::unique_ptr<GraphicsResource> imported_d3d11_resource(const D3d11Object& object) {
  return std::make_unique<D3d11Resource>(object);
}

std::unique_ptr<GraphicsResource> staged_d3d11_resource(const D3d11Object& object,
                                                        SharedAccess access) {
  return std::make_unique<StagedD3d11Resource>(object, access);
}

}  // namespace clferry::detail
