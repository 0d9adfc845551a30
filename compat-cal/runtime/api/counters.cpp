// CAL_EXT_COUNTERS.

#include "extension_procs.hpp"
#include "runtime.hpp"

#include <tuple>

namespace clferry::cal {

CALresult CALAPIENTRY calCtxCreateCounter(CALcounter* counter, CALcontext ctx,
                                          CALcountertype type) {
  clear(counter);
  return entry(__func__, [&](Call& call) {
    require_pointer(counter, "counter");
    const std::shared_ptr<Device> device = call->contexts.at(ctx)->device;
    call.drop_later(device);
    const auto created = std::make_shared<Counter>(number_in(type));
    // Started now, or its start would count as idle time.
    call.unlocked([&] { std::ignore = device->timed_engine(); });
    *counter = call->contexts.at(ctx)->counters.add(created);
  });
}

CALresult CALAPIENTRY calCtxDestroyCounter(CALcontext ctx, CALcounter counter) {
  return entry(__func__, [&](Call& call) { call->contexts.at(ctx)->counters.remove(counter); });
}

CALresult CALAPIENTRY calCtxBeginCounter(CALcontext ctx, CALcounter counter) {
  return entry(__func__,
               [&](Call& call) { call->contexts.at(ctx)->counters.at(counter)->begin(); });
}

CALresult CALAPIENTRY calCtxEndCounter(CALcontext ctx, CALcounter counter) {
  return entry(__func__, [&](Call& call) { call->contexts.at(ctx)->counters.at(counter)->end(); });
}

CALresult CALAPIENTRY calCtxGetCounter(CALfloat* result, CALcontext ctx, CALcounter counter) {
  clear(result);
  return entry(__func__, [&](Call& call) {
    require_pointer(result, "result");
    call.wait(call->contexts.at(ctx)->counters.at(counter)->pending());
    *result = call->contexts.at(ctx)->counters.at(counter)->result();
  });
}

}  // namespace clferry::cal
