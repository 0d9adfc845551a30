/** @file
 * The CAL compiler interface, as clferry's libaticalcl.so provides it. Valid C89 and C++98.
 *
 * No function here needs calInit or a device, and all may be called from any thread.
 */

#ifndef __CALCL_H__
#define __CALCL_H__

#include "cal.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum CALlanguageEnum {
  CAL_LANGUAGE_IL = 1,
  /** clferry's own, for porting kernels one by one. Each kernel is an entry, and each pointer
   * parameter P a name to bind; "Porting from CAL" lists the other parameters. calModuleLoad
   * compiles it, and so reports its errors. */
  CAL_LANGUAGE_OPENCL_C = 0x434C
} CALlanguage;

typedef enum CALCLprogramTypeEnum {
  CAL_PROGRAM_TYPE_PS = 0,
  CAL_PROGRAM_TYPE_CS = 1
} CALCLprogramType;

typedef void (*CALLogFunction)(const char* msg);

CALAPI CALresult CALAPIENTRY calclGetVersion(CALuint* major, CALuint* minor, CALuint* imp);

/** Checks a kernel. On CAL_RESULT_ERROR, calclGetErrorString has the line, the column and the text.
 * The target restricts nothing. */
CALAPI CALresult CALAPIENTRY calclCompile(CALobject* obj, CALlanguage language,
                                          const CALchar* source, CALtarget target);

/** Makes an image of one object for each target. The objects may be freed afterwards. */
CALAPI CALresult CALAPIENTRY calclLink(CALimage* image, CALobject* obj, CALuint objCount);

CALAPI CALresult CALAPIENTRY calclFreeObject(CALobject obj);

/** Frees an image from calclLink or calImageRead. */
CALAPI CALresult CALAPIENTRY calclFreeImage(CALimage image);

/** Give the kernel as OpenCL C, one call for each line, with its newline. */
CALAPI void CALAPIENTRY calclDisassembleImage(CALimage image, CALLogFunction logfunc);
CALAPI void CALAPIENTRY calclDisassembleObject(const CALobject* obj, CALLogFunction logfunc);

/** Always CAL_RESULT_NOT_SUPPORTED: its input is the machine code of particular chips. */
CALAPI CALresult CALAPIENTRY calclAssembleObject(CALobject* obj, CALCLprogramType type,
                                                 const CALchar* source, CALtarget target);

/** Store an image for calImageRead, in a buffer of at least calclImageGetSize bytes. */
CALAPI CALresult CALAPIENTRY calclImageGetSize(CALuint* size, CALimage image);
CALAPI CALresult CALAPIENTRY calclImageWrite(CALvoid* buffer, CALuint size, CALimage image);

/** As calGetErrorString, for the functions of this library. */
CALAPI const CALchar* CALAPIENTRY calclGetErrorString(void);

#ifdef __cplusplus
}
#endif

#endif
