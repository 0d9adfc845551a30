#include "compute/fill.hpp"

#include "plan/tuning.hpp"

#include <algorithm>
#include <array>

namespace clferry::detail {

// OpenCL wants the offset and the size to be multiples of the pattern's size. So the pattern is
// rotated to start at such an offset, and the ends are filled with parts of it.
void enqueue_fill(ComputeBatch& batch, cl_mem buffer, std::size_t offset, std::size_t bytes,
                  std::span<const std::byte> pattern, bool is_traced) {
  const std::size_t period = pattern.size();
  alignas(kLongestFillPatternBytes) std::array<std::byte, kLongestFillPatternBytes> rotated = {};
  for (std::size_t i = 0; i < period; ++i) rotated[(offset + i) % period] = pattern[i];

  for (const std::size_t end = offset + bytes; offset < end;) {
    std::size_t unit = period;
    while (offset % unit != 0 || unit > end - offset) unit /= 2;
    const std::size_t size =
        unit < period ? unit : std::min((end - offset) / unit * unit, tuning::kDevicePieceBytes);
    const auto enqueue = [&](cl_event* event) {
      return clEnqueueFillBuffer(batch.queue(), buffer, &rotated[offset % period], unit, offset,
                                 size, 0, nullptr, event);
    };
    batch.add(Command::issue(batch.queue(), "filling a buffer", enqueue), is_traced, "fill");
    offset += size;
  }
}

}  // namespace clferry::detail
