mdef(1)_out(1)_in(2)
dcl_literal l0, 1.0, -2, 0x3, 4e0f
dmad out0.zw, in0, in1.zw_neg(y), l0
mend
il_ps_2_0 ; comment
dcl_input_position_interp(linear_noperspective) v0.xy__
dcl_output_usage(generic) o0.xyzw
dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)
dcl_uav_id(1)_type(1d)_fmtx(uint)
dcl_cb cb0[2]
dcl_indexed_temp_array x0[4]
dcl_literal l1, 0, 1, 2, 3
sample_resource(0)_sampler(0)_aoffimmi(1,0.5,0) r0.x0_w, v0.xy
mcall(1)(r1),(r0, cb0[l1.y + 1])
transpose r0, r0 /* in place */
switch r0.x
case 1
call_logicalnz r1_neg(x).y, 2
break
default
cmov_sat x0[r0.y-1].xz, r1, g[r0.z]_bx2
endswitch
div_zeroop(zero) o0, r0_divcomp(w), r1
uav_store_id(1) r0, r1
endmain
func 2
ifc_relop(lt) r0, r1
discard_logicalz r2
else
ret_dyn
endif
ret
end
