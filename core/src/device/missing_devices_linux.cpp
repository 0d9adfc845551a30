#include "device/missing_devices.hpp"

#include "base/environment.hpp"
#include "base/text.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <filesystem>
#include <fstream>

namespace clferry::detail {
namespace {

/// The loader does not say why it left a driver out, so the driver's library is tried again.
std::string why_it_did_not_start(const std::filesystem::path& icd_file) {
  std::string line;
  std::getline(std::ifstream(icd_file), line);
  const std::string library(trimmed(line));
  if (library.empty()) return "names no library";
  // It stays loaded, as the loader leaves it: drivers do not expect to be unloaded.
  if (dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL) == nullptr) {
    return fmt::format("fails to load ({})", dlerror());
  }
  return "loads but finds no hardware that it may use";
}

}  // namespace

std::string_view driver_advice() {
  return "install your GPU's OpenCL driver, or pocl-opencl-icd to run on the CPU";
}

std::string why_drivers_did_not_start() {
  const std::string folder(environment("OCL_ICD_VENDORS").value_or("/etc/OpenCL/vendors"));
  std::string drivers;
  std::error_code no_folder;
  for (const auto& entry : std::filesystem::directory_iterator(folder, no_folder)) {
    if (entry.path().extension() != ".icd") continue;
    drivers += fmt::format("; {} {}", entry.path().string(), why_it_did_not_start(entry.path()));
  }
  return drivers;
}

}  // namespace clferry::detail
