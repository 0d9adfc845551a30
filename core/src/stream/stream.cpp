#include "stream/stream.hpp"

#include "api/core.hpp"
#include "plan/copy_plan.hpp"
#include "stream/pipeline.hpp"

namespace clferry::detail {

Stream::Stream(Core& core, StreamJob job, Prerequisites after)
    : Operation(core.scheduler, std::move(after), core.device.info.route),
      core_(core),
      job_(std::move(job)) {}

Operation::Outcome Stream::advance(Mode /*mode*/) {
  if (std::exchange(handed_over_, true)) return Outcome::ended;
  // Even after a failure: dropping the callbacks runs the caller's destructors, which may wait.
  core_.callback_threads.run([self = std::static_pointer_cast<Stream>(shared_from_this())] {
    self->run();
    self->end();
  });
  return Outcome::away;
}

void Stream::run() noexcept {
  const CallbackScope scope(*this);
  try {
    if (job_->plan.total == 0) {
      set_route(choose_route({}));
    } else if (!failed()) {
      Pipeline pipeline(core_, *job_, *this);
      if (!pipeline.run()) fail_if_cancelled();
      set_route(pipeline.route());
    }
  } catch (...) {
    fail(std::current_exception());
  }
  job_.reset();
  if (core_.logger.admits(LogLevel::debug)) {
    core_.logger.write(LogLevel::debug, fmt::format("the stream: {} path ({})",
                                                    to_string(route().path), route().reason));
  }
}

}  // namespace clferry::detail
