#pragma once

#include "work/operation.hpp"

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace clferry::detail {

/// Work that is made of other operations, its parts. Unlike a wait list, which gives up at the
/// first failure, it ends only when no part can touch the caller's memory any more. It fails as
/// its first part to fail did, and cancelling it cancels them all.
class OperationGroup : public Operation {
 protected:
  using Operation::Operation;

  /// Starts whatever parts are due, and returns whether more will follow. Also runs after a
  /// failure.
  [[nodiscard]] virtual bool start_parts(Mode mode) = 0;

  /// Submits parts, each of which may wait for those before it.
  void adopt(const Operations& parts, Mode mode);

 private:
  [[nodiscard]] Outcome advance(Mode mode) final;

  Operations running_;
  std::size_t changes_ = 0;
};

/// An `OperationGroup` whose parts are known beforehand. They start once `after` has ended, and end
/// even if it fails, so other work may wait for them. `name` has static storage.
[[nodiscard]] std::shared_ptr<Operation> make_group(Scheduler& scheduler, std::string_view name,
                                                    Operations parts, Prerequisites after = {});

}  // namespace clferry::detail
