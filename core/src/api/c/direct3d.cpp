// The C interface to sharing with Direct3D.

#include <clferry/d3d11.hpp>
#include <clferry/d3d12.hpp>

#include "api/c/sharing.hpp"

using namespace clferry::c;

clferry_status CLFERRY_CALL clferry_d3d11_open_engine(void* device, const clferry_options* options,
                                                      clferry_engine** engine) {
  return create(__func__, engine, [&] {
    return clferry::d3d11::open_engine(static_cast<ID3D11Device*>(device), options_of(options));
  });
}

clferry_status CLFERRY_CALL clferry_d3d11_share(const clferry_engine* engine, void* resource,
                                                uint32_t array_slice,
                                                const clferry_sharing_options* options,
                                                clferry_shared_resource** shared) {
  return create(__func__, shared, [&] {
    return clferry::d3d11::share(engine_of(engine),
                                 {static_cast<ID3D11Resource*>(resource), array_slice},
                                 sharing_options_of(options));
  });
}

clferry_status CLFERRY_CALL clferry_d3d12_open_engine(void* device, const clferry_options* options,
                                                      clferry_engine** engine) {
  return create(__func__, engine, [&] {
    return clferry::d3d12::open_engine(static_cast<ID3D12Device*>(device), options_of(options));
  });
}

clferry_status CLFERRY_CALL clferry_d3d12_share(const clferry_engine* engine, void* queue,
                                                void* resource, uint32_t array_slice,
                                                uint32_t state,
                                                const clferry_sharing_options* options,
                                                clferry_shared_resource** shared) {
  return create(__func__, shared, [&] {
    return clferry::d3d12::share(engine_of(engine), static_cast<ID3D12CommandQueue*>(queue),
                                 {static_cast<ID3D12Resource*>(resource), array_slice, state},
                                 sharing_options_of(options));
  });
}
