#pragma once

#include "context.hpp"
#include "function.hpp"
#include "runtime.hpp"
#include "submission.hpp"
#include "transfer.hpp"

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

  /// Returns true if the kernel is built and every mirror is there. Otherwise it gets one thing
  /// that is missing, which lets go of the lock: the request must then be bound again.
  [[nodiscard]] bool prepare(Call& call);

  /// After `prepare`, compares the kernel with its replacement if it has one. That lets go of the
  /// lock too.
  void compare(Call& call);

  /// After `prepare`, adds to `submission` the operations that bring host memory to the kernel, the
  /// kernel, and those that bring back what it writes.
  void submit(Submission& submission);

 private:
  /// All that the kernel does with one resource, under however many names.
  struct Use {
    Resource* resource = nullptr;
    std::span<const std::byte> constants;  ///< If they are on the host, and so need a snapshot.
    Access access = Access::read;
    Region needed;   ///< What the kernel must find there.
    Region written;  ///< What it may change.
    SmallVector<std::size_t> bindings;

    // These are set by `prepare`.
    Mirror* mirror = nullptr;
    bool mirror_is_filled = false;
    bool is_in_place = false;  ///< Host memory that the kernel uses with no mirror.
  };

  [[nodiscard]] Resource& bound_resource(const Name& name) const;
  void check_aliasing();
  void gather_uses();
  [[nodiscard]] bool prepare_mirror(Call& call, Use& use);
  /// Adds the operations that bring a resource to the device, and gives the buffer for the kernel.
  [[nodiscard]] const KernelBuffer& stage(Submission& submission, const Use& use);
  /// Mapping an input again can fail the launch after its kernel has succeeded. An empty operation
  /// on each result passes that on, so that what depends on a failed launch always fails.
  void make_results_depend_on_maps(Submission& submission) const;
  /// May move from `after`.
  [[nodiscard]] OperationPtr enqueue_kernel(Submission& submission, BoundBuffers buffers,
                                            Dependencies& after);
  [[nodiscard]] OperationPtr enqueue_through_engine(BoundBuffers buffers, const Dependencies& after,
                                                    const std::shared_ptr<KernelTiming>& timing);

  Context& context_;
  std::shared_ptr<Function> function_;
  il::Launch shape_;
  SmallVector<Resource*> resources_;  ///< By binding; null for a name that the kernel never uses.
  Dispatch dispatch_;
  SmallVector<Use> uses_;
};

}  // namespace clferry::cal
