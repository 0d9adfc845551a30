#!/bin/sh
# Usage: exports_test.sh LIBRARY_DIR
# Each library has the name that old binaries ask for, and exports CAL's functions and no more.
# shellcheck source=tools/tests/expect.sh
. "$(dirname "$0")/../../tools/tests/expect.sh"
folder=$1

exports() {
  library=$1
  shift
  exits 0 readelf -d "$folder/$library"
  prints "soname: \[$library\]"
  exits 0 nm -D --defined-only --format=just-symbols "$folder/$library"
  printf '%s\n' "$@" | sort >"$work/wanted"
  sort "$work/out" | diff "$work/wanted" - || fail "$library exports something else"
}

exports libaticalrt.so calInit calShutdown calGetVersion calGetErrorString calDeviceGetCount \
  calDeviceGetInfo calDeviceGetAttribs calDeviceGetStatus calDeviceOpen calDeviceClose \
  calResAllocLocal2D calResAllocRemote2D calResAllocLocal1D calResAllocRemote1D calResFree \
  calResMap calResUnmap calCtxCreate calCtxDestroy calCtxGetMem calCtxReleaseMem calCtxSetMem \
  calCtxRunProgram calCtxRunProgramGrid calCtxRunProgramGridArray calCtxIsEventDone calCtxFlush \
  calMemCopy calImageRead calImageFree calModuleLoad calModuleUnload calModuleGetEntry \
  calModuleGetName calModuleGetFuncInfo calExtSupported calExtGetVersion calExtGetProc

exports libaticalcl.so calclGetVersion calclCompile calclLink calclFreeObject calclFreeImage \
  calclDisassembleImage calclAssembleObject calclDisassembleObject calclImageGetSize \
  calclImageWrite calclGetErrorString calclExtSupported calclExtGetProc
