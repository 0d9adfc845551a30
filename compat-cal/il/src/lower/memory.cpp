#include "lower/memory.hpp"

#include <fmt/format.h>

#include "parameters.hpp"

namespace clferry::il {
namespace {

Input address(Word word) { return ir::scalar(Type::u32, word); }

Word first_word_of(Builder& builder, Word slot) {
  const ir::Folder fold = [](std::uint32_t a, std::uint32_t, std::uint32_t) {
    return 4 * std::min(a, 0x3FFFFFFFU);
  };
  return builder.lanewise(Type::u32, 1, "il_first_word($0)", {{Type::u32, ir::all(slot)}}, fold)[0];
}

}  // namespace

std::string Memory::call(std::string_view operation, const std::string& size,
                         std::string_view arguments) const {
  return fmt::format("il_{}_{}({}, {}, {})", operation, space, pointer, size, arguments);
}

std::string Memory::slot_code(std::string_view slot) const {
  if (whole_vectors) return call("load_slot", words, slot);
  return call("load_each_word", words, fmt::format("il_first_word({})", slot));
}

Words Memory::load_words(Builder& builder, Word first, LaneMask lanes) const {
  const auto load = [&](std::string_view operation, std::uint8_t count, Word at) {
    return builder.evaluate(Type::bits, count, call(operation, words, "$0"), {address(at)});
  };
  if (lanes == 0) return {};
  if (std::has_single_bit(lanes)) {
    return load("load_word", 1, builder.plus(first, std::countr_zero(lanes)));
  }
  if (whole_vectors && lanes == 0b0011) return load("load_2_words", 2, first);
  return load(whole_vectors ? "load_4_words" : "load_each_word", 4, first);
}

void Memory::store_words(Builder& builder, Word first, LaneMask lanes, const Words& data) const {
  if (lanes == 0) return;
  if (std::has_single_bit(lanes)) {
    const int lane = std::countr_zero(lanes);
    return builder.effect(call("store_word", words, "$0, $1"),
                          {address(builder.plus(first, lane)), ir::scalar(Type::bits, data[lane])});
  }
  if (whole_vectors && (lanes == 0b0011 || lanes == kAllLanes)) {
    const auto count = static_cast<std::uint8_t>(std::popcount(lanes));
    return builder.effect(call(fmt::format("store_{}_words", count), words, "$0, $1"),
                          {address(first), {Type::bits, data, count}});
  }
  Words present{};
  ir::for_each_lane(lanes, [&](std::uint32_t lane) { present[lane] = data[lane]; });
  builder.effect(call("store_each_word", words, fmt::format("$0, $1, {}u", lanes)),
                 {address(first), {Type::bits, present, 4}});
}

Words Memory::load_slot(Builder& builder, Word slot, LaneMask lanes) const {
  if (std::popcount(lanes) <= 1) return load_words(builder, first_word_of(builder, slot), lanes);
  return builder.evaluate(Type::bits, 4, slot_code("$0"), {address(slot)});
}

void Memory::store_slot(Builder& builder, Word slot, LaneMask lanes, const Words& data) const {
  if (!whole_vectors || lanes != kAllLanes) {
    return store_words(builder, first_word_of(builder, slot), lanes, data);
  }
  builder.effect(call("store_slot", words, "$0, $1"), {address(slot), {Type::bits, data, 4}});
}

Memory fixed_memory(std::string name, std::string_view space, std::uint32_t words) {
  return {std::move(name), fmt::format("{}u", words), fmt::format("{}u", 4 * words), space,
          words % 4 == 0};
}

Memory bound_memory(const Builder& builder, std::size_t binding) {
  const BindingKind kind = builder.module.interface.bindings[binding].kind;
  const std::string name = buffer_name(builder.module.interface.bindings[binding]);
  const bool in_words = kind == BindingKind::global || kind == BindingKind::constants;
  return {name, name + (in_words ? "_words" : "_bytes / 4u"), name + "_bytes", "global",
          builder.variant.bindings[binding].whole_vectors};
}

}  // namespace clferry::il
