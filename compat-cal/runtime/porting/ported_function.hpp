#pragma once

#include "function.hpp"
#include "kernel_files.hpp"

namespace clferry::cal {

/// Wraps the function that `load_il` made from `source`, so that its launches are dumped, replaced
/// or compared as `folders` say.
[[nodiscard]] std::shared_ptr<Function> with_porting_tools(std::shared_ptr<Function> translated,
                                                           const Engine& engine,
                                                           const std::string& source,
                                                           const KernelFolders& folders);

}  // namespace clferry::cal
