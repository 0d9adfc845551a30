#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "analysis/analysis.hpp"

namespace clferry::il {
namespace {

/// The least `CL_DEVICE_MAX_PARAMETER_SIZE`, and the most that a binding's other arguments take.
constexpr std::size_t kArgumentBytes = 1024;
constexpr std::size_t kBindingArgumentBytes = 32;

std::string binding_name(BindingKind kind, std::uint32_t index) {
  constexpr std::string_view kPrefixes[] = {"i", "o", "cb", "", "uav", "counter"};
  if (kind == BindingKind::global) return "g[]";
  return fmt::format("{}{}", kPrefixes[static_cast<std::size_t>(kind)], index);
}

/// Four bits for each output: the lanes that are written on every path to the end.
std::uint32_t find_certain_outputs(const std::vector<Instruction>& code) {
  constexpr std::uint32_t kUnreachable = ~0U;
  struct Paths {
    std::uint32_t at_entry = kUnreachable;
    std::uint32_t at_exit = kUnreachable;
    bool can_be_skipped = false;
  };
  std::vector<Paths> blocks(code.size());
  std::uint32_t written = 0;
  for (std::size_t place = 0; place < code.size(); ++place) {
    const Instruction& instruction = code[place];
    const Form form = instruction.form();
    Paths& block = blocks[instruction.opener];
    if (opens_block(form)) {
      blocks[place] = {written, kUnreachable, form == Form::if_block || form == Form::switch_block};
    } else if (divides_block(form)) {
      if (form == Form::else_block) block.at_exit &= written;
      if (form != Form::case_label) block.can_be_skipped = false;
      written = block.at_entry;
    } else if (closes_block(form)) {
      written = block.at_exit & (form == Form::end_loop ? kUnreachable : written);
      if (block.can_be_skipped) written &= block.at_entry;
    } else if (is_jump(form)) {
      if (form != Form::continue_jump) block.at_exit &= written;
      if (instruction.opcode->code.empty()) written = kUnreachable;
    } else if (instruction.destination.reg.file == File::output) {
      written |= certain_lanes(instruction) << (4 * instruction.destination.reg.number);
    }
  }
  return written;
}

std::uint32_t count_register_lanes(const Module& module) {
  std::vector<LaneMask> written(module.temps.size());
  for (const Instruction& instruction : module.code) {
    const Operand& destination = instruction.destination;
    if (destination.reg.file == File::temp) {
      written[destination.reg.number] |= destination.written_lanes();
    }
  }
  std::map<std::uint32_t, std::uint32_t> by_expansion{{0, 0}};
  for (std::size_t temp = 0; temp < written.size(); ++temp) {
    by_expansion[module.temps[temp].expansion] += std::popcount(written[temp]);
  }
  const std::uint32_t shared = by_expansion.extract(0).mapped();
  std::uint32_t largest = 0;
  for (const auto& [expansion, lanes] : by_expansion) largest = std::max(largest, lanes);
  return shared + largest;
}

class InterfaceBuilder {
 public:
  explicit InterfaceBuilder(Module& module) : module_(module), declared_(module.declarations) {}

  void run() {
    for (const auto& [id, resource] : declared_.inputs) entry(BindingKind::input, id);
    for (const auto& [id, resource] : declared_.uavs) {
      if (!resource.is_private) entry(BindingKind::uav, id);
    }
    for (const std::uint32_t id : declared_.outputs) entry(BindingKind::output, id);
    for (const std::uint32_t id : declared_.constants) entry(BindingKind::constants, id);
    for (const Instruction& instruction : module_.code) visit(instruction);
    finish_outputs();
    choose_constant_arguments();

    Interface& interface = module_.interface;
    for (auto& [key, found] : entries_) {
      interface.bindings.push_back(std::move(found.binding));
      module_.uses.push_back(std::move(found.use));
    }
    interface.samplers.assign(samplers_.begin(), samplers_.end());
    describe_sizes(interface);
    module_.register_lanes = count_register_lanes(module_);
  }

 private:
  struct Entry {
    Binding binding;
    BindingUse use;
  };

  Entry& entry(BindingKind kind, std::uint32_t index) {
    const auto [found, added] = entries_.try_emplace({kind, index});
    if (added) found->second.binding = {binding_name(kind, index), kind, index};
    return found->second;
  }

  void note_register(Register reg) {
    if (reg.file == File::input && !declared_.position_inputs.contains(reg.number)) {
      module_.interpolated_inputs.insert(reg.number);
    }
  }

  void note_source(const Operand& operand) {
    note_register(operand.reg);
    if (operand.reg.file == File::global) entry(BindingKind::global, 0).binding.read = true;
    if (operand.reg.file != File::constants) return;
    Entry& constants = entry(BindingKind::constants, operand.reg.number);
    constants.binding.read = true;
    if (operand.index.base.file == File::none) {
      constants.use.slots.insert(operand.index.offset);
    } else {
      constants.use.variable_index = true;
    }
  }

