#pragma once

#include "command.hpp"
#include "context.hpp"
#include "function.hpp"

#include <clferry/il/launch.hpp>

#include <boost/container/small_vector.hpp>

#include <memory>

namespace clferry::cal {

/// A vector that allocates nothing for the bindings of a usual kernel.
template <class Item>
using Few = boost::container::small_vector<Item, 4>;

/// What a program asks for: a function, and in `shape` its domain or its grid.
struct LaunchRequest {
  CALfunc func = 0;
  il::ShaderKind kind = il::ShaderKind::pixel;
  il::Launch shape;
};

/// A request with the resources that are bound now. It is good until the runtime's lock is let go.
class Launch {
 public:
  /// Checks everything and changes nothing.
  Launch(Context& context, const LaunchRequest& request);

  /// Empty if the kernel is there. Otherwise, builds it, and needs no lock.
  [[nodiscard]] std::function<void()> missing_kernel() const;

  /// Adds to `command` the steps that bring host memory to the kernel, the kernel, and those that
  /// bring back what it writes.
  void submit(Command& command);

 private:
  /// All that the kernel does with one resource, under however many names.
  struct Use;

  [[nodiscard]] Resource& bound_resource(const Name& name) const;
  void check_aliasing();
  [[nodiscard]] Few<Use> gather_uses() const;
  /// Adds the steps that bring a resource to the device, and gives the buffer for the kernel.
  [[nodiscard]] const KernelBuffer& stage(Command& command, Use& use);
  /// Taking an input back can fail the launch after its kernel has succeeded. An empty step on each
  /// result passes that on, so that what depends on a failed launch always fails.
  void tie_results_to_take_backs(Command& command, const Few<Use>& uses) const;
  [[nodiscard]] StepPtr enqueue_kernel(Command& command, Few<KernelBuffer> buffers,
                                       const WaitList& after);

  Context& context_;
  std::shared_ptr<Function> function_;
  il::Launch shape_;
  Few<Resource*> resources_;  ///< By binding; null for a name that the kernel never uses.
  Dispatch dispatch_;
};

}  // namespace clferry::cal
