#include "launch.hpp"

#include "entry_point.hpp"
#include "transfer.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

namespace clferry::cal {

struct BoundLaunch::Use {
  Resource* resource = nullptr;
  bool is_snapshot = false;  ///< Constants on the host, captured at the call.
  Access access = Access::read;
  Region needed;   ///< What the kernel must find there.
  Region written;  ///< What it may change.
  SmallVector<std::size_t> bindings;
  Mirror* mirror = nullptr;  ///< Set by `stage`, as is the next.
  bool is_in_place = false;
};

namespace {

/// The part of a resource that the pixels of a domain fall on.
Region region_under(const il::Domain& domain, const Layout& layout) {
  if (domain.x >= layout.width || domain.y >= layout.height) return {};
  const std::size_t width = std::min(domain.width, layout.width - domain.x);
  const std::size_t height = std::min(domain.height, layout.height - domain.y);
  return {domain.y * layout.pitch_bytes() + domain.x * layout.element_bytes(),
          {width * layout.element_bytes(), height}};
}

/// A region is either the domain's or the whole, so of two the one with more bytes holds both.
void widen(Region& region, const Region& other) {
  if (other.extent.row_bytes * other.extent.rows > region.extent.row_bytes * region.extent.rows)
    region = other;
}

}  // namespace

BoundLaunch::BoundLaunch(Context& context, const LaunchRequest& request)
    : context_(context), shape_(request.shape) {
  const Entry& entry = *context.entries.at(request.func, CAL_RESULT_ERROR);
  function_ = entry.function;
  const il::Interface& interface = function_->interface();

  resources_.resize(interface.bindings.size());
  shape_.surfaces.resize(interface.bindings.size());
  for (std::size_t i = 0; i < interface.bindings.size(); ++i) {
    const il::Binding& binding = interface.bindings[i];
    if (!binding.used()) continue;
    Resource& resource = bound_resource(*entry.bindings[i]);
    const Layout& layout = resource.layout();
    resources_[i] = &resource;
    shape_.surfaces[i] = {layout.format, layout.width, layout.height, layout.pitch};
    if (binding.kind != il::BindingKind::constants) continue;
    // Programs store whole slots, whatever the width and format, as far as the pitch lets them.
    shape_.surfaces[i].width = layout.pitch;
    if (resource.host_is_current()) shape_.surfaces[i].contents = resource.host();
  }
  for (std::size_t i = 0; i < interface.samplers.size(); ++i) {
    const il::Sampler sampler = entry.samplers[i]->sampler->for_kernel();
    if (sampler != il::Sampler{}) shape_.samplers[interface.samplers[i]] = sampler;
  }
  check_aliasing();
  // A compute shader's limit is known only once its kernel is built.
  if (request.kind == il::ShaderKind::pixel) {
    shape_.device_group_threads = context.device->max_group_threads();
  }
  dispatch_ = function_->plan(request.kind, shape_);
}

Resource& BoundLaunch::bound_resource(const Name& name) const {
  Resource* const resource = name.builtin ? name.builtin.get() : context_.mems.find(name.mem);
  if (resource == nullptr) {
    refuse(CAL_RESULT_ERROR, "the kernel uses '{}', and {}; bind memory to it with calCtxSetMem",
           name.text,
           name.mem == 0 ? "nothing is bound to it"
                         : "the CALmem that was bound to it has been released");
  }
  resource->check_not_lent();
  return *resource;
}

void BoundLaunch::check_aliasing() {
  const std::vector<il::Binding>& bindings = function_->interface().bindings;
  for (std::size_t i = 0; i < bindings.size(); ++i) {
    if (!bindings[i].written) continue;
    for (std::size_t other = 0; other < bindings.size(); ++other) {
      if (other == i || resources_[other] == nullptr) continue;
      if (resources_[other] == resources_[i]) {
        shape_.aliased = true;
      } else if (bindings[other].written && resources_[i]->overlaps(*resources_[other])) {
        // Each would have a mirror, and the second download would undo the first.
        refuse(CAL_RESULT_ERROR,
               "the kernel writes both '{}' and '{}', which are different resources over the same "
               "memory; bind one resource to both",
               bindings[i].name, bindings[other].name);
      }
    }
  }
}

std::function<void()> BoundLaunch::missing_kernel() const {
  if (!dispatch_.build) return {};
  return [keep_alive = function_, build = dispatch_.build] { build(); };
}

SmallVector<BoundLaunch::Use> BoundLaunch::gather_uses() const {
  SmallVector<Use> uses;
  for (const il::Argument& argument : dispatch_.arguments) {
    if (!argument.buffer || resources_[*argument.buffer] == nullptr) continue;
    const std::size_t index = *argument.buffer;
    const il::Binding& binding = function_->interface().bindings[index];
    Resource* const resource = resources_[index];
    const bool is_snapshot = resource->on_host() && !shape_.surfaces[index].contents.empty();

    auto use = std::ranges::find_if(uses, [&](const Use& known) {
      return known.resource == resource && known.is_snapshot == is_snapshot;
    });
    if (use == uses.end()) {
      use = uses.emplace(uses.end());
      use->resource = resource;
      use->is_snapshot = is_snapshot;
    }
    use->bindings.push_back(index);

    const Region region = binding.kind == il::BindingKind::output
                              ? region_under(shape_.domain, resource->layout())
                              : Region::whole(resource->layout());
    if (binding.written) widen(use->written, region);
    if (!binding.written || !function_->overwrites(shape_, index)) widen(use->needed, region);
    if (!use->written.empty())
      use->access = use->needed.empty() ? Access::overwrite : Access::write;
  }
  return uses;
}

const KernelBuffer& BoundLaunch::stage(Submission& submission, Use& use) {
  Resource& resource = *use.resource;
  if (!resource.on_host()) return resource.buffer();
  if (use.is_snapshot) {
    use.mirror = &resource.mirrors().snapshot(
        context_.device, shape_.surfaces[use.bindings.front()].contents, submission);
    return use.mirror->buffer;
  }

  submission.stays_on_device = false;
  if (const KernelBuffer* const in_place =
          resource.unmap_for_kernel(submission, *context_.device)) {
    use.is_in_place = true;
    use.access = Access::write;
    return *in_place;
  }
  use.mirror = &resource.mirrors().working_copy(context_.device, resource.layout().bytes());
  if (!use.needed.empty()) upload_to_mirror(submission, *use.mirror, resource, use.needed);
  return use.mirror->buffer;
}

void BoundLaunch::submit(Submission& submission) {
  if (dispatch_.range.empty()) return;
  if (!dispatch_.kernel) dispatch_.kernel = dispatch_.build();

  SmallVector<Use> uses = gather_uses();
  SmallVector<KernelBuffer> buffers(resources_.size());
  WaitList after;
  for (Use& use : uses) {
    const KernelBuffer& buffer = stage(submission, use);
    for (const std::size_t binding : use.bindings) buffers[binding] = buffer;
    if (use.mirror != nullptr) {
      use.mirror->hazards.order(use.access, after);
    } else {
      use.resource->order(use.access, after);
    }
  }

  const OperationPtr kernel = enqueue_kernel(submission, std::move(buffers), after);
  for (const Use& use : uses) {
    if (use.mirror != nullptr) {
      use.mirror->hazards.record(use.access, kernel);
    } else {
      use.resource->record(use.access, kernel);
    }
  }
  for (const Use& use : uses) {
    if (use.is_in_place) {
      use.resource->map_for_host(submission);
    } else if (use.mirror != nullptr && !use.written.empty()) {
      download_from_mirror(submission, *use.resource, *use.mirror, use.written);
    }
  }
  make_results_depend_on_maps(submission, uses);
}

void BoundLaunch::make_results_depend_on_maps(Submission& submission,
                                              const SmallVector<Use>& uses) const {
  for (const Use& result : uses) {
    if (result.written.empty()) continue;
    WaitList after;
    for (const Use& other : uses) {
      if (other.is_in_place && &other != &result) other.resource->order(Access::read, after);
    }
    if (after.entries().empty()) continue;
    result.resource->order(Access::read, after);
    result.resource->record(Access::write,
                            submission.add(context_.device->engine().copy({}, {}, after)));
  }
}

OperationPtr BoundLaunch::enqueue_kernel(Submission& submission, SmallVector<KernelBuffer> buffers,
                                         const WaitList& after) {
  std::vector<Counter*> counters;
  for (const auto& [handle, counter] : context_.counters.all()) {
    if (counter->wants_timings()) counters.push_back(counter.get());
  }
  const auto timing = counters.empty() ? nullptr : std::make_shared<KernelTiming>();
  const Engine& engine = timing ? context_.device->timed_engine() : context_.device->engine();

  auto commands = [dispatch = std::move(dispatch_), buffers = std::move(buffers), timing](
                      cl_command_queue queue, cl_event* last) {
    if (timing) timing->enqueued = std::chrono::steady_clock::now();
    const cl_int status = dispatch.kernel->enqueue(queue, dispatch.range, dispatch.arguments,
                                                   {buffers.data(), buffers.size()}, last);
    if (timing && status == CL_SUCCESS && clRetainEvent(*last) == CL_SUCCESS)
      timing->event.reset(*last);
    return status;
  };
  OperationPtr kernel = submission.add(engine.enqueue(std::move(commands), after));
  for (Counter* counter : counters) counter->add(kernel, timing);
  return kernel;
}

}  // namespace clferry::cal
