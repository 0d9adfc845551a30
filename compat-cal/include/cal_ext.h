/** @file
 * CAL's extensions. Valid C89 and C++98.
 *
 * Their functions come from calExtGetProc under the name that stands above each pointer type. They
 * are not declared, because programs use those names for their own pointer variables.
 */

#ifndef __CAL_EXT_H__
#define __CAL_EXT_H__

#include "cal.h"

#ifdef __cplusplus
extern "C" {
#endif

#ifndef CALAPIENTRYP
#define CALAPIENTRYP CALAPIENTRY*
#endif

typedef enum CALextidEnum {
  CAL_EXT_D3D9 = 0x1001,     /**< Not supported. */
  CAL_EXT_RESERVED = 0x1002, /**< Not supported. */
  CAL_EXT_D3D10 = 0x1003,    /**< Not supported. */
  CAL_EXT_COUNTERS = 0x1004, /**< See cal_ext_counter.h. */
  CAL_EXT_DOMAIN_PARAMS = 0x1005,
  CAL_EXT_RES_CREATE = 0x1006,
  CAL_EXT_COMPUTE_SHADER = 0x1007,
  CAL_EXT_SAMPLER_PARAM = 0x1008,
  CAL_EXT_OPENCL = 0xC1F0 /**< clferry's own: see cal_ext_opencl.h. */
} CALextid;

typedef void* CALextproc;

/** An extension or function that is absent is CAL_RESULT_NOT_SUPPORTED. */
CALAPI CALresult CALAPIENTRY calExtSupported(CALextid extid);
CALAPI CALresult CALAPIENTRY calExtGetVersion(CALuint* major, CALuint* minor, CALextid extid);
CALAPI CALresult CALAPIENTRY calExtGetProc(CALextproc* proc, CALextid extid,
                                           const CALchar* procname);

/** @name CAL_EXT_RES_CREATE
 * A resource over the caller's memory, which is pinned in place until
 * calResFree and needs no map: the next command sees a store, and results are there when its event
 * is done. The pitch is the width.
 *
 * mem must be a multiple of 256 and size at least width x height x element bytes, or 0, which
 * stands for that product where it is below 4 GiB. With more than one row, width must be a multiple
 * of 64. Otherwise CAL_RESULT_INVALID_PARAMETER. All such resources together may take half of RAM,
 * or CLFERRY_CAL_PINNED_LIMIT; past that, CAL_RESULT_ERROR. */

/** "calResCreate2D" */
typedef CALresult(CALAPIENTRYP PFNCALRESCREATE2D)(CALresource* res, CALdevice dev, CALvoid* mem,
                                                  CALuint width, CALuint height, CALformat format,
                                                  CALuint size, CALuint flags);
/** "calResCreate1D" */
typedef CALresult(CALAPIENTRYP PFNCALRESCREATE1D)(CALresource* res, CALdevice dev, CALvoid* mem,
                                                  CALuint width, CALformat format, CALuint size,
                                                  CALuint flags);

/** @name CAL_EXT_DOMAIN_PARAMS
 * The inputs v0 to v7 of a pixel shader, interpolated over the domain. */

typedef struct CALvec4fRec {
  CALfloat x;
  CALfloat y;
  CALfloat z;
  CALfloat w;
} CALvec4f;

/** One input's values at the upper left, lower left and lower right corners. */
typedef struct CALparamRec {
  CALvec4f ul;
  CALvec4f ll;
  CALvec4f lr;
} CALparam;

typedef struct CALdomainparamRec {
  CALparam param0;
  CALparam param1;
  CALparam param2;
  CALparam param3;
  CALparam param4;
  CALparam param5;
  CALparam param6;
  CALparam param7;
} CALdomainparam;

/** "calCtxRunProgramParams" */
typedef CALresult(CALAPIENTRYP PFNCALCTXRUNPROGRAMPARAMS)(CALevent* event, CALcontext ctx,
                                                          CALfunc func, const CALdomain* domain,
                                                          const CALdomainparam* params);

/** @name CAL_EXT_COMPUTE_SHADER
 * Three functions of cal.h, from the time when they were an extension. */

/** "calCtxRunProgramGrid" */
typedef CALresult(CALAPIENTRYP PFNCALCTXRUNPROGRAMGRID)(CALevent* event, CALcontext ctx,
                                                        CALprogramGrid* pProgramGrid);
/** "calCtxRunProgramGridArray" */
typedef CALresult(CALAPIENTRYP PFNCALCTXRUNPROGRAMGRIDARRAY)(CALevent* event, CALcontext ctx,
                                                             CALprogramGridArray* pGridArray);
/** "calModuleGetFuncInfo" */
typedef CALresult(CALAPIENTRYP PFNCALMODULEGETFUNCINFO)(CALfuncInfo* pInfo, CALcontext ctx,
                                                        CALmodule module, CALfunc func);

/** @name CAL_EXT_SAMPLER_PARAM
 * How a kernel's `sample` filters, and what it reads past an edge. */

typedef enum calSamplerParameterEnum {
  CAL_SAMPLER_PARAM_FETCH4 = 0,
  CAL_SAMPLER_PARAM_DEFAULT = 0, /**< Resets to nearest and clamp to edge; vals may be null. */
  CAL_SAMPLER_PARAM_MIN_FILTER = 1,
  CAL_SAMPLER_PARAM_MAG_FILTER = 2,
  CAL_SAMPLER_PARAM_WRAP_S = 3,
  CAL_SAMPLER_PARAM_WRAP_T = 4,
  CAL_SAMPLER_PARAM_WRAP_R = 5,
  CAL_SAMPLER_PARAM_BORDER_COLOR = 6, /**< vals is four floats; for the others, one enumerator. */
  CAL_SAMPLER_PARAM_LAST = 7
} CALsamplerParameter;

typedef enum calSamplerParamMinFilter {
  CAL_SAMPLER_MIN_LINEAR = 0,
  CAL_SAMPLER_MIN_NEAREST = 1,
  CAL_SAMPLER_MIN_NEAREST_MIPMAP_NEAREST = 2,
  CAL_SAMPLER_MIN_NEAREST_MIPMAP_LINEAR = 3,
  CAL_SAMPLER_MIN_LINEAR_MIPMAP_NEAREST = 4,
  CAL_SAMPLER_MIN_LINEAR_MIPMAP_LINEAR = 5,
  reserved_min0 = 6,
  CAL_SAMPLER_MIN_LINEAR_FOUR_SAMPLE = 7,
  CAL_SAMPLER_MIN_LINEAR_FOUR_SAMPLE_MIPMAP_NEAREST = 8,
  reserved_min1 = 9,
  reserved_min2 = 10
} CALsamplerParamMinFilter;

typedef enum calSamplerParamMagFilter {
  CAL_SAMPLER_MAG_NEAREST = 0,
  CAL_SAMPLER_MAG_LINEAR = 1,
  reserved_mag0 = 2,
  reserved_mag1 = 3,
  CAL_SAMPLER_MAG_LINEAR_FOUR_SAMPLE = 4
} CALsamplerParamMagFilter;

typedef enum calSamplerParamWrapMode {
  CAL_SAMPLER_WRAP_REPEAT = 0,
  CAL_SAMPLER_WRAP_MIRRORED_REPEAT = 1,
  CAL_SAMPLER_WRAP_CLAMP_TO_EDGE = 2,
  CAL_SAMPLER_WRAP_MIRROR_CLAMP_TO_EDGE_EXT = 3,
  CAL_SAMPLER_WRAP_CLAMP = 4,
  CAL_SAMPLER_WRAP_MIRROR_CLAMP_EXT = 5,
  CAL_SAMPLER_WRAP_CLAMP_TO_BORDER = 6,
  CAL_SAMPLER_WRAP_MIRROR_CLAMP_TO_BORDER_EXT = 7
} CALsamplerParamWrapMode;

/** "calCtxSetSamplerParams" and "calCtxGetSamplerParams", also spelled "...SamplerParameter". The
 * name is a sampler's, such as "s0"; any other is CAL_RESULT_BAD_HANDLE. */
typedef CALresult(CALAPIENTRYP PFNCALSETSAMPLERPARAMS)(CALcontext ctx, CALname name,
                                                       CALsamplerParameter param, CALvoid* vals);
typedef CALresult(CALAPIENTRYP PFNCALGETSAMPLERPARAMS)(CALcontext ctx, CALname name,
                                                       CALsamplerParameter param, CALvoid* vals);

/** @name Atomic counters are not supported; the types are here so that old sources compile */

#define CAL_MAX_ATOMIC_COUNTER 11

typedef CALresult(CALAPIENTRYP PFNCALREADATOMICCOUNTER)(CALdevice dev, CALuint index,
                                                        CALuint* value);
typedef CALresult(CALAPIENTRYP PFNCALWRITEATOMICCOUNTER)(CALdevice dev, CALuint index,
                                                         CALuint value);

#ifdef __cplusplus
}
#endif

#endif
