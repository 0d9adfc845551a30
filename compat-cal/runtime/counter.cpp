#include "counter.hpp"

#include "entry_point.hpp"

#include <algorithm>
#include <utility>

namespace clferry::cal {

Counter::Counter(CALuint type) : type_(type) {
  if (type > CAL_COUNTER_INPUT_CACHE_HIT_RATE) {
    refuse(CAL_RESULT_INVALID_PARAMETER, "{} is not a counter type; pass CAL_COUNTER_IDLE", type);
  }
}

void Counter::begin() {
  if (state_ == State::running)
    refuse(CAL_RESULT_ALREADY, "the counter is running; call calCtxEndCounter first");
  *this = Counter(type_);
  state_ = State::running;
  begun_ = ended_ = Clock::now();
}

void Counter::end() {
  if (state_ != State::running)
    refuse(CAL_RESULT_ERROR, "the counter is not running; call calCtxBeginCounter first");
  state_ = State::ended;
  ended_ = std::max(ended_, Clock::now());
}

void Counter::add(OperationPtr kernel, std::shared_ptr<const KernelTiming> timing) {
  sum_ended_kernels();
  watched_.push_back({std::move(kernel), std::move(timing)});
}

std::vector<OperationPtr> Counter::pending() const {
  check_readable();
  std::vector<OperationPtr> kernels;
  for (const Watched& watched : watched_) kernels.push_back(watched.kernel);
  return kernels;
}

CALfloat Counter::result() {
  check_readable();
  sum_ended_kernels();
  if (lost_a_kernel_ || !watched_.empty()) {
    refuse(CAL_RESULT_ERROR,
           "a counted kernel failed, or the driver gave no timestamps for it; count again");
  }
  if (ended_ == begun_) return 1;
  const double busy_share = std::chrono::duration<double>(busy_) / (ended_ - begun_);
  return static_cast<CALfloat>(std::clamp(1 - busy_share, 0.0, 1.0));
}

void Counter::check_readable() const {
  if (type_ != CAL_COUNTER_IDLE) {
    refuse(CAL_RESULT_NOT_SUPPORTED,
           "OpenCL cannot measure the input cache's hit rate; use the device vendor's profiler");
  }
  if (state_ != State::ended) {
    refuse(CAL_RESULT_ERROR,
           "the counter has no result yet; call calCtxBeginCounter and calCtxEndCounter first");
  }
}

void Counter::sum_ended_kernels() {
  for (; !watched_.empty() && watched_.front().kernel->known_state() != Operation::State::pending;
       watched_.pop_front()) {
    const Watched& watched = watched_.front();
    const bool has_run = watched.kernel->known_state() == Operation::State::succeeded;
    const auto duration = has_run ? watched.timing->duration() : std::nullopt;
    const auto end = duration ? watched.timing->end() : std::nullopt;
    if (duration && end) {
      busy_ += *duration;
      ended_ = std::max(ended_, *end);
    } else {
      lost_a_kernel_ = true;
    }
  }
}

}  // namespace clferry::cal
