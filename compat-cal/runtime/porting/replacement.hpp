#pragma once

#include "dump.hpp"
#include "function.hpp"

#include <filesystem>
#include <memory>
#include <vector>

namespace clferry::cal {

/// A kernel from a file of OpenCL C that stands in for one variant of an IL kernel. Its parameters
/// go by name, as in any OpenCL C that CAL is given, so it may leave some out or reorder them.
class Replacement {
 public:
  /// Null if `folder` has no file for the kernel. Slow. Throws an error that names the file if it
  /// was made for other bindings, does not build, or takes what the IL does not have.
  [[nodiscard]] static std::shared_ptr<Replacement> find(const std::filesystem::path& folder,
                                                         const Engine& engine,
                                                         const IlKernel& kernel,
                                                         const il::Variant& variant);

  Replacement(std::filesystem::path file, std::shared_ptr<Function> function,
              const il::Interface& original);

  [[nodiscard]] const std::filesystem::path& file() const { return file_; }

  /// `launch` and the result number the bindings as the IL does. `range` is the translation's.
  [[nodiscard]] Dispatch plan(const il::Launch& launch, const il::Range& range) const;

  /// Whether it takes that binding of the IL through a pointer that is not const.
  [[nodiscard]] bool may_write(std::size_t binding) const;

 private:
  std::filesystem::path file_;
  std::shared_ptr<Function> function_;
  il::ShaderKind kind_;
  bool has_indexed_arrays_;
  std::vector<std::size_t> il_bindings_;  ///< For each of its own bindings, the IL's of that name.
};

/// What `--compare` runs beside a translation.
struct ComparedDispatch {
  Dispatch dispatch;
  std::shared_ptr<const Replacement> replacement;
};

}  // namespace clferry::cal
