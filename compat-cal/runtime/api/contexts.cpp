// Contexts, their CALmems and their events.

#include "extension_procs.hpp"
#include "runtime.hpp"

#include <exception>
#include <span>
#include <thread>

using namespace clferry;
using namespace clferry::cal;

namespace {

/// Programs spin on calCtxIsEventDone. One in this many answers of "pending" also offers the core
/// and the lock to the threads that do the work; a system call in each would show the end late.
constexpr unsigned kPollsPerYield = 64;

}  // namespace

CALresult CALAPIENTRY calCtxCreate(CALcontext* ctx, CALdevice dev) {
  clear(ctx);
  return entry(__func__, [&](Call& call) {
    require_pointer(ctx, "ctx");
    const CALcontext handle = call->contexts.unused_handle();
    *ctx = call->contexts.add(handle, std::make_shared<Context>(handle, call->devices.at(dev)));
  });
}

CALresult CALAPIENTRY calCtxDestroy(CALcontext ctx) {
  return entry(__func__, [&](Call& call) { call.destroy_context(ctx); });
}

CALresult CALAPIENTRY calCtxGetMem(CALmem* mem, CALcontext ctx, CALresource res) {
  clear(mem);
  return entry(__func__, [&](Call& call) {
    require_pointer(mem, "mem");
    Context& context = *call->contexts.at(ctx);
    const std::shared_ptr<Resource>& resource = call->resources.at(res);
    *mem = context.mems.add(resource);
    ++resource->mem_count;
  });
}

CALresult CALAPIENTRY calCtxReleaseMem(CALcontext ctx, CALmem mem) {
  return entry(__func__, [&](Call& call) {
    Context& context = *call->contexts.at(ctx);
    context.mems.at(mem)->check_not_lent();
    context.release_mem(mem);
  });
}

CALresult CALAPIENTRY calCtxIsEventDone(CALcontext ctx, CALevent event) {
  const CALresult result = entry(__func__, [&](Call& call) {
    return call.poll(ctx, event) ? CAL_RESULT_PENDING : CAL_RESULT_OK;
  });
  thread_local unsigned polls_in_a_row = 0;
  if (result == CAL_RESULT_OK) {
    polls_in_a_row = 0;
  } else if (++polls_in_a_row % kPollsPerYield == 0) {
    std::this_thread::yield();
  }
  return result;
}

CALresult CALAPIENTRY calCtxFlush(CALcontext ctx) {
  return entry(__func__, [&](Call& call) { call->contexts.at(ctx); });
}

CALresult CALAPIENTRY cal::calCtxWaitForEvents(CALcontext ctx, CALevent* events, CALuint count,
                                               CALuint /*flags*/) {
  return entry(__func__, [&](Call& call) {
    call->contexts.at(ctx);
    if (count > 0) require_pointer(events, "events");
    // After one has failed the others may still use the caller's memory, so all are waited for.
    std::exception_ptr first_error;
    for (const CALevent event : std::span(events, count)) {
      try {
        while (const OperationPtr operation = call.poll(ctx, event)) call.wait({&operation, 1});
      } catch (const Refusal&) {
        if (!first_error) first_error = std::current_exception();
      }
    }
    if (first_error) std::rethrow_exception(first_error);
  });
}
