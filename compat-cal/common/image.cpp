#include "image.hpp"

#include "entry_point.hpp"

#include <boost/crc.hpp>

#include <algorithm>
#include <limits>
#include <string_view>

namespace clferry::cal {
namespace {

constexpr std::string_view kMagic = "CLFERRY\x1a";
constexpr std::string_view kElfMagic = "\177ELF";
constexpr std::uint32_t kFormatVersion = 1;
constexpr std::size_t kWordBytes = 4;
constexpr std::size_t kSmallestImageBytes = kMagic.size() + 4 * kWordBytes;

std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::uint32_t checksum(std::span<const std::byte> bytes) {
  boost::crc_32_type crc;
  crc.process_bytes(bytes.data(), bytes.size());
  return crc.checksum();
}

void append_text(std::vector<std::byte>& stored, std::string_view text) {
  for (const char character : text) stored.push_back(static_cast<std::byte>(character));
}

void append_word(std::vector<std::byte>& stored, std::size_t word) {
  for (std::size_t i = 0; i < kWordBytes; ++i)
    stored.push_back(static_cast<std::byte>(word >> 8 * i));
}

[[noreturn]] void refuse_damaged(const std::string& evidence) {
  refuse(CAL_RESULT_ERROR, "the image is damaged: {}; compile the kernel and store it again",
         evidence);
}

/// Takes fields from the front of some bytes.
class FieldReader {
 public:
  explicit FieldReader(std::span<const std::byte> bytes) : rest_(bytes) {}

  std::span<const std::byte> bytes(std::size_t count) {
    if (count > rest_.size()) refuse_damaged("a field runs past its end");
    return std::exchange(rest_, rest_.subspan(count)).first(count);
  }

  std::uint32_t word() {
    const std::span<const std::byte> field = bytes(kWordBytes);
    std::uint32_t value = 0;
    for (std::size_t i = 0; i < kWordBytes; ++i)
      value |= std::to_integer<std::uint32_t>(field[i]) << 8 * i;
    return value;
  }

  [[nodiscard]] bool at_end() const { return rest_.empty(); }

 private:
  std::span<const std::byte> rest_;
};

void check_magic(std::string_view stored) {
  if (stored.starts_with(kElfMagic)) {
    refuse(CAL_RESULT_ERROR,
           "this is one of AMD's native images (ELF), whose machine code runs only on AMD's old "
           "chips; give the kernel's IL text to calclCompile instead");
  }
  if (!kMagic.starts_with(stored.substr(0, kMagic.size()))) {
    refuse(CAL_RESULT_ERROR,
           "the buffer is damaged or holds no image: it does not begin as those from "
           "calclImageWrite do; source text goes to calclCompile");
  }
}

Object read_object(FieldReader& fields) {
  Object object;
  object.language = fields.word();
  object.target = fields.word();
  object.source = as_text(fields.bytes(fields.word()));
  if (object.language != CAL_LANGUAGE_IL && object.language != CAL_LANGUAGE_OPENCL_C) {
    refuse(CAL_RESULT_ERROR,
           "the image holds language {}, which this release lacks; update clferry",
           object.language);
  }
  return object;
}

}  // namespace

const Object& Image::object_to_run() const {
  const auto found = std::ranges::find(objects, std::uint32_t{CAL_TARGET_CYPRESS}, &Object::target);
  return found != objects.end() ? *found : objects.front();
}

std::vector<std::byte> store_image(const Image& image) {
  std::size_t total_bytes = kSmallestImageBytes;
  for (const Object& object : image.objects) total_bytes += 3 * kWordBytes + object.source.size();
  if (total_bytes > std::numeric_limits<std::uint32_t>::max()) {
    refuse(CAL_RESULT_ERROR,
           "the image needs {} bytes, and CAL's sizes end at 4 GiB; link fewer objects",
           total_bytes);
  }

  std::vector<std::byte> stored;
  stored.reserve(total_bytes);
  append_text(stored, kMagic);
  append_word(stored, kFormatVersion);
  append_word(stored, total_bytes);
  append_word(stored, image.objects.size());
  for (const Object& object : image.objects) {
    append_word(stored, object.language);
    append_word(stored, object.target);
    append_word(stored, object.source.size());
    append_text(stored, object.source);
  }
  append_word(stored, checksum(stored));
  return stored;
}

Image read_image(std::span<const std::byte> stored) {
  check_magic(as_text(stored));
  if (stored.size() < kSmallestImageBytes) {
    refuse_damaged(fmt::format("it is cut off after {} bytes", stored.size()));
  }

  FieldReader header(stored.subspan(kMagic.size()));
  const std::uint32_t version = header.word();
  const std::uint32_t total_bytes = header.word();
  if (total_bytes > stored.size() || total_bytes < kSmallestImageBytes) {
    refuse_damaged(fmt::format("it should have {} bytes and has {}", total_bytes, stored.size()));
  }
  // The checksum comes before the version, so that damage there is not taken for a later release.
  const std::span<const std::byte> body = stored.first(total_bytes - kWordBytes);
  if (FieldReader(stored.subspan(body.size())).word() != checksum(body)) {
    refuse_damaged("its checksum does not match");
  }
  if (version != kFormatVersion) {
    refuse(CAL_RESULT_ERROR,
           "the image has format version {}, and this release reads up to {}; update clferry",
           version, kFormatVersion);
  }

  FieldReader fields(body.subspan(kMagic.size() + 2 * kWordBytes));
  Image image;
  for (std::uint32_t left = fields.word(); left > 0; --left)
    image.objects.push_back(read_object(fields));
  if (image.objects.empty() || !fields.at_end()) refuse_damaged("its objects do not fill it");
  return image;
}

}  // namespace clferry::cal
