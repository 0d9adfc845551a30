#pragma once

#include "copy/planned_copy.hpp"
#include "copy/transfer.hpp"

#include <functional>
#include <optional>
#include <utility>

namespace clferry::detail {

/// One launch of a `HelperKernel`, which is accounted for as a copy within the device.
class HelperLaunch final : public Operation {
 public:
  /// Enqueues the kernel. It is kept until the kernel has ended, and so is whatever it holds.
  using Issue = std::function<Command(cl_command_queue)>;

  /// `name` has static storage.
  HelperLaunch(const TransferResources& resources, std::string_view name, std::size_t bytes,
               Issue issue, Prerequisites after)
      : Operation(resources.scheduler, std::move(after), {}),
        resources_(resources),
        name_(name),
        bytes_(bytes),
        issue_(std::move(issue)) {}

 private:
  [[nodiscard]] Outcome advance(Mode /*mode*/) override {
    if (!command_) {
      if (failed()) return Outcome::ended;
      command_ = issue_(resources_.queues[QueueRole::device]);
      command_->flush();
    }
    if (!command_->poll()) return Outcome::waiting;
    if (failed()) return Outcome::ended;
    command_->check_status();
    resources_.meter.count(Path::on_device, bytes_);
    resources_.meter.record(*command_, Activity::Kind::device_copy, bytes_);
    return Outcome::ended;
  }

  void release() noexcept override {
    command_.reset();
    issue_ = nullptr;
  }

  [[nodiscard]] std::string describe() const override { return std::string(name_); }
  [[nodiscard]] Clock::duration spin() const noexcept override {
    return resources_.tuning.dma_spin;
  }

  const TransferResources& resources_;
  std::string_view name_;
  std::size_t bytes_;
  Issue issue_;
  std::optional<Command> command_;
};

}  // namespace clferry::detail
