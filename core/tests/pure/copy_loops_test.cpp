#include "base/copy_loops.hpp"
#include "../expectations.hpp"

#include <algorithm>
#include <random>

namespace clferry::test {
namespace {

TEST(CopyLoops, MoveExactlyTheirBytesAtEveryAlignment) {
  std::vector<std::byte> source(70000);
  std::generate(source.begin(), source.end(), [random = std::minstd_rand()]() mutable {
    return static_cast<std::byte>(random() >> 8);
  });
  std::vector<std::pair<std::string_view, detail::CopyFunction>> variants;
  for (const detail::CopyLoops& loops : detail::available_copy_loops()) {
    for (const auto copy : loops.functions) variants.emplace_back(loops.name, copy);
  }
  for (const auto& [name, copy] : variants) {
    for (const std::size_t bytes :
         {0, 1, 63, 64, 65, 127, 4096, 16383, 16384, 16449, 32768, 69000}) {
      for (std::size_t offset = 0; offset < 70; offset += 3) {
        std::vector<std::byte> actual(source.size(), std::byte{0xEE});
        std::vector<std::byte> expected = actual;
        std::copy_n(source.data() + offset / 2, bytes, expected.data() + offset);
        copy(actual.data() + offset, source.data() + offset / 2, bytes);
        detail::publish_stores();
        ASSERT_TRUE(actual == expected) << name << ", " << bytes << " bytes at " << offset;
      }
    }
  }
}

}  // namespace
}  // namespace clferry::test
