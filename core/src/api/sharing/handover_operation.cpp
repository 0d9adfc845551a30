#include "api/sharing/handover_operation.hpp"

#include "api/copies.hpp"
#include "api/core.hpp"
#include "device/command.hpp"

#include <array>
#include <optional>

namespace clferry::detail {
namespace {

/// Runs a list of stages. Every stage runs even after a failure, and skips what it can then: the
/// graphics API must get its resource back whatever happens.
class HandoverOperation final : public Operation {
 public:
  HandoverOperation(Sharing& sharing, Handover handover, std::shared_ptr<Operation> previous,
                    Prerequisites after)
      : Operation(*sharing.core->scheduler, std::move(after), sharing.route),
        sharing_(sharing),
        handover_(handover),
        previous_(std::move(previous)) {
    if (!handover.is_acquire()) outlast_prerequisites();
  }

  [[nodiscard]] bool borrows() const noexcept override { return false; }

 private:
  using Self = HandoverOperation;
  /// Returns whether it is done; if not, it is run again later.
  using Stage = bool (Self::*)();

  [[nodiscard]] std::span<const Stage> stages() const {
    static constexpr std::array kAcquire = {
        &Self::await_previous, &Self::await_graphics, &Self::switch_import, &Self::await_import,
        &Self::start_copies,   &Self::await_copies,   &Self::end_graphics,  &Self::admit_users};
    static constexpr std::array kRelease = {
        &Self::await_previous, &Self::refuse_users, &Self::await_users,   &Self::await_graphics,
        &Self::start_copies,   &Self::await_copies, &Self::switch_import, &Self::await_import,
        &Self::end_graphics,   &Self::await_queue};
    return handover_.is_acquire() ? std::span<const Stage>(kAcquire) : kRelease;
  }

  [[nodiscard]] Outcome advance(Mode mode) override {
    if (mode != Mode::run) return Outcome::waiting;
    const std::size_t before = stage_;
    while (stage_ < stages().size() && run(stages()[stage_])) ++stage_;
    if (stage_ == stages().size()) return Outcome::ended;
    return stage_ != before ? Outcome::progressed : Outcome::waiting;
  }

  [[nodiscard]] bool run(Stage stage) noexcept {
    try {
      return (this->*stage)();
    } catch (...) {
      fail(std::current_exception());
      return true;
    }
  }

  bool await_previous() { return !previous_ || previous_->ended(); }
  bool await_graphics() { return failed() || sharing_.graphics->try_begin(handover_); }
  bool await_queue() { return cancel_requested() || sharing_.graphics->has_finished(handover_); }
  bool await_users() { return !sharing_.ownership->is_in_use(); }

  bool admit_users() {
    sharing_.ownership->set_held(!failed());
    return true;
  }

  bool refuse_users() {
    if (!sharing_.ownership->is_held())
      reject("{} gave nothing back: its acquire failed", describe());
    sharing_.ownership->set_held(false);
    return true;
  }

  bool switch_import() {
    Import* const import = sharing_.import.get();
    const bool acquires = handover_.is_acquire();
    if (import == nullptr || sharing_.import_is_acquired == acquires || (acquires && failed()))
      return true;
    cl_command_queue queue = sharing_.core->queues[QueueRole::small];
    command_ = Command::issue(queue, name(), [&](cl_event* last) {
      return acquires ? import->acquire(queue, last) : import->release(queue, last);
    });
    sharing_.import_is_acquired = acquires;
    command_->flush();
    return true;
  }

  bool await_import() {
    if (!command_) return true;
    if (!command_->poll()) return false;
    command_->check_status();
    return true;
  }

  [[nodiscard]] CopyRequest copy_of(std::size_t plane) const {
    const Core& core = *sharing_.core;
    const DeviceSurface& own = sharing_.copy[plane];
    const Extent extent = sharing_.planes[plane].extent();
    if (sharing_.import) {
      const DeviceSurface& imported = sharing_.import->planes[plane];
      return handover_.is_acquire() ? checked_device_copy(core, name(), own, imported, extent)
                                    : checked_device_copy(core, name(), imported, own, extent);
    }
    const HostSurface host = sharing_.graphics->host_planes()[plane];
    return handover_.is_acquire() ? checked_upload(core, name(), own, host, extent)
                                  : checked_download(core, name(), host, own, extent);
  }

  bool start_copies() {
    if (failed() || !handover_.carries_contents()) return true;
    copies_.reserve(sharing_.copy.size());
    for (std::size_t plane = 0; plane < sharing_.copy.size(); ++plane) {
      copies_.push_back(sharing_.core->copier.prepare(copy_of(plane), {}));
      scheduler().submit(copies_.back(), Mode::run);
    }
    return true;
  }

  bool await_copies() {
    std::erase_if(copies_, [this](const std::shared_ptr<Operation>& copy) {
      if (!copy->ended()) return false;
      if (const std::exception_ptr error = copy->take_error()) fail(error);
      return true;
    });
    return copies_.empty();
  }

  bool end_graphics() {
    sharing_.graphics->end(handover_, !failed());
    return true;
  }

  void release() noexcept override {
    previous_.reset();
    command_.reset();
  }

  [[nodiscard]] std::string_view name() const noexcept {
    return handover_.is_acquire() ? "the acquire of a shared resource"
                                  : "the release of a shared resource";
  }
  [[nodiscard]] std::string describe() const override { return std::string(name()); }
  [[nodiscard]] std::string_view awaited() const noexcept override {
    return "the graphics queue or the previous handover; unless that is expected, look for a "
           "semaphore or a fence that is never signalled";
  }

  Sharing& sharing_;
  const Handover handover_;
  std::shared_ptr<Operation> previous_;
  std::size_t stage_ = 0;
  std::optional<Command> command_;
  Operations copies_;
};

}  // namespace

std::shared_ptr<Operation> make_handover(Sharing& sharing, Handover handover,
                                         std::shared_ptr<Operation> previous, Prerequisites after) {
  return std::make_shared<HandoverOperation>(sharing, handover, std::move(previous),
                                             std::move(after));
}

}  // namespace clferry::detail
