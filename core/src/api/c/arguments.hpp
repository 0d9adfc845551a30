#pragma once

// Reads and checks what C callers pass: pointers, enumerators, and structs that begin with their
// size. Each `name` is the parameter's name in the header, for the error message.

#include "base/check.hpp"
#include "base/system.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace clferry::c {

using detail::reject;

/// What `pointer` points to, which may be a function.
template <class T>
[[nodiscard]] T& required(T* pointer, std::string_view name) {
  if (pointer == nullptr) reject("`{}` is null", name);
  return *pointer;
}

[[nodiscard]] inline std::string_view required_text(const char* text, std::string_view name) {
  return &required(text, name);
}

[[nodiscard]] inline std::string_view optional_text(const char* text) {
  return text != nullptr ? text : "";
}

[[nodiscard]] inline std::filesystem::path required_path(const char* text, std::string_view name) {
  return detail::system::path_of(required_text(text, name));
}

/// A view that C++ documents as having static storage. Each is a whole string literal, or empty.
[[nodiscard]] inline const char* literal(std::string_view text) {
  return text.empty() ? "" : text.data();
}

/// The `count` values at `first`, which may be null if there are none.
template <class T>
[[nodiscard]] std::span<T> array_at(T* first, std::size_t count, std::string_view name) {
  if (first == nullptr && count != 0) reject("`{}` is null, but its size is {}", name, count);
  if (count > PTRDIFF_MAX / sizeof(T))
    reject("the size of `{}` is {}; was a negative number passed as a size?", name, count);
  return {first, count};
}

[[nodiscard]] inline std::span<std::byte> bytes_at(void* data, std::size_t bytes,
                                                   std::string_view name) {
  return array_at(static_cast<std::byte*>(data), bytes, name);
}

[[nodiscard]] inline std::span<const std::byte> bytes_at(const void* data, std::size_t bytes,
                                                         std::string_view name) {
  return array_at(static_cast<const std::byte*>(data), bytes, name);
}

/// The C++ enumerator for a C constant. Both count in the same order, C from `first` to `last`.
template <class Enum>
[[nodiscard]] Enum enumerator(std::int32_t value, std::int32_t first, std::int32_t last,
                              std::string_view name) {
  if (value < first || value > last)
    reject("`{}` is {}, but its constants are {} to {}", name, value, first, last);
  return static_cast<Enum>(value - first);
}

/// The `struct_size` at the start of the caller's struct, if it is believable.
[[nodiscard]] inline std::size_t struct_size(const void* given, std::string_view name) {
  constexpr std::size_t kLargest = 4096;
  std::size_t size = 0;
  std::memcpy(&size, &required(static_cast<const std::byte*>(given), name), sizeof(size));
  if (size <= sizeof(size) || size > kLargest || size % sizeof(std::int32_t) != 0)
    reject("the struct_size of `{}` is {}; set it to the sizeof of the struct", name, size);
  return size;
}

/// A copy of the caller's struct, with zeros for the fields that an older program lacks. Fields
/// that only a later release knows must be zero, since ignoring them could give a wrong result.
template <class Struct>
[[nodiscard]] Struct read_struct(const Struct* given, std::string_view name) {
  const std::span bytes = bytes_at(given, struct_size(given, name), name);
  const std::size_t known = std::min(bytes.size(), sizeof(Struct));
  const std::span later = bytes.subspan(known);
  if (std::any_of(later.begin(), later.end(), [](std::byte byte) { return byte != std::byte{}; })) {
    reject("`{}` has {} bytes, and sets a field past the {} that this release of clferry knows",
           name, bytes.size(), sizeof(Struct));
  }
  Struct copy = {};
  std::memcpy(&copy, bytes.data(), known);
  return copy;
}

/// The same for an array, whose stride is the `struct_size` of its structs.
template <class Struct>
[[nodiscard]] std::vector<Struct> read_structs(const Struct* given, std::size_t count,
                                               std::string_view name) {
  std::vector<Struct> copies;
  if (array_at(given, count, name).empty()) return copies;
  const std::size_t stride = struct_size(given, name);
  copies.reserve(count);
  for (std::size_t index = 0; index < count; ++index) {
    const auto* const next = reinterpret_cast<const std::byte*>(given) + index * stride;
    if (std::memcmp(next, &stride, sizeof(stride)) != 0)
      reject("the struct_size of `{0}[{1}]` is not that of `{0}[0]`, {2}", name, index, stride);
    copies.push_back(read_struct(reinterpret_cast<const Struct*>(next), name));
  }
  return copies;
}

/// Fills in as much of the caller's struct as it has, with zeros for a later release's fields.
template <class Struct>
void write_struct(Struct* given, Struct value, std::string_view name) {
  value.struct_size = struct_size(given, name);
  std::memset(given, 0, value.struct_size);
  std::memcpy(given, &value, std::min(value.struct_size, sizeof(Struct)));
}

}  // namespace clferry::c
