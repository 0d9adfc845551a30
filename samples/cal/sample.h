/* What the CAL samples share. */

#ifndef CAL_SAMPLE_H
#define CAL_SAMPLE_H

#include <stdio.h>
#include <stdlib.h>

#include "cal.h"
#include "calcl.h"

#define REQUIRE(condition, message)     \
  do {                                  \
    if (!(condition)) {                 \
      fprintf(stderr, "%s\n", message); \
      exit(1);                          \
    }                                   \
  } while (0)

/* For calls to the runtime, and to the compiler. */
#define CAL(call) REQUIRE((call) == CAL_RESULT_OK, calGetErrorString())
#define CALCL(call) REQUIRE((call) == CAL_RESULT_OK, calclGetErrorString())

#define WAIT(ctx, event)                                          \
  do {                                                            \
    while (calCtxIsEventDone(ctx, event) == CAL_RESULT_PENDING) { \
    }                                                             \
    CAL(calCtxIsEventDone(ctx, event));                           \
  } while (0)

static void refuse_arguments(int argc, char** argv) {
  if (argc <= 1) return;
  fprintf(stderr, "%s takes no arguments; CLFERRY_DEVICE chooses the device\n", argv[0]);
  exit(2);
}

#endif
