#pragma once

#include <cstddef>
#include <filesystem>
#include <fstream>
#include <random>
#include <span>
#include <string>
#include <vector>

namespace clferry::test {

/// A path that no file has yet, with a space and a letter beyond ASCII. The file goes with it.
class TemporaryFile {
 public:
  TemporaryFile() = default;
  template <class Container>
  explicit TemporaryFile(const Container& values) {
    const auto bytes = std::as_bytes(std::span(values));
    std::ofstream(path, std::ios::binary)
        .write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
  }
  TemporaryFile(const TemporaryFile&) = delete;
  ~TemporaryFile() {
    std::error_code ignored;
    std::filesystem::remove(path, ignored);
  }

  template <class Container>
  [[nodiscard]] Container read() const {
    Container values(static_cast<std::size_t>(std::filesystem::file_size(path)) /
                     sizeof(typename Container::value_type));
    const auto bytes = std::as_writable_bytes(std::span(values));
    std::ifstream(path, std::ios::binary)
        .read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
    return values;
  }

  /// The path as the C interface takes it.
  [[nodiscard]] std::string utf8() const {
    const std::u8string text = path.u8string();
    return {text.begin(), text.end()};
  }

  const std::filesystem::path path =
      (std::filesystem::temp_directory_path() / u8"clferry \u00e9t\u00e9 ") +=
      std::to_string(std::random_device()());
};

}  // namespace clferry::test
