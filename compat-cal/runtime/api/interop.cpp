// CAL_EXT_OPENCL: lending resources to the program's own OpenCL code.

#include "extension_procs.hpp"
#include "runtime.hpp"
#include "transfer.hpp"

namespace clferry::cal {
namespace {

/// The resource behind `mem`, once it has a working copy if it is on the host. Other threads may
/// run meanwhile.
Resource& resource_with_buffer(Call& call, CALcontext ctx, CALmem mem) {
  for (;;) {
    const Context& context = call.context_for_command(ctx);
    Resource& resource = *context.mems.at(mem);
    if (!resource.on_host() || resource.mirrors().find_working_copy(*context.device) != nullptr)
      return resource;
    call.add_mirror(resource, Mirror::Kind::working_copy, context.device);
  }
}

/// An operation that ends when all that is on the program's queue now has.
Event after_queue(const Engine& engine, cl_command_queue queue) {
  cl_event marker = nullptr;
  check_call(clEnqueueMarkerWithWaitList(queue, 0, nullptr, &marker),
             "clEnqueueMarkerWithWaitList");
  const OwnedEvent owned(marker);
  return engine.enqueue([](cl_command_queue, cl_event*) { return CL_SUCCESS; }, {marker});
}

}  // namespace

CALresult CALAPIENTRY calCtxGetOpenCL(cl_context* context, cl_device_id* device,
                                      cl_command_queue* queue, CALcontext ctx) {
  clear(context, device, queue);
  return entry(__func__, [&](Call& call) {
    const std::shared_ptr<Device> open = call->contexts.at(ctx)->device;
    call.drop_later(open);
    if (queue != nullptr) *queue = call.unlocked([&] { return open->kernel_queue(); });
    if (context != nullptr) *context = open->engine().context();
    if (device != nullptr) *device = open->engine().device();
  });
}

CALresult CALAPIENTRY calCtxLendMem(cl_mem* buffer, CALuint* pitch, CALcontext ctx, CALmem mem) {
  clear(buffer, pitch);
  return entry(__func__, [&](Call& call) {
    require_pointer(buffer, "buffer");
    const std::shared_ptr<Resource> resource =
        resource_with_buffer(call, ctx, mem).shared_from_this();
    call.drop_later(resource);
    const Context& context = *call->contexts.at(ctx);
    context.check_reachable(*resource);
    resource->check_not_lent();

    Submission& upload = call.submission();
    Buffer lent = resource->buffer();
    resource->update_buffer();
    if (resource->on_host()) {
      Mirror& mirror = *resource->mirrors().find_working_copy(*context.device);
      upload_to_mirror(upload, mirror, *resource, Region::whole(resource->layout()));
      lent = mirror.buffer;
    }
    std::vector<OperationPtr> pending;
    resource->collect_pending(pending);
    resource->lent_as = mem;
    try {
      call.wait(pending);
      call->contexts.at(ctx)->mems.at(mem);  // Another thread may have destroyed the context.
      resource->check_contents();
      for (const OperationPtr& operation : upload.operations) operation->event().wait();
    } catch (...) {
      resource->lent_as = 0;
      throw;
    }
    *buffer = lent.native();
    if (pitch != nullptr) *pitch = resource->layout().pitch;
  });
}

CALresult CALAPIENTRY calCtxReturnMem(CALevent* event, CALcontext ctx, CALmem mem) {
  clear(event);
  return entry(__func__, [&](Call& call) {
    require_pointer(event, "event");
    const std::shared_ptr<Device> device = call->contexts.at(ctx)->device;
    call.drop_later(device);
    cl_command_queue queue = call.unlocked([&] { return device->kernel_queue(); });
    Resource& resource = resource_with_buffer(call, ctx, mem);
    if (resource.lent_as != mem)
      refuse(CAL_RESULT_ERROR, "mem {} is not lent; each calCtxReturnMem ends one calCtxLendMem",
             mem);

    Submission& submission = call.submission();
    submission.description = "OpenCL work";
    const OperationPtr finished = submission.add(after_queue(device->engine(), queue));
    if (resource.on_host()) {
      Mirror& mirror = *resource.mirrors().find_working_copy(*device);
      mirror.hazards.record(Access::write, finished);
      download_from_mirror(submission, resource, mirror, Region::whole(resource.layout()));
    } else {
      resource.record(Access::write, finished);
    }
    resource.lent_as = 0;
    *event = call.issue(ctx);
  });
}

}  // namespace clferry::cal
