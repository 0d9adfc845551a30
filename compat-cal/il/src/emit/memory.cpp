#include "emit/memory.hpp"

#include <fmt/format.h>

#include <bit>

namespace clferry::il {
namespace {

std::string plus(const std::string& word, std::size_t lane) {
  return lane == 0 ? word : fmt::format("{} + {}u", word, lane);
}

/// Saturates, so that a wild index cannot wrap round into range.
std::string first_word(Code& code, const std::string& slot) {
  return code.declare("const uint", fmt::format("4u * min({}, 0x3FFFFFFFu)", slot));
}

}  // namespace

std::string Memory::call(std::string_view operation, const std::string& size,
                         const std::string& arguments) const {
  return fmt::format("il_{}_{}({}, {}, {})", operation, space, pointer, size, arguments);
}

Lanes Memory::load_words(Code& code, const std::string& word, LaneMask lanes) const {
  if (whole_vectors && lanes == 0b0011) {
    return lanes_of(code.declare("const uint2", call("load_2_words", words, word)));
  }
  if (whole_vectors && std::popcount(lanes) > 1) {
    return lanes_of(code.declare("const uint4", call("load_4_words", words, word)));
  }
  Lanes loaded;
  for (std::size_t lane = 0; lane < 4; ++lane) {
    if (has_lane(lanes, lane))
      loaded[lane] = code.keep({call("load_word", words, plus(word, lane))});
  }
  return loaded;
}

void Memory::store_words(Code& code, const std::string& word, const Lanes& lanes) const {
  if (whole_vectors && present_lanes(lanes) == 0b0011) {
    return code.line(call("store_2_words", words, word + ", " + as_vector(lanes) + ".xy") + ';');
  }
  if (whole_vectors && present_lanes(lanes) == kAllLanes) {
    return code.line(call("store_4_words", words, word + ", " + as_vector(lanes)) + ';');
  }
  for (std::size_t lane = 0; lane < 4; ++lane) {
    if (!lanes[lane]) continue;
    const std::string value = reinterpret(*lanes[lane], Type::u32).code;
    code.line(call("store_word", words, plus(word, lane) + ", " + value) + ';');
  }
}

Lanes Memory::load_slot(Code& code, const std::string& slot, LaneMask lanes) const {
  if (!whole_vectors || std::popcount(lanes) <= 1) {
    return load_words(code, first_word(code, slot), lanes);
  }
  return lanes_of(code.declare("const uint4", call("load_slot", words, slot)));
}

void Memory::store_slot(Code& code, const std::string& slot, const Lanes& lanes) const {
  if (!whole_vectors || present_lanes(lanes) != kAllLanes) {
    return store_words(code, first_word(code, slot), lanes);
  }
  code.line(call("store_slot", words, slot + ", " + as_vector(lanes)) + ';');
}

Memory fixed_memory(std::string name, std::string_view space, std::uint32_t words) {
  return {std::move(name), constant(words).code, constant(4 * words).code, space, words % 4 == 0};
}

}  // namespace clferry::il
