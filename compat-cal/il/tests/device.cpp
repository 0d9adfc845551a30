#include "device.hpp"

#include <CL/cl.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <memory>
#include <stdexcept>

#include "text.hpp"

namespace clferry::il::test {
namespace {

void check_status(cl_int status, const std::string& what) {
  if (status != CL_SUCCESS) throw std::runtime_error(what + ": status " + std::to_string(status));
}

template <typename Handle>
auto owned(Handle handle, cl_int(CL_API_CALL* release)(Handle), const cl_int& status) {
  check_status(status, "creating an OpenCL object");
  return std::shared_ptr<std::remove_pointer_t<Handle>>(handle, release);
}

template <typename Value>
Value device_info(cl_device_id device, cl_device_info name) {
  Value value{};
  check_status(clGetDeviceInfo(device, name, sizeof value, &value, nullptr), "clGetDeviceInfo");
  return value;
}

std::string device_name(cl_device_id device) {
  return device_info<std::array<char, 1024>>(device, CL_DEVICE_NAME).data();
}

/// `gpu`, `cpu`, an index or part of a name; with none, a GPU if there is one.
cl_device_id choose_device() {
  std::array<cl_platform_id, 16> platforms{};
  cl_uint count = 0;
  check_status(clGetPlatformIDs(platforms.size(), platforms.data(), &count), "clGetPlatformIDs");
  std::vector<cl_device_id> devices;
  for (cl_platform_id platform : std::span(platforms).first(std::min<std::size_t>(count, 16))) {
    std::array<cl_device_id, 16> found{};
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, found.size(), found.data(), nullptr);
    std::remove_copy(found.begin(), found.end(), std::back_inserter(devices), nullptr);
  }
  const char* setting = std::getenv("CLFERRY_DEVICE");
  const std::string wanted = lower_case(setting != nullptr ? setting : "");
  for (std::size_t index = 0; index < devices.size(); ++index) {
    const auto type = device_info<cl_device_type>(devices[index], CL_DEVICE_TYPE);
    bool fits = lower_case(device_name(devices[index])).find(wanted) != std::string::npos;
    if (wanted.empty() || wanted == "gpu") fits = (type & CL_DEVICE_TYPE_GPU) != 0;
    if (wanted == "cpu") fits = (type & CL_DEVICE_TYPE_CPU) != 0;
    if (wanted.size() == 1 && is_digit(wanted[0])) fits = wanted == std::to_string(index);
    if (fits) return devices[index];
  }
  if (wanted.empty() && !devices.empty()) return devices.front();
  throw std::runtime_error("no OpenCL device fits CLFERRY_DEVICE='" + wanted + "'");
}

class Device {
 public:
  Device() { std::cout << "Running on " << device_name(id_) << '\n'; }

