// Kernels in OpenCL C. Their parameters follow the conventions of `clferry il2cl`, so that its
// output can be edited and given back to calclCompile.

#include "assumptions.hpp"
#include "entry_point.hpp"
#include "function.hpp"
#include "opencl_calls.hpp"
#include "usage.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <string_view>
#include <utility>

namespace clferry::cal {
namespace {

/// What a parameter receives.
enum class Role { buffer, measure, domain, origin, step_x, step_y };

struct Parameter {
  Role role = Role::buffer;
  std::size_t binding = 0;  ///< For the last three roles, the number of the input register.
  il::Measure measure = {};
};

/// A value that describes a buffer is named after it.
struct Suffix {
  std::string_view text;
  std::string_view type;
  il::Measure measure;
};

constexpr std::array kSuffixes = {Suffix{"_shape", "uint4", il::Measure::shape},
                                  Suffix{"_words", "uint", il::Measure::words},
                                  Suffix{"_bytes", "uint", il::Measure::bytes}};

/// A parameter as the source declares it.
struct Declared {
  std::string name;
  std::string type;
  cl_kernel_arg_address_qualifier space = 0;
  bool is_const = false;

  [[nodiscard]] bool is_buffer() const {
    return type.ends_with('*') && space != CL_KERNEL_ARG_ADDRESS_LOCAL;
  }
};

std::vector<Declared> declared_parameters(cl_kernel kernel) {
  std::vector<Declared> parameters(query<cl_uint>(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS));
  cl_uint index = 0;
  for (Declared& parameter : parameters) {
    parameter.name = query<std::string>(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_NAME);
    parameter.type = query<std::string>(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME);
    parameter.space =
        query<cl_uint>(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
    const auto qualifiers = query<cl_kernel_arg_type_qualifier>(clGetKernelArgInfo, kernel, index,
                                                                CL_KERNEL_ARG_TYPE_QUALIFIER);
    parameter.is_const = (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0 ||
                         parameter.space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
    if (parameter.type == "unsigned int") parameter.type = "uint";
    ++index;
  }
  return parameters;
}

std::string binding_name(std::string_view parameter) {
  return parameter == "g" ? "g[]" : std::string(parameter);
}

il::Binding binding_for(const Declared& buffer) {
  const bool is_cb = buffer.name.starts_with("cb") &&
                     buffer.name.find_first_not_of("0123456789", 2) == std::string::npos;
  const bool constants =
      buffer.space == CL_KERNEL_ARG_ADDRESS_CONSTANT || (is_cb && buffer.is_const);
  return {.name = binding_name(buffer.name),
          .kind = constants ? il::BindingKind::constants : il::BindingKind::global,
          .read = true,
          .written = !buffer.is_const};
}

/// The value of a register at the domain's corner, or its change from one pixel to the next.
il::Argument interpolation_argument(const Parameter& parameter, const il::Launch& launch) {
  if (!launch.interpolants) {
    refuse(CAL_RESULT_ERROR,
           "the kernel takes the domain parameters of v{}; launch it with calCtxRunProgramParams",
           parameter.binding);
  }
  const il::Interpolant& corners = (*launch.interpolants)[parameter.binding];
  const auto width = static_cast<float>(std::max(launch.domain.width, 1U));
  const auto height = static_cast<float>(std::max(launch.domain.height, 1U));
  il::Argument argument{.size = sizeof(cl_float4)};
  for (std::size_t lane = 0; lane < 4; ++lane) {
    float value = corners.upper_left[lane];
    if (parameter.role == Role::step_y) value = (corners.lower_left[lane] - value) / height;
    if (parameter.role == Role::step_x)
      value = (corners.lower_right[lane] - corners.lower_left[lane]) / width;
    argument.value[lane] = std::bit_cast<std::uint32_t>(value);
  }
  return argument;
}

/// Four channels of 32 bits pass unchanged, so code for one such format serves all of them.
bool are_interchangeable(il::Format one, il::Format other) {
  return one == other || (il::describe(one).element_bytes == sizeof(cl_uint4) &&
                          il::describe(other).element_bytes == sizeof(cl_uint4));
}

il::Argument argument_for(const Parameter& parameter, const il::Launch& launch) {
  if (parameter.role == Role::buffer) return {parameter.binding};
  if (parameter.role == Role::domain) return il::argument_for(launch.domain);
  if (parameter.role != Role::measure) return interpolation_argument(parameter, launch);
  return il::argument_for(launch.surfaces[parameter.binding], parameter.measure);
}

class OpenClFunction final : public Function {
 public:
  OpenClFunction(OwnedKernel kernel, cl_device_id device, const std::string& source)
      : name_(query<std::string>(clGetKernelInfo, kernel.get(), CL_KERNEL_FUNCTION_NAME)) {
    const std::vector<Declared> declared = declared_parameters(kernel.get());
    for (const Declared& parameter : declared) {
      if (parameter.is_buffer()) interface_.bindings.push_back(binding_for(parameter));
    }
    for (const Declared& parameter : declared) parameters_.push_back(classify(parameter));
    for (const auto& [binding, format] : read_assumptions(source, name_).formats) {
      if (const auto index = binding_of(binding)) assumed_formats_.emplace_back(*index, format);
    }

    const auto size = query<std::array<std::size_t, 3>>(clGetKernelWorkGroupInfo, kernel.get(),
                                                        device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
    if (size[0] != 0) {
      interface_.group_size = {static_cast<cl_uint>(size[0]), static_cast<cl_uint>(size[1]),
                               static_cast<cl_uint>(size[2])};
      interface_.max_group_threads = static_cast<cl_uint>(size[0] * size[1] * size[2]);
    }
    interface_.lds_bytes = static_cast<cl_uint>(
        query<cl_ulong>(clGetKernelWorkGroupInfo, kernel.get(), device, CL_KERNEL_LOCAL_MEM_SIZE));
    cl_kernel handle = kernel.get();
    kernel_ = std::make_shared<SharedKernel>(handle, std::move(kernel));
  }

  [[nodiscard]] const std::string& name() const override { return name_; }
  [[nodiscard]] const std::string& label() const override { return name_; }
  [[nodiscard]] const il::Interface& interface() const override { return interface_; }
  [[nodiscard]] bool overwrites(const il::Launch& /*launch*/,
                                std::size_t /*binding*/) const override {
    return false;
  }

  Dispatch plan(il::ShaderKind kind, const il::Launch& launch) override {
    for (const auto& [index, format] : assumed_formats_) {
      if (are_interchangeable(format, launch.surfaces[index].format)) continue;
      refuse(CAL_RESULT_ERROR,
             "the comment above kernel '{}' says that it {}; translate it for that format, or if "
             "you have edited it to suit, correct the comment",
             name_,
             describe_mismatch(interface_.bindings[index].name, format,
                               launch.surfaces[index].format));
    }
    const auto interpolates = [](const Parameter& parameter) {
      return parameter.role >= Role::origin;
    };
    if (launch.interpolants && std::ranges::none_of(parameters_, interpolates)) {
      refuse(CAL_RESULT_NOT_SUPPORTED,
             "kernel '{}' takes no domain parameters; give it 'float4 v0_origin', 'float4 "
             "v0_step_x' and 'float4 v0_step_y', or pass them in a constant buffer",
             name_);
    }
    Dispatch dispatch;
    dispatch.kernel = kernel_;
    for (const Parameter& parameter : parameters_)
      dispatch.arguments.push_back(argument_for(parameter, launch));
    dispatch.range =
        kind == il::ShaderKind::pixel ? cover_domain(launch.domain) : cover_grid(launch);
    return dispatch;
  }

 private:
  [[nodiscard]] std::optional<std::size_t> binding_of(std::string_view parameter) const {
    const auto found =
        std::ranges::find(interface_.bindings, binding_name(parameter), &il::Binding::name);
    if (found == interface_.bindings.end()) return std::nullopt;
    return found - interface_.bindings.begin();
  }

  [[nodiscard]] Parameter classify(const Declared& parameter) const {
    const std::string_view name = parameter.name;
    if (const auto binding = binding_of(name)) return {Role::buffer, *binding};
    if (name == "domain" && parameter.type == "uint4") return {Role::domain};
    for (const Suffix& suffix : kSuffixes) {
      if (!name.ends_with(suffix.text) || parameter.type != suffix.type) continue;
      if (const auto binding = binding_of(name.substr(0, name.size() - suffix.text.size())))
        return {Role::measure, *binding, suffix.measure};
    }
    for (const auto& [suffix, role] : {std::pair{"_origin", Role::origin},
                                       {"_step_x", Role::step_x},
                                       {"_step_y", Role::step_y}}) {
      for (std::size_t input = 0; input < 8 && parameter.type == "float4"; ++input) {
        if (name == fmt::format("v{}{}", input, suffix)) return {role, input};
      }
    }
    refuse(CAL_RESULT_ERROR,
           "CAL has no value for the parameter '{} {}' of kernel '{}'; a parameter is a global or "
           "constant pointer, "
           "'uint4 domain', or for a pointer P 'uint4 P_shape', 'uint P_words' or 'uint P_bytes'",
           parameter.type, name, name_);
  }

  /// A kernel that is told the domain counts from its corner and guards its own edges.
  [[nodiscard]] il::Range cover_domain(const il::Domain& domain) const {
    const bool takes_domain =
        std::ranges::find(parameters_, Role::domain, &Parameter::role) != parameters_.end();
    il::Range range;
    if (!takes_domain) range.offset = {domain.x, domain.y, 0};
    range.global_size = {domain.width, domain.height, 1};
    if (!interface_.group_size) return range;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::size_t step = range.local_size[axis] = (*interface_.group_size)[axis];
      const std::size_t padded = il::threads_over(range.global_size[axis], step);
      if (padded != range.global_size[axis] && !takes_domain) {
        refuse(CAL_RESULT_ERROR,
               "{} pixels are no multiple of the group size {} that kernel '{}' requires; give it "
               "a 'uint4 domain' parameter, and guard its edges",
               range.global_size[axis], step, name_);
      }
      range.global_size[axis] = padded;
    }
    return range;
  }

  [[nodiscard]] il::Range cover_grid(const il::Launch& launch) const {
    const auto [x, y, z] = launch.group_size;
    const double threads = 1.0 * x * y * z;
    if (threads == 0 || threads > static_cast<double>(launch.device_group_threads)) {
      refuse(CAL_RESULT_ERROR,
             "gridBlock is {} x {} x {}; a group on this device has 1 to {} threads", x, y, z,
             launch.device_group_threads);
    }
    if (const auto& required = interface_.group_size; required && *required != launch.group_size) {
      refuse(CAL_RESULT_ERROR, "gridBlock is {} x {} x {}; kernel '{}' requires {} x {} x {}", x, y,
             z, name_, (*required)[0], (*required)[1], (*required)[2]);
    }
    il::Range range;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      range.local_size[axis] = launch.group_size[axis];
      range.global_size[axis] = il::threads_in(launch.group_count[axis], launch.group_size[axis]);
    }
    return range;
  }

  std::string name_;
  il::Interface interface_;
  std::vector<Parameter> parameters_;
  std::vector<std::pair<std::size_t, il::Format>> assumed_formats_;  ///< With their bindings.
  std::shared_ptr<SharedKernel> kernel_;
};

OwnedProgram build_program(const Engine& engine, const std::string& source,
                           const std::string& options) {
  const char* text = source.c_str();
  cl_int status = CL_SUCCESS;
  OwnedProgram program(clCreateProgramWithSource(engine.context(), 1, &text, nullptr, &status));
  check_call(status, "clCreateProgramWithSource");
  cl_device_id device = engine.device();
  const std::string all_options = "-cl-kernel-arg-info " + options;
  status = clBuildProgram(program.get(), 1, &device, all_options.c_str(), nullptr, nullptr);
  if (status == CL_BUILD_PROGRAM_FAILURE) {
    refuse(CAL_RESULT_ERROR, "the OpenCL C does not compile:\n{}",
           query<std::string>(clGetProgramBuildInfo, program.get(), device, CL_PROGRAM_BUILD_LOG));
  }
  check_call(status, "clBuildProgram");
  return program;
}

}  // namespace

Functions load_opencl_c(const Engine& engine, const std::string& source,
                        const std::string& options) {
  const TimedUsage usage(Usage::Table::builds, "OpenCL C");
  constexpr const char* kNoKernel = "the OpenCL C has no kernel; mark its entry with 'kernel'";
  // NVIDIA's driver can crash after it has built a program without one.
  if (source.find("kernel") == std::string::npos && source.find("include") == std::string::npos)
    refuse(CAL_RESULT_ERROR, kNoKernel);
  const OwnedProgram program = build_program(engine, source, options);
  const auto names = query<std::string>(clGetProgramInfo, program.get(), CL_PROGRAM_KERNEL_NAMES);
  if (names.empty()) refuse(CAL_RESULT_ERROR, kNoKernel);

  Functions functions;
  for (std::size_t start = 0; start < names.size();) {
    const std::size_t end = std::min(names.find(';', start), names.size());
    cl_int status = CL_SUCCESS;
    OwnedKernel kernel(
        clCreateKernel(program.get(), names.substr(start, end - start).c_str(), &status));
    check_call(status, "clCreateKernel");
    functions.push_back(
        std::make_shared<OpenClFunction>(std::move(kernel), engine.device(), source));
    start = end + 1;
  }
  return functions;
}

}  // namespace clferry::cal
