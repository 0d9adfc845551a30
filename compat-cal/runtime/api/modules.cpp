// Modules, their entries and names, and what is bound to those.

#include "extension_procs.hpp"
#include "image_handle.hpp"
#include "runtime.hpp"

#include <algorithm>
#include <cstring>

using namespace clferry;
using namespace clferry::cal;

namespace {

/// The size of CALfuncInfo in the oldest release.
constexpr CALuint kOldestFuncInfoBytes = 40;

CALfuncInfo describe_function(const il::Interface& interface, const Device& device) {
  CALfuncInfo info = {};
  info.maxScratchRegsNeeded = interface.scratch_registers;
  info.numThreadPerGroup = interface.max_group_threads;
  if (const auto& size = interface.group_size) {
    info.numThreadPerGroupX = (*size)[0];
    info.numThreadPerGroupY = (*size)[1];
    info.numThreadPerGroupZ = (*size)[2];
  }
  info.wavefrontSize = kWavefrontThreads;
  info.LDSSizeUsed = interface.lds_bytes;
  info.LDSSizeAvailable = static_cast<CALuint>(
      query<cl_ulong>(clGetDeviceInfo, device.engine().device(), CL_DEVICE_LOCAL_MEM_SIZE));
  return info;
}

CALresult get_func_info(CALfuncInfo* info, CALuint size_bytes, CALcontext ctx, CALmodule module,
                        CALfunc func) {
  return entry("calModuleGetFuncInfo", [&](Call& call) {
    require_pointer(info, "pInfo");
    const Context& context = *call->contexts.at(ctx);
    const std::vector<CALfunc>& funcs = context.modules.at(module)->entry_handles;
    if (std::ranges::find(funcs, func) == funcs.end()) {
      refuse(CAL_RESULT_BAD_HANDLE,
             "{} is not a function of module {}; get one with calModuleGetEntry", func, module);
    }
    const CALfuncInfo ours =
        describe_function(context.entries.at(func)->function->interface(), *context.device);
    std::memcpy(info, &ours, std::min<std::size_t>(size_bytes, sizeof ours));
  });
}

SamplerState& sampler_named(const Call& call, CALcontext ctx, CALname handle) {
  Name& name = *call->contexts.at(ctx)->names.at(handle);
  if (!name.sampler)
    refuse(CAL_RESULT_BAD_HANDLE, "'{}' is not a sampler; their names are \"s0\", \"s1\" and so on",
           name.text);
  return *name.sampler;
}

}  // namespace

CALresult CALAPIENTRY calModuleLoad(CALmodule* module, CALcontext ctx, CALimage image) {
  clear(module);
  return entry(__func__, [&](Call& call) {
    require_pointer(module, "module");
    const std::shared_ptr<Device> device = call->contexts.at(ctx)->device;
    call.drop_later(device);
    const auto loaded = call.unlocked(
        [&] { return std::make_shared<Module>(device, image_behind(image)->object_to_run()); });
    call.drop_later(loaded);
    Context& context = *call->contexts.at(ctx);
    for (const auto& function : loaded->entries)
      loaded->entry_handles.push_back(context.entries.add(function));
    for (const auto& name : loaded->names) loaded->name_handles.push_back(context.names.add(name));
    *module = context.modules.add(loaded);
  });
}

CALresult CALAPIENTRY calModuleUnload(CALcontext ctx, CALmodule module) {
  return entry(__func__, [&](Call& call) {
    Context& context = *call->contexts.at(ctx);
    const std::shared_ptr<Module> unloaded = context.modules.remove(module);
    call.drop_later(unloaded);
    for (const CALfunc func : unloaded->entry_handles) context.entries.remove(func);
    for (const CALname name : unloaded->name_handles) context.names.remove(name);
  });
}

CALresult CALAPIENTRY calModuleGetEntry(CALfunc* func, CALcontext ctx, CALmodule module,
                                        const CALchar* procName) {
  clear(func);
  return entry(__func__, [&](Call& call) {
    require_pointer(func, "func");
    require_pointer(procName, "procName");
    *func = call->contexts.at(ctx)->modules.at(module)->find_entry(procName);
  });
}

CALresult CALAPIENTRY calModuleGetName(CALname* name, CALcontext ctx, CALmodule module,
                                       const CALchar* varName) {
  clear(name);
  return entry(__func__, [&](Call& call) {
    require_pointer(name, "name");
    require_pointer(varName, "varName");
    *name = call->contexts.at(ctx)->modules.at(module)->find_name(varName);
  });
}

CALresult CALAPIENTRY calModuleGetFuncInfo(CALfuncInfo* pInfo, CALcontext ctx, CALmodule module,
                                           CALfunc func) {
  return get_func_info(pInfo, kOldestFuncInfoBytes, ctx, module, func);
}

CALresult CALAPIENTRY cal::calModuleGetFuncInfoSized(CALfuncInfo* pInfo, CALuint size,
                                                     CALcontext ctx, CALmodule module,
                                                     CALfunc func) {
  return get_func_info(pInfo, size, ctx, module, func);
}

CALresult CALAPIENTRY calCtxSetMem(CALcontext ctx, CALname name, CALmem mem) {
  return entry(__func__, [&](Call& call) {
    const Context& context = *call->contexts.at(ctx);
    Name& bound = *context.names.at(name);
    if (bound.sampler) {
      refuse(
          CAL_RESULT_BAD_NAME_TYPE,
          "'{}' is a sampler, which takes no memory; bind the input that it reads, such as \"i0\"",
          bound.text);
    }
    if (mem != 0) context.check_reachable(*context.mems.at(mem));
    bound.mem = mem;
  });
}

CALresult CALAPIENTRY cal::calCtxSetSamplerParams(CALcontext ctx, CALname name,
                                                  CALsamplerParameter param, CALvoid* vals) {
  return entry(__func__,
               [&](Call& call) { sampler_named(call, ctx, name).set(number_in(param), vals); });
}

CALresult CALAPIENTRY cal::calCtxGetSamplerParams(CALcontext ctx, CALname name,
                                                  CALsamplerParameter param, CALvoid* vals) {
  return entry(__func__,
               [&](Call& call) { sampler_named(call, ctx, name).get(number_in(param), vals); });
}
