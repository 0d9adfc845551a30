#pragma once

#include "shared_kernel.hpp"

#include <clferry/engine.hpp>
#include <clferry/il/launch.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace clferry::cal {

struct ComparedDispatch;

/// A launch in OpenCL's terms.
struct Dispatch {
  std::shared_ptr<SharedKernel> kernel;
  /// Set if the kernel for these bindings is not ready; after it, plan again. Slow, and
  /// thread-safe.
  std::function<void()> build;

  std::vector<il::Argument> arguments;
  il::Range range;

  std::shared_ptr<const ComparedDispatch> compared;  ///< Set only under `--compare`.
};

/// An entry point on one device, in either language. Thread-safe, and usable while its engine
/// lives.
class Function {
 public:
  virtual ~Function() = default;

  /// What the program calls it.
  [[nodiscard]] virtual const std::string& name() const = 0;
  /// What traces, summaries and dumps call it, since every IL kernel's name is "main".
  [[nodiscard]] virtual const std::string& label() const = 0;
  [[nodiscard]] virtual const il::Interface& interface() const = 0;

  /// Quick. `kind` says which of the domain and the grid in `launch` the program gave. Throws if
  /// the launch does not suit the function.
  [[nodiscard]] virtual Dispatch plan(il::ShaderKind kind, const il::Launch& launch) = 0;

  /// As `il::overwrites`.
  [[nodiscard]] virtual bool overwrites(const il::Launch& launch, std::size_t binding) const = 0;
};

using Functions = std::vector<std::shared_ptr<Function>>;

/// The build option that makes float division exact, or nothing if the device lacks it.
[[nodiscard]] std::string exact_divide_option(cl_device_id device);

/// The options with which a translation is built on this device.
[[nodiscard]] std::string build_options(const Engine& engine, const il::KernelSource& source);

/// One function, "main", which is translated and built for each new set of formats.
[[nodiscard]] std::shared_ptr<Function> load_il(const Engine& engine, const std::string& source);

/// One function for each kernel, built now. Their parameters are the names that programs bind.
[[nodiscard]] Functions load_opencl_c(const Engine& engine, const std::string& source,
                                      const std::string& options);

}  // namespace clferry::cal
