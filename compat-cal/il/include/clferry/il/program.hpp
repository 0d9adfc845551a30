#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "clferry/il/error.hpp"

namespace clferry::il {

using Size3 = std::array<std::uint32_t, 3>;

/// Longer text is refused.
inline constexpr std::size_t kMaxTextBytes = std::size_t{16} << 20;

enum class ShaderKind : std::uint8_t { pixel, compute };

enum class BindingKind : std::uint8_t {
  input,      ///< "i0": a sampled resource, or a raw or structured read-only view
  output,     ///< "o0": one element for each pixel
  constants,  ///< "cb0": slots of 16 bytes, whatever the format
  global,     ///< "g[]": slots of 16 bytes, whatever the format
  uav,        ///< "uav0"
  counter,    ///< "counter0": the hidden counter of an append buffer. CAL has no name for it: the
              ///< runtime supplies one 32-bit element, which starts at 0.
};

/// A name to which a resource is bound.
struct Binding {
  std::string name;  ///< As given to `calModuleGetName`.
  BindingKind kind = BindingKind::input;
  std::uint32_t index = 0;  ///< The number in the name.
  bool read = false;        ///< The kernel may read it.
  bool written = false;     ///< The kernel may write it, and leaves the rest as it was.

  /// For an output, the lanes that every pixel writes; bit 0 is x. See `overwrites`.
  std::uint8_t always_written_lanes = 0;

  /// For constants: they are few and read at fixed places, so that they can travel as kernel
  /// arguments. See `Surface::contents`.
  bool fits_arguments = false;

  /// A name that is declared and never used needs no resource.
  [[nodiscard]] bool used() const { return read || written; }
};

/// What a runtime needs to know about a program.
struct Interface {
  ShaderKind kind = ShaderKind::pixel;
  std::vector<Binding> bindings;        ///< Ordered by kind, then index.
  std::vector<std::uint32_t> samplers;  ///< The samplers in use ("s0" to CAL), ascending.

  /// From `dcl_num_thread_per_group`; absent in pixel shaders and where the launch decides.
  std::optional<Size3> group_size;
  /// The most threads in a group; 0 in pixel shaders.
  std::uint32_t max_group_threads = 0;

  std::uint32_t lds_bytes = 0;          ///< For a group of the declared size.
  std::uint32_t scratch_registers = 0;  ///< Slots of 16 bytes in a thread's indexed arrays.
  std::uint32_t registers = 0;          ///< Distinct `r#` registers.
  bool uses_doubles = false;            ///< The device needs `cl_khr_fp64`.

  /// The place in `bindings` of a name, in any letter case.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;
};

struct Module;

/// A parsed and checked IL program. Immutable, cheap to copy and safe to share between threads.
///
///     Program program = Program::compile(text);             // once
///     LaunchPlan plan = plan_launch(program, launch);       // for each launch
///     KernelSource kernel = translate(program, plan.variant);  // for each new variant
class Program {
 public:
  /// Throws `CompileError`. Whatever compiles also translates, for every variant.
  [[nodiscard]] static Program compile(std::string_view text);

  [[nodiscard]] const Interface& interface() const;

  /// The translator's own view, opaque outside it.
  [[nodiscard]] const Module& module() const { return *module_; }

 private:
  explicit Program(std::shared_ptr<const Module> module) : module_(std::move(module)) {}

  std::shared_ptr<const Module> module_;
};

}  // namespace clferry::il
