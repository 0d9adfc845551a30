// The C interface to kernels and their launches.

#include "api/c/launch.hpp"

#include "api/access.hpp"
#include "api/c/handles.hpp"
#include "api/launch.hpp"
#include "base/process.hpp"
#include "compute/launch_record.hpp"

#include <tuple>

namespace clferry::c {
namespace {

NDRange range_of(const clferry_ndrange* pointer) {
  const clferry_ndrange given = read_struct(pointer, "range");
  if (given.dimensions < 1 || given.dimensions > WorkSize::kMostDimensions)
    reject("the `dimensions` of `range` is {}, but must be 1, 2 or 3", given.dimensions);
  const std::span local = std::span(given.local).first(given.dimensions);
  const bool has_local = std::ranges::max(local) != 0;
  return {WorkSize(std::span(given.global).first(given.dimensions)),
          has_local ? WorkSize(local) : WorkSize()};
}

std::vector<detail::KernelArgument> arguments_of(std::size_t count, const clferry_argument* given) {
  std::vector<detail::KernelArgument> arguments;
  arguments.reserve(array_at(given, count, "arguments").size());
  for (const clferry_argument& argument : read_structs(given, count, "arguments")) {
    if (argument.buffer == nullptr && argument.bytes == 0)
      reject("`arguments[{}]` has a null buffer, or a size of zero", arguments.size());
    if (argument.buffer == nullptr) {
      arguments.emplace_back(argument.value, argument.bytes);
    } else if (argument.value == nullptr && argument.bytes == 0) {
      arguments.emplace_back(argument.buffer->value);
    } else {
      reject("`arguments[{}]` has both a buffer and a value", arguments.size());
    }
  }
  return arguments;
}

Kernel wrap_kernel(cl_context context, cl_kernel native) {
  if (native == nullptr) reject("the cl_kernel is null");
  auto* const owner = detail::query<cl_context>(clGetKernelInfo, native, CL_KERNEL_CONTEXT,
                                                "asking about the kernel");
  detail::require_same_context(context, owner, "wrap_kernel", "the cl_kernel");
  return detail::Access::make<Kernel>(detail::process::make_guarded<detail::KernelState>(
      detail::retained<cl::Kernel>(clRetainKernel, native, "retaining the kernel")));
}

}  // namespace

void launch_in_callback(detail::LaunchRecord* record, const clferry_kernel* kernel,
                        const clferry_ndrange* range, std::optional<std::size_t> default_items,
                        std::size_t argument_count, const clferry_argument* arguments) {
  try {
    const NDRange items =
        range == nullptr && default_items ? NDRange{.global = {*default_items}} : range_of(range);
    if (detail::launch_with(record, value_of(kernel, "kernel").native(), items,
                            arguments_of(argument_count, arguments)) != CL_SUCCESS) {
      record->rethrow();
    }
  } catch (const Error& error) {
    std::ignore = record->refuse(error);
    throw;
  }
}

}  // namespace clferry::c

using namespace clferry::c;

clferry_status CLFERRY_CALL clferry_build(const clferry_engine* engine, const char* source,
                                          const char* name, const char* compiler_options,
                                          clferry_kernel** kernel) {
  return create(__func__, kernel, [&] {
    return engine_of(engine).build(required_text(source, "source"), required_text(name, "name"),
                                   optional_text(compiler_options));
  });
}

clferry_status CLFERRY_CALL clferry_build_program(const clferry_engine* engine, const char* source,
                                                  const char* compiler_options,
                                                  clferry_program** program) {
  return create(__func__, program, [&] {
    return engine_of(engine).build_program(required_text(source, "source"),
                                           optional_text(compiler_options));
  });
}

clferry_status CLFERRY_CALL clferry_program_kernel(const clferry_program* program, const char* name,
                                                   clferry_kernel** kernel) {
  return create(__func__, kernel,
                [&] { return value_of(program, "program").kernel(required_text(name, "name")); });
}

clferry_status CLFERRY_CALL clferry_program_release(clferry_program* program) {
  return release(__func__, program);
}

clferry_status CLFERRY_CALL clferry_wrap_kernel(const clferry_engine* engine, cl_kernel native,
                                                clferry_kernel** kernel) {
  return create(__func__, kernel, [&] { return wrap_kernel(engine_of(engine).context(), native); });
}

clferry_status CLFERRY_CALL clferry_kernel_get_native(const clferry_kernel* kernel,
                                                      cl_kernel* native) {
  return get(__func__, native, [&] { return value_of(kernel, "kernel").native(); });
}

clferry_status CLFERRY_CALL clferry_kernel_release(clferry_kernel* kernel) {
  return release(__func__, kernel);
}

clferry_status CLFERRY_CALL clferry_launch(const clferry_engine* engine,
                                           const clferry_kernel* kernel,
                                           const clferry_ndrange* range, size_t argument_count,
                                           const clferry_argument* arguments, size_t after_count,
                                           clferry_event* const* after, clferry_event** event) {
  return start(__func__, after_count, after, event, [&](const clferry::WaitList& list) {
    const clferry::Engine& own = engine_of(engine);
    cl_kernel native = value_of(kernel, "kernel").native();
    return clferry::detail::launch(own, native, range_of(range),
                                   arguments_of(argument_count, arguments), list);
  });
}

clferry_status CLFERRY_CALL clferry_enqueue(const clferry_engine* engine,
                                            clferry_enqueue_callback commands, void* user_data,
                                            size_t after_count, clferry_event* const* after,
                                            clferry_event** event) {
  return start(__func__, after_count, after, event, [&](const clferry::WaitList& list) {
    const auto enqueue = [commands = &required(commands, "commands"), user_data](
                             cl_command_queue queue, cl_event* last) {
      run_callback("the callback of clferry_enqueue", Returns::opencl_status,
                   [&] { return commands(user_data, queue, last); });
      return CL_SUCCESS;
    };
    return engine_of(engine).enqueue(enqueue, list);
  });
}
