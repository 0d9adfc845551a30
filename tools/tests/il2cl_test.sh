#!/bin/sh
# clferry il2cl, as a person uses it. Usage: il2cl_test.sh CLFERRY

. "$(dirname "$0")/expect.sh"
clferry=$1
# It needs no device.
export OCL_ICD_VENDORS="$work"

cat >"$work/my kernel.il" <<'IL'
il_ps_2_0
dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
sample_resource(0)_sampler(0) r0, vWinCoord0.xy
add o0, r0, r0 ; Twice as bright.
end
IL
printf 'il_cs_2_0\ndcl_max_thread_per_group 256\nmov g[vaTid.x], vTidInGrp\nend' >"$work/compute.il"
printf 'il_ps_2_0\r\n  mvo o0, r0\r\nend\r\n' >"$work/wrong.il"

follows_conventions "$clferry" il2cl

exits 0 "$clferry" il2cl "$work/my kernel.il"
prints '^kernel void il_main\('
prints '^// +0 +i0 +i0, FLOAT32_4, read$'
prints 'const float4 result0 = r0 \+ r0;  // Twice as bright.$'
mv "$work/out" "$work/from_file"
exits 0 "$clferry" il2cl - <"$work/my kernel.il"
cmp "$work/out" "$work/from_file" || fail "standard input gave other text"

exits 0 "$clferry" il2cl --format float_1 --format O0=CAL_FORMAT_UBYTE_4 "$work/my kernel.il"
prints 'global const uint\* restrict i0,'
prints 'global uchar4\* restrict o0,'
exits 2 "$clferry" il2cl --format FLOAT_3 "$work/my kernel.il"
complains "'FLOAT_3' is not a CAL format"
exits 2 "$clferry" il2cl --format i7=FLOAT_1 "$work/my kernel.il"
complains "no 'i7'; it has i0 o0"

exits 0 "$clferry" il2cl --name brighten "$work/my kernel.il"
prints '^kernel void brighten\('
exits 2 "$clferry" il2cl --name my-kernel "$work/my kernel.il"
complains "--name: 'my-kernel' cannot name a kernel"

exits 0 "$clferry" il2cl --group 16x8 "$work/compute.il"
prints 'reqd_work_group_size\(16, 8, 1\)'
exits 1 "$clferry" il2cl --group 32,32 "$work/compute.il"
complains '1 to 256 threads, not 32 x 32 x 1'
exits 2 "$clferry" il2cl --group 64 "$work/my kernel.il"
complains 'pixel shader'

exits 1 "$clferry" il2cl "$work/wrong.il"
complains "^$work/wrong.il:2:3: unknown instruction: 'mvo'$"
[ ! -s "$work/out" ] || fail "an error left text on standard output"
exits 1 "$clferry" il2cl - </dev/null
complains '^<stdin>:1:1: expected the header'
exits 1 "$clferry" il2cl /dev/zero
complains '16 MiB'
exits 1 "$clferry" il2cl "$work/absent.il"
complains 'cannot read .*absent.il: No such file'
exits 1 "$clferry" il2cl "$work"
complains 'Is a directory'
exits 2 "$clferry" il2cl
