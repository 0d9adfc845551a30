#include "kernel_files.hpp"

#include "system.hpp"

#include <fmt/format.h>

#include <boost/crc.hpp>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <system_error>

namespace clferry::cal {
namespace {

namespace fs = std::filesystem;

std::optional<fs::path> folder_in(const char* variable, bool is_written) {
  const std::string value = setting(variable);
  if (value.empty()) return std::nullopt;
  fs::path folder = fs::absolute(detail::system::path_of(value));
  std::error_code error;
  if (is_written) fs::create_directories(folder, error);
  if (!error) error = check_access(folder, is_written);
  if (error) {
    throw std::system_error(error, fmt::format("cannot {} the folder '{}' ({})",
                                               is_written ? "write to" : "read", value, variable));
  }
  return folder;
}

}  // namespace

KernelFolders KernelFolders::from_environment() {
  // The first may create the folder that the others name.
  KernelFolders folders{folder_in(kDumpVariable, /*is_written=*/true),
                        folder_in(kReplaceVariable, /*is_written=*/false),
                        folder_in(kCompareVariable, /*is_written=*/false)};
  if (folders.replace && folders.compare) {
    throw std::runtime_error(
        fmt::format("both {} and {} are set; compare first, and replace once the results agree",
                    kReplaceVariable, kCompareVariable));
  }
  return folders;
}

std::string digest_of(std::string_view text) {
  constexpr std::uint64_t kOnes = ~std::uint64_t{0};
  boost::crc_optimal<64, 0x42F0E1EBA9EA3693, kOnes, kOnes, true, true> crc_64_xz;
  crc_64_xz.process_bytes(text.data(), text.size());
  return fmt::format("{:012x}", crc_64_xz.checksum() >> 16);
}

std::string name_of_il(std::string_view source) { return "kernel_" + digest_of(source); }

void write_new_file(const fs::path& path, std::string_view text) {
  std::FILE* const file = create_new_file(path);
  if (file == nullptr && errno == EEXIST) return;
  const bool is_written =
      file != nullptr && std::fwrite(text.data(), 1, text.size(), file) == text.size();
  if (file != nullptr && std::fclose(file) == 0 && is_written) return;
  const int cause = errno;
  // A part of a file would be kept by every later dump.
  if (std::error_code ignored; file != nullptr) fs::remove(path, ignored);
  throw std::system_error(cause, std::generic_category(), "cannot write " + path.string());
}

std::optional<std::string> read_file_if_any(const fs::path& path) {
  if (!fs::exists(fs::symlink_status(path))) return std::nullopt;
  std::ifstream file(path, std::ios::binary);
  if (!file || fs::is_directory(path)) {
    throw std::system_error(file ? EISDIR : errno, std::generic_category(),
                            "cannot read " + path.string());
  }
  return std::string(std::istreambuf_iterator<char>(file), {});
}

}  // namespace clferry::cal
