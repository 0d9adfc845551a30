# The flags for 32-bit x86. The x87 unit would round differently from every other target, and old
# programs call us with a stack that is aligned to only 4 bytes.

set(CMAKE_SYSTEM_PROCESSOR i686)
foreach(language C CXX)
  set(CMAKE_${language}_FLAGS_INIT "-m32 -msse2 -mfpmath=sse -mstackrealign")
endforeach()
