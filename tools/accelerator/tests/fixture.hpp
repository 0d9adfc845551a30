#pragma once

// For tests that run under `clferry run --accelerate`. Each checks the counters, so that it cannot
// pass on the driver's own work.

#include "../counters.hpp"
#include "driver_faults.hpp"
#include "session.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <vector>

namespace clferry::accelerator::test {

using Bytes = std::vector<std::uint8_t>;

constexpr std::size_t kLarge = std::size_t{8} << 20;

inline bool is_all(const Bytes& bytes, std::uint8_t value) {
  return bytes == Bytes(bytes.size(), value);
}

inline cl_int wait(const Owned<cl_event>& event) {
  cl_event handle = event.get();
  return clWaitForEvents(1, &handle);
}

/// Set before the layer starts, so that what it takes over on NVIDIA does not depend on timing.
inline const bool kWaitsLong = setenv("CLFERRY_ACCELERATE_WAIT_MS", "2000", 1) == 0;

class Accelerated : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(std::getenv(Counters::kVariable), nullptr)
        << "run this under clferry run --accelerate";
    SKIP_ON_DRIVER(session_.device, clferry::test::kRusticl,
                   "has no pinned memory, so nothing is taken over");
  }

  /// The reads and writes with this decision since the test began.
  [[nodiscard]] std::uint64_t copies(Decision decision) const {
    return calls(Method::copy, decision);
  }

  [[nodiscard]] std::uint64_t calls(Method method, Decision decision) const {
    return all_calls().at({method, decision}) - before_.at({method, decision});
  }

  /// Enqueues a read or a write of all of `bytes`.
  template <class Enqueue>
  Owned<cl_event> copy(Enqueue enqueue, Bytes& bytes, cl_bool blocking, cl_event after = nullptr) {
    cl_event done = nullptr;
    check(enqueue(queue_.get(), buffer_.get(), blocking, 0, bytes.size(), bytes.data(),
                  after != nullptr ? 1 : 0, after != nullptr ? &after : nullptr, &done),
          "a copy");
    return Owned<cl_event>(done);
  }

  Owned<cl_event> fill(std::uint8_t value) {
    cl_event done = nullptr;
    check(clEnqueueFillBuffer(queue_.get(), buffer_.get(), &value, 1, 0, kLarge, 0, nullptr, &done),
          "clEnqueueFillBuffer");
    return Owned<cl_event>(done);
  }

  [[nodiscard]] bool buffer_is_all(std::uint8_t value) {
    Bytes bytes(kLarge, ~value);
    copy(clEnqueueReadBuffer, bytes, CL_TRUE);
    return is_all(bytes, value);
  }

  /// The status of a non-blocking read whose host pitch is below its width.
  [[nodiscard]] cl_int read_invalid_rectangle(cl_command_queue queue, cl_event after = nullptr) {
    static std::array<char, 1000> host;
    const std::array<std::size_t, 3> origin = {};
    const std::array<std::size_t, 3> region = {100, 10, 1};
    return clEnqueueReadBufferRect(queue, buffer_.get(), CL_FALSE, origin.data(), origin.data(),
                                   region.data(), 0, 0, region[0] - 1, 0, host.data(),
                                   after != nullptr ? 1 : 0, after != nullptr ? &after : nullptr,
                                   nullptr);
  }

  [[nodiscard]] bool is_nvidia() const {
    cl_uint vendor = 0;
    clGetDeviceInfo(session_.device, CL_DEVICE_VENDOR_ID, sizeof vendor, &vendor, nullptr);
    return vendor == 0x10DE;
  }

  Session session_;
  Owned<cl_command_queue> queue_ = session_.queue(CL_QUEUE_PROFILING_ENABLE);
  Owned<cl_mem> buffer_ = session_.buffer(kLarge);

 private:
  using Calls = std::map<std::pair<Method, Decision>, std::uint64_t>;

  static Calls all_calls() {
    Calls calls;
    for (std::size_t index = 0; index < kMethods * kDecisions; ++index) {
      const auto method = static_cast<Method>(index / kDecisions);
      const auto decision = static_cast<Decision>(index % kDecisions);
      calls[{method, decision}] = counters().at(method, decision, Direction::to_device).calls +
                                  counters().at(method, decision, Direction::to_host).calls;
    }
    return calls;
  }

  const Calls before_ = all_calls();
};

}  // namespace clferry::accelerator::test
