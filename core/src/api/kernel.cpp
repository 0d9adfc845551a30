#include <clferry/chunk.hpp>
#include <clferry/kernel.hpp>

#include "access.hpp"
#include "api/kernel.hpp"
#include "base/text.hpp"
#include "core.hpp"
#include "stream/chunk_kernels.hpp"

namespace clferry {
namespace detail {
namespace {

/// For messages, where no text is better than a second error.
template <class Read>
std::string text_or_nothing(const Read& read) {
  std::size_t bytes = 0;
  if (read(0, nullptr, &bytes) != CL_SUCCESS) return {};
  std::string text(bytes, '\0');
  return read(bytes, text.data(), nullptr) == CL_SUCCESS ? std::string(trimmed(text))
                                                         : std::string();
}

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
      return "; the value's size is not the one declared (std::size_t is a ulong)";
    case CL_INVALID_KERNEL_ARGS:
      return "; the kernel has more arguments";
    case CL_INVALID_WORK_GROUP_SIZE:
      return "; they must be a multiple of its work-group size (in a stream, set the granularity "
             "to that and pad the data)";
    case CL_INVALID_CONTEXT:
      return "; the kernel was built in another context";
    default:
      return "";
  }
}

void set_argument(const Core& core, cl_kernel kernel, cl_uint index,
                  const KernelArgument& argument) {
  cl_mem memory = nullptr;
  if (argument.buffer != nullptr) {
    if (const auto& state = Access::state(*argument.buffer)) {
      require_same_context(core, state->core->context(), "launch", "a Buffer argument");
      state->storage->require_unmapped("launch");
      memory = state->storage->native();
    }
  }
  const cl_int status = argument.buffer != nullptr
                            ? clSetKernelArg(kernel, index, sizeof(memory), &memory)
                            : clSetKernelArg(kernel, index, argument.bytes, argument.value);
  if (status != CL_SUCCESS) {
    throw Error(ErrorCode::driver,
                fmt::format("setting argument {} of kernel {} failed{}", index, name_of(kernel),
                            advice_for(status)),
                status);
  }
}

}  // namespace

Command launch_kernel(const Core& core, cl_command_queue queue, cl_kernel kernel,
                      std::span<const std::size_t> items,
                      std::initializer_list<KernelArgument> arguments) {
  if (kernel == nullptr) reject("launch: the kernel is null");
  const std::lock_guard lock(mutex_of(kernel));
  cl_uint index = 0;
  for (const auto& argument : arguments) set_argument(core, kernel, index++, argument);
  // OpenCL 1.2 does not choose the work-group size of a kernel that requires one.
  std::array<std::size_t, 3> required = {};
  check(clGetKernelWorkGroupInfo(kernel, core.device.info.id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                 sizeof(required), required.data(), nullptr),
        "asking about a kernel");
  Command command(queue, "running a kernel");
  const cl_int status = clEnqueueNDRangeKernel(
      queue, kernel, static_cast<cl_uint>(items.size()), nullptr, items.data(),
      required[0] != 0 ? required.data() : nullptr, 0, nullptr, command.event_slot());
  if (status != CL_SUCCESS) {
    const std::string count =
        items.size() == 1 ? std::to_string(items[0]) : fmt::format("{} x {}", items[0], items[1]);
    throw Error(ErrorCode::driver,
                fmt::format("launching kernel {} on {} work-items failed{}", name_of(kernel), count,
                            advice_for(status)),
                status);
  }
  return command;
}

Command watched_command(cl_command_queue queue, cl_event event) {
  if (event == nullptr) reject("watch: the cl_event is null");
  Command watched(queue, "running a callback's command");
  check(clRetainEvent(event), "watch: retaining the cl_event");
  *watched.event_slot() = event;
  return watched;
}

}  // namespace detail

Kernel Engine::build(std::string_view source, std::string_view name,
                     std::string_view compiler_options) const {
  const auto& core = detail::Access::core(*this);
  if (source.empty()) detail::reject("build: the source of kernel {} is empty", name);
  cl_device_id device = core->device.info.id;
  const char* text = source.data();
  const std::size_t length = source.size();
  cl_int status = CL_SUCCESS;
  const cl::Program program(clCreateProgramWithSource(core->context(), 1, &text, &length, &status));
  detail::check(status, "creating a program");

  status = clBuildProgram(program(), 1, &device, std::string(compiler_options).c_str(), nullptr,
                          nullptr);
  if (status != CL_SUCCESS) {
    const std::string log = detail::text_or_nothing([&](auto... rest) {
      return clGetProgramBuildInfo(program(), device, CL_PROGRAM_BUILD_LOG, rest...);
    });
    throw Error(ErrorCode::build_failed,
                fmt::format("kernel {} does not compile:\n{}\nthe build failed", name, log),
                status);
  }

  cl::Kernel kernel(clCreateKernel(program(), std::string(name).c_str(), &status));
  if (status == CL_INVALID_KERNEL_NAME) {
    const std::string names = detail::text_or_nothing([&](auto... rest) {
      return clGetProgramInfo(program(), CL_PROGRAM_KERNEL_NAMES, rest...);
    });
    throw Error(ErrorCode::build_failed,
                fmt::format("the source has no kernel \"{}\" (it has: {})", name,
                            names.empty() ? "none" : names),
                status);
  }
  detail::check(status, "creating a kernel");
  return detail::Access::make<Kernel>(
      detail::process::make_guarded<detail::KernelState>(std::move(kernel)));
}

cl_kernel Kernel::native() const noexcept { return state_ ? state_->kernel() : nullptr; }

void Chunk::watch(cl_event command) const {
  if (record_ == nullptr) detail::reject("watch: this Chunk does not come from a stream");
  record_->batch.add(detail::watched_command(queue, command), /*is_kernel=*/true);
}

cl_int Chunk::launch_with(cl_kernel kernel,
                          std::initializer_list<detail::KernelArgument> arguments) const {
  if (record_ == nullptr) detail::reject("launch: this Chunk does not come from a stream");
  try {
    record_->batch.add(detail::launch_kernel(record_->core, queue, kernel, {&count, 1}, arguments),
                       /*is_kernel=*/true);
    return CL_SUCCESS;
  } catch (const Error& error) {
    if (!record_->error) record_->error = std::current_exception();
    return error.status() != CL_SUCCESS ? error.status() : CL_INVALID_VALUE;
  }
}

}  // namespace clferry
