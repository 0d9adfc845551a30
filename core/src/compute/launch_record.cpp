#include "compute/launch_record.hpp"

#include "plan/launch_plan.hpp"

#include <array>
#include <mutex>

namespace clferry::detail {
namespace {

std::string name_of(cl_kernel kernel) {
  return text_or_nothing(
      [&](auto... rest) { return clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, rest...); });
}

/// Setting arguments and enqueueing is a race between threads that share a kernel.
std::mutex& mutex_of(cl_kernel kernel) {
  static std::array<std::mutex, 61> stripes;
  return stripes[std::hash<cl_kernel>{}(kernel) % stripes.size()];
}

std::string_view advice_for(cl_int status) {
  switch (status) {
    case CL_INVALID_ARG_INDEX:
      return "; the kernel has fewer arguments";
    case CL_INVALID_ARG_SIZE:
      return sizeof(std::size_t) == sizeof(cl_ulong)
                 ? "; the value's size is not the one declared (std::size_t is a ulong)"
                 : "; the value's size is not the one declared (std::size_t is a uint here)";
    case CL_INVALID_KERNEL_ARGS:
      return "; the kernel has more arguments";
    case CL_INVALID_CONTEXT:
      return "; the kernel was built in another context";
    default:
      return "";
  }
}

Command launch_kernel(cl_device_id device, cl_command_queue queue, cl_kernel kernel,
                      const NDRange& range, const std::function<void()>& set_arguments) {
  if (kernel == nullptr) reject("launch: the kernel is null");
  const std::lock_guard lock(mutex_of(kernel));
  set_arguments();
  // OpenCL 1.2 does not choose the work-group size of a kernel that requires one.
  RequiredGroup required = {};
  check(clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                 sizeof(required), required.data(), nullptr),
        "asking about a kernel");
  Command command(queue, "running a kernel");
  const std::size_t* local = required[0] != 0 ? required.data() : nullptr;
  if (range.local.dimensions() > 0) local = range.local.counts().data();
  const cl_int status = clEnqueueNDRangeKernel(
      queue, kernel, static_cast<cl_uint>(range.global.dimensions()), nullptr,
      range.global.counts().data(), local, 0, nullptr, command.event_slot());
  if (status != CL_SUCCESS) {
    const bool group_is_wrong =
        status == CL_INVALID_WORK_GROUP_SIZE || status == CL_INVALID_WORK_ITEM_SIZE;
    throw Error(ErrorCode::driver,
                fmt::format("launching kernel {} on {} work-items failed{}", name_of(kernel),
                            to_string(range.global),
                            group_is_wrong ? "; " + work_group_advice(range, required)
                                           : std::string(advice_for(status))),
                status);
  }
  return command;
}

}  // namespace

void set_argument(cl_kernel kernel, cl_uint index, std::size_t bytes, const void* value) {
  const cl_int status = clSetKernelArg(kernel, index, bytes, value);
  if (status == CL_SUCCESS) return;
  throw Error(ErrorCode::driver,
              fmt::format("setting argument {} of kernel {} failed{}", index, name_of(kernel),
                          advice_for(status)),
              status);
}

void check_arguments(cl_context context, cl_kernel kernel, std::size_t count,
                     const std::function<void()>& set_arguments) {
  constexpr std::string_view kWhat = "asking about a kernel";
  if (kernel == nullptr) reject("launch: the kernel is null");
  if (query<cl_context>(clGetKernelInfo, kernel, CL_KERNEL_CONTEXT, kWhat) != context)
    reject("launch: kernel {} was built in another context", name_of(kernel));
  // A kernel remembers its arguments, so one that is left out would be that of an earlier launch.
  if (const auto taken = query<cl_uint>(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS, kWhat);
      taken != count) {
    reject("launch: kernel {} takes {} arguments, not {}", name_of(kernel), taken, count);
  }
  const std::lock_guard lock(mutex_of(kernel));
  set_arguments();
}

LaunchRecord& LaunchRecord::required(LaunchRecord* record) {
  if (record == nullptr) reject("only a callback's own Chunk or FrameStep can launch or watch");
  return *record;
}

cl_int LaunchRecord::launch(cl_kernel kernel, const NDRange& range,
                            const std::function<void()>& set_arguments) {
  try {
    const NDRange rounded = rounded_up(range);
    if (is_empty(rounded)) return CL_SUCCESS;
    batch_.add(launch_kernel(resources_.device, batch_.queue(), kernel, rounded, set_arguments),
               /*is_kernel=*/true, resources_.meter.trace().enabled() ? name_of(kernel) : "");
    return CL_SUCCESS;
  } catch (const Error& error) {
    return refuse(error);
  }
}

cl_int LaunchRecord::refuse(const Error& error) {
  if (!error_) error_ = std::make_exception_ptr(error);
  return error.status() != CL_SUCCESS ? error.status() : CL_INVALID_VALUE;
}

cl_mem LaunchRecord::counter(std::size_t output) const {
  if (output >= counters_.size() || counters_[output] == nullptr)
    reject("counter: output {} has none, since it is not a counted output", output);
  return counters_[output];
}

void LaunchRecord::watch(cl_event command) {
  if (command == nullptr) reject("watch: the cl_event is null");
  Command watched(batch_.queue(), "running a callback's command");
  check(clRetainEvent(command), "watch: retaining the cl_event");
  *watched.event_slot() = command;
  batch_.add(std::move(watched), /*is_kernel=*/true);
}

void LaunchRecord::rethrow() const {
  if (error_) std::rethrow_exception(error_);
}

}  // namespace clferry::detail
