#pragma once

// What is behind the handles of the C interface, and the shapes that its functions share.

#include <clferry/clferry.h>
#include <clferry/engine.hpp>
#include <clferry/frame_pipeline.hpp>

#include "api/c/arguments.hpp"
#include "api/c/entry_point.hpp"

#include <memory>
#include <utility>
#include <vector>

struct clferry_device_list {
  std::vector<clferry::DeviceInfo> value;
};
struct clferry_engine {
  clferry::Engine value;
};
struct clferry_event {
  clferry::WaitList::Entry value;
  std::shared_ptr<void> wrapped = {};  ///< Keeps a `cl_event` alive.
};
struct clferry_buffer {
  clferry::Buffer value;
};
struct clferry_mapping {
  clferry::Mapping value;
};
struct clferry_image {
  clferry::Image value;
};
struct clferry_pinned_memory {
  clferry::ConstPinnedMemory value;
};
struct clferry_program {
  clferry::Program value;
};
struct clferry_kernel {
  clferry::Kernel value;
};
struct clferry_frame {
  clferry::Frame value;
};
struct clferry_frame_pipeline {
  clferry::FramePipeline value;
  clferry::FrameShape input;
  clferry::FrameShape output;
};

namespace clferry::c {

/// The C++ object behind a handle.
template <class Handle>
[[nodiscard]] auto& value_of(Handle* handle, std::string_view name) {
  return required(handle, name).value;
}

[[nodiscard]] inline const Engine& engine_of(const clferry_engine* engine) {
  return value_of(engine, "engine");
}

[[nodiscard]] inline BufferView view_of(const clferry_buffer* buffer, std::size_t offset_bytes,
                                        std::size_t bytes, std::string_view name) {
  return value_of(buffer, name).slice(offset_bytes, bytes);
}

/// A function that stores what `compute` returns in `*result`, which is zero after a failure.
template <class Result, class Compute>
[[nodiscard]] clferry_status get(std::string_view function, Result* result, Compute&& compute) {
  return entry_point(function, [&] {
    if (result == nullptr) reject("the pointer for the result is null");
    *result = {};
    *result = compute();
  });
}

/// A function that makes a handle to what `make` returns.
template <class Handle, class Make>
[[nodiscard]] clferry_status create(std::string_view function, Handle** handle, Make&& make) {
  return get(function, handle, [&] { return new Handle{make()}; });
}

template <class Handle>
[[nodiscard]] clferry_status release(std::string_view function, Handle* handle) {
  return entry_point(function, [&] { delete handle; });
}

[[nodiscard]] WaitList wait_list(std::size_t after_count, clferry_event* const* after);

/// A function that ends in `after_count, after, event`. `begin` takes the wait list.
template <class Begin>
[[nodiscard]] clferry_status start(std::string_view function, std::size_t after_count,
                                   clferry_event* const* after, clferry_event** event,
                                   Begin&& begin) {
  // `event` may point into `after`, so it is written last.
  clferry_event* started = nullptr;
  const clferry_status status = entry_point(function, [&] {
    Event work = begin(wait_list(after_count, after));
    if (event == nullptr) return work.wait();
    started = new clferry_event{std::move(work)};
  });
  if (event != nullptr) *event = started;
  return status;
}

[[nodiscard]] Options options_of(const clferry_options* pointer);
[[nodiscard]] ConstHostSurface surface_of(const clferry_const_host_surface& surface);
[[nodiscard]] HostSurface surface_of(const clferry_host_surface& surface);

}  // namespace clferry::c
