#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>

namespace clferry::detail {

/// Turns a producer's reads of any length into windows of elements, each laid out whole in a slot.
/// Windows move forwards and may overlap, as halos do.
class ProducerWindow {
 public:
  using Fill = std::function<std::size_t(std::span<std::byte>)>;

  ProducerWindow(Fill fill, std::size_t element_bytes, std::string name)
      : fill_(std::move(fill)), element_bytes_(element_bytes), name_(std::move(name)) {}

  /// Puts elements `begin` to `end` at the start of `slot`, and returns where they really end. The
  /// slot of the window before must still hold it.
  [[nodiscard]] std::size_t read(std::byte* slot, std::size_t begin, std::size_t end);

  /// Throws unless the producer has nothing after the last window.
  void require_end();

  [[nodiscard]] const std::string& name() const noexcept { return name_; }

 private:
  [[nodiscard]] std::size_t fill(std::span<std::byte> room);

  Fill fill_;
  std::size_t element_bytes_;
  std::string name_;
  const std::byte* last_slot_ = nullptr;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  bool exhausted_ = false;
};

}  // namespace clferry::detail
