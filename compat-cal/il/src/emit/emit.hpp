#pragma once

#include <set>
#include <string>
#include <string_view>

#include "ir/ir.hpp"

// Printing: from the intermediate form to OpenCL C. Every name at file scope starts with `il_`.

namespace clferry::il {

using Identifiers = std::set<std::string, std::less<>>;

// identifiers.cpp

/// Adds the identifiers of some OpenCL C, outside its comments.
void collect_identifiers(std::string_view text, Identifiers& identifiers);
/// Puts `prefix` in the place of the `il_` that starts an identifier, outside comments.
[[nodiscard]] std::string with_prefix(std::string_view text, std::string_view prefix);
/// Throws `std::invalid_argument` if a kernel cannot have this name.
void check_kernel_name(std::string_view name);

// functions.cpp

struct PrintedUnit {
  std::string functions;    ///< Those of the IL.
  std::string kernel_body;  ///< Without its braces.
};

[[nodiscard]] PrintedUnit print(const ir::Unit& unit);
/// The C type of a name that the kernel defines.
[[nodiscard]] std::string type_of(const ir::Unit& unit, const ir::KernelName& name);

// library.cpp

/// The definitions of the helpers that `text` names, and of those that they name.
[[nodiscard]] std::string helpers_for(const ir::Unit& unit, std::string_view text);

}  // namespace clferry::il
