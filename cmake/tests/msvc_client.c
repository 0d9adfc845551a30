/* A client of the C interface and of CAL, for Microsoft's compiler. It has no C runtime, so it
 * tells the step that failed through its exit status, which is 42 if none did. */

#include <CAL/cal.h>
#include <CAL/calcl.h>
#include <clferry/clferry.h>

enum { kWords = 1 << 20 };
static unsigned sent[kWords], fetched[kWords];

static int round_trip(void) {
  clferry_engine* engine;
  clferry_buffer* buffer;
  clferry_event *up, *down;
  for (unsigned i = 0; i < kWords; ++i) sent[i] = i * 2654435761U;
  if (clferry_engine_open(NULL, NULL, &engine) != CLFERRY_SUCCESS ||
      clferry_allocate(engine, sizeof sent, CLFERRY_PLACEMENT_DEVICE, &buffer) != CLFERRY_SUCCESS ||
      clferry_upload(engine, buffer, 0, sent, sizeof sent, 0, NULL, &up) != CLFERRY_SUCCESS ||
      clferry_download(engine, fetched, buffer, 0, sizeof sent, 1, &up, &down) != CLFERRY_SUCCESS ||
      clferry_event_wait(down) != CLFERRY_SUCCESS) {
    return 0;
  }
  /* An exception inside the library must become a status. */
  if (clferry_upload(engine, buffer, 1, sent, sizeof sent, 0, NULL, &down) == CLFERRY_SUCCESS)
    return 0;
  for (unsigned i = 0; i < kWords; ++i) {
    if (fetched[i] != sent[i]) return 0;
  }
  return 1;
}

static int steps(void) {
  CALuint count = 0;
  CALobject object;
  if (!round_trip()) return 1;
  if (calInit() != CAL_RESULT_OK || calDeviceGetCount(&count) != CAL_RESULT_OK || count == 0)
    return 2;
  if (calclCompile(&object, CAL_LANGUAGE_IL, "no IL", CAL_TARGET_770) == CAL_RESULT_OK) return 3;
  return calShutdown() == CAL_RESULT_OK ? 42 : 4;
}

#ifdef _WIN32
__declspec(dllimport) void __stdcall ExitProcess(unsigned status);
#else
void ExitProcess(unsigned status);
#endif

/* To return from here would end only this thread. A C runtime ends the process in the same way. */
void start(void) { ExitProcess((unsigned)steps()); }
