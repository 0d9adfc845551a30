#pragma once

// The shapes that resources may have. Pure arithmetic.

#include "exports.hpp"

#include <clferry/il/format.hpp>

#include <cstddef>
#include <optional>
#include <string>

namespace clferry::cal {

/// The limits of Cypress, which programs were written for.
inline constexpr CALuint kMaxElementsAcross = 16384;
inline constexpr CALuint kPitchAlignmentElements = 64;
inline constexpr CALuint kSurfaceAlignmentBytes = 256;

/// What a program asks for.
struct Shape {
  CALuint width = 0;
  std::optional<CALuint> height;  ///< Absent for 1D.
  CALuint format = 0;
  CALuint flags = 0;
};

struct Layout {
  il::Format format = {};
  CALuint width = 0;
  CALuint height = 0;
  CALuint pitch = 0;  ///< In elements.

  [[nodiscard]] std::size_t element_bytes() const { return il::describe(format).element_bytes; }
  [[nodiscard]] std::size_t row_bytes() const { return width * element_bytes(); }
  [[nodiscard]] std::size_t pitch_bytes() const { return pitch * element_bytes(); }
  [[nodiscard]] std::size_t bytes() const { return pitch_bytes() * height; }

  /// Up to the last element: all but the padding of the last row.
  [[nodiscard]] std::size_t used_bytes() const { return bytes() - pitch_bytes() + row_bytes(); }
};

/// Such as "FLOAT32_4 (FLOAT_4)", since programs mostly use the older spelling.
[[nodiscard]] std::string name_with_alias(il::Format format);

/// For memory of ours, whose rows are padded. Both throw a `Refusal` for a shape that CAL forbids.
[[nodiscard]] Layout allocated_layout(const Shape& shape);

/// For the caller's memory, whose rows are packed.
[[nodiscard]] Layout created_layout(const Shape& shape, const void* memory, CALuint size_bytes);

}  // namespace clferry::cal
