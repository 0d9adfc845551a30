# How the two CAL libraries are linked on Linux.

# They share the live images through a third library.
add_library(clferry_cal_images SHARED common/image_registry.cpp common/system_linux.cpp)
set_target_properties(clferry_cal_images PROPERTIES OUTPUT_NAME clferry-cal-images EXPORT_NAME
                                                                                   cal_images)
target_link_libraries(clferry_cal_images PRIVATE clferry::clferry)
clferry_keep_loaded(clferry_cal_images)
clferry_version_library(clferry_cal_images)
clferry_export_only(clferry_cal_images ${CLFERRY_NAMESPACE_SYMBOLS})
install(TARGETS clferry_cal_images EXPORT clferry-targets LIBRARY NAMELINK_SKIP)

# Like AMD's, the two have no version in their names and export only CAL's functions. Their state
# lasts as long as the process, so dlclose must not unload them. They bind to their own functions,
# because programs have variables of the same names.
foreach(library aticalrt aticalcl)
  target_link_libraries(${library} PRIVATE clferry_cal_images clferry::clferry)
  target_link_options(${library} PRIVATE LINKER:-Bsymbolic-functions)
  clferry_keep_loaded(${library})
  clferry_export_only(${library} cal*)
endforeach()

# For `clferry run`. The dynamic linker loads it into any program, where no sanitizer can follow.
add_library(clferry_cal_redirector MODULE redirector/redirector.c)
set_target_properties(clferry_cal_redirector PROPERTIES LIBRARY_OUTPUT_DIRECTORY
                                                        ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/clferry)
target_compile_options(clferry_cal_redirector PRIVATE -fno-sanitize=all)
target_link_options(clferry_cal_redirector PRIVATE -fno-sanitize=all)
target_link_libraries(clferry_cal_redirector PRIVATE ${CMAKE_DL_LIBS})
install(TARGETS clferry_cal_redirector DESTINATION ${CMAKE_INSTALL_LIBDIR}/clferry)
