#include <fmt/format.h>

#include "lower/lower.hpp"
#include "lower/memory.hpp"

namespace clferry::il {
namespace {

class OwnedLds {
 public:
  OwnedLds(Builder& builder, const Instruction& instruction)
      : builder_(builder),
        instruction_(instruction),
        words_(builder.module.declarations.lds_words_per_thread),
        threads_(builder.variant.group_size[0] * builder.variant.group_size[1] *
                 builder.variant.group_size[2]),
        lds_(fixed_memory("lds", "local", threads_ * words_)),
        is_full_(lds_is_full(builder.module, builder.variant)) {}

  void write() {
    const Controls& controls = instruction_.controls;
    const Operand& mask = instruction_.destination;
    const Sharing sharing = controls.sharing == Sharing::declared
                                ? builder_.module.declarations.lds_sharing
                                : controls.sharing;
    std::string owner = "vTidInGrpFlat";
    if (sharing == Sharing::absolute) owner += fmt::format(" % {}u", kWavefrontThreads);
    const Word first =
        builder_.evaluate(Type::u32, 1, fmt::format("{} * {}u", owner, words_ / 4))[0];
    const Word slot = builder_.plus(first, controls.id / 4);
    const Words data = read_source(builder_, instruction_, 0, result_lanes(mask));
    lds_.store_slot(builder_, slot, mask.written_lanes(), with_forced_lanes(mask, data));
  }

  void post_address() {
    if (!is_full_) builder_.effect("addresses[vTidInGrpFlat] = $0", {address()});
  }

  void read() {
    const LaneMask lanes = result_lanes(instruction_.destination);
    if (!instruction_.controls.exchange) {
      return write_result(builder_, instruction_,
                          lds_.load_words(builder_, address().words[0], lanes));
    }
    const Words from = is_full_ ? exchange_through_lds() : neighbours_words("addresses", 1);
    Words exchanged{};
    ir::for_each_lane(lanes, [&](std::uint32_t lane) {
      exchanged[lane] = lds_.load_words(builder_, from[lane], 1)[0];
    });
    write_result(builder_, instruction_, exchanged);
  }

 private:
  Input address() {
    auto [code, inputs] =
        fill_holes(builder_, instruction_, fmt::format("il_address($ax, {}u, $ay)", words_));
    return {Type::u32, builder_.evaluate(Type::u32, 1, std::move(code), std::move(inputs)), 1};
  }

  Words neighbours_words(std::string_view addresses, std::uint32_t stride) {
    return builder_.evaluate(Type::u32, 4,
                             fmt::format("il_neighbour_words({}, {}u, {}u, vTidInGrpFlat)",
                                         addresses, stride, threads_));
  }

  /// With no room for the addresses, each thread lends its first word to its own for a moment.
  Words exchange_through_lds() {
    const std::string own = fmt::format("lds[vTidInGrpFlat * {}u]", words_);
    const std::string load =
        fmt::format("il_load_word_local(lds, {}u, vTidInGrpFlat * {}u)", words_ * threads_, words_);
    const Input saved{Type::u32, builder_.evaluate(Type::u32, 1, load), 1};
    builder_.effect(own + " = $0", {address()});
    builder_.barrier();
    const Words from = neighbours_words("lds", words_);
    builder_.barrier();
    builder_.effect(own + " = $0", {saved});
    builder_.barrier();
    return from;
  }

  Builder& builder_;
  const Instruction& instruction_;
  std::uint32_t words_;  ///< Of each thread.
  std::uint32_t threads_;
  Memory lds_;
  bool is_full_;
};

}  // namespace

void lower_owned_lds(Builder& builder, const Instruction& instruction) {
  OwnedLds lds(builder, instruction);
  if (instruction.form() == Form::owner_write) lds.write();
  if (instruction.form() == Form::post_address) lds.post_address();
  if (instruction.form() == Form::owner_read) lds.read();
}

}  // namespace clferry::il
