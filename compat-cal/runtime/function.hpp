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

/// A launch in OpenCL's terms.
struct Dispatch {
  std::shared_ptr<SharedKernel> kernel;
  /// Set instead of `kernel` where none fits these bindings yet. Slow, and thread-safe.
  std::function<void()> build;

  std::vector<il::Argument> arguments;
  il::Range range;
};

/// An entry point on one device, in either language. Thread-safe, and usable while its engine
/// lives.
class Function {
 public:
  virtual ~Function() = default;

  [[nodiscard]] virtual const std::string& name() const = 0;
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

/// One function, "main", which is translated and built for each new set of formats.
[[nodiscard]] Functions load_il(const Engine& engine, const std::string& source);

/// One function for each kernel, built now. Their parameters are the names that programs bind.
[[nodiscard]] Functions load_opencl_c(const Engine& engine, const std::string& source);

}  // namespace clferry::cal
