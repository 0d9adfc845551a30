find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(manual ${PROJECT_SOURCE_DIR}/README.md ${pages})

cmake_path(SET examples NORMALIZE ${CMAKE_CURRENT_BINARY_DIR}/../examples)
add_custom_command(
  OUTPUT ${examples}/stamp
  BYPRODUCTS ${examples}/program.cpp ${examples}/fragments.cpp
  COMMAND Python3::Interpreter ${here}/manual.py --extract ${examples} ${manual}
  COMMAND ${CMAKE_COMMAND} -E touch ${examples}/stamp
  DEPENDS manual.py ${manual})
add_custom_target(docs_examples DEPENDS ${examples}/stamp)

foreach(name program fragments)
  add_executable(docs_${name} ${examples}/${name}.cpp)
  add_dependencies(docs_${name} docs_examples)
  target_link_libraries(docs_${name} PRIVATE clferry::clferry)
  target_compile_options(docs_${name} PRIVATE -O0)
  set_target_properties(docs_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endforeach()
target_include_directories(docs_fragments PRIVATE .)
target_link_libraries(docs_fragments PRIVATE clferry::cal)
# A fragment may declare a name of its surroundings again, or one that only the prose uses.
target_compile_options(docs_fragments PRIVATE -Wno-shadow -Wno-unused-variable
                                              -Wno-unused-but-set-variable)
if(MPI_CXX_FOUND)
  target_link_libraries(docs_fragments PRIVATE MPI::MPI_CXX)
  target_compile_definitions(docs_fragments PRIVATE CLFERRY_DOCS_HAVE_MPI)
else()
  message(STATUS "No MPI: the manual's example of it is not compiled")
endif()

if(CLFERRY_VULKAN_HEADERS)
  target_include_directories(docs_fragments SYSTEM PRIVATE ${CLFERRY_VULKAN_HEADERS})
  target_compile_definitions(docs_fragments PRIVATE CLFERRY_DOCS_HAVE_VULKAN)
endif()

clferry_add_test(docs.pages COMMAND Python3::Interpreter ${here}/manual.py ${manual})
clferry_add_device_test(docs.program ONLY plain COMMAND docs_program)
clferry_add_device_test(docs.fragments ONLY plain nvidia
                        COMMAND sh ${here}/fragments_test.sh $<TARGET_FILE:docs_fragments>)
clferry_add_test(docs.reference COMMAND sh ${here}/reference_test.sh "${DOXYGEN_EXECUTABLE}"
                                        ${PROJECT_BINARY_DIR}/docs/reference)

if(CLFERRY_BUILD_TOOLS)
  clferry_add_test(
    docs.manual_page
    COMMAND sh ${here}/manual_page_test.sh $<TARGET_FILE:clferry_command>
            ${PROJECT_BINARY_DIR}/docs/clferry.1)
  clferry_add_test(
    docs.port COMMAND sh ${here}/port_test.sh ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR}
                      ${CMAKE_INSTALL_LIBDIR} ${Python3_EXECUTABLE})
  set_tests_properties(docs.port PROPERTIES RESOURCE_LOCK build_folder)
endif()
if(CLFERRY_BUILD_TOOLS AND CLFERRY_BUILD_SAMPLES AND CLFERRY_BUILD_BENCHMARKS)
  clferry_add_test(
    docs.commands
    COMMAND sh ${here}/commands_test.sh ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR}
            ${CMAKE_INSTALL_LIBDIR} $<TARGET_FILE:accelerator_loading_client>
    ENVIRONMENT CLFERRY_PATH=staged ${CLFERRY_MPI_TEST_ENVIRONMENT})
  set_tests_properties(docs.commands PROPERTIES RESOURCE_LOCK build_folder)
endif()
