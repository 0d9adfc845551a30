#include "clferry/il/program.hpp"

#include <algorithm>

#include "analysis/analysis.hpp"
#include "front/syntax.hpp"
#include "text.hpp"

namespace clferry::il {

std::optional<std::size_t> Interface::find(std::string_view name) const {
  const std::string wanted = lower_case(name);
  for (std::size_t place = 0; place < bindings.size(); ++place) {
    if (bindings[place].name == wanted) return place;
  }
  return std::nullopt;
}

std::size_t Module::binding(BindingKind kind, std::uint32_t index) const {
  const std::vector<Binding>& bindings = interface.bindings;
  const auto found = std::partition_point(bindings.begin(), bindings.end(), [&](const Binding& b) {
    return std::pair(b.kind, b.index) < std::pair(kind, index);
  });
  return static_cast<std::size_t>(found - bindings.begin());
}

Program Program::compile(std::string_view text) {
  const Source source(text);
  Syntax syntax = parse(source);
  check(source, syntax);
  auto module = std::make_shared<Module>(expand(source, std::move(syntax)));
  describe_interface(*module);
  return Program(std::move(module));
}

const Interface& Program::interface() const { return module_->interface; }

}  // namespace clferry::il
