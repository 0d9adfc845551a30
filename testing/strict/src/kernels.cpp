// Programs, samplers and kernels. A launch keeps its arguments until PoCL is allowed to run it.

#include <algorithm>
#include <span>

#include "hooks.hpp"
#include "models.hpp"
#include "scheduler.hpp"

namespace clferry::strict {
namespace {

using std::size_t;

struct Program : ObjectOf<cl_program, CL_INVALID_PROGRAM> {
  using ObjectOf::ObjectOf;
  ~Program() override { driver().real->clReleaseProgram(handle()); }

  std::shared_ptr<Context> context;
};

struct Sampler : ObjectOf<cl_sampler, CL_INVALID_SAMPLER> {
  using ObjectOf::ObjectOf;
  ~Sampler() override { driver().real->clReleaseSampler(handle()); }

  std::shared_ptr<Context> context;
};

struct Argument {
  size_t bytes = 0;
  /// Empty for local memory and for a null buffer.
  std::vector<std::byte> value;
  /// The memory object or sampler that the value names. A kernel does not retain it.
  std::optional<std::weak_ptr<Object>> object;
};

struct Kernel : ObjectOf<cl_kernel, CL_INVALID_KERNEL> {
  using ObjectOf::ObjectOf;
  ~Kernel() override {
    driver().real->clReleaseKernel(handle());
    if (launched != nullptr) driver().real->clReleaseKernel(launched);
  }

  std::shared_ptr<Program> program;
  std::string name;
  std::vector<std::optional<Argument>> arguments;
  /// What really runs, while the program is already setting the next arguments on its own.
  cl_kernel launched = nullptr;
};

struct Launch {
  cl_int operator()() const {
    const cl_icd_dispatch& real = *driver().real;
    cl_int status = CL_SUCCESS;
    if (kernel->launched == nullptr) {
      kernel->launched =
          real.clCreateKernel(kernel->program->handle(), kernel->name.c_str(), &status);
    }
    for (cl_uint i = 0; i < arguments.size() && status == CL_SUCCESS; ++i) {
      status =
          real.clSetKernelArg(kernel->launched, i, arguments[i].bytes, or_null(arguments[i].value));
    }
    if (status != CL_SUCCESS) return status;
    status = real.clEnqueueNDRangeKernel(queue, kernel->launched,
                                         static_cast<cl_uint>(global.size()), or_null(offset),
                                         global.data(), or_null(local), 0, nullptr, nullptr);
    return status != CL_SUCCESS ? status : real.clFinish(queue);
  }

  template <class T>
  static const T* or_null(const std::vector<T>& values) {
    return values.empty() ? nullptr : values.data();
  }

