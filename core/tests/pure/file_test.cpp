#include "../expectations.hpp"
#include "base/system.hpp"
#include "temporary_file.hpp"

#include <clferry/aligned_allocator.hpp>

#include <numeric>

namespace clferry::test {
namespace {

TEST(SystemFile, ReadsPastThePageCacheAtAnyAlignment) {
  std::vector<unsigned> values(5000);
  std::iota(values.begin(), values.end(), 0U);
  const auto expected = std::as_bytes(std::span(values));
  const TemporaryFile temporary(values);
  detail::system::File file(temporary.path, detail::system::File::Access::read);
  file.bypass_page_cache();
  EXPECT_EQ(file.length(), expected.size());

  for (const std::size_t offset : {0, 4096, 4099, 16384}) {
    for (const std::size_t bytes : {8192, 777}) {
      std::vector<std::byte, AlignedAllocator<std::byte>> found(bytes);
      found.resize(file.read(offset, found));
      EXPECT_TRUE(std::ranges::equal(
          found, expected.subspan(offset, std::min(bytes, expected.size() - offset))))
          << bytes << " bytes at " << offset;
    }
  }
}

}  // namespace
}  // namespace clferry::test
