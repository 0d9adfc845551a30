#include "work/operation_group.hpp"

#include "work/scheduler.hpp"

#include <algorithm>
#include <utility>

namespace clferry::detail {
namespace {

class FixedGroup final : public OperationGroup {
 public:
  FixedGroup(Scheduler& scheduler, std::string_view name, Operations parts, Prerequisites after)
      : OperationGroup(scheduler, std::move(after),
                       parts.empty() ? Route{} : parts.front()->route()),
        name_(name),
        borrows_(std::any_of(parts.begin(), parts.end(),
                             [](const auto& part) { return part->borrows(); })),
        weak_parts_(parts.begin(), parts.end()),
        parts_(std::move(parts)) {}

  [[nodiscard]] bool borrows() const noexcept override { return borrows_ && !ended(); }

 private:
  [[nodiscard]] bool start_parts(Mode mode) override {
    if (!std::exchange(adopted_, true)) adopt(parts_, mode);
    return false;
  }

  void release() noexcept override {
    if (!parts_.empty()) set_route(parts_.front()->route());
    parts_.clear();
  }

  [[nodiscard]] std::string describe() const override { return std::string(name_); }
  [[nodiscard]] std::span<const std::weak_ptr<Operation>> parts() const noexcept override {
    return weak_parts_;
  }

  std::string_view name_;
  bool borrows_;
  const std::vector<std::weak_ptr<Operation>> weak_parts_;
  Operations parts_;
  bool adopted_ = false;
};

}  // namespace

void OperationGroup::adopt(const Operations& parts, Mode mode) {
  running_.insert(running_.end(), parts.begin(), parts.end());
  ++changes_;
  for (const std::shared_ptr<Operation>& part : parts) {
    if (failed()) part->fail_before_start(failure());
    // Never `submit`, in which a launch would run or destroy its callback in this thread.
    scheduler().submit(part, mode == Mode::submit ? Mode::poll : mode);
  }
}

Operation::Outcome OperationGroup::advance(Mode mode) {
  const std::size_t changes_before = changes_;
  const bool more = start_parts(mode);
  changes_ += std::erase_if(running_, [this](const std::shared_ptr<Operation>& part) {
    if (!part->ended()) return false;
    if (const std::exception_ptr error = part->take_error()) fail(error);
    return true;
  });
  if (running_.empty() && (!more || failed())) return Outcome::ended;
  if (cancel_requested()) {
    for (const auto& part : running_) {
      if (!part->ended() && !part->cancel_requested()) part->cancel();
    }
  }
  return changes_ != changes_before ? Outcome::progressed : Outcome::waiting;
}

std::shared_ptr<Operation> make_group(Scheduler& scheduler, std::string_view name, Operations parts,
                                      Prerequisites after) {
  return std::make_shared<FixedGroup>(scheduler, name, std::move(parts), std::move(after));
}

}  // namespace clferry::detail
