#pragma once

#include <optional>

#include "host_memory.hpp"
#include "temporary_file.hpp"

namespace clferry::hostile {

/// Random elements for a stream to read or write, and what they should be: in a range of memory, in
/// rows with a pitch, or at an offset in a file.
class StreamData {
 public:
  StreamData(const Engine& engine, Dice& dice, std::size_t count, std::size_t element_bytes);

  StreamInput input() const;
  StreamOutput output() const;

  /// The model's elements, packed.
  Bytes read_model() const;
  void write_model(std::size_t first, std::span<const std::byte> packed);

  /// Compares every byte with the model, those between and around the elements too.
  void check(Outcome& outcome, const std::string& what) const;

 private:
  std::size_t offset_of(std::size_t element) const { return offset_ + element * pitch_bytes_; }
  HostSurface rows() const { return {memory_->bytes().data() + offset_, pitch_bytes_}; }

  std::size_t count_;
  std::size_t element_bytes_;
  std::size_t offset_ = 0;  ///< Of element 0.
  std::ptrdiff_t pitch_bytes_;
  bool has_rows_ = false;
  std::optional<HostMemory> memory_;
  std::optional<test::TemporaryFile> file_;
  Bytes model_;
};

}  // namespace clferry::hostile
