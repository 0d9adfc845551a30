#pragma once

// CALimage and CALobject are pointers, but the libraries only look them up in the registry, so that
// a stale or invented one is an error and not a crash.

#include "entry_point.hpp"
#include "image_registry.hpp"

#include <cstdint>
#include <memory>
#include <tuple>
#include <type_traits>
#include <utility>

namespace clferry::cal {

template <class Handle>
inline constexpr registry::Kind kKindOf =
    std::is_same_v<Handle, CALimage> ? registry::Kind::image : registry::Kind::object;

/// `Handle` is `CALimage`, or `CALobject` for an image of one object.
template <class Handle>
[[nodiscard]] Handle new_image_handle(Image&& image) {
  return reinterpret_cast<Handle>(registry::add(kKindOf<Handle>, std::move(image)));
}

template <class Handle>
[[nodiscard]] std::shared_ptr<const Image> image_behind(Handle handle) {
  const char* const noun = kKindOf<Handle> == registry::Kind::image ? "image" : "object";
  require_pointer(handle, noun);
  const auto number = reinterpret_cast<std::uintptr_t>(handle);
  std::shared_ptr<const Image> image = registry::find(kKindOf<Handle>, number);
  if (!image)
    refuse(CAL_RESULT_BAD_HANDLE, "{:#x} is not a live {}: it was freed, or never was one", number,
           noun);
  return image;
}

template <class Handle>
void free_image_handle(Handle handle) {
  std::ignore = image_behind(handle);
  registry::remove(reinterpret_cast<std::uintptr_t>(handle));
}

}  // namespace clferry::cal
