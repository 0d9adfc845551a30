#include <fmt/format.h>

#include "emit/emitter.hpp"

namespace clferry::il {

void emit_owned_lds(Emitter& emitter, const Instruction& instruction) {
  Code& code = emitter.code;
  const Declarations& declared = emitter.module.declarations;
  const Controls& controls = instruction.controls;
  const Sources sources(emitter, instruction);
  const Size3& group = emitter.variant.group_size;
  const std::uint32_t threads = group[0] * group[1] * group[2];
  const Memory lds = fixed_memory("lds", "local", threads * declared.lds_words_per_thread);
  const auto thread = [&] {
    return emitter.registers.read(system_register(SystemValue::flat_thread_in_group), 0).code;
  };

  if (instruction.form() == Form::owner_write) {
    const Sharing sharing =
        controls.sharing == Sharing::declared ? declared.lds_sharing : controls.sharing;
    std::string owner = thread();
    if (sharing == Sharing::absolute) owner += fmt::format(" % {}u", kWavefrontThreads);
    Lanes data;
    for (std::size_t lane = 0; lane < 4; ++lane) data[lane] = sources.read(0, lane);
    return lds.store_slot(
        code,
        fmt::format("{} * {}u + {}u", owner, declared.lds_words_per_thread / 4, controls.id / 4),
        masked(instruction, data));
  }

  const auto address = [&] {
    return fmt::format("il_address({}, {}u, {})", sources.text(0, 0), declared.lds_words_per_thread,
                       sources.text(0, 1));
  };
  const LaneMask lanes = result_lanes(instruction.destination);
  if (instruction.form() == Form::post_address) {
    emitter.exchanges_addresses = true;
    code.line(fmt::format("addresses[{}] = {};", thread(), address()));
  } else if (!controls.exchange) {
    write_result(emitter, instruction,
                 lds.load_words(code, code.declare("const uint", address()), lanes));
  } else {
    Lanes exchanged;
    for (std::size_t lane = 0; lane < 4; ++lane) {
      if (!has_lane(lanes, lane)) continue;
      const std::string word =
          fmt::format("il_neighbour_word(addresses, {}u, {}, {}u)", threads, thread(), lane);
      exchanged[lane] = lds.load_words(code, word, 1)[0];
    }
    write_result(emitter, instruction, exchanged);
  }
}

}  // namespace clferry::il
