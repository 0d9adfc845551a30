#include "copy/flip.hpp"

#include "api/core.hpp"

#include <optional>

namespace clferry::detail {
namespace {

class FlipKernelBuild final : public Operation {
 public:
  explicit FlipKernelBuild(Core& core) : Operation(core.scheduler, {}, {}), core_(core) {}

 private:
  [[nodiscard]] Outcome advance(Mode /*mode*/) override {
    if (failed() || core_.flip_kernel.state() != FlipKernel::State::unbuilt) return Outcome::ended;
    core_.callback_threads.run([this, self = shared_from_this()] {
      core_.flip_kernel.build();
      scheduler().resume(self);
    });
    return Outcome::away;
  }

  void release() noexcept override {}
  [[nodiscard]] std::string describe() const override { return "a bottom-up copy"; }

  Core& core_;
};

class Flip final : public Operation {
 public:
  Flip(Core& core, CopyRequest request, Prerequisites after)
      : Operation(core.scheduler, std::move(after), {}),
        core_(core),
        request_(std::move(request)) {}

 private:
  [[nodiscard]] Outcome advance(Mode /*mode*/) override {
    if (!command_) {
      if (failed()) return Outcome::ended;
      claims_ = claim_ends(request_);
      command_ = core_.flip_kernel.issue(core_.queues[QueueRole::device], request_.destination,
                                         request_.source, request_.extent);
      command_->flush();
    }
    if (!command_->poll()) return Outcome::waiting;
    if (failed()) return Outcome::ended;
    command_->check_status();
    core_.count(Path::on_device, volume(request_.extent));
    core_.record(*command_, Activity::Kind::device_copy, volume(request_.extent));
    return Outcome::ended;
  }

  void release() noexcept override {
    command_.reset();
    claims_ = {};
    request_.storage = {};
  }

  [[nodiscard]] std::string describe() const override { return "a bottom-up copy"; }

  Core& core_;
  CopyRequest request_;
  std::array<Storage::Claim, 2> claims_;
  std::optional<Command> command_;
};

}  // namespace

std::shared_ptr<Operation> build_flip_kernel(Core& core) {
  return std::make_shared<FlipKernelBuild>(core);
}

std::shared_ptr<Operation> flip(Core& core, CopyRequest request, Prerequisites after) {
  return std::make_shared<Flip>(core, std::move(request), std::move(after));
}

}  // namespace clferry::detail