  void note_destination(const Operand& operand) {
    if (operand.reg.file == File::global) entry(BindingKind::global, 0).binding.written = true;
    if (operand.reg.file != File::output) return;
    Entry& output = entry(BindingKind::output, operand.reg.number);
    output.binding.written = true;
    output.use.typed = true;
    output.use.written_lanes |= operand.written_lanes();
  }

  void note_resource(const Instruction& instruction) {
    const Form form = instruction.form();
    const Space space = instruction.opcode->space;
    const std::uint32_t id = instruction.controls.id;
    if (declared_.resources(space).at(id).is_private) return;
    if (form == Form::counter) {
      Binding& counter = entry(BindingKind::counter, id).binding;
      counter.read = counter.written = true;
      return;
    }
    Entry& resource = entry(space == Space::input ? BindingKind::input : BindingKind::uav, id);
    resource.binding.read |= !is_store(form);
    resource.binding.written |= is_store(form) || form == Form::atomic;
    resource.use.atomics |= form == Form::atomic;
    resource.use.typed = is_typed(declared_.resources(space).at(id).layout);
    if (form == Form::sample) samplers_.insert(instruction.controls.sampler);
    if (space == Space::input && open_loops_ != 0) module_.loops_over_inputs = true;
  }

  void visit(const Instruction& instruction) {
    const Opcode& opcode = *instruction.opcode;
    if (opcode.form == Form::loop) ++open_loops_;
    if (opcode.form == Form::end_loop) --open_loops_;
    discards_ |= opcode.form == Form::discard;
    module_.interface.uses_doubles |= opcode.signature.find('d') != std::string_view::npos;
    for_each_operand(instruction, [&](const Operand& any) { note_register(any.index.base); });
    for (std::size_t i = 0; i < opcode.source_count(); ++i) note_source(instruction.sources[i]);
    if (opcode.result() != Type::none) note_destination(instruction.destination);
    if (opcode.space == Space::input || opcode.space == Space::uav) note_resource(instruction);
  }

  void finish_outputs() {
    const std::uint32_t certain = find_certain_outputs(module_.code);
    for (auto& [key, output] : entries_) {
      if (key.first != BindingKind::output) continue;
      output.use.certain_lanes = (certain >> (4 * key.second)) & output.use.written_lanes;
      output.binding.always_written_lanes =
          static_cast<std::uint8_t>(discards_ ? 0 : output.use.certain_lanes);
    }
  }

  void choose_constant_arguments() {
    std::size_t bytes = sizeof(Vector) * (1 + 3 * module_.interpolated_inputs.size());
    for (const auto& [key, any] : entries_) {
      if (any.binding.used()) bytes += kBindingArgumentBytes;
    }
    for (auto& [key, constants] : entries_) {
      const std::size_t needed = sizeof(Vector) * constants.use.slots.size();
      if (needed == 0 || constants.use.variable_index || bytes + needed > kArgumentBytes) continue;
      constants.binding.fits_arguments = true;
      bytes += needed;
    }
  }

  void describe_sizes(Interface& interface) const {
    interface.kind = declared_.kind;
    interface.group_size = declared_.group_size;
    const std::uint32_t thread_bytes = 4 * declared_.lds_words_per_thread;
    if (declared_.kind == ShaderKind::compute) {
      interface.max_group_threads = declared_.max_group_threads.value_or(
          std::min(kMaxGroupThreads, kMaxLdsBytes / std::max(thread_bytes, 1U)));
    }
    interface.lds_bytes = thread_bytes * interface.max_group_threads;
    for (const auto& [id, block] : declared_.lds) interface.lds_bytes += block.bytes;
    interface.scratch_registers = static_cast<std::uint32_t>(declared_.private_slots());
    for (const TempOrigin& temp : module_.temps) {
      if (temp.expansion == 0 && temp.reg.file == File::temp) ++interface.registers;
    }
  }

  Module& module_;
  const Declarations& declared_;
  std::map<std::pair<BindingKind, std::uint32_t>, Entry> entries_;
  std::set<std::uint32_t> samplers_;
  std::uint32_t open_loops_ = 0;
  bool discards_ = false;
};

}  // namespace

LaneMask certain_lanes(const Instruction& instruction) {
  LaneMask given = instruction.form() == Form::conditional_move ? 0 : kAllLanes;
  if (instruction.form() == Form::lanes) {
    given = 0;
    std::size_t lane = 0;
    for (const char c : instruction.opcode->code) {
      if (c == ';') {
        ++lane;
      } else {
        given |= 1U << lane;
      }
    }
  }
  for (std::size_t lane = 0; lane < 4; ++lane) {
    if (!is_lane(instruction.destination.lanes[lane])) given |= 1U << lane;
  }
  return given & instruction.destination.written_lanes();
}

void describe_interface(Module& module) { InterfaceBuilder(module).run(); }

}  // namespace clferry::il