  cl_command_queue queue = nullptr;
  std::shared_ptr<Kernel> kernel;
  std::vector<size_t> offset;
  std::vector<size_t> global;
  std::vector<size_t> local;
  std::vector<Argument> arguments{};
  std::vector<std::shared_ptr<Object>> kept_alive{};
};

// Calls a real function whose first argument is a context, and keeps track of what it makes.
template <class T, auto Member,
          class Signature = std::remove_cvref_t<decltype(std::declval<cl_icd_dispatch>().*Member)>>
struct Tracked;

template <class T, auto Member, class Handle, class... Arguments>
struct Tracked<T, Member, Handle (*)(cl_context, Arguments...)> {
  static Handle create(cl_context context, Arguments... arguments) {
    auto owner = lookup<Context>(context);
    Handle made = Replacement<Member>::forward(context, arguments...);
    if (made == nullptr) return nullptr;
    auto object = std::make_shared<T>(made);
    object->context = std::move(owner);
    return give_to_caller(object);
  }
};

#define STRICT_TRACK(call, Type) STRICT_HOOK(call, (Tracked<Type, &cl_icd_dispatch::call>::create))

cl_kernel create_kernel(cl_program program, const char* name, cl_int* status) {
  auto owner = lookup<Program>(program);
  cl_kernel made = Replacement<&cl_icd_dispatch::clCreateKernel>::forward(program, name, status);
  require_success(*status);
  auto kernel = std::make_shared<Kernel>(made);
  cl_uint count = 0;
  driver().real->clGetKernelInfo(made, CL_KERNEL_NUM_ARGS, sizeof(count), &count, nullptr);
  kernel->program = std::move(owner);
  kernel->name = name;
  kernel->arguments.resize(count);
  return give_to_caller(kernel);
}

cl_kernel clone_kernel(cl_kernel handle, cl_int* status) {
  const auto original = lookup<Kernel>(handle);
  cl_kernel clone = create_kernel(original->program->handle(), original->name.c_str(), status);
  lookup<Kernel>(clone)->arguments = original->arguments;
  return clone;
}

cl_int set_kernel_argument(cl_kernel handle, cl_uint index, size_t bytes, const void* value) {
  const auto kernel = lookup<Kernel>(handle);
  require_success(driver().real->clSetKernelArg(handle, index, bytes, value));
  Argument& argument = kernel->arguments.at(index).emplace();
  argument.bytes = bytes;
  if (value == nullptr) return CL_SUCCESS;
  const auto* first = static_cast<const std::byte*>(value);
  argument.value.assign(first, first + bytes);
  if (bytes != sizeof(void*)) return CL_SUCCESS;
  void* named = nullptr;
  std::memcpy(&named, value, sizeof(named));
  // An event's handle is a small number, which a scalar may well equal.
  const auto object = Object::find(named);
  if (object && !std::dynamic_pointer_cast<Event>(object)) argument.object = object;
  return CL_SUCCESS;
}

size_t largest_group(cl_kernel kernel, cl_device_id device) {
  const auto query = driver().real->clGetKernelWorkGroupInfo;
  size_t largest = 0;
  require_success(
      query(kernel, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof(largest), &largest, nullptr));
  if (!traits().is_rocm) return largest;
  std::array<size_t, 3> required{};
  require_success(query(kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof(required),
                        &required, nullptr));
  const size_t threads = required[0] * required[1] * required[2];
  return threads == 0 ? kRocmGroupThreads : std::min(threads, 4 * kRocmGroupThreads);
}

cl_int get_group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name,
                      size_t capacity, void* value, size_t* size) {
  if (name == CL_KERNEL_WORK_GROUP_SIZE) {
    return Answer{capacity, value, size}(largest_group(kernel, device));
  }
  return driver().real->clGetKernelWorkGroupInfo(kernel, device, name, capacity, value, size);
}

void require_valid_groups(const Launch& launch, cl_device_id device) {
  if (launch.local.empty()) return;
  const size_t largest = largest_group(launch.kernel->handle(), device);
  size_t items = 1;
  for (size_t axis = 0; axis < launch.global.size(); ++axis) {
    items *= launch.local[axis];
    require(items != 0 && items <= largest && launch.global[axis] % launch.local[axis] == 0,
            CL_INVALID_WORK_GROUP_SIZE);
  }
}

// Copies the kernel's arguments into the launch. Returns the memory objects among them.
std::vector<Use> capture_arguments(Launch& launch) {
  std::vector<Use> uses;
  for (const std::optional<Argument>& argument : launch.kernel->arguments) {
    require(argument.has_value(), CL_INVALID_KERNEL_ARGS);
    launch.arguments.push_back(*argument);
    if (!argument->object) continue;
    const auto object = argument->object->lock();
    if (!object) {
      driver().report(Rule::dead_handle,
                      "an argument of kernel " + launch.kernel->name + " has been released");
      throw Refusal{CL_INVALID_KERNEL_ARGS};
    }
    launch.kept_alive.push_back(object);
    if (const auto memory = std::dynamic_pointer_cast<Memory>(object)) {
      const bool read_only = (memory->flags & CL_MEM_READ_ONLY) != 0;
      uses.push_back({memory, read_only ? Access::read : Access::write});
    }
  }
  return uses;
}

cl_int enqueue_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                      const size_t* offset, const size_t* global, const size_t* local,
                      cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  require(dimensions >= 1 && dimensions <= 3, CL_INVALID_WORK_DIMENSION);
  // An empty range is an error before OpenCL 2.1.
  require(global != nullptr && std::count(global, global + dimensions, 0) == 0,
          CL_INVALID_GLOBAL_WORK_SIZE);
  const auto sizes = [&](const size_t* values) {
    return values != nullptr ? std::vector(values, values + dimensions) : std::vector<size_t>{};
  };
  Launch launch{queue, lookup<Kernel>(kernel), sizes(offset), sizes(global), sizes(local)};
  const auto target = lookup<Queue>(queue);
  require(target->context == launch.kernel->program->context, CL_INVALID_CONTEXT);
  require_valid_groups(launch, target->device);

