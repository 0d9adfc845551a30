#include "verdict.hpp"

#include <support/text.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

namespace clferry::check {
namespace {

using Findings = std::vector<Finding>;
using support::format_rate;

/// Packet headers leave a sound link 75 to 90% of its raw rate.
constexpr double kLeastLinkShare = 0.65;
/// With enough cores, staging gets about 90% of the pinned rate.
constexpr double kLeastStagedShare = 0.7;
/// Differences smaller than this are within the noise of so short a measurement.
constexpr double kNoise = 0.15;
constexpr double kLeastOverlap = 0.5;

/// The direction in which `rates` reaches the smaller share of `reference`.
struct WorseDirection {
  WorseDirection(const Rates& rates, const Rates& reference)
      : is_up(rates.up / reference.up <= rates.down / reference.down),
        rate(is_up ? rates.up : rates.down),
        reference_rate(is_up ? reference.up : reference.down) {}

  [[nodiscard]] std::string_view name() const { return is_up ? "uploads" : "downloads"; }
  [[nodiscard]] double share() const { return rate / reference_rate; }

  bool is_up;
  double rate;
  double reference_rate;
};

std::string numa_advice(const PciFacts& pci) {
  if (!pci.numa_node || !pci.runs_on_other_nodes) return "";
  return fmt::format(
      "Keep the program on the device's NUMA node: numactl --cpunodebind={0} --membind={0} "
      "PROGRAM. ",
      *pci.numa_node);
}

void judge_link_shape(const PciLink& link, const PciFacts& pci, Findings& findings) {
  if (!pci.device_limit) return;
  if (link.lanes < pci.device_limit->lanes) {
    const bool is_the_slot = pci.slot_limit && pci.slot_limit->lanes <= link.lanes;
    findings.push_back({"narrow_link", true,
                        fmt::format("The link has {} of the device's {} lanes{}.", link.lanes,
                                    pci.device_limit->lanes,
                                    is_the_slot ? ", which is all that the slot has" : ""),
                        is_the_slot
                            ? "Use a wider slot, if there is one."
                            : "Reseat the card, remove any riser, and see in the board's manual "
                              "whether the slot shares its lanes with another slot or an SSD."});
  }
  if (link.generation < pci.device_limit->generation) {
    const bool is_the_slot = pci.slot_limit && pci.slot_limit->generation <= link.generation;
    findings.push_back(
        {"slow_generation", true,
         fmt::format("The link runs at PCIe {}{}, and the device can do PCIe {}.", link.generation,
                     is_the_slot ? ", which is the slot's best" : " under load",
                     pci.device_limit->generation),
         is_the_slot ? "Use a faster slot, if there is one."
                     : "Check the slot's speed in the firmware settings, the device's power-saving "
                       "mode, and any riser."});
  }
}

/// Returns whether there was a link to judge.
bool judge_link(const PciFacts& pci, const Measurements& measured, Findings& findings) {
  if (!pci.link) {
    findings.push_back({"link_unknown", false,
                        "The system does not tell this device's link, so the rates cannot be "
                        "compared with what the link should carry."});
    return false;
  }
  const double raw = pci.link->bytes_per_second();
  const Rates best = measured.pinned.value_or(measured.engine);
  if (std::max(best.up, best.down) > raw * (1 + kNoise)) {
    findings.push_back({"link_misreported", false,
                        fmt::format("Copies are faster than {} can be, so the link that the system "
                                    "reports is not the one that carries them.",
                                    to_string(*pci.link))});
    return false;
  }
  judge_link_shape(*pci.link, pci, findings);
  if (!measured.pinned) return false;
  if (const WorseDirection worse(best, {raw, raw}); worse.share() < kLeastLinkShare) {
    findings.push_back(
        {"link_not_filled", true,
         fmt::format("Pinned {} get {} GB/s, {:.0f}% of what {} carries.", worse.name(),
                     format_rate(worse.rate), 100 * worse.share(), to_string(*pci.link)),
         numa_advice(pci) +
             "Check that nothing else is using the device, or a device that shares its link."});
  }
  return true;
}

Finding lack_of_pinned_memory(const Result& result) {
  if (result.driver_can_pin) {
    return {
        "no_pinned_memory", true, "The memory for the check could not be pinned.",
        "Raise CLFERRY_PINNED_LIMIT if it is set, or free memory on the host and on the device."};
  }
  return {"no_pinned_memory", true,
          "This driver has no pinned memory, so the CPU copies every byte.",
          "Try the OpenCL driver of the card's maker."};
}

void judge_staging(const Result& result, const Measurements& measured, Findings& findings) {
  if (const WorseDirection worse(measured.engine, measured.driver); worse.share() < 1 - kNoise) {
    findings.push_back(
        {"driver_is_faster", true,
         fmt::format("For {} of ordinary memory the driver gets {} GB/s, and the engine only {}.",
                     worse.name(), format_rate(worse.reference_rate), format_rate(worse.rate)),
         "Set CLFERRY_PATH=driver on this machine, and please report it with the output of "
         "--json."});
  }
  if (!measured.pinned) return findings.push_back(lack_of_pinned_memory(result));
  if (result.device.route.path == Path::driver) {
    return findings.push_back({"staging_is_off", false,
                               "CLFERRY_PATH=driver is set, so the engine does not stage ordinary "
                               "memory."});
  }
  const WorseDirection worse(measured.engine, *measured.pinned);
  if (worse.share() >= kLeastStagedShare) return;
  const std::string shortfall = fmt::format(
      "With ordinary memory, {} get {:.0f}% of the pinned rate", worse.name(), 100 * worse.share());
  const double needed_cores = std::ceil(worse.reference_rate / measured.core_copy_rate);
  if (needed_cores > result.cores) {
    findings.push_back(
        {"too_few_cores", true,
         fmt::format(
             "{}. One core copies {} GB/s, so the link needs at least {}, and this process has {}.",
             shortfall, format_rate(measured.core_copy_rate), needed_cores, result.cores),
         "Give the program more cores, or keep its data in pinned memory."});
  } else {
    findings.push_back({"slow_staging", true,
                        fmt::format("{}, though there are {} cores.", shortfall, result.cores),
                        numa_advice(result.pci) +
                            "Check for other load on the cores and on memory, and for a low "
                            "CLFERRY_THREADS. Data in pinned memory needs no staging."});
  }
}

void judge_overlap(const DeviceInfo& device, const Measurements& measured, Findings& findings) {
  if (device.queues == QueueMode::single) {
    findings.push_back(
        {"single_queue", false,
         fmt::format("Copies and kernels take turns on one queue: {}.", device.queues_reason)});
    return;
  }
  const bool up = measured.upload_overlap < kLeastOverlap;
  const bool down = measured.download_overlap < kLeastOverlap;
  if (up || down) {
    findings.push_back({"no_overlap", true,
                        fmt::format("{} hardly overlap kernels, so a stream cannot hide them.",
                                    up && down ? "Copies"
                                    : up       ? "Uploads"
                                               : "Downloads"),
                        "Check that nothing else is using the device, and try a newer driver."});
  }
  if (measured.pinned &&
      measured.pinned->both < std::max(measured.pinned->up, measured.pinned->down) * (1 + kNoise)) {
    findings.push_back({"one_direction_at_a_time", false,
                        "Both directions at once are no faster than one, as on a device with a "
                        "single copy engine."});
  }
}

Finding failure_of(const Result& result) {
  if (!result.has_wrong_bytes)
    return {"error", true, fmt::format("The check could not finish: {}.", result.failure)};
  return {"wrong_bytes", true, fmt::format("Wrong data: {}.", result.failure),
          "Do not trust this device's results. Undo any overclocking, test the host's and the "
          "device's memory, try another driver, and please report it with the output of --json."};
}

}  // namespace

std::string_view to_string(Health health) {
  switch (health) {
    case Health::healthy:
      return "healthy";
    case Health::no_fault_found:
      return "no fault found";
    case Health::slow:
      return "slower than it could be";
    case Health::failed:
      return "failed";
  }
  return {};
}

Verdict judge(const Result& result) {
  if (!result.measured) return {Health::failed, {failure_of(result)}};
  if (result.device.shares_host_memory) {
    return {Health::no_fault_found,
            {{"shared_memory", false,
              "The device shares the host's memory, so these are the rates of that memory and "
              "there is no link to judge."}}};
  }
  Findings findings;
  const bool link_was_judged = judge_link(result.pci, *result.measured, findings);
  judge_staging(result, *result.measured, findings);
  judge_overlap(result.device, *result.measured, findings);
  std::stable_partition(findings.begin(), findings.end(), std::mem_fn(&Finding::is_fault));
  if (std::ranges::any_of(findings, &Finding::is_fault)) return {Health::slow, findings};
  return {link_was_judged ? Health::healthy : Health::no_fault_found, findings};
}

}  // namespace clferry::check
