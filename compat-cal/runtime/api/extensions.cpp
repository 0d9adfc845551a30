// Which extensions there are, and their functions by name.

#include "extension_procs.hpp"
#include "runtime.hpp"

#include <cal_ext_opencl.h>

#include <algorithm>
#include <array>
#include <string_view>

using namespace clferry::cal;

namespace {

// From AMD's private header. Programs declare these themselves, so ours must not.
constexpr CALuint kSyncObjectExtension = 0x8009;
constexpr CALuint kMemCopyRawExtension = 0x800B;

struct Proc {
  CALuint extension;
  std::string_view name;
  CALextproc address;
};

/// Naming the header's pointer type makes the compiler compare the signatures.
template <class Pointer>
Proc proc(CALuint extension, std::string_view name, Pointer function) {
  return {extension, name, reinterpret_cast<CALextproc>(function)};
}

const auto& all_procs() {
  static const std::array procs = {
      proc<PFNCALRESCREATE2D>(CAL_EXT_RES_CREATE, "calResCreate2D", calResCreate2D),
      proc<PFNCALRESCREATE1D>(CAL_EXT_RES_CREATE, "calResCreate1D", calResCreate1D),
      proc<PFNCALCTXCREATECOUNTER>(CAL_EXT_COUNTERS, "calCtxCreateCounter", calCtxCreateCounter),
      proc<PFNCALCTXDESTROYCOUNTER>(CAL_EXT_COUNTERS, "calCtxDestroyCounter", calCtxDestroyCounter),
      proc<PFNCALCTXBEGINCOUNTER>(CAL_EXT_COUNTERS, "calCtxBeginCounter", calCtxBeginCounter),
      proc<PFNCALCTXENDCOUNTER>(CAL_EXT_COUNTERS, "calCtxEndCounter", calCtxEndCounter),
      proc<PFNCALCTXGETCOUNTER>(CAL_EXT_COUNTERS, "calCtxGetCounter", calCtxGetCounter),
      proc<PFNCALCTXRUNPROGRAMPARAMS>(CAL_EXT_DOMAIN_PARAMS, "calCtxRunProgramParams",
                                      calCtxRunProgramParams),
      proc<PFNCALCTXRUNPROGRAMGRID>(CAL_EXT_COMPUTE_SHADER, "calCtxRunProgramGrid",
                                    calCtxRunProgramGrid),
      proc<PFNCALCTXRUNPROGRAMGRIDARRAY>(CAL_EXT_COMPUTE_SHADER, "calCtxRunProgramGridArray",
                                         calCtxRunProgramGridArray),
      proc<PFNCALMODULEGETFUNCINFO>(CAL_EXT_COMPUTE_SHADER, "calModuleGetFuncInfo",
                                    calModuleGetFuncInfo),
      proc<PFNCALSETSAMPLERPARAMS>(CAL_EXT_SAMPLER_PARAM, "calCtxSetSamplerParams",
                                   calCtxSetSamplerParams),
      proc<PFNCALSETSAMPLERPARAMS>(CAL_EXT_SAMPLER_PARAM, "calCtxSetSamplerParameter",
                                   calCtxSetSamplerParams),
      proc<PFNCALGETSAMPLERPARAMS>(CAL_EXT_SAMPLER_PARAM, "calCtxGetSamplerParams",
                                   calCtxGetSamplerParams),
      proc<PFNCALGETSAMPLERPARAMS>(CAL_EXT_SAMPLER_PARAM, "calCtxGetSamplerParameter",
                                   calCtxGetSamplerParams),
      proc(kSyncObjectExtension, "calCtxWaitForEvents", calCtxWaitForEvents),
      proc(kMemCopyRawExtension, "calMemCopyRaw", calMemCopyRaw),
      proc<PFNCALCTXGETOPENCL>(CAL_EXT_OPENCL, "calCtxGetOpenCL", calCtxGetOpenCL),
      proc<PFNCALCTXLENDMEM>(CAL_EXT_OPENCL, "calCtxLendMem", calCtxLendMem),
      proc<PFNCALCTXRETURNMEM>(CAL_EXT_OPENCL, "calCtxReturnMem", calCtxReturnMem),
      proc<PFNCALMODULEGETFUNCINFOSIZED>(CAL_EXT_OPENCL, "calModuleGetFuncInfoSized",
                                         calModuleGetFuncInfoSized),
  };
  return procs;
}

/// As in the headers, without CAL_EXT_.
std::string name_of(CALuint extension) {
  constexpr std::pair<CALuint, const char*> kNames[] = {{CAL_EXT_D3D9, "D3D9"},
                                                        {CAL_EXT_D3D10, "D3D10"},
                                                        {CAL_EXT_COUNTERS, "COUNTERS"},
                                                        {CAL_EXT_DOMAIN_PARAMS, "DOMAIN_PARAMS"},
                                                        {CAL_EXT_RES_CREATE, "RES_CREATE"},
                                                        {CAL_EXT_COMPUTE_SHADER, "COMPUTE_SHADER"},
                                                        {CAL_EXT_SAMPLER_PARAM, "SAMPLER_PARAM"},
                                                        {CAL_EXT_OPENCL, "OPENCL"}};
  for (const auto& [id, name] : kNames) {
    if (id == extension) return name;
  }
  return fmt::format("{:#x}", extension);
}

void check_extension(CALuint extension) {
  if (std::ranges::find(all_procs(), extension, &Proc::extension) == all_procs().end()) {
    count_usage(Usage::Table::extensions, name_of(extension) + ", not supported");
    refuse(CAL_RESULT_NOT_SUPPORTED, "extension {:#x} is not supported; cal_ext.h says which are",
           extension);
  }
}

CALextproc find_proc(CALuint extension, std::string_view name) {
  check_extension(extension);
  std::string known;
  for (const Proc& candidate : all_procs()) {
    if (candidate.extension != extension) continue;
    if (candidate.name == name) {
      count_usage(Usage::Table::extensions, fmt::format("{}, {}", name_of(extension), name));
      return candidate.address;
    }
    known += fmt::format("{}{}", known.empty() ? "" : ", ", candidate.name);
  }
  refuse(CAL_RESULT_NOT_SUPPORTED, "extension {:#x} has no function '{}'; it has: {}", extension,
         name, known);
}

}  // namespace

CALresult CALAPIENTRY calExtSupported(CALextid extid) {
  return entry(__func__, [&](Call&) {
    check_extension(number_in(extid));
    count_usage(Usage::Table::extensions, name_of(number_in(extid)));
  });
}

CALresult CALAPIENTRY calExtGetVersion(CALuint* major, CALuint* minor, CALextid extid) {
  clear(major, minor);
  return entry(__func__, [&](Call&) {
    require_pointer(major, "major");
    require_pointer(minor, "minor");
    check_extension(number_in(extid));
    *major = 1;
  });
}

CALresult CALAPIENTRY calExtGetProc(CALextproc* proc, CALextid extid, const CALchar* procname) {
  clear(proc);
  return entry(__func__, [&](Call&) {
    require_pointer(proc, "proc");
    require_pointer(procname, "procname");
    *proc = find_proc(number_in(extid), procname);
  });
}
