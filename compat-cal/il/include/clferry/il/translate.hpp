#pragma once

#include <string>
#include <vector>

#include "clferry/il/format.hpp"
#include "clferry/il/program.hpp"
#include "clferry/il/sampler.hpp"

namespace clferry::il {

/// What a kernel may assume about the resource behind one binding.
struct BindingVariant {
  Format format = Format::float32_4;
  bool in_arguments = false;   ///< Constants arrive as kernel arguments, not in a buffer.
  bool whole_vectors = false;  ///< Its size is a multiple of 16 bytes.

  bool operator==(const BindingVariant&) const = default;
};

/// Everything that the text of a kernel depends on. Equal variants of a program translate to the
/// same text, so a runtime keeps its built kernels by variant. Sizes are arguments, not part of it.
struct Variant {
  std::vector<BindingVariant> bindings;  ///< Parallel to `Interface::bindings`.
  Samplers samplers;
  Size3 group_size{};            ///< Compute shaders only.
  bool aliased = false;          ///< See `Launch::aliased`.
  bool interpolants = false;     ///< See `Launch::interpolants`.
  bool hides_negations = false;  ///< See `Launch::driver_loses_negations`.
  bool volatile_loads = false;   ///< See `Launch::driver_repeats_loads`.

  bool operator==(const Variant&) const = default;
};

/// The variant for reading: FLOAT32_4 everywhere, default samplers and the declared group size.
[[nodiscard]] Variant default_variant(const Program& program);

struct KernelSource {
  std::string text;     ///< OpenCL C 1.2. It opens with a comment that explains the arguments.
  std::string name;     ///< Of the kernel function.
  std::string options;  ///< For `clBuildProgram`.

  /// Add this to `options` where the device has `cl_nv_compiler_options`. It changes only speed,
  /// and is empty or starts with a space.
  std::string nvidia_options;
};

/// Add this to `KernelSource::options` where `CL_DEVICE_SINGLE_FP_CONFIG` has
/// `CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT`: kernels compute addresses by dividing floats.
inline constexpr const char* kExactDivideOption = " -cl-fp32-correctly-rounded-divide-sqrt";

/// How a translation reads. Neither choice changes what the kernel does or its arguments.
struct Style {
  /// The kernel's name. Translations with different names can be joined into one file.
  std::string name = "il_main";
  /// Whether to carry the IL's comments over, for a translation that a person will read.
  bool comments = false;
};

/// A pure function. Throws `LaunchError` if the variant is not one of this program, and
/// `std::invalid_argument` if a kernel cannot have the name.
[[nodiscard]] KernelSource translate(const Program& program, const Variant& variant,
                                     const Style& style = {});

}  // namespace clferry::il
