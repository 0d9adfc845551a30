#include "compute/launch.hpp"

#include <deque>

namespace clferry::detail {

Launch::Launch(ComputeResources& resources, std::string_view name, Commands commands,
               Prerequisites after)
    : Operation(resources.scheduler, std::move(after),
                {Path::none, "the commands are the caller's"}),
      resources_(resources),
      name_(name),
      commands_(std::move(commands)),
      client_(std::in_place, resources.queues, static_cast<const Operation*>(this)) {}

void Launch::try_early_start() {
  const Prerequisites& after = prerequisites();
  if (after.operations.empty() || !after.foreign.empty() ||
      resources_.queues.computes_on_host_queue())
    return;
  for (const std::shared_ptr<Operation>& operation : after.operations) {
    if (operation->succeeded()) continue;
    auto* const launch = dynamic_cast<Launch*>(operation.get());
    if (launch == nullptr || &launch->resources_ != &resources_ || launch->ended()) return;
    if (!launch->on_shared_queue_) return launch->add_follower(shared_launch());
  }
  call(/*only_shared=*/true);
}

void Launch::add_follower(const std::shared_ptr<Launch>& follower) {
  const std::lock_guard lock(followers_mutex_);
  followers_.push_back(follower);
}

void Launch::start_followers() {
  std::deque<std::shared_ptr<Launch>> called = {shared_launch()};
  for (; !called.empty(); called.pop_front()) {
    std::unique_lock lock(called.front()->followers_mutex_);
    const auto followers = std::exchange(called.front()->followers_, {});
    lock.unlock();
    for (const std::weak_ptr<Launch>& weak : followers) {
      // One that is not parked yet misses its chance, and starts when this launch has ended.
      const std::shared_ptr<Launch> follower = weak.lock();
      if (!follower || !follower->take_if_parked()) continue;
      if (!follower->called_) follower->try_early_start();
      if (follower->on_shared_queue_) called.push_back(follower);
      follower->scheduler().resume(follower);
    }
  }
}

Operation::Outcome Launch::advance(Mode mode) {
  if (!called_) {
    // The caller may be holding the lock of the host's queue.
    if (mode == Mode::submit && !resources_.queues.computes_on_host_queue()) {
      call(/*only_shared=*/false);
    } else if (!std::exchange(handed_over_, true)) {
      // Even after a failure: dropping the callback runs the caller's destructors, which may wait.
      resources_.callback_threads.run([self = shared_launch()] {
        self->call(/*only_shared=*/false);
        self->scheduler().resume(self);
        if (self->on_shared_queue_) self->start_followers();
      });
      return Outcome::away;
    }
  }
  if (on_shared_queue_ && !flush_burst(mode)) return Outcome::waiting;
  if (!batch_.poll()) return Outcome::waiting;
  if (callback_error_) fail(callback_error_);
  if (batch_.error()) fail(batch_.error());
  return Outcome::ended;
}

bool Launch::flush_burst(Mode mode) {
  const Clock::time_point now = Clock::now();
  if (mode == Mode::poll) resources_.burst.prolong(now);
  yields_to_burst_ = mode == Mode::run && !scheduler().waiter_polls() &&
                     resources_.burst.is_arriving(now) && now - enqueued_ < tuning::kBurstDelay;
  if (yields_to_burst_) return false;
  if (!resources_.burst.flush(batch_.queue())) batch_.flush();
  return true;
}

void Launch::call(bool only_shared) noexcept {
  const CallbackScope scope(*this);
  try {
    if (!failed()) {
      const Queues::Lock compute(*client_);
      const bool shared = compute.queue() == resources_.queues.shared_compute_queue();
      if (only_shared && !shared) return;
      enqueue_on(compute.queue());
      const bool in_line = shared && !callback_error_ && !batch_.error();
      if (!in_line || !only_shared) batch_.flush();
      enqueued_ = Clock::now();
      if (in_line) resources_.burst.add(compute.queue(), enqueued_, /*needs_flush=*/only_shared);
      on_shared_queue_ = in_line;
    }
  } catch (...) {
    callback_error_ = std::current_exception();
  }
  commands_ = nullptr;
  called_ = true;
}

void Launch::enqueue_on(cl_command_queue queue) {
  bool knows_last = false;
  try {
    batch_.open(resources_.meter, queue, nullptr);
    // The callback of `Engine::launch` and `fill` is our own, and no part of the program's time.
    std::optional<Trace::CallbackTimer> timer;
    if (borrows_) timer.emplace(resources_.meter.trace(), TraceLabel{"compute", batch_.chunk()});
    knows_last = commands_(batch_);
  } catch (...) {
    callback_error_ = std::current_exception();
  }
  batch_.close(/*needs_marker=*/!knows_last);
}

void Launch::release() noexcept {
  commands_ = nullptr;
  batch_ = {};
  client_.reset();
}

}  // namespace clferry::detail
