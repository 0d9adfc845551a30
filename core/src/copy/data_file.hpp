#pragma once

#include "base/system.hpp"
#include "copy/staged_end.hpp"

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

namespace clferry::detail {

/// A file of the caller's that copies read or write. What goes wrong with it is thrown as
/// `ErrorCode::file`, with its name. Once it is open, any number of threads may use it.
class DataFile {
 public:
  using Access = system::File::Access;

  /// Does not open it yet, but takes a relative path from the working directory of this moment.
  DataFile(const std::filesystem::path& path, Access access);

  /// The same path and access, not yet open.
  [[nodiscard]] std::shared_ptr<DataFile> another() const;

  /// Does nothing if it is open. A file to write is created if need be, and never truncated.
  void open();

  /// For a file that is read from `offset` on: opens what its path leads to now. Throws if that has
  /// another length.
  void reopen(std::uint64_t offset);

  /// Says how much is going to be read, which decides whether that goes through the page cache.
  void expect_reads(std::uint64_t bytes);

  /// How many bytes it has from `offset` on. Throws if it ends before, or has no length.
  [[nodiscard]] std::uint64_t bytes_from(std::uint64_t offset) const;
  /// Throws if it is known to end before `end`.
  void require_length(std::uint64_t end) const;

  void read(std::uint64_t offset, std::span<std::byte> bytes) const;
  void write(std::uint64_t offset, std::span<const std::byte> bytes) const;

  /// Whether the two paths lead to one file, which need not exist yet.
  [[nodiscard]] bool is_same_file(const DataFile& other) const;

 private:
  [[noreturn]] void fail(std::string_view cause) const;

  std::string name_;  ///< As the caller gave it.
  const std::filesystem::path path_;
  const Access access_;
  std::optional<system::File> file_;
  std::optional<std::uint64_t> length_when_opened_;
};

/// Throws, beginning with `call`, if no file can reach from `offset` over `bytes`.
void require_file_range(std::string_view call, std::uint64_t offset, std::uint64_t bytes);

/// `bytes` of a file from `offset` on, as one end of a copy.
class FileEnd final : public StagedEnd {
 public:
  FileEnd(std::shared_ptr<DataFile> file, std::uint64_t offset, std::size_t bytes)
      : file_(std::move(file)), offset_(offset), bytes_(bytes) {}

  void open() override;
  void read(std::size_t position, std::span<std::byte> staging) const override {
    file_->read(offset_ + position, staging);
  }
  void write(std::size_t position, std::span<const std::byte> staging) const override {
    file_->write(offset_ + position, staging);
  }

 private:
  std::shared_ptr<DataFile> file_;
  std::uint64_t offset_;
  std::size_t bytes_;
};

}  // namespace clferry::detail
