#pragma once

#include <set>
#include <vector>

#include "clferry/il/translate.hpp"
#include "emit/code.hpp"

namespace clferry::il {

/// The variables that stand for registers.
///
/// Each lane is a scalar of its own, so that the compiler allocates only what is live. A pair that
/// is used as a double is one `double`, a lane that only floats reach is a `float`, and the rest
/// are `uint`, through which any bits pass unchanged.
class Registers {
 public:
  Registers(const Module& module, const Variant& variant);

  /// A lane of a temp, an output, an immediate, an input or a system value.
  [[nodiscard]] Value read(Register reg, std::size_t lane);

  /// Assigns lanes of a temp or an output as if all at once: a value may read any of them.
  void write(Code& code, Register reg, const Lanes& lanes);

  /// The double variable that is exactly these lanes of a register, if there is one.
  [[nodiscard]] std::optional<std::string> pair(Register reg, LaneMask lanes);

  /// Whether a register holds the pixel's position.
  [[nodiscard]] bool is_position(Register reg) const;

  /// The most lanes that can be live at once, roughly: those that were read or written, counting
  /// only the largest expansion of a macro.
  [[nodiscard]] std::uint32_t lanes_in_use() const;

  /// Declares whatever was read or written.
  void declare(Code& code) const;

 private:
  struct Storage {
    LaneMask doubles = 0;
    LaneMask given_floats = 0;
    LaneMask given_bits = 0;
    LaneMask used = 0;

    [[nodiscard]] Type type(std::size_t lane) const;
  };

  [[nodiscard]] std::size_t place(Register reg) const;
  [[nodiscard]] std::string name(std::size_t place, std::size_t lane) const;
  void learn_types(const Instruction& instruction);
  [[nodiscard]] Value read_position(Register reg, std::size_t lane);
  [[nodiscard]] Value read_thread_id(SystemValue which, std::size_t lane);
  void declare_thread_ids(Code& code) const;

  const Module& module_;
  const Variant& variant_;
  std::vector<Storage> storage_;  ///< The temps, then the outputs.
  std::set<SystemValue> system_values_;
};

}  // namespace clferry::il
