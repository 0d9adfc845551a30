#pragma once

// The live objects and images of the process. Either CAL library must know the other's images, even
// when each was loaded privately with dlopen. So on Linux this is a shared library of its own.

#include "image.hpp"

#include <cstdint>
#include <memory>

#pragma GCC visibility push(default)

namespace clferry::cal::registry {

enum class Kind { object, image };

/// Gives a number that is never zero and never given again. It is also the address of zeros, so
/// that a program which looks behind a handle for machine code finds none, and does not crash.
[[nodiscard]] std::uintptr_t add(Kind kind, Image image);

/// Null unless the number is live and of this kind.
[[nodiscard]] std::shared_ptr<const Image> find(Kind kind, std::uintptr_t number);

void remove(std::uintptr_t number);

}  // namespace clferry::cal::registry

#pragma GCC visibility pop
