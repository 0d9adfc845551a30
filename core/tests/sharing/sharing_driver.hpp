#pragma once

// A test driver for the extensions that share with Direct3D, which no driver that runs under Wine
// has. The linker puts it between the engine and the real driver. It holds the calls to the
// extensions' specifications, and moves no bytes.

#include <CL/cl.h>

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace clferry::test {

struct SharingDriver {
  /// Added to the device's extensions. With none, the driver is the real one.
  std::string extensions;
  /// Whether the device is the Direct3D device's adapter, whose identifier is `luid`.
  bool is_same_adapter = true;
  std::uint64_t luid = 0;
  /// How many objects can be created before the driver refuses one.
  int objects_until_refusal = 1000;

  /// The extensions' calls, such as "texture 3" or "acquire 2".
  std::vector<std::string> calls;
  /// Each object that it has made, with one reference of its own.
  std::vector<cl_mem> objects;
  std::set<cl_mem> imported;
  std::set<cl_mem> acquired;
  std::map<cl_context, std::vector<cl_context_properties>> contexts;
  /// Images that claim to have two channels, which PoCL lacks.
  std::set<cl_mem> chroma_planes;

  /// Fails the test if an object is acquired or still referenced, and then starts afresh.
  void finish();
};

extern SharingDriver sharing_driver;

}  // namespace clferry::test
