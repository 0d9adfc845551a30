#pragma once

#include "api/event_state.hpp"
#include "plan/copy_plan.hpp"

#include <memory>

namespace clferry::detail {

/// Copies that succeeded within their call differ only in their route. So their `Event`s share
/// these states, which are a part of the core, and allocate nothing.
class DoneEvents {
 public:
  explicit DoneEvents(Core& core)
      : pinned_(borrowed(core), nullptr, choose_route({.bytes = 1, .host_is_pinned = true})),
        small_(borrowed(core), nullptr, choose_route({.bytes = 1})),
        lone_(borrowed(core), nullptr,
              choose_route({.bytes = tuning::kLoneUploadBytes, .is_lone = true})) {}

  [[nodiscard]] EventState& of(const CopyFacts& facts) noexcept {
    if (facts.host_is_pinned) return pinned_;
    return facts.is_lone ? lone_ : small_;
  }

 private:
  [[nodiscard]] static std::shared_ptr<Core> borrowed(Core& core) {
    return {std::shared_ptr<void>(), &core};
  }

  EventState pinned_;
  EventState small_;
  EventState lone_;
};

}  // namespace clferry::detail
