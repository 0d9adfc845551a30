#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace clferry::cal {

/// What `calclCompile` makes: checked source. It is translated when the device and bindings are
/// known.
struct Object {
  std::uint32_t language = 0;  ///< A `CALlanguage`.
  std::uint32_t target = 0;    ///< A `CALtarget`.
  std::string source;

  bool operator==(const Object&) const = default;
};

/// What `calclLink` makes: at least one object.
struct Image {
  std::vector<Object> objects;

  /// The object for the target that devices report, or failing that the first.
  [[nodiscard]] const Object& object_to_run() const;

  bool operator==(const Image&) const = default;
};

/// The stored form, which every later release must go on reading. Numbers have 32 bits, least
/// significant byte first:
///
///     "CLFERRY\x1a", format version (1), size of the whole, number of objects
///     for each object: language, target, size of the source, the source
///     CRC-32 of all that came before
[[nodiscard]] std::vector<std::byte> store_image(const Image& image);

/// Bytes after the image are ignored. Throws a `Refusal` that says whether the bytes are damaged,
/// from a later release, one of AMD's native images, or no image at all.
[[nodiscard]] Image read_image(std::span<const std::byte> stored);

}  // namespace clferry::cal
