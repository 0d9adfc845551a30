#pragma once

#include <memory>
#include <string>
#include <vector>

#include "driver.hpp"

namespace clferry::strict {

/// What the layer knows of one OpenCL handle. It lives while the program holds a reference or
/// another object or a command needs it, and owns the one reference to the real object, if any.
class Object : public std::enable_shared_from_this<Object> {
 public:
  explicit Object(void* handle);
  virtual ~Object();
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  void retain();
  /// False if the program holds no reference. The caller must own a `shared_ptr` to the object.
  bool release();
  cl_uint references() const { return references_; }

  /// The object behind `handle`, or null.
  static std::shared_ptr<Object> find(const void* handle);
  /// A line for each object that the program holds a reference to.
  static std::vector<std::string> describe_referenced();

 protected:
  void* raw_handle() const { return handle_; }
  virtual void last_reference_gone() {}

 private:
  void* handle_;
  const char* made_by_ = current_call;
  cl_uint references_ = 0;
  std::shared_ptr<Object> self_while_referenced_;
};

/// An object with its handle type, and the status for a handle that is not one.
template <class HandleType, cl_int Invalid>
class ObjectOf : public Object {
 public:
  using Handle = HandleType;
  static constexpr cl_int kInvalid = Invalid;

  explicit ObjectOf(Handle made) : Object(made) {}
  Handle handle() const { return static_cast<Handle>(raw_handle()); }
};

/// Refuses the call with `invalid`, after a report unless the handle is null.
[[noreturn]] void refuse_handle(const void* handle, cl_int invalid);

/// The object behind a handle that the program passed. Refuses the call if there is none.
template <class T>
std::shared_ptr<T> lookup(typename T::Handle handle, cl_int invalid = T::kInvalid) {
  auto object = std::dynamic_pointer_cast<T>(Object::find(handle));
  if (!object) refuse_handle(handle, invalid);
  return object;
}

/// Gives the program its first reference to a new object.
template <class T>
typename T::Handle give_to_caller(const std::shared_ptr<T>& object) {
  object->retain();
  return object->handle();
}

template <class T>
cl_int retain_object(typename T::Handle handle) {
  lookup<T>(handle)->retain();
  return CL_SUCCESS;
}

/// Counts itself, last, so that a release which is made to fail still releases.
template <class T>
cl_int release_object(typename T::Handle handle) {
  if (!lookup<T>(handle)->release()) refuse_handle(handle, T::kInvalid);
  driver().count_call();
  return CL_SUCCESS;
}

struct Context : ObjectOf<cl_context, CL_INVALID_CONTEXT> {
  using ObjectOf::ObjectOf;
  ~Context() override { driver().real->clReleaseContext(handle()); }
};

}  // namespace clferry::strict
