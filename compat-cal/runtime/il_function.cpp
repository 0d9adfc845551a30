#include "entry_point.hpp"
#include "function.hpp"
#include "kernel_files.hpp"
#include "opencl_calls.hpp"
#include "usage.hpp"

#include <clferry/detail/quirks.hpp>
#include <clferry/il/translate.hpp>
#include <clferry/log.hpp>

#include <algorithm>
#include <mutex>
#include <utility>

namespace clferry::cal {
namespace {

class IlFunction final : public Function {
 public:
  IlFunction(const Engine& engine, const std::string& source)
      : engine_(engine), program_(il::Program::compile(source)), label_(name_of_il(source)) {
    if (interface().uses_doubles && !engine.info().has_fp64) {
      const detail::Quirks quirks = detail::quirks_of(engine.device());
      refuse(CAL_RESULT_ERROR, "the kernel uses doubles, which '{}' lacks; {}", engine.info().name,
             quirks.fp64_remedy.empty() ? "choose another device with CLFERRY_DEVICE"
                                        : quirks.fp64_remedy);
    }
  }

  [[nodiscard]] const std::string& name() const override { return name_; }
  [[nodiscard]] const std::string& label() const override { return label_; }
  [[nodiscard]] const il::Interface& interface() const override { return program_.interface(); }

  Dispatch plan(il::ShaderKind kind, const il::Launch& launch) override {
    if (kind != interface().kind) {
      refuse(CAL_RESULT_ERROR, "{}",
             kind == il::ShaderKind::pixel ? "the kernel is a compute shader (il_cs), which has no "
                                             "domain; launch it with calCtxRunProgramGrid"
                                           : "the kernel is a pixel shader (il_ps), which has no "
                                             "grid; launch it with calCtxRunProgram");
    }
    il::LaunchPlan plan = il::plan_launch(program_, launch);
    Dispatch dispatch;
    dispatch.arguments = std::move(plan.arguments);
    dispatch.range = plan.range;
    if (dispatch.range.empty()) return dispatch;
    dispatch.kernel = find(plan.variant);
    if (!dispatch.kernel)
      dispatch.build = [this, variant = std::move(plan.variant)] { build(variant); };
    return dispatch;
  }

  [[nodiscard]] bool overwrites(const il::Launch& launch, std::size_t binding) const override {
    return il::overwrites(program_, launch, binding);
  }

 private:
  std::shared_ptr<SharedKernel> find(const il::Variant& variant) {
    const std::lock_guard lock(kernels_mutex_);
    for (const auto& [built_for, kernel] : kernels_) {
      if (built_for == variant) return kernel;
    }
    return nullptr;
  }

  /// A group may be as large as the device or the built kernel allows. ROCm reports 256 threads for
  /// the device but up to 1,024 for a kernel that requires them, and NVIDIA's driver the reverse.
  void check_group_size(cl_kernel kernel, const il::Size3& size) const {
    const std::size_t threads = std::size_t{size[0]} * size[1] * size[2];
    const std::size_t most = std::max(
        query<std::size_t>(clGetDeviceInfo, engine_.device(), CL_DEVICE_MAX_WORK_GROUP_SIZE),
        query<std::size_t>(clGetKernelWorkGroupInfo, kernel, engine_.device(),
                           CL_KERNEL_WORK_GROUP_SIZE));
    if (threads > most) {
      refuse(CAL_RESULT_ERROR, "a group on this device has at most {} threads, not {}", most,
             threads);
    }
  }

  void build(const il::Variant& variant) {
    const std::lock_guard building(build_mutex_);
    if (find(variant)) return;  // Another thread has built it meanwhile.

    const TimedUsage usage(Usage::Table::builds, label_);
    const il::KernelSource source = il::translate(program_, variant);
    log(LogLevel::info,
        fmt::format("CAL: building {} from {} bytes of OpenCL C", label_, source.text.size()));
    const auto owner = std::make_shared<Kernel>(
        engine_.build(source.text, source.name, build_options(engine_, source)));
    check_group_size(owner->native(), variant.group_size);
    auto kernel = std::make_shared<SharedKernel>(owner->native(), owner);

    const std::lock_guard lock(kernels_mutex_);
    kernels_.emplace_back(variant, std::move(kernel));
  }

  const Engine& engine_;
  const il::Program program_;
  const std::string name_ = "main";
  const std::string label_;

  std::mutex build_mutex_;  ///< Apart from the next, so that a build holds up no launch.
  std::mutex kernels_mutex_;
  std::vector<std::pair<il::Variant, std::shared_ptr<SharedKernel>>> kernels_;
};

}  // namespace

std::string exact_divide_option(cl_device_id device) {
  const auto floats =
      query<cl_device_fp_config>(clGetDeviceInfo, device, CL_DEVICE_SINGLE_FP_CONFIG);
  return (floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0 ? il::kExactDivideOption : "";
}

std::string build_options(const Engine& engine, const il::KernelSource& source) {
  return source.options + exact_divide_option(engine.device()) +
         (detail::quirks_of(engine.device()).takes_nvidia_options ? source.nvidia_options : "");
}

std::shared_ptr<Function> load_il(const Engine& engine, const std::string& source) {
  return std::make_shared<IlFunction>(engine, source);
}

}  // namespace clferry::cal
