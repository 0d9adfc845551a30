#include "emit/registers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace clferry::il {
namespace {

constexpr LaneMask pair_of(std::size_t lane) { return lane < 2 ? 0b0011 : 0b1100; }

bool is_variable(Register reg) { return reg.file == File::temp || reg.file == File::output; }

std::string_view name_of(SystemValue which) {
  constexpr std::string_view kNames[] = {"vWinCoord",     "vObjIndex",       "vAbsTid",
                                         "vTidInGrp",     "vThreadGrpId",    "vAbsTidFlat",
                                         "vTidInGrpFlat", "vThreadGrpIdFlat"};
  return kNames[static_cast<std::size_t>(which)];
}

}  // namespace

Type Registers::Storage::type(std::size_t lane) const {
  if (has_lane(doubles, lane)) return Type::f64;
  return has_lane(given_floats & ~given_bits, lane) ? Type::f32 : Type::u32;
}

Registers::Registers(const Module& module, const Variant& variant)
    : module_(module), variant_(variant), storage_(module.temps.size() + kOutputCount) {
  for (const Instruction& instruction : module.code) learn_types(instruction);
}

std::size_t Registers::place(Register reg) const {
  return reg.number + (reg.file == File::output ? module_.temps.size() : 0);
}

void Registers::learn_types(const Instruction& instruction) {
  const Opcode& opcode = *instruction.opcode;
  for (std::size_t i = 0; i < opcode.source_count(); ++i) {
    const Operand& source = instruction.sources[i];
    if (opcode.source(i) != Type::f64 || !is_variable(source.reg)) continue;
    for (const auto& [low, high] : {std::pair(Select::x, Select::y), {Select::z, Select::w}}) {
      if (source.lanes[0] == low && source.lanes[1] == high) {
        storage_[place(source.reg)].doubles |= pair_of(static_cast<std::size_t>(low));
      }
    }
  }
  const Operand& destination = instruction.destination;
  if (opcode.result() == Type::none || !is_variable(destination.reg)) return;
  Storage& storage = storage_[place(destination.reg)];
  for (std::size_t lane = 0; lane < 4; ++lane) {
    if (!is_lane(destination.lanes[lane])) continue;
    bool gives_float = opcode.result() == Type::f32;
    if (opcode.form == Form::move) {
      const Operand& source = instruction.sources[0];
      const Select select = source.lanes[lane];
      const bool suits_any_type =
          !is_lane(select) ||
          (source.reg.file == File::immediate &&
           is_ordinary_float(module_.immediates[source.reg.number][static_cast<int>(select)]));
      if (suits_any_type) continue;
      gives_float =
          source.reg.file == File::input || source.reg == system_register(SystemValue::position);
    }
    if (opcode.result() == Type::f64) storage.doubles |= pair_of(lane);
    (gives_float ? storage.given_floats : storage.given_bits) |= 1U << lane;
  }
}

std::string Registers::name(std::size_t place, std::size_t lane) const {
  std::string text;
  if (place >= module_.temps.size()) {
    text = "o" + std::to_string(place - module_.temps.size());
  } else {
    const auto& [reg, expansion] = module_.temps[place];
    if (expansion != 0) text = "m" + std::to_string(expansion) + "_";
    if (reg.file == File::temp) text += "r";
    if (reg.file == File::macro_in) text += "in";
    if (reg.file == File::macro_out) text += "out";
    if (reg.file == File::scratch) text += "row";
    text += std::to_string(reg.number);
  }
  const bool is_pair = storage_[place].type(lane) == Type::f64;
  return text.append("_").append(is_pair ? kLaneNames.substr(lane & 2, 2)
                                         : kLaneNames.substr(lane, 1));
}

bool Registers::is_position(Register reg) const {
  if (reg.file != File::input) return reg == system_register(SystemValue::position);
  return !variant_.interpolants || !module_.interpolated_inputs.contains(reg.number);
}

Value Registers::read_position(Register reg, std::size_t lane) {
  if (!is_position(reg)) {
    return {fmt::format("v{}.{}", reg.number, kLaneNames[lane]), Type::f32};
  }
  if (lane >= 2) return constant_float(lane == 2 ? 0.0F : 1.0F);
  system_values_.insert(SystemValue::position);
  return {fmt::format("vWinCoord.{}", kLaneNames[lane]), Type::f32};
}

Value Registers::read_thread_id(SystemValue which, std::size_t lane) {
  const bool flat = which >= SystemValue::flat_thread || which == SystemValue::object_index;
  if (!flat && lane == 3) return constant(0);
  system_values_.insert(which);
  if (which == SystemValue::flat_thread) {
    system_values_.insert({SystemValue::flat_group, SystemValue::flat_thread_in_group});
  }
  return {flat ? std::string(name_of(which))
               : fmt::format("{}.{}", name_of(which), kLaneNames[lane])};
}

