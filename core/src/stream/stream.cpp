#include "stream/stream.hpp"

#include "plan/copy_plan.hpp"
#include "stream/pipeline.hpp"

namespace clferry::detail {

Stream::Stream(const StreamResources& resources, StreamJob job, Prerequisites after)
    : Operation(resources.compute.scheduler, std::move(after), resources.device.info.route),
      resources_(resources),
      job_(std::move(job)) {}

Operation::Outcome Stream::advance(Mode /*mode*/) {
  if (std::exchange(handed_over_, true)) return Outcome::ended;
  // Even after a failure: dropping the callbacks runs the caller's destructors, which may wait.
  resources_.compute.callback_threads.run(
      [self = std::static_pointer_cast<Stream>(shared_from_this())] {
        self->run();
        self->end();
      });
  return Outcome::away;
}

void Stream::open_ports() {
  for (const Port& port : job_->ports) {
    if (port.file && !port.is_output && job_->waits) port.file->reopen(port.file_offset);
    if (port.file) port.file->open();
    if (port.written_elements != nullptr) *port.written_elements = 0;
  }
}

void Stream::run() noexcept {
  const CallbackScope scope(*this);
  try {
    if (!failed()) open_ports();
    if (job_->plan.length() == 0) {
      set_route(kNothingToCopy);
    } else if (!failed()) {
      Pipeline pipeline(resources_, *job_, *this);
      if (!pipeline.run()) fail_if_cancelled();
      set_route(pipeline.route());
    }
  } catch (...) {
    fail(std::current_exception());
  }
  job_.reset();
  if (scheduler().logger().admits(LogLevel::debug)) {
    scheduler().logger().write(
        LogLevel::debug,
        fmt::format("the stream: {} path ({})", to_string(route().path), route().reason));
  }
}

}  // namespace clferry::detail
