#include "device/selection.hpp"

#include "base/check.hpp"
#include "base/text.hpp"

#include <functional>
#include <optional>

namespace clferry::detail {
namespace {

std::optional<std::size_t> best_of(std::span<const DeviceInfo> devices,
                                   const std::function<bool(const DeviceInfo&)>& fits) {
  std::optional<std::size_t> best;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    if (fits(devices[i]) && (!best || devices[i].kind < devices[*best].kind)) best = i;
  }
  return best;
}

std::optional<std::size_t> find(std::span<const DeviceInfo> devices, const std::string& word) {
  if (word.empty() || word == "auto") return best_of(devices, [](const auto&) { return true; });
  if (word == "gpu") {
    return best_of(devices, [](const auto& one) { return one.kind <= DeviceKind::integrated_gpu; });
  }
  if (word == "cpu") {
    return best_of(devices, [](const auto& one) { return one.kind == DeviceKind::cpu; });
  }
  // A short number is an index and never a name; a long one is a model, as in "4090".
  if (word.size() <= 2 && word.find_first_not_of("0123456789") == std::string::npos) {
    const std::size_t index = std::stoul(word);
    return index < devices.size() ? std::optional(index) : std::nullopt;
  }
  // All fields alike: "amd" is in the name of an AMD processor, but only in a Radeon's platform.
  return best_of(devices, [&](const DeviceInfo& one) {
    const std::string words =
        fmt::format("{}\n{}\n{}\n{}", one.name, one.vendor, one.platform, one.version);
    return folded(words).find(word) != std::string::npos;
  });
}

}  // namespace

std::size_t pick_device(std::span<const DeviceInfo> devices, std::string_view selector,
                        std::string_view origin, std::string_view remarks) {
  if (const auto index = find(devices, folded(selector))) return *index;
  std::string message = fmt::format(
      "{}: no device fits \"{}\"; use gpu, cpu, part of a name, or an index:", origin, selector);
  for (std::size_t i = 0; i < devices.size(); ++i) {
    message += fmt::format("{} {} = {} ({})", i == 0 ? "" : ",", i, devices[i].name,
                           to_string(devices[i].kind));
  }
  throw Error(ErrorCode::no_device, message.append(remarks));
}

}  // namespace clferry::detail
