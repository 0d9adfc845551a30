#include "device_list.hpp"

#include "system.hpp"

#include <clferry/detail/quirks.hpp>

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>

namespace clferry::cal {
namespace {

bool is_gpu(const DeviceInfo& device) {
  return device.kind == DeviceKind::discrete_gpu || device.kind == DeviceKind::integrated_gpu;
}

std::string lower_case_word(std::string_view text) {
  std::string word;
  for (const unsigned char character : text) {
    if (std::isspace(character) == 0) word += static_cast<char>(std::tolower(character));
  }
  return word;
}

bool belongs(const ListedDevice& device, const DeviceInfo& best, const std::string& selector) {
  if (device.info.id == best.id) return true;
  if (selector.empty() || selector == "gpu") return is_gpu(device.info) == is_gpu(best);
  if (selector == "cpu") return device.info.kind == DeviceKind::cpu;
  const bool is_index = selector.find_first_not_of("0123456789") == std::string::npos;
  return !is_index && device.info.name == best.name;
}

/// Whether two drivers offer the same hardware. A program would otherwise share its work between
/// two devices that are one.
bool is_same_hardware(const DeviceInfo& one, const DeviceInfo& other) {
  if (one.platform == other.platform && one.driver_version == other.driver_version) return false;
  if (one.kind == DeviceKind::cpu && other.kind == DeviceKind::cpu) return true;
  const std::string address = detail::pci_address_of(one.id);
  return !address.empty() && address == detail::pci_address_of(other.id);
}

}  // namespace

std::vector<ListedDevice> list_cal_devices() {
  const DeviceInfo best = select_device();
  const std::string word = lower_case_word(setting("CLFERRY_DEVICE"));
  std::vector<ListedDevice> listed;
  std::size_t index = 0;
  for (DeviceInfo& info : list_devices()) {
    ListedDevice device{index++, std::move(info)};
    const auto repeats = [&](const DeviceInfo& other) {
      return is_same_hardware(device.info, other);
    };
    const bool is_repeat =
        device.info.id != best.id &&
        (repeats(best) || std::ranges::any_of(listed, repeats, &ListedDevice::info));
    if (!is_repeat && belongs(device, best, word)) listed.push_back(std::move(device));
  }
  std::ranges::stable_sort(listed, {}, [](const ListedDevice& device) { return device.info.kind; });
  return listed;
}

}  // namespace clferry::cal
