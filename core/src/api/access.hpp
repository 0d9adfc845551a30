#pragma once

// What is behind the public handles.

#include <clferry/engine.hpp>

#include "memory/driver_memory.hpp"
#include "memory/pinned_pool.hpp"
#include "memory/storage.hpp"
#include "stream/port.hpp"
#include "work/operation.hpp"

#include <memory>
#include <string_view>

namespace clferry::detail {

// Each holds its core first, so that the core goes last.

struct BufferState {
  std::shared_ptr<Core> core;
  std::shared_ptr<Storage> storage;
};

struct ImageState {
  std::shared_ptr<Core> core;
  std::shared_ptr<Storage> storage;
  ImageShape shape;
  std::size_t pixel_bytes = 0;
};

struct ProgramState {
  cl::Program program;
};

struct KernelState {
  cl::Kernel kernel;
};

struct PinnedState {
  std::shared_ptr<Core> core;
  PinnedLease lease = {};
  std::span<std::byte> bytes = {};
};

/// The one friend of the public types.
struct Access {
  template <class Handle>
  static auto& state(Handle& handle) {
    return handle.state_;
  }

  template <class Handle, class State>
  static Handle make(State state) {
    Handle handle;
    handle.state_ = std::move(state);
    return handle;
  }

  /// Throws for a moved-from engine, in a forked child, and late in exit.
  static const std::shared_ptr<Core>& core(const Engine& engine);

  static Engine make_engine(std::shared_ptr<Core> core) { return Engine(std::move(core)); }

  static Buffer make_buffer(std::shared_ptr<BufferState> state, std::size_t bytes) {
    auto buffer = make<Buffer>(std::move(state));
    buffer.size_ = bytes;
    return buffer;
  }

  static std::size_t offset(const BufferView& view) { return view.offset_; }

  /// Of a `Chunk` or a `FrameStep`.
  template <class Step>
  static auto& record(Step& step) {
    return step.record_;
  }

  static Port port(StreamInput& input) {
    return {.element_bytes = input.element_bytes_,
            .range = {const_cast<std::byte*>(input.bytes_.data()), input.bytes_.size()},
            .fill = std::move(input.fill_)};
  }

  static Port port(StreamOutput& output) {
    return {.is_output = true,
            .element_bytes = output.element_bytes_,
            .range = output.bytes_,
            .drain = std::move(output.drain_)};
  }
};

/// Throws, beginning with `call`, unless the engine's `own` context is the object's `owner`.
void require_same_context(cl_context own, cl_context owner, std::string_view call,
                          std::string_view what);

}  // namespace clferry::detail
