#!/bin/sh
# Compiles the translation of every test kernel for two of AMD's GPUs, with the compiler and the
# device libraries that ROCm uses. Nothing runs on such a GPU.
# Usage: amd_compiler_test.sh IL_DEVICE_TESTS
set -eu

for library in /usr/lib/*/amdgcn/bitcode/opencl.bc /usr/lib/llvm-*/lib/clang/*/amdgcn/bitcode/opencl.bc; do
  [ -f "$library" ] && break
done
if [ ! -f "$library" ]; then
  echo "skipped: rocm-device-libs is not installed"
  exit 77
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
flags="-x cl -cl-std=CL1.2 -cl-denorms-are-zero -cl-fp32-correctly-rounded-divide-sqrt -w -O3 -S
  -target amdgcn-amd-amdhsa --rocm-device-lib-path=${library%/*}"

# The libraries are LLVM bitcode, which only a Clang that is as new as they are can read.
echo 'kernel void probe(global float* x) { *x = sin(*x); }' >"$work/probe"
compiler=
for clang in /usr/bin/clang-[0-9]*; do
  # shellcheck disable=SC2086 # The flags are separate words.
  "$clang" $flags -mcpu=gfx900 -o /dev/null "$work/probe" 2>/dev/null && compiler=$clang
done
if [ -z "$compiler" ]; then
  echo "skipped: no installed Clang can read ${library%/*}"
  exit 77
fi

CLFERRY_TEST_IL_KERNELS=$work "$1" --gtest_brief=1
cd "$work"
for gpu in gfx900 gfx1030; do
  # shellcheck disable=SC2086
  printf '%s\n' ./*.cl | xargs -P "$(nproc)" -n 16 "$compiler" $flags -mcpu=$gpu
  echo "$compiler compiled $(grep -l "amdhsa--$gpu" ./*.s | wc -l) kernels for $gpu"
done