  Work work{.type = CL_COMMAND_NDRANGE_KERNEL, .uses = capture_arguments(launch)};
  work.run = std::move(launch);
  scheduler().enqueue({queue, wait_count, wait_list, event}, std::move(work));
  ++driver().counters.kernels;
  return CL_SUCCESS;
}

cl_int enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                    const cl_event* wait_list, cl_event* event) {
  const size_t one = 1;
  return enqueue_kernel(queue, kernel, 1, nullptr, &one, &one, wait_count, wait_list, event);
}

cl_int get_kernel_info(cl_kernel handle, cl_kernel_info name, size_t capacity, void* value,
                       size_t* size) {
  const auto kernel = lookup<Kernel>(handle);
  if (name == CL_KERNEL_REFERENCE_COUNT) return Answer{capacity, value, size}(kernel->references());
  return driver().real->clGetKernelInfo(handle, name, capacity, value, size);
}

}  // namespace

void hook_kernels(cl_icd_dispatch& table) {
  STRICT_TRACK(clCreateProgramWithSource, Program);
  STRICT_TRACK(clCreateProgramWithBinary, Program);
  STRICT_TRACK(clCreateProgramWithBuiltInKernels, Program);
  STRICT_TRACK(clCreateProgramWithIL, Program);
  STRICT_TRACK(clLinkProgram, Program);
  STRICT_FORWARD(clBuildProgram);
  STRICT_FORWARD(clCompileProgram);
  STRICT_FORWARD(clGetProgramInfo);
  STRICT_FORWARD(clGetProgramBuildInfo);
  STRICT_HOOK(clRetainProgram, retain_object<Program>);
  STRICT_HOOK_COUNTING_ITSELF(clReleaseProgram, release_object<Program>);

  STRICT_TRACK(clCreateSampler, Sampler);
  STRICT_TRACK(clCreateSamplerWithProperties, Sampler);
  STRICT_HOOK(clRetainSampler, retain_object<Sampler>);
  STRICT_HOOK_COUNTING_ITSELF(clReleaseSampler, release_object<Sampler>);

  STRICT_HOOK(clCreateKernel, create_kernel);
  STRICT_HOOK(clCloneKernel, clone_kernel);
  STRICT_REFUSE(clCreateKernelsInProgram);
  STRICT_HOOK(clSetKernelArg, set_kernel_argument);
  STRICT_HOOK(clGetKernelInfo, get_kernel_info);
  STRICT_FORWARD(clGetKernelArgInfo);
  STRICT_HOOK(clGetKernelWorkGroupInfo, get_group_info);
  STRICT_HOOK(clRetainKernel, retain_object<Kernel>);
  STRICT_HOOK_COUNTING_ITSELF(clReleaseKernel, release_object<Kernel>);
  STRICT_HOOK(clEnqueueNDRangeKernel, enqueue_kernel);
  STRICT_HOOK(clEnqueueTask, enqueue_task);
}

}  // namespace clferry::strict
