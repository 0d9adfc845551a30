// Making, freeing and mapping resources.

#include "extension_procs.hpp"
#include "runtime.hpp"

#include <array>
#include <span>

using namespace clferry;
using namespace clferry::cal;

namespace {

void count_resource(const Resource& resource) {
  if (Usage::of_process() == nullptr) return;
  constexpr std::array kKinds = {"local", "remote", "created"};
  count_usage(Usage::Table::resources,
              fmt::format("{} {}", kKinds[static_cast<std::size_t>(resource.kind())],
                          name_with_alias(resource.layout().format)),
              {.bytes = resource.layout().bytes()});
}

/// Runs `make(device)` outside the lock, and gives the result a handle.
template <class Make>
CALresource add_resource(Call& call, std::span<const CALdevice> owners, const Make& make) {
  for (const CALdevice owner : owners) call->devices.at(owner);
  const std::shared_ptr<Device> device = call->devices.at(owners.front());
  call.drop_later(device);
  const std::shared_ptr<Resource> resource = call.unlocked([&] { return make(device); });
  call.drop_later(resource);
  for (const CALdevice owner : owners) call->devices.at(owner);
  resource->owners.assign(owners.begin(), owners.end());
  const CALresource handle = call->resources.add(resource);
  if (resource->on_host()) call->addresses.add(*resource);
  count_resource(*resource);
  return handle;
}

CALresult allocate_local(const char* function, CALresource* res, CALdevice dev,
                         const Shape& shape) {
  clear(res);
  return entry(function, [&](Call& call) {
    require_pointer(res, "res");
    *res = add_resource(call, {&dev, 1}, [&](const std::shared_ptr<Device>& device) {
      return std::make_shared<Resource>(device, allocated_layout(shape));
    });
  });
}

CALresult allocate_remote(const char* function, CALresource* res, const CALdevice* dev,
                          CALuint count, const Shape& shape) {
  clear(res);
  return entry(function, [&](Call& call) {
    require_pointer(res, "res");
    require_pointer(dev, "dev");
    if (count == 0)
      refuse(CAL_RESULT_INVALID_PARAMETER, "deviceCount is 0; pass at least one device");
    const std::shared_ptr<Budget> budget = call->remote_memory;
    *res = add_resource(call, {dev, count}, [&](const std::shared_ptr<Device>& device) {
      return std::make_shared<Resource>(device, allocated_layout(shape), budget);
    });
  });
}

CALresult create_over(const char* function, CALresource* res, CALdevice dev, void* memory,
                      CALuint size_bytes, const Shape& shape) {
  clear(res);
  return entry(function, [&](Call& call) {
    require_pointer(res, "res");
    const std::shared_ptr<Budget> budget = call->created_memory;
    *res = add_resource(call, {&dev, 1}, [&](const std::shared_ptr<Device>& device) {
      return std::make_shared<Resource>(device, created_layout(shape, memory, size_bytes), budget,
                                        memory);
    });
  });
}

}  // namespace

CALresult CALAPIENTRY calResAllocLocal2D(CALresource* res, CALdevice dev, CALuint width,
                                         CALuint height, CALformat format, CALuint flags) {
  return allocate_local(__func__, res, dev, {width, height, number_in(format), flags});
}

CALresult CALAPIENTRY calResAllocLocal1D(CALresource* res, CALdevice dev, CALuint width,
                                         CALformat format, CALuint flags) {
  return allocate_local(__func__, res, dev, {width, {}, number_in(format), flags});
}

CALresult CALAPIENTRY calResAllocRemote2D(CALresource* res, CALdevice* dev, CALuint deviceCount,
                                          CALuint width, CALuint height, CALformat format,
                                          CALuint flags) {
  return allocate_remote(__func__, res, dev, deviceCount,
                         {width, height, number_in(format), flags});
}

CALresult CALAPIENTRY calResAllocRemote1D(CALresource* res, CALdevice* dev, CALuint deviceCount,
                                          CALuint width, CALformat format, CALuint flags) {
  return allocate_remote(__func__, res, dev, deviceCount, {width, {}, number_in(format), flags});
}

CALresult CALAPIENTRY cal::calResCreate2D(CALresource* res, CALdevice dev, CALvoid* mem,
                                          CALuint width, CALuint height, CALformat format,
                                          CALuint size, CALuint flags) {
  return create_over(__func__, res, dev, mem, size, {width, height, number_in(format), flags});
}

CALresult CALAPIENTRY cal::calResCreate1D(CALresource* res, CALdevice dev, CALvoid* mem,
                                          CALuint width, CALformat format, CALuint size,
                                          CALuint flags) {
  return create_over(__func__, res, dev, mem, size, {width, {}, number_in(format), flags});
}

CALresult CALAPIENTRY calResFree(CALresource res) {
  return entry(__func__, [&](Call& call) {
    if (const std::size_t mems = call->resources.at(res)->mem_count; mems > 0) {
      refuse(CAL_RESULT_BUSY,
             "resource {} is in use: contexts hold {} CALmem for it; call calCtxReleaseMem first",
             res, mems);
    }
    call.free_resource(res);
  });
}

CALresult CALAPIENTRY calResMap(CALvoid** pPtr, CALuint* pitch, CALresource res,
                                CALuint /*flags*/) {
  clear(pPtr, pitch);
  return entry(__func__, [&](Call& call) {
    require_pointer(pPtr, "pPtr");
    require_pointer(pitch, "pitch");
    const Resource& resource = call.map(res);
    *pPtr = resource.host().data();
    *pitch = resource.layout().pitch;
  });
}

CALresult CALAPIENTRY calResUnmap(CALresource res) {
  return entry(__func__, [&](Call& call) {
    Resource& resource = *call->resources.at(res);
    if (!resource.is_mapped())
      refuse(CAL_RESULT_ERROR, "resource {} is not mapped; each calResUnmap ends one calResMap",
             res);
    resource.check_not_lent();
    resource.unmap();
  });
}
