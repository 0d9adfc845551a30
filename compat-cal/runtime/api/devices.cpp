// Counting, describing, opening and closing devices.

#include "exit.hpp"
#include "porting/report.hpp"
#include "runtime.hpp"

#include <algorithm>
#include <cstring>
#include <tuple>

using namespace clferry;
using namespace clferry::cal;

namespace {

CALuint in_mib(std::uint64_t bytes) { return static_cast<CALuint>(bytes >> 20); }

/// Copies as much of `ours` as the caller's generation of the struct has room for.
template <class Struct>
void write_sized(Struct* theirs, Struct ours) {
  std::memcpy(&ours.struct_size, theirs, sizeof ours.struct_size);
  if (ours.struct_size <= sizeof ours.struct_size) {
    refuse(CAL_RESULT_INVALID_PARAMETER,
           "struct_size is {}, which leaves room for nothing; set it to the sizeof of the struct",
           ours.struct_size);
  }
  std::memcpy(theirs, &ours, std::min<std::size_t>(ours.struct_size, sizeof ours));
}

CALdeviceattribs attributes_of(const DeviceInfo& device, const Budget& remote_memory) {
  CALdeviceattribs attribs = {};
  attribs.target = CAL_TARGET_CYPRESS;
  attribs.localRAM = attribs.totalVisibleHeap = in_mib(device.memory_bytes);
  attribs.uncachedRemoteRAM = attribs.cachedRemoteRAM = in_mib(remote_memory.limit_bytes());
  attribs.engineClock = device.clock_mhz;
  attribs.wavefrontSize = kWavefrontThreads;
  attribs.numberOfSIMD = device.compute_units;
  attribs.doublePrecision = device.has_fp64 ? CAL_TRUE : CAL_FALSE;
  attribs.localDataShare = attribs.computeShader = attribs.memExport = CAL_TRUE;
  attribs.pitch_alignment = kPitchAlignmentElements;
  attribs.surface_alignment = kSurfaceAlignmentBytes;
  attribs.numberOfUAVs = 12;
  attribs.b3dProgramGrid = CAL_TRUE;
  attribs.numberOfShaderEngines = 1;
  attribs.memRandomAccessTargetInstructions = CAL_TRUE;
  device.name.copy(attribs.boardName, sizeof attribs.boardName - 1);
  return attribs;
}

CALdevicestatus status_of(const Device& device, const Budget& remote_memory) {
  const std::uint64_t free_bytes = device.memory()->free_bytes();
  CALdevicestatus status = {};
  status.availLocalRAM = status.availVisibleHeap = in_mib(free_bytes);
  status.largestBlockVisibleHeap =
      in_mib(std::min<std::uint64_t>(free_bytes, device.engine().info().max_allocation_bytes));
  status.availUncachedRemoteRAM = status.availCachedRemoteRAM = in_mib(remote_memory.free_bytes());
  status.largestBlockRemoteHeap = status.largestBlockCachedRemoteHeap = status.availCachedRemoteRAM;
  return status;
}

void check_closed(const Call& call, CALuint ordinal) {
  for (const auto& [handle, device] : call->devices.all()) {
    if (device->ordinal() == ordinal) {
      refuse(CAL_RESULT_ERROR,
             "device {} is open already, as handle {}; use that, or call calDeviceClose first",
             ordinal, handle);
    }
  }
}

}  // namespace

CALresult CALAPIENTRY calDeviceGetCount(CALuint* count) {
  clear(count);
  return entry(__func__, [&](Call& call) {
    require_pointer(count, "count");
    *count = static_cast<CALuint>(call->listed.size());
  });
}

CALresult CALAPIENTRY calDeviceGetInfo(CALdeviceinfo* info, CALuint ordinal) {
  clear(info);
  return entry(__func__, [&](Call& call) {
    require_pointer(info, "info");
    std::ignore = call->listed_device(ordinal);
    *info = {CAL_TARGET_CYPRESS, kMaxElementsAcross, kMaxElementsAcross, kMaxElementsAcross};
  });
}

CALresult CALAPIENTRY calDeviceGetAttribs(CALdeviceattribs* attribs, CALuint ordinal) {
  return entry(__func__, [&](Call& call) {
    require_pointer(attribs, "attribs");
    write_sized(attribs, attributes_of(call->listed_device(ordinal).info, *call->remote_memory));
  });
}

CALresult CALAPIENTRY calDeviceGetStatus(CALdevicestatus* status, CALdevice device) {
  return entry(__func__, [&](Call& call) {
    require_pointer(status, "status");
    write_sized(status, status_of(*call->devices.at(device), *call->remote_memory));
  });
}

CALresult CALAPIENTRY calDeviceOpen(CALdevice* dev, CALuint ordinal) {
  clear(dev);
  return entry(__func__, [&](Call& call) {
    require_pointer(dev, "dev");
    const ListedDevice listed = call->listed_device(ordinal);
    const KernelFolders folders = call->folders;
    check_closed(call, ordinal);
    const auto device =
        call.unlocked([&] { return std::make_shared<Device>(ordinal, listed, folders); });
    call.drop_later(device);
    call.check_initialized();
    check_closed(call, ordinal);
    if (const auto& folder = folders.replacements()) report_at_exit(*folder);
    finish_at_exit();
    *dev = call->devices.add(device);
  });
}

CALresult CALAPIENTRY calDeviceClose(CALdevice dev) {
  return entry(__func__, [&](Call& call) { call.close_device(dev); });
}