Value Registers::read(Register reg, std::size_t lane) {
  if (reg.file == File::immediate) return constant(module_.immediates[reg.number][lane]);
  if (!is_variable(reg)) {
    const auto which = static_cast<SystemValue>(reg.number);
    if (reg.file == File::input || which == SystemValue::position) return read_position(reg, lane);
    return read_thread_id(which, lane);
  }
  Storage& storage = storage_[place(reg)];
  storage.used |= 1U << lane;
  if (storage.type(lane) == Type::f64) return half(name(place(reg), lane), lane % 2 == 1);
  return {name(place(reg), lane), storage.type(lane)};
}

std::optional<std::string> Registers::pair(Register reg, LaneMask lanes) {
  if (!is_variable(reg) || (lanes != pair_of(0) && lanes != pair_of(2))) return std::nullopt;
  Storage& storage = storage_[place(reg)];
  if ((storage.doubles & lanes) == 0) return std::nullopt;
  storage.used |= lanes;
  return name(place(reg), lanes == pair_of(0) ? 0 : 2);
}

void Registers::write(Code& code, Register reg, const Lanes& lanes) {
  Storage& storage = storage_[place(reg)];
  std::vector<std::pair<std::string, Value>> assignments;
  for (std::size_t lane = 0; lane < 4; ++lane) {
    if (storage.type(lane) != Type::f64) {
      if (!lanes[lane]) continue;
      assignments.emplace_back(name(place(reg), lane),
                               reinterpret(*lanes[lane], storage.type(lane)));
    } else if (lane % 2 == 0 && (lanes[lane] || lanes[lane + 1])) {
      assignments.emplace_back(name(place(reg), lane),
                               join_halves(lanes[lane].value_or(read(reg, lane)),
                                           lanes[lane + 1].value_or(read(reg, lane + 1))));
    }
  }
  storage.used |= present_lanes(lanes);
  for (auto later = assignments.begin(); later != assignments.end(); ++later) {
    Value& value = later->second;
    const bool reads_overwritten = std::any_of(
        assignments.begin(), later,
        [&](const auto& earlier) { return value.code.find(earlier.first) != std::string::npos; });
    if (reads_overwritten) value = code.keep(value);
  }
  for (const auto& [variable, value] : assignments) code.line(variable + " = " + value.code + ';');
}

std::uint32_t Registers::lanes_in_use() const {
  std::map<std::uint32_t, std::uint32_t> by_expansion{{0, 0}};
  for (std::size_t at = 0; at < module_.temps.size(); ++at) {
    by_expansion[module_.temps[at].expansion] += std::popcount(storage_[at].used);
  }
  const std::uint32_t shared = by_expansion.extract(0).mapped();
  std::uint32_t largest = 0;
  for (const auto& [expansion, lanes] : by_expansion) largest = std::max(largest, lanes);
  return shared + largest;
}

void Registers::declare_thread_ids(Code& code) const {
  const auto [size_x, size_y, size_z] = variant_.group_size;
  const auto define = [&](SystemValue which, std::string_view type, const std::string& value) {
    if (!system_values_.contains(which)) return;
    code.line(fmt::format("const {} {} = {};", type, name_of(which), value));
  };
  const auto three = [](std::string_view query) {
    return fmt::format("(uint3)((uint){0}(0), (uint){0}(1), (uint){0}(2))", query);
  };
  std::string in_group = "(uint)get_local_id(0)";
  if (size_y > 1) in_group += fmt::format(" + {}u * (uint)get_local_id(1)", size_x);
  if (size_z > 1) in_group += fmt::format(" + {}u * (uint)get_local_id(2)", size_x * size_y);

  define(SystemValue::position, "float2", "convert_float2(pixel) + 0.5f");
  define(SystemValue::object_index, "uint", "in_domain.y * domain.z + in_domain.x");
  define(SystemValue::thread, "uint3", three("get_global_id"));
  define(SystemValue::thread_in_group, "uint3", three("get_local_id"));
  define(SystemValue::group, "uint3", three("get_group_id"));
  define(SystemValue::flat_thread_in_group, "uint", in_group);
  define(SystemValue::flat_group, "uint", "il_flat_group()");
  define(SystemValue::flat_thread, "uint",
         fmt::format("vThreadGrpIdFlat * {}u + vTidInGrpFlat", size_x * size_y * size_z));
}

void Registers::declare(Code& code) const {
  declare_thread_ids(code);
  for (std::size_t at = 0; at < storage_.size(); ++at) {
    const Storage& storage = storage_[at];
    for (const Type type : {Type::u32, Type::f32, Type::f64}) {
      std::string list;
      for (std::size_t lane = 0; lane < 4; lane += type == Type::f64 ? 2 : 1) {
        const LaneMask lanes = type == Type::f64 ? pair_of(lane) : 1U << lane;
        if (storage.type(lane) != type || (storage.used & lanes) == 0) continue;
        list.append(list.empty() ? "" : ", ").append(name(at, lane)) += " = 0";
      }
      if (!list.empty()) code.line(fmt::format("{} {};", c_type(type), list));
    }
  }
}

}  // namespace clferry::il
