#pragma once

#include "stream/stream_job.hpp"
#include "work/operation.hpp"

#include <optional>

namespace clferry::detail {

class Core;

/// A stream as a node in the graph of work. Once its prerequisites are met, it runs a `Pipeline`
/// on a callback thread.
class Stream final : public Operation {
 public:
  Stream(Core& core, StreamJob job, Prerequisites after);

  bool await(Clock::time_point deadline) override { return sleep_until_ended(deadline); }

 private:
  [[nodiscard]] Outcome advance(Mode mode) override;
  void release() noexcept override { job_.reset(); }
  [[nodiscard]] std::string describe() const override { return "the stream"; }

  void run() noexcept;

  Core& core_;
  std::optional<StreamJob> job_;
  bool handed_over_ = false;
};

}  // namespace clferry::detail
