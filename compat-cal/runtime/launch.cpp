#include "launch.hpp"

#include "entry_point.hpp"
#include "porting/comparison.hpp"
#include "usage.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>

namespace clferry::cal {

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
  if (other.bytes() > region.bytes()) region = other;
}

/// Drivers count the groups of a launch in 32 bits, and some crash when the count overflows.
void check_group_count(const il::Range& range) {
  double groups = 1;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    // A driver that chooses the size of a group may choose 1.
    const std::size_t along =
        range.global_size[axis] / std::max<std::size_t>(range.local_size[axis], 1);
    groups *= static_cast<double>(along);
  }
  if (groups > std::numeric_limits<std::uint32_t>::max()) {
    refuse(CAL_RESULT_ERROR,
           "the launch needs {:.0f} groups of threads, and the limit is {}; split its domain or "
           "grid over several launches",
           groups, std::numeric_limits<std::uint32_t>::max());
  }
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
  shape_.driver_loses_negations = context.device->quirks().loses_negations;
  shape_.driver_repeats_loads = context.device->quirks().repeats_loads;
  shape_.group_array_bytes = context.device->group_array_bytes();
  dispatch_ = function_->plan(request.kind, shape_);
  check_group_count(dispatch_.range);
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

bool BoundLaunch::prepare(Call& call) {
  if (dispatch_.range.empty()) return true;
  if (dispatch_.build) {
    call.drop_later(context_.device);
    call.drop_later(function_);
    call.unlocked(dispatch_.build);
    return false;
  }
  gather_uses();
  return std::ranges::all_of(uses_, [&](Use& use) { return prepare_mirror(call, use); });
}

void BoundLaunch::compare(Call& call) {
  if (!dispatch_.compared) return;
  call.drop_later(function_);
  compare_with_replacement(call, std::shared_ptr(context_.device), function_->interface(),
                           dispatch_, {resources_.data(), resources_.size()});
}

