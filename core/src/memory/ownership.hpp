#pragma once

#include "base/opencl.hpp"

#include <atomic>
#include <memory>
#include <string_view>
#include <vector>

namespace clferry::detail {

/// Whether OpenCL may use some memory objects that it shares with a graphics API. The process keeps
/// a registry of them, since a kernel's argument may be a bare `cl_mem`.
class Ownership {
 public:
  /// Registers `objects`, which are retained so that no later object gets one of their addresses.
  [[nodiscard]] static std::shared_ptr<Ownership> create(std::vector<cl::Memory> objects);
  Ownership(const Ownership&) = delete;
  ~Ownership();

  /// Null for an object that is not shared. `object` is only compared, so it may be any value.
  [[nodiscard]] static std::shared_ptr<Ownership> of(cl_mem object);

  /// From the call that acquires to the call that releases.
  void set_requested(bool requested) noexcept { requested_ = requested; }
  [[nodiscard]] bool is_requested() const noexcept { return requested_; }

  /// From the end of the acquire to the start of the release.
  void set_held(bool held) noexcept { held_ = held; }
  [[nodiscard]] bool is_held() const noexcept { return held_; }

  /// For a call that only submits work. Throws, beginning with `call`, unless the objects are
  /// acquired or about to be.
  void require_requested(std::string_view call) const;

  /// For work that starts now. Throws, beginning with `call`, unless the objects are held. A
  /// release waits until the result is dropped.
  [[nodiscard]] static std::shared_ptr<const void> use(std::shared_ptr<Ownership> ownership,
                                                       std::string_view call);
  [[nodiscard]] bool is_in_use() const noexcept { return users_ > 0; }

 private:
  explicit Ownership(std::vector<cl::Memory> objects) : objects_(std::move(objects)) {}

  std::vector<cl::Memory> objects_;
  std::atomic<bool> requested_ = false;
  std::atomic<bool> held_ = false;
  std::atomic<int> users_ = 0;
};

}  // namespace clferry::detail
