/* An auditor for the dynamic linker (see rtld-audit), through which `clferry run` answers every
 * request for a CAL library with ours. LD_LIBRARY_PATH would lose to an old RPATH or a full path,
 * and LD_PRELOAD would force CAL and all that it needs on programs that never ask for it. */

#define _GNU_SOURCE

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

static const char* const kLibraries[] = {"libaticalrt.so", "libaticalcl.so"};
/* Their names before 2009. */
static const char* const kOldNames[] = {"libamdcalrt.so", "libamdcalcl.so"};
static char our_paths[2][PATH_MAX];

/* This file lies in a folder of its own, one below the libraries. */
EXPORTED unsigned la_version(unsigned version) {
  Dl_info self;
  if (dladdr(our_paths, &self) == 0) return 0;
  const char* const folder_end = strrchr(self.dli_fname, '/');
  if (folder_end == NULL) return 0;
  for (size_t i = 0; i < 2; ++i) {
    snprintf(our_paths[i], PATH_MAX, "%.*s/../%s", (int)(folder_end - self.dli_fname),
             self.dli_fname, kLibraries[i]);
  }
  return version < LAV_CURRENT ? version : LAV_CURRENT;
}

EXPORTED char* la_objsearch(const char* name, uintptr_t* cookie, unsigned flag) {
  (void)cookie;
  const char* const last_slash = strrchr(name, '/');
  const char* const file = last_slash != NULL ? last_slash + 1 : name;
  for (size_t i = 0; i < 2 && flag == LA_SER_ORIG; ++i) {
    if (strcmp(file, kLibraries[i]) == 0 || strcmp(file, kOldNames[i]) == 0) return our_paths[i];
  }
  return (char*)name;
}
