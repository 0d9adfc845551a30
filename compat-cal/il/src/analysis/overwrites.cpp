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

Traffic traffic_of(std::span<const Instruction> code) {
  Traffic traffic;
  for (const Instruction& instruction : code) {
    const Form form = instruction.form();
    for (std::size_t i = 0; i < instruction.opcode->source_count(); ++i) {
      if (instruction.sources[i].reg.file == File::global) traffic.loaded.set(kResourceCount);
    }
    if (instruction.destination.reg.file == File::global) traffic.stored.set(kResourceCount);
    if (instruction.opcode->space != Space::uav) continue;
    if (is_load(form)) traffic.loaded.set(instruction.controls.id);
    if (is_store(form) || form == Form::atomic) traffic.stored.set(instruction.controls.id);
  }
  return traffic;
}

}  // namespace

void guard_overwrites(Module& module) {
  const std::span code(module.code);
  std::vector<bool> has_return(code.size());
  for (const Instruction& instruction : code) {
    if (instruction.form() == Form::return_jump) has_return[instruction.opener] = true;
  }
  Buffers loaded;
  for (std::size_t place = 0; place < code.size();) {
    Instruction& first = code[place];
    const bool all_walk_through = first.form() == Form::begin_call && !has_return[place];
    const bool whole_block = opens_block(first.form()) && !all_walk_through;
    const std::size_t length = whole_block ? first.closer + 1 - place : 1;
    const Traffic traffic = traffic_of(code.subspan(place, length));
    if ((loaded & traffic.stored).any()) first.barrier_before = first.barrier_is_global = true;
    if (first.barrier_is_global) loaded.reset();
    loaded |= traffic.loaded;
    place += length;
  }
}

}  // namespace clferry::il
