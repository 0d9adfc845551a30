il_cs_2_0
dcl_num_thread_per_group 8, 8
dcl_struct_lds_id(0) 16, 64
dcl_raw_uav_id(0)
dcl_struct_srv_id(1) 8
whileloop
srv_struct_load_id(1) r0, vAbsTid
lds_store_vec_id(0) mem.xy, vTid, r0, r0
continue_logicalz r0.x
fence_threads_lds
lds_read_cmp_xchg_resource(0) r1.x, r0, r1, r2
breakc_relop(ge) r1, r0
i64shl r2.xy, r0, r1
endloop
uav_arena_store_id(0)_size(short) r1, r2
uav_read_uinc_id(0) g[vaTid.x].y, r1, r2
end
