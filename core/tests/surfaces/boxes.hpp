#pragma once

// A model of pitched memory that shares no code with the library.

#include "../engine/fixture.hpp"

#include <algorithm>
#include <cstdlib>
#include <ostream>

namespace clferry::test {

/// Where a box lies in an array of bytes.
struct Placing {
  std::size_t before = 0;  ///< Bytes below the lowest row.
  std::ptrdiff_t row = 0;
  std::ptrdiff_t slice = 0;
  std::size_t after = 0;  ///< Bytes above the end of the highest row.

  [[nodiscard]] std::size_t offset(const Extent& extent, std::size_t y, std::size_t z) const {
    return before + (row < 0 ? extent.rows - 1 - y : y) * std::abs(row) +
           (slice < 0 ? extent.slices - 1 - z : z) * std::abs(slice);
  }

  [[nodiscard]] std::size_t bytes(const Extent& extent) const {
    return before + (extent.rows - 1) * std::abs(row) + (extent.slices - 1) * std::abs(slice) +
           extent.row_bytes + after;
  }

  [[nodiscard]] HostSurface in(void* array, const Extent& extent) const {
    return {static_cast<std::uint8_t*>(array) + offset(extent, 0, 0), row, slice};
  }

  [[nodiscard]] BufferSurface in(const BufferView& buffer) const {
    return {buffer.slice(before, buffer.size() - before), static_cast<std::size_t>(row),
            static_cast<std::size_t>(slice)};
  }

  friend std::ostream& operator<<(std::ostream& out, const Placing& placing) {
    return out << "{" << placing.before << ", " << placing.row << ", " << placing.slice << ", "
               << placing.after << "}";
  }
};

/// What `destination` holds after the box has been copied into it.
inline Bytes with_box(Bytes destination, const Placing& to, const Bytes& source,
                      const Placing& from, const Extent& extent) {
  for (std::size_t z = 0; z < extent.slices; ++z) {
    for (std::size_t y = 0; y < extent.rows; ++y) {
      std::memcpy(&destination[to.offset(extent, y, z)], &source[from.offset(extent, y, z)],
                  extent.row_bytes);
    }
  }
  return destination;
}

inline ::testing::AssertionResult same_bytes(std::span<const std::uint8_t> found,
                                             const Bytes& expected) {
  if (found.size() != expected.size()) {
    return ::testing::AssertionFailure() << found.size() << " bytes, not " << expected.size();
  }
  if (std::memcmp(found.data(), expected.data(), found.size()) == 0) {
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure()
         << "byte "
         << std::mismatch(found.begin(), found.end(), expected.begin()).first - found.begin()
         << " of " << found.size() << " is wrong";
}

/// As `pattern`, but quick without optimisation: a block of prime length, repeated.
inline Bytes noise(std::size_t bytes, std::size_t seed) {
  static const auto block = pattern<Bytes>(100'003);
  Bytes values(bytes);
  for (std::size_t done = 0, from = seed * 7919 % block.size(); done < bytes; from = 0) {
    const std::size_t count = std::min(bytes - done, block.size() - from);
    std::memcpy(&values[done], &block[from], count);
    done += count;
  }
  return values;
}

class BoxTest : public EngineTest {
 protected:
  struct Paths {
    Path up;
    Path down;
  };

  struct Manner {
    bool pinned = false;
    bool download_has_wait_list = false;
  };

  /// Uploads a box and downloads one. Compares all of each destination, so its padding is a canary.
  Paths check_crossing(const Buffer& buffer, const Extent& extent, const Placing& on_host,
                       const Placing& on_device, Manner manner) {
    const Bytes host_before = noise(on_host.bytes(extent), 1);
    const Bytes device_before = noise(buffer.size(), 2);
    Bytes ordinary = host_before;
    const PinnedMemory block = engine.allocate_pinned(manner.pinned ? ordinary.size() : 0);
    const std::span host = manner.pinned ? block.as<std::uint8_t>() : std::span(ordinary);
    std::memcpy(host.data(), host_before.data(), host.size());

    engine.upload(buffer, device_before).wait();
    const Event sent =
        engine.upload_rect(on_device.in(buffer), on_host.in(host.data(), extent), extent);
    sent.wait();
    EXPECT_TRUE(same_bytes(contents<Bytes>(buffer),
                           with_box(device_before, on_device, host_before, on_host, extent)));

    const Event restored = engine.upload(buffer, device_before);
    if (!manner.download_has_wait_list) restored.wait();
    const Event fetched =
        engine.download_rect(on_host.in(host.data(), extent), on_device.in(buffer), extent,
                             manner.download_has_wait_list ? WaitList{restored} : WaitList{});
    fetched.wait();
    EXPECT_TRUE(same_bytes(host, with_box(host_before, on_host, device_before, on_device, extent)));
    return {sent.route().path, fetched.route().path};
  }
};

/// A queue of the test's own, to look at the device without the engine.
class PlainQueue {
 public:
  explicit PlainQueue(const Engine& engine, cl_command_queue_properties properties = 0)
      : queue_(clCreateCommandQueue(engine.context(), engine.device(), properties, nullptr)) {}
  PlainQueue(const PlainQueue&) = delete;
  ~PlainQueue() {
    if (queue_ != nullptr) clReleaseCommandQueue(queue_);
  }

  [[nodiscard]] cl_command_queue get() const { return queue_; }

  [[nodiscard]] Bytes read(cl_mem buffer, std::size_t bytes, cl_event after = nullptr) const {
    Bytes values(bytes);
    EXPECT_EQ(
        clEnqueueReadBuffer(queue_, buffer, CL_TRUE, 0, bytes, values.data(),
                            after != nullptr ? 1 : 0, after != nullptr ? &after : nullptr, nullptr),
        CL_SUCCESS);
    return values;
  }

  [[nodiscard]] Bytes read(const Image& image) const {
    const ImageShape shape = image.shape();
    const std::size_t origin[3] = {};
    const std::size_t region[3] = {shape.width_pixels, shape.height_pixels, shape.depth_pixels};
    Bytes values(region[0] * region[1] * region[2] * image.pixel_bytes());
    EXPECT_EQ(clEnqueueReadImage(queue_, image.native(), CL_TRUE, origin, region, 0, 0,
                                 values.data(), 0, nullptr, nullptr),
              CL_SUCCESS);
    return values;
  }

 private:
  cl_command_queue queue_;
};

/// A buffer that the test owns, as a host program would.
class ForeignBuffer {
 public:
  ForeignBuffer(const Engine& engine, Bytes values)
      : memory_(clCreateBuffer(engine.context(), CL_MEM_COPY_HOST_PTR, values.size(), values.data(),
                               nullptr)) {}
  ForeignBuffer(const ForeignBuffer&) = delete;
  ~ForeignBuffer() { EXPECT_EQ(clReleaseMemObject(memory_), CL_SUCCESS); }

  [[nodiscard]] cl_mem get() const { return memory_; }

 private:
  cl_mem memory_;
};

}  // namespace clferry::test
