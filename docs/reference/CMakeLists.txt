# The `reference` target: the comments of the public headers, as <build>/docs/reference/html/.

find_package(Doxygen QUIET)
if(NOT DOXYGEN_FOUND)
  add_custom_target(reference ${CMAKE_COMMAND} -E echo "Install Doxygen, and run cmake again."
                    COMMAND ${CMAKE_COMMAND} -E false)
  return()
endif()

set(headers ${PROJECT_SOURCE_DIR}/core/include ${PROJECT_SOURCE_DIR}/compat-cal/include)
set(DOXYGEN_FILE_PATTERNS *.h *.hpp *.dox)
set(DOXYGEN_EXCLUDE_PATTERNS */clferry/detail/*)
set(DOXYGEN_EXCLUDE_SYMBOLS detail __CAL* CLFERRY_API CLFERRY_C_API)
set(DOXYGEN_STRIP_FROM_PATH ${headers} ${CMAKE_CURRENT_SOURCE_DIR})
set(DOXYGEN_STRIP_FROM_INC_PATH ${headers})
set(DOXYGEN_MACRO_EXPANSION YES)
set(DOXYGEN_EXPAND_ONLY_PREDEF YES)
set(DOXYGEN_PREDEFINED CLFERRY_API= CLFERRY_C_API= CLFERRY_CALL= __cplusplus=202002L
                       CALAPI= CALAPIENTRY= CALAPIENTRYP=*)
# Names that explain themselves have no comment.
set(DOXYGEN_EXTRACT_ALL YES)
set(DOXYGEN_JAVADOC_AUTOBRIEF YES)
set(DOXYGEN_TYPEDEF_HIDES_STRUCT YES)
set(DOXYGEN_SORT_MEMBER_DOCS NO)
set(DOXYGEN_HIDE_FRIEND_COMPOUNDS YES)
set(DOXYGEN_HIDE_IN_BODY_DOCS YES)
set(DOXYGEN_GENERATE_TREEVIEW YES)
set(DOXYGEN_HAVE_DOT NO)
set(DOXYGEN_QUIET YES)
if(CLFERRY_WERROR)
  set(DOXYGEN_WARN_AS_ERROR FAIL_ON_WARNINGS)
endif()
doxygen_add_docs(reference ${headers} ${CMAKE_CURRENT_SOURCE_DIR}/front_page.dox)
