#pragma once

namespace clferry::cal {

/// Makes the process wait at exit for the commands in flight, before their memory and the driver
/// are destroyed. Call it after the driver has started.
void finish_at_exit();

}  // namespace clferry::cal
