#include "report.hpp"

#include "verdict.hpp"

#include <clferry/size.hpp>
#include <clferry/version.hpp>
#include <support/text.hpp>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cmath>

namespace clferry::check {
namespace {

using Json = nlohmann::ordered_json;
using support::format_rate;

std::string line(std::string_view label, std::string_view text) {
  return support::wrap(support::printable(text), fmt::format("   {:<9}", label));
}

std::string describe_link(const PciFacts& pci) {
  std::string text = pci.link ? fmt::format("{} ({} GB/s raw)", to_string(*pci.link),
                                            format_rate(pci.link->bytes_per_second()))
                              : "not known";
  if (!pci.address.empty()) text += ", at " + pci.address;
  if (pci.numa_node) text += fmt::format(", NUMA node {}", *pci.numa_node);
  return text;
}

std::string describe_measurements(const Measurements& measured) {
  constexpr std::string_view kRow = "   {:<37}{:>7}{:>7}{:>7}\n";
  std::string text =
      "\n" + fmt::format(kRow, "GB/s in copies of " + format_size(measured.copy_bytes), "up",
                         "down", "both");
  const auto add = [&](std::string_view name, const Rates& rates) {
    text += fmt::format(kRow, name, format_rate(rates.up), format_rate(rates.down),
                        format_rate(rates.both));
  };
  if (measured.pinned) add("Pinned memory", *measured.pinned);
  add("Ordinary memory, through the engine", measured.engine);
  add("Ordinary memory, the driver's way", measured.driver);
  return text + "\n" +
         line("Latency", fmt::format("4 KiB up and back: {}; the driver's way, {}",
                                     support::format_time(measured.engine_latency_seconds),
                                     support::format_time(measured.driver_latency_seconds))) +
         line("Overlap",
              fmt::format("a kernel hides {:.0f}% of an upload and {:.0f}% of a download",
                          100 * measured.upload_overlap, 100 * measured.download_overlap)) +
         line("Data", fmt::format("all {} came back right", format_size(measured.checked_bytes)));
}

/// More digits would only be noise.
double rounded(double value) { return std::round(value * 100) / 100; }

Json json_of(const PciLink& link) {
  return {{"generation", link.generation}, {"lanes", link.lanes}};
}

Json json_of(const Rates& rates) {
  return {{"up", rounded(rates.up / 1e9)},
          {"down", rounded(rates.down / 1e9)},
          {"both", rounded(rates.both / 1e9)}};
}

Json json_of(const Measurements& measured) {
  return {
      {"copy_bytes", measured.copy_bytes},
      {"pinned_GBps", measured.pinned ? json_of(*measured.pinned) : Json()},
      {"engine_GBps", json_of(measured.engine)},
      {"driver_GBps", json_of(measured.driver)},
      {"one_core_GBps", rounded(measured.core_copy_rate / 1e9)},
      {"latency_us",
       {{"engine", rounded(measured.engine_latency_seconds * 1e6)},
        {"driver", rounded(measured.driver_latency_seconds * 1e6)}}},
      {"overlap",
       {{"up", rounded(measured.upload_overlap)}, {"down", rounded(measured.download_overlap)}}},
      {"checked_bytes", measured.checked_bytes}};
}

template <class Value>
Json json_or_null(const std::optional<Value>& value) {
  return value ? json_of(*value) : Json();
}

Json json_of(const Result& result) {
  const DeviceInfo& device = result.device;
  const PciFacts& pci = result.pci;
  const Verdict verdict = judge(result);
  Json findings = Json::array();
  for (const Finding& finding : verdict.findings) {
    findings.push_back({{"id", finding.id},
                        {"is_fault", finding.is_fault},
                        {"observation", finding.observation},
                        {"advice", finding.advice}});
  }
  return {{"index", result.index},
          {"name", device.name},
          {"kind", to_string(device.kind)},
          {"platform", device.platform},
          {"version", device.version},
          {"driver_version", device.driver_version},
          {"path", to_string(device.route.path)},
          {"queues", device.queues == QueueMode::single ? 1 : 3},
          {"cores", result.cores},
          {"pci_address", pci.address.empty() ? Json() : Json(pci.address)},
          {"link", json_or_null(pci.link)},
          {"device_link_limit", json_or_null(pci.device_limit)},
          {"slot_link_limit", json_or_null(pci.slot_limit)},
          {"numa_node", pci.numa_node ? Json(*pci.numa_node) : Json()},
          {"measured", json_or_null(result.measured)},
          {"verdict", to_string(verdict.health)},
          {"findings", findings}};
}

}  // namespace

std::string text_report(const Result& result) {
  const DeviceInfo& device = result.device;
  std::string text =
      support::wrap(support::printable(fmt::format("{} ({})", device.name, to_string(device.kind))),
                    fmt::format("{}: ", result.index));
  text += line("Driver", device.platform + " " + device.driver_version);
  if (!device.shares_host_memory) text += line("Link", describe_link(result.pci));
  text += line("Host", fmt::format("{} {}", result.cores, result.cores == 1 ? "core" : "cores"));
  if (result.measured) text += describe_measurements(*result.measured);

  const Verdict verdict = judge(result);
  text += "\n" + line("Verdict", to_string(verdict.health));
  for (const Finding& finding : verdict.findings) {
    const std::string sentences =
        finding.observation + (finding.advice.empty() ? "" : " " + finding.advice);
    text += support::wrap(support::printable(sentences), finding.is_fault ? "   ! " : "   - ");
  }
  return text;
}

std::string json_report(std::span<const Result> results) {
  Json devices = Json::array();
  for (const Result& result : results) devices.push_back(json_of(result));
  // A driver's strings need not be UTF-8.
  return Json{{"clferry", version()}, {"devices", devices}}.dump(2, ' ', false,
                                                                 Json::error_handler_t::replace) +
         "\n";
}

}  // namespace clferry::check
