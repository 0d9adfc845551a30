#pragma once

#include "stream/resources.hpp"
#include "stream/stream_job.hpp"
#include "work/operation.hpp"

#include <optional>

namespace clferry::detail {

/// A stream as a node in the graph of work. Once its prerequisites are met, it runs a `Pipeline`
/// on a callback thread.
class Stream final : public Operation {
 public:
  Stream(const StreamResources& resources, StreamJob job, Prerequisites after);

  bool await(Clock::time_point deadline) override { return sleep_until_ended(deadline); }

 private:
  [[nodiscard]] Outcome advance(Mode mode) override;
  void release() noexcept override { job_.reset(); }
  [[nodiscard]] std::string describe() const override { return "the stream"; }

  /// Even an empty stream creates its files, and says that it has written nothing.
  void open_ports();
  void run() noexcept;

  const StreamResources& resources_;
  std::optional<StreamJob> job_;
  bool handed_over_ = false;
};

}  // namespace clferry::detail
