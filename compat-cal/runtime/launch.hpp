#pragma once

#include "context.hpp"
#include "function.hpp"
#include "submission.hpp"

#include <clferry/il/launch.hpp>

#include <boost/container/small_vector.hpp>

#include <memory>

namespace clferry::cal {

/// A vector that allocates nothing for the bindings of a usual kernel.
template <class Item>
using SmallVector = boost::container::small_vector<Item, 4>;

/// What a program asks for: a function, and in `shape` its domain or its grid.
struct LaunchRequest {
  CALfunc func = 0;
  il::ShaderKind kind = il::ShaderKind::pixel;
  il::Launch shape;
};

/// A request with the resources that are bound now. It is good until the runtime's lock is let go.
class BoundLaunch {
 public:
  /// Checks everything and changes nothing.
  BoundLaunch(Context& context, const LaunchRequest& request);

  /// Empty if the kernel is there. Otherwise, builds it, and needs no lock.
  [[nodiscard]] std::function<void()> missing_kernel() const;

  /// Adds to `submission` the operations that bring host memory to the kernel, the kernel, and
  /// those that bring back what it writes.
  void submit(Submission& submission);

 private:
  /// All that the kernel does with one resource, under however many names.
  struct Use;

  [[nodiscard]] Resource& bound_resource(const Name& name) const;
  void check_aliasing();
  [[nodiscard]] SmallVector<Use> gather_uses() const;
  /// Adds the operations that bring a resource to the device, and gives the buffer for the kernel.
  [[nodiscard]] const KernelBuffer& stage(Submission& submission, Use& use);
  /// Taking an input back can fail the launch after its kernel has succeeded. An empty operation on
  /// each result passes that on, so that what depends on a failed launch always fails.
  void make_results_depend_on_maps(Submission& submission, const SmallVector<Use>& uses) const;
  [[nodiscard]] OperationPtr enqueue_kernel(Submission& submission,
                                            SmallVector<KernelBuffer> buffers,
                                            const WaitList& after);

  Context& context_;
  std::shared_ptr<Function> function_;
  il::Launch shape_;
  SmallVector<Resource*> resources_;  ///< By binding; null for a name that the kernel never uses.
  Dispatch dispatch_;
};

}  // namespace clferry::cal