  void run(Job& job) {
    const Program program = Program::compile(job.il);
    const Interface& interface = program.interface();
    Launch& launch = job.launch;
    launch.device_group_threads = device_info<std::size_t>(id_, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    // Of the drivers for the CPU, only Intel's has a build number in its version.
    launch.driver_loses_negations =
        device_info<cl_device_type>(id_, CL_DEVICE_TYPE) == CL_DEVICE_TYPE_CPU &&
        std::string_view(device_info<std::array<char, 1024>>(id_, CL_DEVICE_VERSION).data())
                .find("(Build ") != std::string_view::npos;
    launch.driver_repeats_loads = pocl_major_version() >= 7;
    if (launch.group_size[0] == 0) launch.group_size = interface.group_size.value_or(Size3{});
    if (launch.group_count[0] == 0) launch.group_count = {1, 1, 1};
    std::map<std::size_t, std::shared_ptr<_cl_mem>> buffers;
    launch.surfaces.resize(interface.bindings.size());
    for (const auto& [name, bound] : job.bound) {
      const std::size_t place = interface.find(name).value();
      launch.surfaces[place] = bound.surface;
      if (job.offer_constants) launch.surfaces[place].contents = bound.bytes;
      buffers[place] = upload(bound.bytes);
    }
    for (const auto& [name, original] : job.aliases) {
      const std::size_t place = interface.find(name).value();
      launch.surfaces[place] = job.bound.at(original).surface;
      buffers[place] = buffers.at(interface.find(original).value());
      launch.aliased = true;
    }

    const LaunchPlan plan = plan_launch(program, launch);
    const auto kernel = build(translate(program, plan.variant));
    cl_uint index = 0;
    for (const Argument& argument : plan.arguments) {
      cl_mem buffer = argument.buffer ? buffers.at(*argument.buffer).get() : nullptr;
      check_status(buffer != nullptr
                       ? clSetKernelArg(kernel.get(), index, sizeof(cl_mem), &buffer)
                       : clSetKernelArg(kernel.get(), index, argument.size, argument.value.data()),
                   "clSetKernelArg");
      ++index;
    }
    check_status(clEnqueueNDRangeKernel(queue_.get(), kernel.get(), 3, nullptr,
                                        plan.range.global_size.data(), plan.range.local_size.data(),
                                        0, nullptr, nullptr),
                 "clEnqueueNDRangeKernel");
    for (auto& [name, bound] : job.bound) {
      download(name, buffers.at(interface.find(name).value()).get(), bound.bytes);
    }
  }

 private:
  static constexpr std::byte kGuard{0xA5};

  std::shared_ptr<_cl_mem> upload(std::vector<std::byte> bytes) {
    bytes.resize(bytes.size() + guard_bytes_, kGuard);
    return owned(
        clCreateBuffer(context_.get(), CL_MEM_COPY_HOST_PTR, bytes.size(), bytes.data(), &status_),
        clReleaseMemObject, status_);
  }

  void download(const std::string& name, cl_mem buffer, std::vector<std::byte>& bytes) {
    const std::size_t size = bytes.size();
    bytes.resize(size + guard_bytes_);
    check_status(clEnqueueReadBuffer(queue_.get(), buffer, CL_TRUE, 0, bytes.size(), bytes.data(),
                                     0, nullptr, nullptr),
                 "clEnqueueReadBuffer");
    for (const std::byte past_the_end : std::span(bytes).subspan(size)) {
      if (past_the_end != kGuard) throw std::runtime_error("the kernel wrote past " + name);
    }
    bytes.resize(size);
  }

  std::shared_ptr<_cl_kernel> build(const KernelSource& source) {
    if (const char* folder = std::getenv("CLFERRY_TEST_IL_KERNELS")) {
      const std::string name = std::to_string(std::hash<std::string>()(source.text)) + ".cl";
      std::ofstream(std::filesystem::path(folder) / name) << source.text;
    }
    const char* text = source.text.c_str();
    const auto program =
        owned(clCreateProgramWithSource(context_.get(), 1, &text, nullptr, &status_),
              clReleaseProgram, status_);
    std::string options = source.options;
    if ((device_info<cl_device_fp_config>(id_, CL_DEVICE_SINGLE_FP_CONFIG) &
         CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0) {
      options += kExactDivideOption;
    }
    // Oclgrind misreads the two-bit integers that the optimiser makes of a switch.
    if (simulated_) options += " -cl-opt-disable";
    if (clBuildProgram(program.get(), 1, &id_, options.c_str(), nullptr, nullptr) != CL_SUCCESS) {
      std::string log(1 << 20, '\0');
      clGetProgramBuildInfo(program.get(), id_, CL_PROGRAM_BUILD_LOG, log.size(), log.data(),
                            nullptr);
      throw std::runtime_error(log.substr(0, log.find('\0')));
    }
    return owned(clCreateKernel(program.get(), source.name.c_str(), &status_), clReleaseKernel,
                 status_);
  }

  cl_int status_ = CL_SUCCESS;
  cl_device_id id_ = choose_device();
  bool simulated_ = device_name(id_).starts_with("Oclgrind");
  /// Oclgrind sees every stray access itself, reads too, if the buffers end where they should.
  std::size_t guard_bytes_ = simulated_ ? 0 : 256;
  std::shared_ptr<_cl_context> context_ = owned(
      clCreateContext(nullptr, 1, &id_, nullptr, nullptr, &status_), clReleaseContext, status_);
  std::shared_ptr<_cl_command_queue> queue_ =
      owned(clCreateCommandQueue(context_.get(), id_, 0, &status_), clReleaseCommandQueue, status_);
};

}  // namespace

int pocl_major_version() {
  const auto text = [](cl_device_info name) -> std::string {
    return device_info<std::array<char, 1024>>(choose_device(), name).data();
  };
  return text(CL_DEVICE_VERSION).find("PoCL") == std::string::npos
             ? 0
             : std::stoi(text(CL_DRIVER_VERSION));
}

bool has_excess_precision() {
  return device_name(choose_device()).find("-i686-") != std::string::npos;
}

std::map<std::string, Memory> run(Job job) {
  static Device& device = *new Device;  // Never destroyed: the driver may be gone by then.
  device.run(job);
  return std::move(job.bound);
}

}  // namespace clferry::il::test
