#pragma once

// What the C interfaces to the graphics APIs share.

#include <clferry/sharing.h>
#include <clferry/shared_resource.hpp>

#include "api/c/handles.hpp"

struct clferry_shared_resource {
  clferry::SharedResource value;
};

namespace clferry::c {

[[nodiscard]] SharingOptions sharing_options_of(const clferry_sharing_options* options);

}  // namespace clferry::c
