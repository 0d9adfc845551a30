#include <bitset>
#include <span>

#include "analysis/analysis.hpp"

// A wavefront has finished a load before it starts a later store, so kernels that work in place
// overwrite what other threads have read, with no fence. Guarding every such pair would put most
// kernels in lock step. So a barrier goes only where all threads pass anyway.

namespace clferry::il {
namespace {

/// A bit for each UAV, and the last for `g[]`.
using Buffers = std::bitset<kResourceCount + 1>;

struct Traffic {
  Buffers loaded;
  Buffers stored;
};

/// Where bindings are aliased, a load from any of them may have read any buffer that is written.
Traffic traffic_of(const Module& module, std::span<const Instruction> code, bool aliased) {
  Traffic traffic;
  bool loads_read_only = false;
  for (const Instruction& instruction : code) {
    const Form form = instruction.form();
    const Space space = instruction.opcode->space;
    for (std::size_t i = 0; i < instruction.opcode->source_count(); ++i) {
      const File file = instruction.sources[i].reg.file;
      if (file == File::global) traffic.loaded.set(kResourceCount);
      loads_read_only |= file == File::constants;
    }
    loads_read_only |= space == Space::input && (is_load(form) || form == Form::sample);
    if (instruction.destination.reg.file == File::global) traffic.stored.set(kResourceCount);
    const std::uint32_t id = instruction.controls.id;
    if (space != Space::uav || module.declarations.uavs.at(id).is_private) continue;
    if (is_load(form)) traffic.loaded.set(id);
    if (is_store(form) || form == Form::atomic) traffic.stored.set(id);
  }
  if (aliased && (loads_read_only || traffic.loaded.any())) traffic.loaded.set();
  return traffic;
}

}  // namespace

void guard_overwrites(const Module& module, bool aliased, std::span<BarrierMark> marks) {
  const std::span code(module.code);
  std::vector<bool> has_return(code.size());
  for (const Instruction& instruction : code) {
    if (instruction.form() == Form::return_jump) has_return[instruction.opener] = true;
  }
  Buffers loaded;
  for (std::size_t place = 0; place < code.size();) {
    const Instruction& first = code[place];
    const bool all_walk_through = first.form() == Form::begin_call && !has_return[place];
    const bool whole_block = opens_block(first.form()) && !all_walk_through;
    const std::size_t length = whole_block ? first.closer + 1 - place : 1;
    const Traffic traffic = traffic_of(module, code.subspan(place, length), aliased);
    if ((loaded & traffic.stored).any()) marks[place].before = marks[place].is_global = true;
    if (marks[place].is_global) loaded.reset();
    loaded |= traffic.loaded;
    place += length;
  }
}

}  // namespace clferry::il
