il_cs
dcl_max_thread_per_group 64
dcl_lds_size_per_thread 8
dcl_lds_sharing_mode _wavefrontRel
lds_write_vec_lOffset(4) mem.x_z_, vThreadGrpId
if_logicalnz vTidInGrp.y
lds_read_vec_neighborExch r500, r1.xy
ret_logicalz r0
endif
dfrexp g[0], r0
end
