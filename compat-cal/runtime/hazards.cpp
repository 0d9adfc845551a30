#include "hazards.hpp"

#include <utility>

namespace clferry::cal {
namespace {

bool is_pending(const StepPtr& step) { return step && step->known_state() == Step::State::pending; }

void add_pending(const std::vector<StepPtr>& steps, WaitList& after) {
  for (const StepPtr& step : steps) {
    if (is_pending(step)) after.add(step->event());
  }
}

}  // namespace

Hazards::~Hazards() {
  for (const StepPtr& step : earlier_) step->wait();
  for (const StepPtr& step : reads_) step->wait();
  if (last_write_) last_write_->wait();
}

void Hazards::order(Access access, WaitList& after) const {
  const Step::State written = last_write_ ? last_write_->known_state() : Step::State::succeeded;
  if (written == Step::State::failed && access == Access::overwrite) {
    add_pending(earlier_, after);
  } else if (written != Step::State::succeeded) {
    after.add(last_write_->event());
  }
  if (access != Access::read) add_pending(reads_, after);
}

void Hazards::record(Access access, StepPtr step) {
  if (reads_.size() + earlier_.size() >= forget_at_size_) forget_ended();
  if (access == Access::read) {
    reads_.push_back(std::move(step));
    return;
  }
  for (StepPtr& read : reads_) {
    if (is_pending(read)) earlier_.push_back(std::move(read));
  }
  reads_.clear();
  if (is_pending(last_write_)) earlier_.push_back(std::move(last_write_));
  last_write_ = std::move(step);
}

void Hazards::collect_pending(std::vector<StepPtr>& steps) const {
  for (const std::vector<StepPtr>* list : {&earlier_, &reads_}) {
    for (const StepPtr& step : *list) {
      if (is_pending(step)) steps.push_back(step);
    }
  }
  if (is_pending(last_write_)) steps.push_back(last_write_);
}

void Hazards::forget_ended() {
  const auto has_ended = [](const StepPtr& step) { return !is_pending(step); };
  std::erase_if(reads_, has_ended);
  std::erase_if(earlier_, has_ended);
  // Doubling keeps the cost of a step constant however many are in flight.
  forget_at_size_ = 2 * (reads_.size() + earlier_.size()) + 1;
}

}  // namespace clferry::cal
