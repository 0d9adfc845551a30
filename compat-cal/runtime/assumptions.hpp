#pragma once

// What the comment above a translated kernel says that it was made for. Running it with anything
// else bound would give wrong results or crash, so the runtime reads the comment and refuses.

#include <clferry/il/translate.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace clferry::cal {

struct Assumptions {
  /// From rows such as "//   0  i0   i0, FLOAT32_4, read": a binding's name, and its format.
  std::vector<std::pair<std::string, il::Format>> formats;

  /// The text after `kConditionsPrefix`, which only a dump has.
  std::optional<std::string> conditions;
};

inline constexpr std::string_view kConditionsPrefix = "// Made for: ";

/// Reads the comments between `kernel` and the kernel before it. Empty for code that has none.
[[nodiscard]] Assumptions read_assumptions(std::string_view source, std::string_view kernel);

/// All that a translation depends on besides its formats, in words.
[[nodiscard]] std::string conditions_of(const il::Interface& interface, const il::Variant& variant);

/// How `variant` differs from what was assumed, naming both; nothing if it does not.
[[nodiscard]] std::optional<std::string> find_mismatch(const Assumptions& assumptions,
                                                       const il::Interface& interface,
                                                       const il::Variant& variant);

/// The words of `find_mismatch` for one binding.
[[nodiscard]] std::string describe_mismatch(std::string_view binding, il::Format assumed,
                                            il::Format bound);

}  // namespace clferry::cal
