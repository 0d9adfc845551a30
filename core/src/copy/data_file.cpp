#include "copy/data_file.hpp"

#include "base/check.hpp"
#include "plan/tuning.hpp"

#include <system_error>

namespace clferry::detail {
namespace {

std::string in_utf8(const std::filesystem::path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}

std::filesystem::path made_absolute(const std::filesystem::path& path) {
  if (path.empty()) reject("the file's path is empty");
  std::error_code error;
  std::filesystem::path result = std::filesystem::absolute(path, error);
  return error ? path : result;
}

}  // namespace

DataFile::DataFile(const std::filesystem::path& path, Access access)
    : name_(in_utf8(path)), path_(made_absolute(path)), access_(access) {
  if (name_.find('\0') != std::string::npos) reject("the file's path holds a null character");
}

std::shared_ptr<DataFile> DataFile::another() const {
  auto file = std::make_shared<DataFile>(path_, access_);
  file->name_ = name_;
  return file;
}

void DataFile::fail(std::string_view cause) const {
  throw Error(
      ErrorCode::file,
      fmt::format("cannot {} {}: {}", access_ == Access::read ? "read" : "write", name_, cause));
}

void DataFile::open() {
  if (file_) return;
  try {
    file_.emplace(path_, access_);
    if (access_ == Access::read) length_when_opened_ = file_->length();
  } catch (const std::system_error& error) {
    fail(error.code() == std::errc::invalid_seek
             ? "it has no offsets, being a pipe or a terminal; use a stream with a producer or a "
               "consumer"
             : error.code().message());
  }
}

void DataFile::reopen(std::uint64_t offset) {
  const std::optional<std::uint64_t> before = length_when_opened_;
  file_.reset();
  open();
  if (length_when_opened_ != before) {
    fail(fmt::format(
        "it had {} bytes when the stream was made, but has {} after the wait list; wait "
        "for the work that writes it before you call stream",
        before.value_or(0), length_when_opened_.value_or(0)));
  }
  expect_reads(bytes_from(offset));
}

void DataFile::expect_reads(std::uint64_t bytes) {
  if (access_ == Access::read && bytes > system::usable_memory_bytes() / tuning::kPageCacheDivisor)
    file_->bypass_page_cache();
}

std::uint64_t DataFile::bytes_from(std::uint64_t offset) const {
  const std::optional<std::uint64_t> length = file_->length();
  if (!length) fail("its length is unknown; read it with a producer");
  require_length(offset);
  return *length - offset;
}

void DataFile::require_length(std::uint64_t end) const {
  if (access_ != Access::read) return;
  if (const std::optional<std::uint64_t> length = file_->length(); length && *length < end)
    fail(fmt::format("it has {} bytes, but {} are needed", *length, end));
}

void DataFile::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  try {
    if (file_->read(offset, bytes) < bytes.size())
      fail(fmt::format("it ended before byte {} while it was being read", offset + bytes.size()));
  } catch (const std::system_error& error) {
    fail(error.code().message());
  }
}

void DataFile::write(std::uint64_t offset, std::span<const std::byte> bytes) const {
  try {
    file_->write(offset, bytes);
  } catch (const std::system_error& error) {
    fail(error.code().message());
  }
}

bool DataFile::is_same_file(const DataFile& other) const {
  std::error_code missing;
  return std::filesystem::equivalent(path_, other.path_, missing) ||
         (missing && path_.lexically_normal() == other.path_.lexically_normal());
}

void require_file_range(std::string_view call, std::uint64_t offset, std::uint64_t bytes) {
  constexpr std::uint64_t kLongestFile = INT64_MAX;
  if (offset > kLongestFile || bytes > kLongestFile - offset)
    reject("{}: no file reaches {} bytes past offset {}; was a number negative?", call, bytes,
           offset);
}

void FileEnd::open() {
  file_->open();
  file_->require_length(offset_ + bytes_);
  file_->expect_reads(bytes_);
}

}  // namespace clferry::detail
