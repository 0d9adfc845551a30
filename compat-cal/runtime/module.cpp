#include "module.hpp"

#include "entry_point.hpp"

#include <strings.h>

#include <algorithm>
#include <cstring>

namespace clferry::cal {
namespace {

std::shared_ptr<Name> shared_name(std::vector<std::shared_ptr<Name>>& names,
                                  const std::string& text) {
  const auto found = std::ranges::find(names, text, &Name::text);
  if (found != names.end()) return *found;
  names.push_back(std::make_shared<Name>());
  names.back()->text = text;
  return names.back();
}

void append_to_list(std::string& list, const std::string& item) {
  if (!list.empty()) list += ", ";
  list += item;
}

}  // namespace

Module::Module(const std::shared_ptr<Device>& device, const Object& object) {
  for (std::shared_ptr<Function>& function : device->load(object)) {
    const auto entry = entries.emplace_back(std::make_shared<Entry>());
    for (const il::Binding& binding : function->interface().bindings) {
      entry->bindings.push_back(shared_name(names, binding.name));
      if (binding.kind == il::BindingKind::counter) {
        entry->bindings.back()->builtin = std::make_shared<Resource>(
            device, allocated_layout({1, {}, CAL_FORMAT_UNSIGNED_INT32_1, 0}));
      }
    }
    for (const std::uint32_t sampler : function->interface().samplers) {
      entry->samplers.push_back(shared_name(names, fmt::format("s{}", sampler)));
      entry->samplers.back()->sampler.emplace();
    }
    entry->function = std::move(function);
  }
}

CALfunc Module::find_entry(const std::string& text) const {
  if (entries.size() == 1 && text == "main") return entry_handles.front();
  std::string known;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (entries[i]->function->name() == text) return entry_handles[i];
    append_to_list(known, entries[i]->function->name());
  }
  refuse(CAL_RESULT_ERROR, "the module has no entry '{}'; it has: {}", text, known);
}

CALname Module::find_name(const std::string& text) const {
  // IL ignores letter case and OpenCL C does not, so an exact match wins.
  for (const auto compare : {std::strcmp, strcasecmp}) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (!names[i]->builtin && compare(names[i]->text.c_str(), text.c_str()) == 0)
        return name_handles[i];
    }
  }
  std::string known;
  for (const std::shared_ptr<Name>& name : names) {
    if (!name->builtin) append_to_list(known, name->text);
  }
  refuse(CAL_RESULT_ERROR, "the module has no name '{}'; it has: {}", text,
         known.empty() ? "none" : known);
}

}  // namespace clferry::cal
