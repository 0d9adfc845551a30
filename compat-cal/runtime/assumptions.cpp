#include "assumptions.hpp"

#include "layout.hpp"

#include <fmt/format.h>

#include <sstream>

namespace clferry::cal {
namespace {

/// Adds what one comment line says, if anything.
void read_comment(const std::string& line, Assumptions& assumptions) {
  if (line.starts_with(kConditionsPrefix)) {
    assumptions.conditions = line.substr(kConditionsPrefix.size());
    return;
  }
  std::istringstream row(line.substr(2));
  unsigned position = 0;
  std::string parameter, binding, format_name;
  row >> position >> parameter >> std::ws;
  std::getline(row, binding, ',') >> std::ws;
  if (!std::getline(row, format_name, ',')) return;
  if (const auto format = il::format_from_name(format_name))
    assumptions.formats.emplace_back(binding, *format);
}

}  // namespace

Assumptions read_assumptions(std::string_view source, std::string_view kernel) {
  // Release 1.0 did not check the formats of its translations, which have this line. So programs
  // may have edited them, or bound other formats, and left the comment as it was.
  if (source.find("// The comment on a statement gives its line in the IL.") !=
      std::string_view::npos)
    return {};
  const std::string signature = fmt::format("void {}(", kernel);
  Assumptions assumptions;
  std::istringstream lines{std::string(source)};
  for (std::string line; std::getline(lines >> std::ws, line);) {
    line.erase(line.find_last_not_of(" \t\r") + 1);
    if (line.starts_with("//")) {
      read_comment(line, assumptions);
    } else if (line.find(signature) != std::string::npos) {
      break;
    } else if (line.find("kernel void ") != std::string::npos &&
               source.find(signature) != std::string_view::npos) {
      assumptions = {};  // They were another kernel's.
    }
  }
  return assumptions;
}

std::string conditions_of(const il::Interface& interface, const il::Variant& variant) {
  std::vector<std::string> parts;
  if (interface.kind == il::ShaderKind::compute) {
    parts.push_back(fmt::format("groups of {}", fmt::join(variant.group_size, " x ")));
  } else {
    parts.emplace_back(variant.interpolants ? "a domain with parameters" : "a domain");
  }
  for (std::size_t i = 0; i < interface.bindings.size(); ++i) {
    if (variant.bindings[i].whole_vectors)
      parts.push_back(interface.bindings[i].name + " a multiple of 16 bytes");
  }
  for (const auto& [number, sampler] : variant.samplers) {
    parts.push_back(fmt::format("s{} {} with wrap modes {} and {} and border bits {:#x}", number,
                                sampler.filter == il::Filter::linear ? "linear" : "nearest",
                                static_cast<int>(sampler.wrap_s), static_cast<int>(sampler.wrap_t),
                                fmt::join(sampler.border_bits, " ")));
  }
  if (variant.aliased) parts.emplace_back("a written resource bound twice");
  return fmt::to_string(fmt::join(parts, "; "));
}

std::optional<std::string> find_mismatch(const Assumptions& assumptions,
                                         const il::Interface& interface,
                                         const il::Variant& variant) {
  for (const auto& [binding, format] : assumptions.formats) {
    const std::optional<std::size_t> index = interface.find(binding);
    if (index && variant.bindings[*index].format != format)
      return describe_mismatch(binding, format, variant.bindings[*index].format);
  }
  const std::string conditions = conditions_of(interface, variant);
  if (!assumptions.conditions || assumptions.conditions == conditions) return std::nullopt;
  return fmt::format("was made for '{}', and the launch has '{}'", *assumptions.conditions,
                     conditions);
}

std::string describe_mismatch(std::string_view binding, il::Format assumed, il::Format bound) {
  return fmt::format("was made for {} as {}, and the resource bound there is {}", binding,
                     name_with_alias(assumed), name_with_alias(bound));
}

}  // namespace clferry::cal
