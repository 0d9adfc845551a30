#include "replacement.hpp"

#include "assumptions.hpp"
#include "entry_point.hpp"
#include "kernel_files.hpp"
#include "report.hpp"

#include <algorithm>
#include <exception>
#include <numeric>
#include <utility>

namespace clferry::cal {
namespace {

/// The file's only kernel, or the one that is named after the file.
std::shared_ptr<Function> choose_kernel(const Functions& functions, const std::string& name) {
  if (functions.size() == 1) return functions.front();
  const auto found = std::ranges::find(functions, name, &Function::name);
  if (found == functions.end())
    refuse(CAL_RESULT_ERROR, "it has {} kernels, and none is called {}", functions.size(), name);
  return *found;
}

std::string used_names(const il::Interface& interface) {
  std::vector<std::string_view> names;
  for (const il::Binding& binding : interface.bindings) {
    if (binding.used()) names.push_back(binding.name);
  }
  return fmt::to_string(fmt::join(names, ", "));
}

}  // namespace

std::shared_ptr<Replacement> Replacement::find(const std::filesystem::path& folder,
                                               const Engine& engine, const IlKernel& kernel,
                                               const il::Variant& variant) {
  const il::Interface& interface = kernel.program.interface();
  const std::string own_name = variant_name(kernel, variant);
  for (const std::string& name : {own_name, kernel.name}) {
    const std::filesystem::path file = folder / (name + ".cl");
    const std::optional<std::string> source = read_file_if_any(file);
    if (!source) continue;
    report_file_found(file);
    if (const auto mismatch = find_mismatch(read_assumptions(*source, name), interface, variant)) {
      refuse(CAL_RESULT_ERROR, "{} {}; --dump into its folder adds {}.cl for this launch",
             file.string(), *mismatch, own_name);
    }
    try {
      // With the translation's options, a file that was not edited gives the same bits.
      const std::string options = build_options(engine, il::translate(kernel.program, variant));
      return std::make_shared<Replacement>(
          file, choose_kernel(load_opencl_c(engine, *source, options), name), interface);
    } catch (const std::exception& error) {
      refuse(CAL_RESULT_ERROR, "{}: {}", file.string(), error.what());
    }
  }
  return nullptr;
}

Replacement::Replacement(std::filesystem::path file, std::shared_ptr<Function> function,
                         const il::Interface& original)
    : file_(std::move(file)),
      function_(std::move(function)),
      kind_(original.kind),
      has_indexed_arrays_(original.scratch_registers != 0) {
  for (const il::Binding& binding : function_->interface().bindings) {
    const std::optional<std::size_t> index = original.find(binding.name);
    if (!index || !original.bindings[*index].used()) {
      refuse(CAL_RESULT_ERROR, "its parameter '{}' is no name that the IL uses; those are: {}",
             binding.name, used_names(original));
    }
    il_bindings_.push_back(*index);
  }
}

Dispatch Replacement::plan(const il::Launch& launch, const il::Range& range) const {
  il::Launch own = launch;
  own.surfaces.clear();
  for (const std::size_t binding : il_bindings_) own.surfaces.push_back(launch.surfaces[binding]);
  Dispatch dispatch = function_->plan(kind_, own);
  for (il::Argument& argument : dispatch.arguments) {
    if (argument.buffer) argument.buffer = il_bindings_[*argument.buffer];
  }

  // The range is exact, since the file may not guard its edges. The translation's groups are used
  // where they divide it, so that the two times compare. Indexed arrays need groups no larger.
  if (dispatch.range.local_size[0] == 0) {
    std::array<std::size_t, 3> local_size = {};
    std::ranges::transform(
        range.local_size, dispatch.range.global_size, local_size.begin(),
        [](std::size_t local, std::size_t global) { return std::gcd(local, global); });
    if (local_size == range.local_size || has_indexed_arrays_)
      dispatch.range.local_size = local_size;
  }
  return dispatch;
}

bool Replacement::may_write(std::size_t binding) const {
  const auto found = std::ranges::find(il_bindings_, binding);
  return found != il_bindings_.end() &&
         function_->interface().bindings[found - il_bindings_.begin()].written;
}

}  // namespace clferry::cal
