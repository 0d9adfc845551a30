#include "plan/stream_plan.hpp"

#include <clferry/size.hpp>

#include "base/check.hpp"
#include "plan/tuning.hpp"

#include <algorithm>
#include <numeric>

namespace clferry::detail {
namespace {

/// Fills in `shares` and `may_stay_in_place`, and tells whether an output overwrites a halo.
bool pair_ports(const StreamShape& shape, StreamPlan& plan) {
  bool overwrites_halo = false;
  for (std::size_t later = 0; later < shape.ports.size(); ++later) {
    const PortShape& out = shape.ports[later];
    for (std::size_t earlier = 0; out.is_output && earlier < later; ++earlier) {
      const PortShape& in = shape.ports[earlier];
      const Overlap shared = overlap_of(in, out, plan.total);
      if (shared == Overlap::none) continue;
      if (in.is_output || shared == Overlap::partial) {
        reject("stream: {} overlaps {}; an output may only be exactly the range of an input",
               port_name(shape, later), port_name(shape, earlier));
      }
      if (shape.halo == 0 && !plan.shares[later] && !out.is_counted) {
        plan.shares[later] = earlier;
      } else {
        // A second reader of the range needs its own copy, taken before the kernel writes.
        plan.may_stay_in_place[earlier] = false;
        plan.may_stay_in_place[later] = false;
        overwrites_halo |= shape.halo > 0;
      }
    }
  }
  return overwrites_halo;
}

/// Gives each staged output a staged input of its own with elements as wide, while there are any.
std::vector<std::optional<std::size_t>> pair_refills(const StreamShape& shape) {
  const auto is_staged = [](const PortShape& port) {
    return port.is_plain_range() && !port.is_pinned;
  };
  std::vector<std::optional<std::size_t>> refills(shape.ports.size());
  for (std::size_t input = 0; input < shape.ports.size(); ++input) {
    const PortShape& in = shape.ports[input];
    if (in.is_output || !is_staged(in)) continue;
    for (std::size_t output = input + 1; output < shape.ports.size(); ++output) {
      const PortShape& out = shape.ports[output];
      if (out.is_output && is_staged(out) && out.element_bytes == in.element_bytes &&
          !refills[output]) {
        refills[output] = input;
        break;
      }
    }
  }
  return refills;
}

/// The fewest elements whose bytes are a multiple of `multiple` in every port.
std::size_t elements_per(std::size_t multiple, const StreamShape& shape) {
  std::size_t elements = 1;
  for (const PortShape& port : shape.ports) {
    elements = std::lcm(elements, multiple / std::gcd(multiple, port.element_bytes));
  }
  return std::lcm(elements, shape.granularity);
}

struct Head {
  std::size_t elements = 0;
  std::size_t aligned_bytes = 0;  ///< Of one element of every port that the head aligns.
};

/// The shortest head that aligns the most bytes. Alignments repeat after `period` elements.
Head best_head(const StreamShape& shape, const StreamPlan& plan, const InPlaceRule& rule,
               std::size_t period) {
  Head best;
  for (std::size_t head = 0; head < period; head += shape.granularity) {
    std::size_t aligned = 0;
    for (std::size_t i = 0; i < shape.ports.size(); ++i) {
      const PortShape& port = shape.ports[i];
      const bool has_halo = !port.is_output && shape.halo > 0;
      if (!port.is_callback && !has_halo && plan.may_stay_in_place[i] &&
          rule.admits(port.address + (plan.begin + head) * port.element_bytes, 0)) {
        aligned += port.element_bytes;
      }
    }
    if (aligned > best.aligned_bytes) best = {head, aligned};
  }
  return best;
}

/// The bytes of one element: in the widest port, in all ports, and in all callbacks' ports.
struct Widths {
  std::size_t widest = 1;
  std::size_t all = 0;
  std::size_t callbacks = 0;
};

Widths widths_of(const StreamShape& shape) {
  Widths widths;
  for (const PortShape& port : shape.ports) {
    widths.widest = std::max(widths.widest, port.element_bytes);
    widths.all = checked_mad(1, widths.all, port.element_bytes, "the size of a stream's element");
    if (port.is_callback) widths.callbacks += port.element_bytes;
  }
  // A stream that has only a part is cut up as if it had elements of one byte.
  widths.all = std::max(widths.all, widths.widest);
  return widths;
}

/// Neighbouring halos overlap, and overlapping ranges must not become two buffers, so a stencil
/// runs in place only as a single chunk.
bool fits_whole_in_place(const StreamShape& shape, const StreamPlan& plan,
                         const StreamLimits& limits) {
  for (std::size_t i = 0; i < shape.ports.size(); ++i) {
    const PortShape& port = shape.ports[i];
    if (port.is_callback || !plan.may_stay_in_place[i] ||
        port.bytes > limits.max_allocation_bytes || port.bytes > tuning::kDevicePieceBytes ||
        !limits.in_place->admits(port.address, port.bytes)) {
      return false;
    }
  }
  return plan.length() == plan.total &&
         (shape.max_chunk_elements == 0 || shape.max_chunk_elements >= *plan.total);
}

std::size_t preferred_chunk(const StreamShape& shape, const StreamPlan& plan, const Widths& widths,
                            const StreamLimits& limits) {
  const std::size_t share =
      plan.end ? *plan.length() * widths.widest / tuning::kChunksPerStream : tuning::kMaxChunkBytes;
  std::size_t chunk =
      std::clamp(share, tuning::kMinChunkBytes, tuning::kMaxChunkBytes) / widths.widest;
  if (widths.callbacks > 0) {
    const std::size_t budget = std::clamp(limits.pinned_limit_bytes / 2, tuning::kMinChunkBytes,
                                          tuning::kHostSlotBudgetBytes);
    chunk = std::min(chunk, budget / tuning::kStreamSlots / widths.callbacks);
  }
  // Halos are uploaded twice; keep them a minor part.
  return std::max(chunk, checked_mad(shape.halo, 4, 0, "a stream's halo"));
}

/// How much of the device's memory the slots take, in elements of every port.
struct DeviceRoom {
  std::size_t all_slots = 0;
  std::size_t one_slot = 0;
  std::size_t fewest_slots = 2;
};

/// A stream normally keeps to a quarter of the device's memory, since kernels have data of their
/// own. Every chunk carries both halos, so a large halo first costs slots, then more of the memory,
/// then the overlap of two slots, and only then the size of the chunk.
DeviceRoom room_on_device(std::size_t halo, bool overwrites_halo, std::size_t device_elements) {
  const std::size_t usual = device_elements / 4;
  const std::size_t most = device_elements / 8 * 7;
  // A slot should hold a chunk of four halos' length, and must hold one of a halo's length.
  const std::size_t good_slot = 6 * std::min(halo, most / 6);
  const std::size_t least_slot = 3 * std::min(halo, most / 3);
  const std::size_t lookahead = overwrites_halo ? 1 : 0;
  const std::size_t fewest_slots = least_slot <= most / (2 + lookahead) ? 2 : 1;
  const std::size_t slots = fewest_slots + lookahead;
  const std::size_t all_slots = std::clamp(slots * std::min(least_slot, most / slots), usual, most);
  return {all_slots, std::max(usual / tuning::kStreamSlots, std::min(good_slot, all_slots / slots)),
          fewest_slots};
}

void require_fit(const StreamShape& shape, const StreamPlan& plan, const StreamLimits& limits) {
  const std::size_t total = plan.total.value_or(SIZE_MAX);
  double slot_bytes = 0;
  for (const PortShape& port : shape.ports) {
    const std::size_t elements = plan.chunk + (port.is_output ? 0 : 2 * shape.halo);
    slot_bytes += static_cast<double>(std::min(elements, total) * port.element_bytes);
  }
  const std::size_t slots =
      std::min(plan.slots, (plan.length().value_or(SIZE_MAX) - 1) / plan.chunk + 1);
  if (shape.halo == 0 ||
      slot_bytes * static_cast<double>(slots) <= static_cast<double>(limits.device_memory_bytes)) {
    return;
  }
  throw Error(ErrorCode::out_of_memory,
              fmt::format("stream: a halo of {} elements on either side of each chunk does not fit "
                          "in the device's {}; use a smaller halo or element",
                          shape.halo, format_size(limits.device_memory_bytes)));
}

}  // namespace

std::size_t StreamPlan::count_at(std::size_t first) const {
  const std::size_t count = first < begin + head ? std::min(begin + head - first, chunk) : chunk;
  if (!end) return count;
  const std::size_t body_end = *end - tail;
  return std::min(count, (first < body_end ? body_end : *end) - first);
}

StreamPlan plan_stream(const StreamShape& asked, const StreamLimits& limits) {
  if (asked.granularity == 0) reject("stream: the granularity is 0; use 1 for none");
  if (asked.max_chunk_elements != 0 && asked.max_chunk_elements < asked.granularity) {
    reject("stream: max_chunk_elements ({}) is below the granularity ({})",
           asked.max_chunk_elements, asked.granularity);
  }
  StreamPlan plan;
  plan.total = common_length(asked);
  plan.begin = asked.part ? asked.part->first : 0;
  plan.end = asked.part ? plan.begin + asked.part->count : plan.total;
  if (plan.length() == 0) return plan;
  StreamShape shape = asked;
  shape.halo = std::min(shape.halo, plan.total.value_or(shape.halo));
  shape.granularity = std::min(shape.granularity, plan.length().value_or(shape.granularity));
  plan.shares.resize(shape.ports.size());
  for (const PortShape& port : shape.ports) {
    const bool is_one_run = port.is_plain_range() || (port.is_callback && !port.is_counted);
    plan.may_stay_in_place.push_back(limits.in_place && is_one_run);
  }
  const bool overwrites_halo = pair_ports(shape, plan);
  plan.refills = pair_refills(shape);
  const Widths widths = widths_of(shape);

  const std::size_t halos = checked_mad(shape.halo, 2, 0, "a stream's halo");
  const std::size_t smallest = std::min(
      checked_mad(1, shape.granularity, halos, "a stream's chunk"), plan.total.value_or(SIZE_MAX));
  const std::size_t allocatable = limits.max_allocation_bytes / widths.widest;
  if (smallest > allocatable) {
    throw Error(
        ErrorCode::out_of_memory,
        fmt::format("stream: the smallest chunk, {} elements of {} bytes with its halos, is "
                    "past the device's limit of {} for one buffer; use a smaller "
                    "granularity, halo or element",
                    smallest, widths.widest, format_size(limits.max_allocation_bytes)));
  }

  std::size_t chunk = preferred_chunk(shape, plan, widths, limits);
  std::size_t unit = shape.granularity;
  const auto device_elements = static_cast<std::size_t>(
      std::min<std::uint64_t>(limits.device_memory_bytes, SIZE_MAX) / widths.all);
  const DeviceRoom device = room_on_device(shape.halo, overwrites_halo, device_elements);
  std::size_t room = std::min(allocatable, device.one_slot);
  if (limits.in_place && !overwrites_halo) {
    const InPlaceRule& rule = *limits.in_place;
    unit = elements_per(std::max(rule.address_multiple, rule.size_multiple), shape);
    if (shape.halo > 0 && fits_whole_in_place(shape, plan, limits)) {
      plan.chunk = *plan.total;
      plan.slots = 1;
      return plan;
    }
    const Head head = best_head(shape, plan, rule, unit);
    if (head.aligned_bytes > 0 && head.elements < *plan.length()) {
      plan.head = head.elements;
      if (rule.size_multiple > 1) plan.tail = (*plan.length() - plan.head) % unit;
      if (head.aligned_bytes == widths.all) {
        chunk = tuning::kInPlaceChunkBytes / widths.widest;
        room = allocatable;
      }
    }
  }
  if (shape.max_chunk_elements != 0) chunk = std::min(chunk, shape.max_chunk_elements);
  // Halos end with the data, so a slot that holds all of it holds any chunk.
  if (room < plan.total.value_or(SIZE_MAX)) chunk = std::min(chunk, room - std::min(room, halos));
  if (chunk < unit) unit = shape.granularity;
  plan.chunk = std::max(chunk / unit * unit, unit);

  plan.lookahead = overwrites_halo ? (shape.halo + plan.chunk - 1) / plan.chunk : 0;
  std::size_t slots = device.all_slots / (plan.chunk + halos);
  if (widths.callbacks > 0) {
    slots = std::min(slots, tuning::kHostSlotBudgetBytes / widths.callbacks / plan.chunk);
  }
  plan.slots = std::clamp(slots - std::min(slots, plan.lookahead), device.fewest_slots,
                          tuning::kStreamSlots) +
               plan.lookahead;
  require_fit(shape, plan, limits);
  return plan;
}

}  // namespace clferry::detail
