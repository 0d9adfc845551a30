#pragma once

#include <clferry/clferry.hpp>

#include "../expectations.hpp"
#include "driver_faults.hpp"

#include <cstdint>
#include <cstring>
#include <optional>
#include <utility>
#include <vector>

/// For a test of an `EngineTest` that expects pinned memory. Where the device uses host memory in
/// place, plain pages count as pinned on every driver.
#define SKIP_WITHOUT_PINNED_MEMORY() \
  if (stages()) SKIP_ON_DRIVER(engine.device(), ::clferry::test::kRusticl, "has no pinned memory")

namespace clferry::test {

using Words = std::vector<std::uint32_t>;
using Bytes = std::vector<std::uint8_t>;

/// Values that depend on their position and on `seed`, so that any misplaced one shows.
template <class Container = Words>
Container pattern(std::size_t count, std::uint32_t seed = 1) {
  Container values(count);
  auto* const data = values.data();
  for (std::size_t i = 0; i < count; ++i) {
    seed = seed * 1664525U + 1013904223U;
    data[i] = static_cast<typename Container::value_type>(seed >> 9);
  }
  return values;
}

/// A user event that holds work back until it is opened, at the latest by the destructor.
class Gate {
 public:
  explicit Gate(const Engine& engine) : event_(clCreateUserEvent(engine.context(), nullptr)) {}
  Gate(const Gate&) = delete;
  ~Gate() {
    open();
    clReleaseEvent(event_);
  }

  void open(cl_int status = CL_COMPLETE) {
    if (!std::exchange(opened_, true)) clSetUserEventStatus(event_, status);
  }
  [[nodiscard]] cl_event event() const { return event_; }

 private:
  cl_event event_;
  bool opened_ = false;
};

/// A fresh engine for each test, in one context, so that each kernel is built once.
class EngineTest : public ::testing::Test {
 protected:
  static const Engine& shared() {
    static const Engine engine = Engine::open();
    return engine;
  }

  static Engine engine_with(const Options& options) {
    return Engine::attach(shared().context(), shared().device(), options);
  }

  /// out = 3 in + 1. A fixed work-group size spares PoCL a compilation for each size of chunk.
  static const Kernel& triple() {
    static const Kernel kernel = shared().build(R"(
      __attribute__((reqd_work_group_size(1, 1, 1)))
      kernel void triple(global const uint* in, global uint* out) {
        out[get_global_id(0)] = 3 * in[get_global_id(0)] + 1;
      })",
                                                "triple");
    return kernel;
  }

  static cl_int launch_triple(const Chunk& chunk) {
    return chunk.launch(triple(), chunk.inputs[0], chunk.outputs[0]);
  }

  static Words tripled(std::span<const std::uint32_t> in) {
    Words out(in.begin(), in.end());
    for (std::uint32_t& word : out) word = 3 * word + 1;
    return out;
  }

  template <class Container = Words>
  Container contents(const BufferView& view) const {
    Container values(view.size() / sizeof(typename Container::value_type));
    engine.download(values, view).wait();
    return values;
  }

  template <class Container>
  Buffer filled(const Container& values) const {
    Buffer buffer = engine.allocate(std::span(values).size_bytes());
    engine.upload(buffer, values).wait();
    return buffer;
  }

  [[nodiscard]] bool stages() const { return engine.info().route.path == Path::staged; }

  /// It always stages where it can, so that no test depends on how the paths' timings come out.
  Engine engine = engine_with({.path = shared().info().route.path == Path::staged
                                           ? std::optional(PathMode::staged)
                                           : std::nullopt,
                               .threads = 3});
};

}  // namespace clferry::test
