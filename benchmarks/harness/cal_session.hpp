#pragma once

// CAL with ownership, for the cases that measure it.

#include <clferry/device_info.hpp>

#include <cal.h>

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>

namespace clferry::bench {

class CalSession;

/// Rows of 16-byte elements with no padding between them. Sizes are powers of two.
class CalResource {
 public:
  CalResource(std::shared_ptr<CalSession> session, CALresource resource, std::size_t bytes);
  CalResource(CalResource&&) = default;
  ~CalResource();

  [[nodiscard]] CALmem mem() const { return mem_; }

  /// Maps the resource around the call.
  void visit(const std::function<void(std::span<std::byte>)>& visitor) const;

 private:
  std::shared_ptr<CalSession> session_;
  CALresource resource_;
  CALmem mem_ = 0;
  std::size_t bytes_;
};

/// CAL from calInit to calShutdown, with one context. Every failure throws.
class CalSession : public std::enable_shared_from_this<CalSession> {
 public:
  /// On a device of the same name as `device`. There is one session at a time.
  [[nodiscard]] static std::shared_ptr<CalSession> open(const DeviceInfo& device);
  ~CalSession();

  [[nodiscard]] CALcontext context() const { return context_; }

  [[nodiscard]] CalResource local(std::size_t bytes);
  [[nodiscard]] CalResource remote(std::size_t bytes);
  [[nodiscard]] CalResource create(std::span<std::byte> memory);

  /// Compiles and loads IL, binds its names, and gives its entry.
  [[nodiscard]] CALfunc load(const char* source,
                             const std::map<std::string, const CalResource*>& bindings) const;

  [[nodiscard]] CALevent copy(const CalResource& source, const CalResource& destination) const;
  [[nodiscard]] CALevent launch(CALprogramGrid grid) const;

  /// Waits as CAL programs do.
  void spin_on(CALevent event) const;

  /// Waits for the upload that an unmap of a local resource starts, so that no sample includes it.
  void wait_for_upload(const CalResource& local) const;

 private:
  CALdevice device_ = 0;
  CALcontext context_ = 0;
};

}  // namespace clferry::bench
