// clferry check: measures each device for a few seconds, and says whether it is as fast as it
// should be.

#include "../check/measure.hpp"
#include "../check/report.hpp"
#include "subcommand.hpp"

#include <clferry/detail/system.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

namespace clferry::tools {
namespace {

int check_devices(support::Arguments arguments) {
  bool json = false;
  std::string selector;
  support::CommandLine line(
      "clferry check", "",
      "Measures each OpenCL device for about five seconds, checks every byte, and says whether "
      "its\n"
      "link is as fast as it should be. Exits with 1 if a byte is wrong or a device fails.");
  line.device(selector);
  line.flag("json", "print JSON, as for a bug report", json);
  line.parse(arguments);

  if (selector.empty()) selector = detail::system::variable("CLFERRY_DEVICE").value_or("");
  const std::vector<DeviceInfo> devices = list_devices();
  cl_device_id chosen = selector.empty() ? nullptr : select_device(selector).id;
  std::vector<check::Result> results;
  for (std::size_t index = 0; index < devices.size(); ++index) {
    if (chosen != nullptr && devices[index].id != chosen) continue;
    results.push_back(check::measure_device(index, devices[index]));
    if (json) continue;
    fmt::print("{}{}", results.size() > 1 ? "\n" : "", check::text_report(results.back()));
    std::fflush(stdout);
  }
  if (json) fmt::print("{}", check::json_report(results));
  return std::ranges::all_of(results,
                             [](const auto& result) { return result.measured.has_value(); })
             ? 0
             : 1;
}

const Subcommand kCheck("check", "measure each device, and say whether its link is healthy",
                        check_devices);

}  // namespace
}  // namespace clferry::tools
