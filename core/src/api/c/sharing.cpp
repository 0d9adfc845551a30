// The C interface to resources that are shared with a graphics API.

#include "api/c/sharing.hpp"

namespace clferry::c {

SharingOptions sharing_options_of(const clferry_sharing_options* options) {
  if (options == nullptr) return {};
  const clferry_sharing_options given = read_struct(options, "options");
  SharingOptions own = {.access = enumerator<SharedAccess>(
                            given.access, 0, CLFERRY_SHARED_ACCESS_OVERWRITE, "access"),
                        .require_zero_copy = given.require_zero_copy != 0};
  if (given.storage != nullptr)
    own.storage =
        enumerator<FrameStorage>(*given.storage, 0, CLFERRY_FRAME_STORAGE_IMAGES, "storage");
  return own;
}

}  // namespace clferry::c

using namespace clferry::c;

clferry_status CLFERRY_CALL clferry_shared_resource_get_buffer(
    const clferry_shared_resource* resource, clferry_buffer** buffer) {
  return create(__func__, buffer, [&] { return value_of(resource, "resource").buffer(); });
}

clferry_status CLFERRY_CALL
clferry_shared_resource_get_image(const clferry_shared_resource* resource, clferry_image** image) {
  return create(__func__, image, [&] { return value_of(resource, "resource").image(); });
}

clferry_status CLFERRY_CALL
clferry_shared_resource_get_frame(const clferry_shared_resource* resource, clferry_frame** frame) {
  return create(__func__, frame, [&] { return value_of(resource, "resource").frame(); });
}

clferry_status CLFERRY_CALL clferry_shared_resource_get_route(
    const clferry_shared_resource* resource, clferry_path* path, const char** reason) {
  return entry_point(__func__, [&] {
    const clferry::Route route = value_of(resource, "resource").route();
    required(path, "path") = static_cast<clferry_path>(route.path);
    required(reason, "reason") = literal(route.reason);
  });
}

clferry_status CLFERRY_CALL
clferry_shared_resource_get_native(const clferry_shared_resource* resource, uint64_t* native) {
  return get(__func__, native, [&] { return value_of(resource, "resource").native<uint64_t>(); });
}

clferry_status CLFERRY_CALL clferry_acquire_shared(const clferry_shared_resource* resource,
                                                   uint64_t wait, uint64_t wait_value,
                                                   size_t after_count, clferry_event* const* after,
                                                   clferry_event** event) {
  return start(__func__, after_count, after, event, [&](const clferry::WaitList& list) {
    return value_of(resource, "resource").acquire({wait, wait_value}, list);
  });
}

clferry_status CLFERRY_CALL clferry_release_shared(const clferry_shared_resource* resource,
                                                   uint64_t signal, uint64_t signal_value,
                                                   size_t after_count, clferry_event* const* after,
                                                   clferry_event** event) {
  return start(__func__, after_count, after, event, [&](const clferry::WaitList& list) {
    return value_of(resource, "resource").release({signal, signal_value}, list);
  });
}

clferry_status CLFERRY_CALL clferry_shared_resource_detach(const clferry_shared_resource* resource,
                                                           uint64_t* native) {
  return get(__func__, native, [&] { return value_of(resource, "resource").detach<uint64_t>(); });
}

clferry_status CLFERRY_CALL clferry_shared_resource_release(clferry_shared_resource* resource) {
  return release(__func__, resource);
}
