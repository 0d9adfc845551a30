// A libFuzzer target for the image reader: any bytes give a Refusal, or an image that stores as
// exactly those bytes.

#include "entry_point.hpp"
#include "image.hpp"

#include <boost/crc.hpp>

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace {

using namespace clferry::cal;

void read_and_store(std::span<const std::byte> bytes) {
  try {
    const std::vector<std::byte> stored = store_image(read_image(bytes));
    if (stored.size() > bytes.size() || !std::equal(stored.begin(), stored.end(), bytes.begin()))
      std::abort();
  } catch (const Refusal&) {
  }
}

/// `fields` between a right header and a right checksum, which a fuzzer would never guess.
std::vector<std::byte> sealed(std::span<const std::byte> fields) {
  constexpr std::size_t kHeaderBytes = 16, kSizeOffset = 12;
  std::vector<std::byte> bytes = store_image({});
  bytes.resize(kHeaderBytes);
  bytes.insert(bytes.end(), fields.begin(), fields.end());
  const auto total_bytes = static_cast<std::uint32_t>(bytes.size() + 4);
  std::memcpy(&bytes[kSizeOffset], &total_bytes, 4);

  boost::crc_32_type crc;
  crc.process_bytes(bytes.data(), bytes.size());
  const std::uint32_t checksum = crc.checksum();
  bytes.resize(total_bytes);
  std::memcpy(&bytes[total_bytes - 4], &checksum, 4);
  return bytes;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::span bytes = std::as_bytes(std::span(data, size));
  read_and_store(bytes);
  read_and_store(sealed(bytes));
  return 0;
}