void BoundLaunch::gather_uses() {
  for (const il::Argument& argument : dispatch_.arguments) {
    if (!argument.buffer || resources_[*argument.buffer] == nullptr) continue;
    const std::size_t index = *argument.buffer;
    const il::Binding& binding = function_->interface().bindings[index];
    Resource* const resource = resources_[index];
    const auto constants =
        resource->on_host() ? shape_.surfaces[index].contents : std::span<const std::byte>();

    auto use = std::ranges::find_if(uses_, [&](const Use& known) {
      return known.resource == resource && known.constants.empty() == constants.empty();
    });
    if (use == uses_.end()) {
      use = uses_.emplace(uses_.end());
      use->resource = resource;
      use->constants = constants;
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
}

bool BoundLaunch::prepare_mirror(Call& call, Use& use) {
  Resource& resource = *use.resource;
  if (!resource.on_host()) return true;
  const Device& device = *context_.device;
  const Mirrors& mirrors = resource.mirrors();

  if (!use.constants.empty()) {
    const Mirrors::Snapshot snapshot = mirrors.find_snapshot(device, use.constants);
    use.mirror = snapshot.mirror;
    use.mirror_is_filled = snapshot.is_filled;
    if (use.mirror != nullptr) return true;
    if (const std::vector<OperationPtr> oldest = mirrors.backpressure(device); !oldest.empty()) {
      call.wait(oldest);
    } else {
      call.add_mirror(resource, Mirror::Kind::snapshot, context_.device);
    }
    return false;
  }
  if (resource.is_usable_in_place(device)) {
    use.is_in_place = true;
    use.access = Access::write;
    return true;
  }
  use.mirror = mirrors.find_working_copy(device);
  if (use.mirror != nullptr) return true;
  call.add_mirror(resource, Mirror::Kind::working_copy, context_.device);
  return false;
}

const KernelBuffer& BoundLaunch::stage(Submission& submission, const Use& use) {
  Resource& resource = *use.resource;
  if (!resource.on_host()) {
    resource.update_buffer();
    return resource.buffer();
  }
  if (!use.constants.empty()) {
    if (!use.mirror_is_filled)
      resource.mirrors().fill_snapshot(submission, *use.mirror, use.constants);
    return use.mirror->buffer;
  }
  submission.stays_on_device = false;
  if (use.is_in_place) return resource.unmap_for_kernel(submission);
  if (!use.needed.empty()) upload_to_mirror(submission, *use.mirror, resource, use.needed);
  return use.mirror->buffer;
}

void BoundLaunch::submit(Submission& submission) {
  if (dispatch_.range.empty()) return;
  SmallVector<const KernelBuffer*> buffers(resources_.size());
  Dependencies after;
  for (const Use& use : uses_) {
    const KernelBuffer& buffer = stage(submission, use);
    for (const std::size_t binding : use.bindings) buffers[binding] = &buffer;
    if (use.mirror != nullptr) {
      use.mirror->hazards.order(use.access, after);
    } else {
      use.resource->order(use.access, after);
    }
  }

  const OperationPtr kernel = submission.operations.emplace_back(
      enqueue_kernel(submission, {buffers.data(), buffers.size()}, after));
  for (const Use& use : uses_) {
    if (use.mirror != nullptr) {
      use.mirror->hazards.record(use.access, kernel);
    } else {
      use.resource->record(use.access, kernel);
    }
  }
  for (const Use& use : uses_) {
    if (use.is_in_place) {
      use.resource->map_for_host(submission);
    } else if (use.mirror != nullptr && !use.written.empty()) {
      download_from_mirror(submission, *use.resource, *use.mirror, use.written);
    }
  }
  make_results_depend_on_maps(submission);
}

void BoundLaunch::make_results_depend_on_maps(Submission& submission) const {
  for (const Use& result : uses_) {
    if (result.written.empty()) continue;
    Dependencies after;
    for (const Use& other : uses_) {
      if (other.is_in_place && &other != &result) other.resource->order(Access::read, after);
    }
    if (after.empty()) continue;
    result.resource->order(Access::read, after);
    result.resource->record(Access::write,
                            submission.add(context_.device->engine().join(wait_list(after))));
  }
}

OperationPtr BoundLaunch::enqueue_kernel(Submission& submission, BoundBuffers buffers,
                                         Dependencies& after) {
  std::vector<Counter*> counters;
  for (const auto& [handle, counter] : context_.counters.all()) {
    if (counter->wants_timings()) counters.push_back(counter.get());
  }
  const bool is_summarized = Usage::of_process() != nullptr;
  const auto timing =
      counters.empty() && !is_summarized ? nullptr : std::make_shared<KernelTiming>();
  if (is_summarized) {
    count_usage(Usage::Table::launches, function_->label());
    submission.timed_kernels.emplace_back(function_->label(), timing);
  }

  LaunchBurst* const burst = context_.device->burst();
  if (burst != nullptr && !timing && submission.stays_on_device && burst->admits(after)) {
    cl_event event = nullptr;
    // If the driver refuses, the engine tries again, and makes a refusal the event's failure.
    if (dispatch_.kernel->enqueue(burst->queue(), dispatch_.range, dispatch_.arguments, buffers,
                                  &event) == CL_SUCCESS) {
      return burst->add(OwnedEvent(event), std::move(after));
    }
  }
  OperationPtr kernel = enqueue_through_engine(buffers, after, timing);
  if (burst != nullptr) burst->start(kernel);
  for (Counter* counter : counters) counter->add(kernel, timing);
  return kernel;
}

OperationPtr BoundLaunch::enqueue_through_engine(BoundBuffers buffers, const Dependencies& after,
                                                 const std::shared_ptr<KernelTiming>& timing) {
  // The buffers outlive the callback, since their hazards wait for this operation.
  auto kernel = std::make_shared<Operation>();
  auto commands = [dispatch = std::move(dispatch_), timing, operation = kernel.get(),
                   bound = std::vector(buffers.begin(), buffers.end())](cl_command_queue queue,
                                                                        cl_event* last) {
    const cl_int status =
        dispatch.kernel->enqueue(queue, dispatch.range, dispatch.arguments, bound, last);
    if (status != CL_SUCCESS) return status;
    if (timing) timing->watch(*last);
    operation->queue = queue;
    return status;
  };
  const Engine& engine = timing ? context_.device->timed_engine() : context_.device->engine();
  kernel->set_event(engine.enqueue(std::move(commands), wait_list(after), function_->label()));
  return kernel;
}

}  // namespace clferry::cal
