#pragma once

// The folders of `clferry run --dump`, `--replace` and `--compare`, and the files in them.

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace clferry::cal {

inline constexpr const char* kDumpVariable = "CLFERRY_CAL_DUMP";
inline constexpr const char* kReplaceVariable = "CLFERRY_CAL_REPLACE";
inline constexpr const char* kCompareVariable = "CLFERRY_CAL_COMPARE";

/// Each folder is an absolute path, or absent if its variable is unset.
struct KernelFolders {
  std::optional<std::filesystem::path> dump;
  std::optional<std::filesystem::path> replace;
  std::optional<std::filesystem::path> compare;

  /// Reads the variables, and creates the folder to dump into. Throws if that cannot be written, if
  /// another cannot be read, or if both `replace` and `compare` are set.
  [[nodiscard]] static KernelFolders from_environment();

  /// Where the edited files are, whether they replace their kernels or are compared with them.
  [[nodiscard]] const std::optional<std::filesystem::path>& replacements() const {
    return replace ? replace : compare;
  }
  [[nodiscard]] bool any() const { return dump || replacements(); }
};

/// Twelve hexadecimal digits that depend on `text` alone. People keep files under names made from
/// them, so they must be the same in every release.
[[nodiscard]] std::string digest_of(std::string_view text);

/// "kernel_" and the digest of the IL, so that no word from the program gets into a path.
[[nodiscard]] std::string name_of_il(std::string_view source);

/// Leaves an existing file as it is, since somebody may have edited it. Throws if it cannot write.
void write_new_file(const std::filesystem::path& path, std::string_view text);

/// Nothing if there is no such file. Throws if it cannot be read.
[[nodiscard]] std::optional<std::string> read_file_if_any(const std::filesystem::path& path);

}  // namespace clferry::cal
