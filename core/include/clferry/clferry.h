/**
 * @file
 * The C interface, which is also the stable ABI. It is valid C99 and C++98.
 *
 * Each function stands for one of the C++ interface, and keeps its contract: `Engine::upload` is
 * `clferry_upload`, `Event::wait` is `clferry_event_wait`, and `Buffer::size` is
 * `clferry_buffer_get_size`. These rules hold throughout.
 *
 * - **Errors.** A function returns `CLFERRY_SUCCESS` or an error, which `clferry_last_error`
 *   explains. A function that fails sets the handle that it would have made to null.
 * - **Handles.** Release each handle once, in any order. Releasing a null handle does nothing.
 *   Several threads may use one handle at a time, but none while it is being released.
 * - **Structs.** Start from a struct of zeros, and set `struct_size` to its `sizeof`. Do so for the
 *   structs that the library fills in too, and for each struct of an array. Later releases add
 *   fields only at the end, and take a field that a program lacks as zero.
 * - **Work.** A function that ends in `after_count, after, event` starts work and returns at once.
 *   The work begins when the `after_count` events of `after` have succeeded; nothing else orders
 *   it. If `event` is null, the function waits for the work and returns its status.
 * - **Lifetimes.** Host memory and `user_data` must stay valid until the work has ended or its
 *   event is released. Structs, arrays of them, and strings are needed only during the call.
 * - **Text** is UTF-8, paths included.
 */
#ifndef CLFERRY_CLFERRY_H
#define CLFERRY_CLFERRY_H

#include <clferry/cl_header.hpp>

#include <stddef.h>
#include <stdint.h>

/** The calling convention of every function and callback. */
#ifdef _WIN32
#define CLFERRY_CALL __cdecl
#else
#define CLFERRY_CALL
#endif

/** Marks a function that the library exports. */
#if defined(_WIN32) && defined(CLFERRY_BUILDING_LIBRARY)
#define CLFERRY_C_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define CLFERRY_C_API __attribute__((visibility("default")))
#else
#define CLFERRY_C_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/** @name Handles */
/** @{ */
typedef struct clferry_device_list clferry_device_list;
typedef struct clferry_engine clferry_engine;
typedef struct clferry_event clferry_event;
typedef struct clferry_buffer clferry_buffer;
typedef struct clferry_mapping clferry_mapping;
typedef struct clferry_image clferry_image;
typedef struct clferry_pinned_memory clferry_pinned_memory;
typedef struct clferry_program clferry_program;
typedef struct clferry_kernel clferry_kernel;
typedef struct clferry_frame clferry_frame;
typedef struct clferry_frame_pipeline clferry_frame_pipeline;
/** @} */

/** @name Errors, the log and the version */
/** @{ */

/** Zero, or a positive error. Later releases may add errors. */
typedef int32_t clferry_status;
enum {
  CLFERRY_SUCCESS = 0,
  CLFERRY_ERROR_INVALID_ARGUMENT = 1, /**< The call or a setting is wrong. No byte has changed. */
  CLFERRY_ERROR_NO_DEVICE = 2,        /**< No driver, or no device that fits the selector. */
  CLFERRY_ERROR_OUT_OF_MEMORY = 3,    /**< Memory ran out, or a size is past the device's limit. */
  CLFERRY_ERROR_BUILD_FAILED = 4,     /**< A kernel did not compile; the message holds the log. */
  CLFERRY_ERROR_DRIVER = 5,           /**< An OpenCL call or command failed. */
  CLFERRY_ERROR_CANCELLED = 6,        /**< The work, or work that it waited for, was cancelled. */
  CLFERRY_ERROR_FORKED = 7,           /**< OpenCL does not work in a forked child. */
  CLFERRY_ERROR_FILE = 8,             /**< A file could not be opened, read or written. */
  CLFERRY_ERROR_CALLBACK = 9,         /**< One of your callbacks reported a failure. */
  CLFERRY_ERROR_SYSTEM = 10           /**< Anything else, such as a thread that cannot start. */
};

/**
 * The message of the last call that failed on this thread, cut off at 16 KiB; empty if none has.
 * It stays as it is until another call fails on this thread.
 */
CLFERRY_C_API const char* CLFERRY_CALL clferry_last_error(void);

/** The OpenCL status behind that failure, or `CL_SUCCESS` if the driver had no part in it. */
CLFERRY_C_API cl_int CLFERRY_CALL clferry_last_opencl_status(void);

/**
 * Lets a callback fail with a message of its own: `return clferry_callback_error("disk full");`.
 *
 * Any callback that returns a status fails its work by returning something other than zero. If
 * that is the status of a clferry function that has just failed in the callback, as here, the work
 * fails with that status and message. A callback that enqueues commands may also return an OpenCL
 * status. Any other value gives `CLFERRY_ERROR_CALLBACK`.
 */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_callback_error(const char* message);

/** How much is logged. Each level includes those before it. */
typedef int32_t clferry_log_level;
enum {
  CLFERRY_LOG_LEVEL_ERROR = 1,
  CLFERRY_LOG_LEVEL_WARN = 2,
  CLFERRY_LOG_LEVEL_INFO = 3,
  CLFERRY_LOG_LEVEL_DEBUG = 4
};

/** Receives one message, one call at a time on any thread. It must not call the library. */
typedef void(CLFERRY_CALL* clferry_log_callback)(void* user_data, clferry_log_level level,
                                                 const char* message);

/**
 * Sends the process's log to `callback` instead of standard error; null undoes that. Once this
 * returns, the previous callback is not running and is not called again.
 */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_set_log_callback(clferry_log_callback callback,
                                                                   void* user_data);

/** The version of the library in use, as "major.minor.patch". */
CLFERRY_C_API const char* CLFERRY_CALL clferry_version(void);

/** @} */
/** @name Options */
/** @{ */

/** How ordinary memory reaches the device. */
typedef int32_t clferry_path_mode;
enum {
  CLFERRY_PATH_MODE_AUTOMATIC = 1, /**< The engine chooses. */
  CLFERRY_PATH_MODE_STAGED = 2,    /**< Through pinned buffers. */
  CLFERRY_PATH_MODE_ZERO_COPY = 3, /**< In place, as if the device shared the host's memory. */
  CLFERRY_PATH_MODE_DRIVER = 4     /**< The driver's own way. */
};

/** Whether upload, compute and download have a queue each, or share one. */
typedef int32_t clferry_queue_mode;
enum {
  CLFERRY_QUEUE_MODE_AUTOMATIC = 1,
  CLFERRY_QUEUE_MODE_SEPARATE = 2,
  CLFERRY_QUEUE_MODE_SINGLE = 3
};

/** Your own in-order queue, for the engine's kernels. */
typedef struct clferry_host_queue {
  size_t struct_size;
  cl_command_queue queue;
  /**
   * Called, on any thread, before and after each use of `queue`, for as long as any handle of the
   * engine exists. Either may be null. Do not hold what `acquire` takes while you wait for work.
   */
  void(CLFERRY_CALL* acquire)(void* user_data);
  void(CLFERRY_CALL* release)(void* user_data);
  void* user_data;
} clferry_host_queue;

/**
 * How to set an engine up. A field of zero takes the environment variable named beside it, and
 * failing that the default. A null pointer stands for options that are all zero.
 */
typedef struct clferry_options {
  size_t struct_size;
  clferry_path_mode path;    /**< `CLFERRY_PATH` */
  clferry_queue_mode queues; /**< `CLFERRY_QUEUES` */
  uint32_t threads;          /**< `CLFERRY_THREADS`: copy threads, 1 to 1024. */
  clferry_log_level log;     /**< `CLFERRY_LOG` */
  size_t pinned_limit_bytes; /**< `CLFERRY_PINNED_LIMIT`. With 1, nothing is pinned. */
  const char* trace;         /**< `CLFERRY_TRACE`: a file for a timeline. Empty means none. */
  int32_t profiling;         /**< Nonzero turns queue profiling on without a timeline. */
  /** For `clferry_engine_attach`: kernels go to this queue where they can. */
  const clferry_host_queue* compute_queue;
} clferry_options;

/** @} */
/** @name Devices */
/** @{ */

/** In the order of preference when no device is named. */
typedef int32_t clferry_device_kind;
enum {
  CLFERRY_DEVICE_KIND_DISCRETE_GPU = 0,
  CLFERRY_DEVICE_KIND_INTEGRATED_GPU = 1,
  CLFERRY_DEVICE_KIND_ACCELERATOR = 2,
  CLFERRY_DEVICE_KIND_CPU = 3
};

/** A way for bytes to travel. */
typedef int32_t clferry_path;
enum {
  CLFERRY_PATH_NONE = 0,      /**< Nothing moved. */
  CLFERRY_PATH_PINNED = 1,    /**< DMA straight from or to pinned memory. */
  CLFERRY_PATH_STAGED = 2,    /**< Threads copied chunks through pinned buffers. */
  CLFERRY_PATH_DRIVER = 3,    /**< Ordinary memory was handed to the driver. */
  CLFERRY_PATH_ZERO_COPY = 4, /**< Kernels used the host's memory in place. */
  CLFERRY_PATH_ON_DEVICE = 5, /**< From device memory to device memory. */
  CLFERRY_PATH_ON_HOST = 6    /**< From host memory to host memory. */
};

/** A device and how an engine treats it. The strings last as long as the handle that gave them. */
typedef struct clferry_device_info {
  size_t struct_size;
  cl_device_id id;
  const char* name;
  const char* vendor;
  const char* platform;
  const char* version; /**< `CL_DEVICE_VERSION` */
  const char* driver_version;
  size_t max_allocation_bytes;
  uint64_t memory_bytes;
  clferry_device_kind kind;
  uint32_t compute_units;
  uint32_t clock_mhz;
  int32_t shares_host_memory;
  int32_t has_fp64;
  int32_t has_images;
  clferry_path path;         /**< How large amounts of ordinary memory reach kernels. */
  clferry_queue_mode queues; /**< Separate or single. */
  const char* path_reason;
  const char* queues_reason;
} clferry_device_info;

/** Every usable device. A device's index in the list is its index in a selector. */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_list_devices(const clferry_options* options,
                                                               clferry_device_list** list);
CLFERRY_C_API clferry_status CLFERRY_CALL
clferry_device_list_get_count(const clferry_device_list* list, size_t* count);
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_device_list_get_info(
    const clferry_device_list* list, size_t index, clferry_device_info* info);
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_device_list_release(clferry_device_list* list);

/**
 * The best device that fits `selector`: an index, "gpu", "cpu", or part of a device, vendor or
 * platform name. Null or empty means `CLFERRY_DEVICE`, or without it any device.
 */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_select_device(const char* selector,
                                                                const clferry_options* options,
                                                                cl_device_id* device);

/** @} */
/** @name Engines */
/** @{ */

/** Opens the device that `clferry_select_device` gives, in a context of its own. */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_engine_open(const char* selector,
                                                              const clferry_options* options,
                                                              clferry_engine** engine);

/** Opens an engine inside your context, which is retained. */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_engine_attach(cl_context context,
                                                                cl_device_id device,
                                                                const clferry_options* options,
                                                                clferry_engine** engine);

/**
 * The engine lives on until its buffers, events and other handles are released too. The last of
 * those releases waits for the work that is still under way.
 */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_engine_release(clferry_engine* engine);

/** The context is not retained for you, nor is any other OpenCL object that a `get` gives. */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_engine_get_context(const clferry_engine* engine,
                                                                     cl_context* context);
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_engine_get_device(const clferry_engine* engine,
                                                                    cl_device_id* device);
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_engine_get_info(const clferry_engine* engine,
                                                                  clferry_device_info* info);

/** What an engine has done since it was opened. */
typedef struct clferry_statistics {
  size_t struct_size;
  /* Bytes that have arrived, by the path that they took. */
  uint64_t bytes_pinned;
  uint64_t bytes_staged;
  uint64_t bytes_driver;
  uint64_t bytes_zero_copy;
  uint64_t bytes_on_device;
  uint64_t bytes_on_host;
  uint64_t pool_held_bytes; /**< Pinned now, in use or kept for reuse. */
  uint64_t pool_used_bytes;
  uint64_t pool_peak_held_bytes;
  uint64_t pool_peak_staging_bytes;
  uint64_t pool_limit_bytes;
  uint64_t pool_allocations;    /**< Requests that needed a new block. */
  uint64_t pool_reuses;         /**< Requests served with a kept block. */
  uint64_t fallbacks_pinning;   /**< Times when ordinary memory served because pinning failed. */
  uint64_t fallbacks_placement; /**< Buffers that got another placement than the one asked for. */
} clferry_statistics;

CLFERRY_C_API clferry_status CLFERRY_CALL
clferry_engine_get_statistics(const clferry_engine* engine, clferry_statistics* statistics);

/** Gives the pinned blocks and stream slots that are kept for reuse back to the driver. */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_trim(const clferry_engine* engine);

/** @} */
/** @name Events */
/** @{ */

/**
 * Waits until the work has ended, and returns the work's status, on every call. After a failure the
 * destination's contents are unspecified, but nothing touches your memory any more.
 */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_event_wait(const clferry_event* event);

/** The same, but after the timeout it gives up, sets `*ended` to zero, and returns success. */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_event_wait_for(const clferry_event* event,
                                                                 uint64_t timeout_nanoseconds,
                                                                 int32_t* ended);

/** Whether the work has ended, well or badly. */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_event_ready(const clferry_event* event,
                                                              int32_t* ready);

/** Drops what has not reached the device yet, and returns at once. */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_event_cancel(const clferry_event* event);

/**
 * An event for your own OpenCL wait lists, valid until `event` is released. It completes even if
 * the work fails later, so that no queue hangs: only `clferry_event_wait` proves success.
 */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_event_get_native(const clferry_event* event,
                                                                   cl_event* native);

/** The path that the work takes, and why. Final once it has ended. The reason is never freed. */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_event_get_route(const clferry_event* event,
                                                                  clferry_path* path,
                                                                  const char** reason);

/**
 * Waits for as long as the work uses your memory, files or callbacks, so that none is touched
 * afterwards. The one exception is a release inside a callback that the work itself waits for,
 * which returns at once. A failure that nobody waited for is logged.
 */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_event_release(clferry_event* event);

/**
 * Retains an OpenCL event so that it can stand in a wait list, where its queue is flushed. The
 * result serves only there. To wait for it or ask about it, pass it through `clferry_join`.
 */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_wrap_event(cl_event native,
                                                             clferry_event** event);

/** An event that ends when all of `after` have ended, and fails if any of them does. */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_join(const clferry_engine* engine,
                                                       size_t after_count,
                                                       clferry_event* const* after,
                                                       clferry_event** event);

/** Told how work ended: `message` is empty after a success, and lasts until the call returns. */
typedef clferry_status(CLFERRY_CALL* clferry_completion_callback)(void* user_data,
                                                                  clferry_status status,
                                                                  const char* message);

/**
 * Calls `callback` exactly once, on a thread of the engine, when all of `after` have ended or the
 * result is cancelled. The result ends when it has returned, and fails if `after` or it has failed.
 */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_on_completion(
    const clferry_engine* engine, clferry_completion_callback callback, void* user_data,
    size_t after_count, clferry_event* const* after, clferry_event** event);

/** @} */
/** @name Buffers */
/** @{ */

/** Where a buffer's memory lives. */
typedef int32_t clferry_placement;
enum {
  CLFERRY_PLACEMENT_DEVICE = 0, /**< The device's own memory: the fastest for kernels. */
  CLFERRY_PLACEMENT_HOST = 1,   /**< Host memory that kernels reach directly. */
  /** Device memory that the host writes through a mapping. Only AMD's drivers have it. */
  CLFERRY_PLACEMENT_DEVICE_MAPPABLE = 2
};

/** A buffer with unspecified contents, committed now so that running out shows here. */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_allocate(const clferry_engine* engine,
                                                           size_t bytes,
                                                           clferry_placement placement,
                                                           clferry_buffer** buffer);

/** Your buffer or sub-buffer, retained. It must belong to the engine's context. */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_wrap(const clferry_engine* engine, cl_mem native,
                                                       clferry_buffer** buffer);

/** A buffer may be released while copies and launches use it. */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_buffer_release(clferry_buffer* buffer);

CLFERRY_C_API clferry_status CLFERRY_CALL clferry_buffer_get_size(const clferry_buffer* buffer,
                                                                  size_t* bytes);
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_buffer_get_native(const clferry_buffer* buffer,
                                                                    cl_mem* native);

/** The placement that the buffer got, which after a fallback is not the one asked for. */
CLFERRY_C_API clferry_status CLFERRY_CALL
clferry_buffer_get_placement(const clferry_buffer* buffer, clferry_placement* placement);

/** What the host will do with a mapped buffer. */
typedef int32_t clferry_map_access;
enum {
  CLFERRY_MAP_ACCESS_READ = 0,
  CLFERRY_MAP_ACCESS_READ_WRITE = 1,
  CLFERRY_MAP_ACCESS_OVERWRITE = 2 /**< Writes every byte; the old contents are not fetched. */
};

/**
 * Blocks until the host can use these bytes. Wait for the work on the buffer first. A buffer has
 * one mapping at a time, or any number that only read; meanwhile copies and launches refuse it.
 */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_buffer_map(const clferry_buffer* buffer,
                                                             size_t offset_bytes, size_t bytes,
                                                             clferry_map_access access,
                                                             clferry_mapping** mapping);
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_mapping_get_data(const clferry_mapping* mapping,
                                                                   void** data);

/** Unmaps, after which every queue sees what was written. The handle is gone even if it fails. */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_mapping_release(clferry_mapping* mapping);

/** @} */
/** @name Images */
/** @{ */

/** The format and size of an image. A height or depth of zero counts as 1. */
typedef struct clferry_image_shape {
  size_t struct_size;
  cl_image_format format;
  size_t width_pixels;
  size_t height_pixels;
  size_t depth_pixels; /**< Above 1, the image is three-dimensional. */
} clferry_image_shape;

CLFERRY_C_API clferry_status CLFERRY_CALL clferry_allocate_image(const clferry_engine* engine,
                                                                 const clferry_image_shape* shape,
                                                                 clferry_image** image);
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_wrap_image(const clferry_engine* engine,
                                                             cl_mem native, clferry_image** image);
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_image_release(clferry_image* image);
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_image_get_native(const clferry_image* image,
                                                                   cl_mem* native);
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_image_get_shape(const clferry_image* image,
                                                                  clferry_image_shape* shape);
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_image_get_pixel_bytes(const clferry_image* image,
                                                                        size_t* bytes);

/** @} */
/** @name Pinned memory
 * Copies recognise pinned memory by its address, and send it straight to DMA. */
/** @{ */

/** A page-aligned block of the pinned pool, with unspecified contents. */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_allocate_pinned(const clferry_engine* engine,
                                                                  size_t bytes,
                                                                  clferry_pinned_memory** memory);

/**
 * Pins your memory in place until `memory` is released, which pays if it is copied again and again.
 * Nothing may write it during this call.
 */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_pin(const clferry_engine* engine, void* data,
                                                      size_t bytes, clferry_pinned_memory** memory);

/** The same for memory that may only be read. */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_pin_const(const clferry_engine* engine,
                                                            const void* data, size_t bytes,
                                                            clferry_pinned_memory** memory);

/** A block that a copy still uses returns to the pool when that copy ends. */
CLFERRY_C_API clferry_status CLFERRY_CALL
clferry_pinned_memory_release(clferry_pinned_memory* memory);
CLFERRY_C_API clferry_status CLFERRY_CALL
clferry_pinned_memory_get_data(const clferry_pinned_memory* memory, void** data);

/** Zero if the driver or the limit refused. The memory then works as ordinary memory does. */
CLFERRY_C_API clferry_status CLFERRY_CALL
clferry_pinned_memory_is_pinned(const clferry_pinned_memory* memory, int32_t* is_pinned);

/** @} */
/** @name Copies
 * The destination comes first, and each buffer is followed by an offset into it. */
/** @{ */

CLFERRY_C_API clferry_status CLFERRY_CALL clferry_upload(const clferry_engine* engine,
                                                         const clferry_buffer* destination,
                                                         size_t offset_bytes, const void* source,
                                                         size_t bytes, size_t after_count,
                                                         clferry_event* const* after,
                                                         clferry_event** event);

CLFERRY_C_API clferry_status CLFERRY_CALL
clferry_download(const clferry_engine* engine, void* destination, const clferry_buffer* source,
                 size_t offset_bytes, size_t bytes, size_t after_count, clferry_event* const* after,
                 clferry_event** event);

/** Within the device. The two ranges must not overlap. */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_copy(
    const clferry_engine* engine, const clferry_buffer* destination,
    size_t destination_offset_bytes, const clferry_buffer* source, size_t source_offset_bytes,
    size_t bytes, size_t after_count, clferry_event* const* after, clferry_event** event);

/** Between a buffer of this engine and one of another, in either direction. */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_copy_peer(
    const clferry_engine* engine, const clferry_buffer* destination,
    size_t destination_offset_bytes, const clferry_buffer* source, size_t source_offset_bytes,
    size_t bytes, size_t after_count, clferry_event* const* after, clferry_event** event);

/** Repeats `value`, whose size is a power of two up to 128 and which is read during the call. */
CLFERRY_C_API clferry_status CLFERRY_CALL
clferry_fill(const clferry_engine* engine, const clferry_buffer* destination, size_t offset_bytes,
             size_t bytes, const void* value, size_t value_bytes, size_t after_count,
             clferry_event* const* after, clferry_event** event);

/** @} */
/** @name Batches
 * Any number of pieces, of any size and alignment, copied in no particular order. A bad piece, or
 * two whose destinations overlap, refuses the whole batch, and the error gives the index. */
/** @{ */

/** The arguments of one `clferry_upload`. */
typedef struct clferry_upload_piece {
  size_t struct_size;
  const clferry_buffer* destination;
  size_t offset_bytes;
  const void* source;
  size_t bytes;
} clferry_upload_piece;

/** The arguments of one `clferry_download`. */
typedef struct clferry_download_piece {
  size_t struct_size;
  void* destination;
  const clferry_buffer* source;
  size_t offset_bytes;
  size_t bytes;
} clferry_download_piece;

CLFERRY_C_API clferry_status CLFERRY_CALL clferry_upload_batch(
    const clferry_engine* engine, size_t piece_count, const clferry_upload_piece* pieces,
    size_t after_count, clferry_event* const* after, clferry_event** event);

CLFERRY_C_API clferry_status CLFERRY_CALL clferry_download_batch(
    const clferry_engine* engine, size_t piece_count, const clferry_download_piece* pieces,
    size_t after_count, clferry_event* const* after, clferry_event** event);

/** @} */
/** @name Files
 * Each path is followed by an offset into its file. The file is opened once `after` has succeeded,
 * so whatever is wrong with it fails the work, with `CLFERRY_ERROR_FILE`. */
/** @{ */

CLFERRY_C_API clferry_status CLFERRY_CALL clferry_upload_file(
    const clferry_engine* engine, const clferry_buffer* destination,
    size_t destination_offset_bytes, const char* source, uint64_t source_offset_bytes, size_t bytes,
    size_t after_count, clferry_event* const* after, clferry_event** event);

/** Creates the file if there is none, and leaves its other bytes as they are. */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_download_file(
    const clferry_engine* engine, const char* destination, uint64_t destination_offset_bytes,
    const clferry_buffer* source, size_t source_offset_bytes, size_t bytes, size_t after_count,
    clferry_event* const* after, clferry_event** event);

/** @} */
/** @name Pitched copies
 * They move a box of `slices` slices, each of `rows` rows of `row_bytes` bytes. Bytes between the
 * rows are never touched. A pitch may be zero only where there is a single row or slice. */
/** @{ */

/** A box in host memory to read. A negative pitch walks downwards, as in a bottom-up frame. */
typedef struct clferry_const_host_surface {
  size_t struct_size;
  const void* first_row;
  ptrdiff_t row_pitch_bytes;
  ptrdiff_t slice_pitch_bytes;
} clferry_const_host_surface;

/** A box in host memory to write. */
typedef struct clferry_host_surface {
  size_t struct_size;
  void* first_row;
  ptrdiff_t row_pitch_bytes;
  ptrdiff_t slice_pitch_bytes;
} clferry_host_surface;

/** A box in device memory. Set `buffer` and the fields after it, or `image` and those after it. */
typedef struct clferry_device_surface {
  size_t struct_size;
  const clferry_buffer* buffer;
  size_t offset_bytes;
  size_t row_pitch_bytes;
  size_t slice_pitch_bytes;
  const clferry_image* image;
  size_t x_pixels;
  size_t y_pixels;
  size_t z_pixels;
} clferry_device_surface;

CLFERRY_C_API clferry_status CLFERRY_CALL clferry_upload_rect(
    const clferry_engine* engine, const clferry_device_surface* destination,
    const clferry_const_host_surface* source, size_t row_bytes, size_t rows, size_t slices,
    size_t after_count, clferry_event* const* after, clferry_event** event);

CLFERRY_C_API clferry_status CLFERRY_CALL clferry_download_rect(
    const clferry_engine* engine, const clferry_host_surface* destination,
    const clferry_device_surface* source, size_t row_bytes, size_t rows, size_t slices,
    size_t after_count, clferry_event* const* after, clferry_event** event);

CLFERRY_C_API clferry_status CLFERRY_CALL clferry_copy_rect(
    const clferry_engine* engine, const clferry_device_surface* destination,
    const clferry_device_surface* source, size_t row_bytes, size_t rows, size_t slices,
    size_t after_count, clferry_event* const* after, clferry_event** event);

/** Within the host, on the copy threads, so that it can take its place among other work. */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_copy_host_rect(
    const clferry_engine* engine, const clferry_host_surface* destination,
    const clferry_const_host_surface* source, size_t row_bytes, size_t rows, size_t slices,
    size_t after_count, clferry_event* const* after, clferry_event** event);

/** @} */
/** @name Kernels */
/** @{ */

/** Compiles OpenCL C and gives the kernel called `name`. `compiler_options` may be null. */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_build(const clferry_engine* engine,
                                                        const char* source, const char* name,
                                                        const char* compiler_options,
                                                        clferry_kernel** kernel);

/** Compiles OpenCL C once, for a source that holds several kernels. */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_build_program(const clferry_engine* engine,
                                                                const char* source,
                                                                const char* compiler_options,
                                                                clferry_program** program);

/** Makes a new handle to the kernel called `name`, which may outlive `program`. */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_program_kernel(const clferry_program* program,
                                                                 const char* name,
                                                                 clferry_kernel** kernel);
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_program_release(clferry_program* program);

/** Your own kernel, retained. It must belong to the engine's context. */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_wrap_kernel(const clferry_engine* engine,
                                                              cl_kernel native,
                                                              clferry_kernel** kernel);
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_kernel_get_native(const clferry_kernel* kernel,
                                                                    cl_kernel* native);
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_kernel_release(clferry_kernel* kernel);

/** The work-items of a launch. */
typedef struct clferry_ndrange {
  size_t struct_size;
  size_t dimensions; /**< 1 to 3. */
  size_t global[3];
  /**
   * The size of a work-group, or zeros to leave it to the driver. `global` is rounded up to a
   * multiple of it, so the kernel must check its bounds.
   */
  size_t local[3];
} clferry_ndrange;

/** One argument of a kernel. The three functions below fill one in. */
typedef struct clferry_argument {
  size_t struct_size;
  const clferry_buffer* buffer;
  const void* value; /**< Without `buffer`, this and `bytes` are as `clSetKernelArg` takes them. */
  size_t bytes;
} clferry_argument;

/* NOLINTBEGIN(modernize-use-nullptr): C has none. */

/** The argument for a `global` or `constant` pointer. */
static inline clferry_argument clferry_buffer_argument(const clferry_buffer* buffer) {
  const clferry_argument argument = {sizeof(clferry_argument), buffer, NULL, 0};
  return argument;
}

/**
 * A value of the size that the kernel declares, which the launch copies. It may be a `cl_mem` or a
 * `cl_sampler`, which you must then keep until the work has ended.
 */
static inline clferry_argument clferry_value_argument(const void* value, size_t bytes) {
  const clferry_argument argument = {sizeof(clferry_argument), NULL, value, bytes};
  return argument;
}

/** The argument for a `local` pointer. */
static inline clferry_argument clferry_local_argument(size_t bytes) {
  const clferry_argument argument = {sizeof(clferry_argument), NULL, NULL, bytes};
  return argument;
}

/* NOLINTEND(modernize-use-nullptr) */

/** Runs a kernel as a step among the copies. Its arguments are captured during the call. */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_launch(
    const clferry_engine* engine, const clferry_kernel* kernel, const clferry_ndrange* range,
    size_t argument_count, const clferry_argument* arguments, size_t after_count,
    clferry_event* const* after, clferry_event** event);

/**
 * Enqueues commands, without blocking, on an in-order queue. It may store the last command's event
 * in `*last`, which the engine then owns; that saves a marker.
 */
typedef clferry_status(CLFERRY_CALL* clferry_enqueue_callback)(void* user_data,
                                                               cl_command_queue queue,
                                                               cl_event* last);

/** Makes your own commands a step among the engine's work. `commands` may run in this call. */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_enqueue(const clferry_engine* engine,
                                                          clferry_enqueue_callback commands,
                                                          void* user_data, size_t after_count,
                                                          clferry_event* const* after,
                                                          clferry_event** event);

/** @} */
/** @name Streams
 * A stream's callbacks run one at a time, in order, on a thread of the engine. */
/** @{ */

/**
 * Writes whole elements straight into a pinned slot, and says how many bytes it wrote. As with
 * `read`, fewer than fit is fine, and zero is the end.
 */
typedef clferry_status(CLFERRY_CALL* clferry_producer)(void* user_data, void* slot,
                                                       size_t slot_bytes, size_t* written_bytes);

/** Gets each chunk's results, in order, from a pinned slot that is reused when it returns. */
typedef clferry_status(CLFERRY_CALL* clferry_consumer)(void* user_data, const void* results,
                                                       size_t bytes);

/** An input of a stream. Set `element_bytes`, and the fields of one kind of source. */
typedef struct clferry_stream_input {
  size_t struct_size;
  size_t element_bytes;
  /** A range of host memory. */
  const void* data;
  size_t bytes;
  /** A callback, for an input of any length. */
  clferry_producer producer;
  void* user_data;
  /** Rows with a pitch, which may be negative. Each row is one element. */
  const void* first_row;
  ptrdiff_t row_pitch_bytes;
  size_t rows;
  /** A file from `offset_bytes` to its end. `clferry_stream` opens it and takes its length. */
  const char* path;
  uint64_t offset_bytes;
} clferry_stream_input;

/** An output of a stream. Set `element_bytes`, and the fields of one kind of destination. */
typedef struct clferry_stream_output {
  size_t struct_size;
  size_t element_bytes;
  /** A range of host memory. */
  void* data;
  size_t bytes;
  /** A callback. */
  clferry_consumer consumer;
  void* user_data;
  /** Rows with a pitch, which may be negative. Each row is one element. */
  void* first_row;
  ptrdiff_t row_pitch_bytes;
  size_t rows;
  /** A file with element 0 at `offset_bytes`. It is created if need be, and never truncated. */
  const char* path;
  uint64_t offset_bytes;
  /**
   * Nonzero, with any kind, for an output that gets only a part of each chunk, as from a filter.
   * The kernels write their elements at the start of the chunk's buffer, and how many they are to
   * its counter. Those fill the output from its start; the stream fails if it runs out of room.
   */
  int32_t counted;
  /** Null, or where a counted output's total goes. Read it once the stream has succeeded. */
  size_t* written_elements;
} clferry_stream_output;

/** Called after each chunk's results have arrived. An unknown total is `(size_t)-1`. */
typedef clferry_status(CLFERRY_CALL* clferry_progress_callback)(void* user_data,
                                                                size_t done_elements,
                                                                size_t total_elements);

/** The elements that a stream works on, out of longer data. */
typedef struct clferry_stream_part {
  size_t struct_size;
  size_t first;
  size_t count;
} clferry_stream_part;

/**
 * What a stream moves. All inputs and outputs have the same number of elements, unless they are
 * counted. The same range as an input and an output is worked on in place; no other overlap with an
 * output is allowed.
 */
typedef struct clferry_stream_spec {
  size_t struct_size;
  size_t input_count;
  const clferry_stream_input* inputs;
  size_t output_count;
  const clferry_stream_output* outputs;
  /** Elements that each input also holds on either side of a chunk, for stencils. */
  size_t halo;
  /** Each chunk but the last has a multiple of this many elements. Zero counts as 1. */
  size_t granularity;
  /** The most elements that a chunk may have, or zero for no bound. */
  size_t max_chunk_elements;
  /** May be null. It gets the `user_data` of the stream's `compute`. */
  clferry_progress_callback progress;
  /**
   * Null for all of the data. Halos reach beyond the part, and a chunk's `first` counts from the
   * start of the whole. If no input or output has a length, the part gives the stream one.
   */
  const clferry_stream_part* part;
} clferry_stream_spec;

/**
 * One part of a stream, valid until its callback returns. Element `halo_before + i` of an input and
 * element `i` of an output are element `first + i` of the stream. The kernels must write all
 * `count` elements of each output that is not counted, and may write an input only if it is an
 * output too.
 */
typedef struct clferry_chunk {
  size_t struct_size;
  const void* internal;   /**< The library's own. */
  cl_command_queue queue; /**< An in-order queue for this chunk's kernels. */
  size_t input_count;
  const cl_mem* inputs;
  size_t output_count;
  const cl_mem* outputs;
  size_t first;
  size_t count;
  size_t halo_before; /**< The halos are clipped at the ends of the stream. */
  size_t halo_after;
} clferry_chunk;

/** Enqueues the kernels of one chunk, without blocking. */
typedef clferry_status(CLFERRY_CALL* clferry_chunk_callback)(void* user_data,
                                                             const clferry_chunk* chunk);

/** Sends data of any size through kernels and back, overlapping upload, kernel and download. */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_stream(
    const clferry_engine* engine, const clferry_stream_spec* spec, clferry_chunk_callback compute,
    void* user_data, size_t after_count, clferry_event* const* after, clferry_event** event);

/**
 * Launches a kernel for the chunk, safely even if other streams launch the same kernel. A null
 * `range` means `chunk->count` work-items. A failure here fails the stream, whatever the callback
 * returns.
 */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_chunk_launch(const clferry_chunk* chunk,
                                                               const clferry_kernel* kernel,
                                                               const clferry_ndrange* range,
                                                               size_t argument_count,
                                                               const clferry_argument* arguments);

/**
 * The counter of a counted output: a buffer of one `uint`, zero at first, which the kernels set to
 * the number of elements that they have written. That is `chunk->count` at most.
 */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_chunk_get_counter(const clferry_chunk* chunk,
                                                                    size_t output, cl_mem* counter);

/** Has the stream fail if this command, which you enqueued on `chunk->queue` yourself, does. */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_chunk_watch(const clferry_chunk* chunk,
                                                              cl_event command);

/** @} */
/** @name Video frames
 * A frame in host memory is an array with one surface for each plane. */
/** @{ */

/** Plane 0 is always Y. The others have half its width and height, rounded up. */
typedef int32_t clferry_pixel_format;
enum {
  CLFERRY_PIXEL_FORMAT_NV12 = 0,   /**< 8 bits: Y, then U and V interleaved. */
  CLFERRY_PIXEL_FORMAT_P010 = 1,   /**< As NV12, with 10 bits at the top of each 16. */
  CLFERRY_PIXEL_FORMAT_YUV420P = 2 /**< 8 bits: Y, then U, then V. */
};

/** What a frame's planes are. */
typedef int32_t clferry_frame_storage;
enum {
  CLFERRY_FRAME_STORAGE_BUFFERS = 0, /**< Sub-buffers of one allocation. Always available. */
  CLFERRY_FRAME_STORAGE_IMAGES = 1   /**< `CL_R` and `CL_RG` images, as FFmpeg makes them. */
};

/** The format and size of a frame. Odd sizes are fine. */
typedef struct clferry_frame_shape {
  size_t struct_size;
  clferry_pixel_format format;
  size_t width_pixels;
  size_t height_pixels;
} clferry_frame_shape;

/** A plane of your own: a buffer, or a 2D image at least as large as the plane. */
typedef struct clferry_foreign_plane {
  size_t struct_size;
  cl_mem memory;
  /** For a buffer. Planes may share one, at multiples of the device's base address alignment. */
  size_t row_pitch_bytes;
  size_t offset_bytes;
} clferry_foreign_plane;

/** One plane of a frame on the device. */
typedef struct clferry_plane {
  size_t struct_size;
  cl_mem native; /**< A buffer that starts at the plane's first pixel, or an image. */
  int32_t is_image;
  size_t row_pitch_bytes; /**< Zero for an image. */
  size_t width_pixels;
  size_t height_pixels;
  size_t channels; /**< Samples in a pixel: 2 where U and V are interleaved. */
  size_t sample_bytes;
} clferry_plane;

CLFERRY_C_API clferry_status CLFERRY_CALL clferry_frame_allocate(const clferry_engine* engine,
                                                                 const clferry_frame_shape* shape,
                                                                 clferry_frame_storage storage,
                                                                 clferry_frame** frame);

/** A frame over your own planes, which are retained. */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_frame_wrap(const clferry_engine* engine,
                                                             const clferry_frame_shape* shape,
                                                             size_t plane_count,
                                                             const clferry_foreign_plane* planes,
                                                             clferry_frame** frame);

/** Whether the device has the image formats that `CLFERRY_FRAME_STORAGE_IMAGES` needs. */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_frame_supports_images(
    const clferry_engine* engine, clferry_pixel_format format, int32_t* supported);

CLFERRY_C_API clferry_status CLFERRY_CALL clferry_frame_release(clferry_frame* frame);
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_frame_get_shape(const clferry_frame* frame,
                                                                  clferry_frame_shape* shape);
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_frame_get_plane_count(const clferry_frame* frame,
                                                                        size_t* count);
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_frame_get_plane(const clferry_frame* frame,
                                                                  size_t index,
                                                                  clferry_plane* plane);

/** Copies all planes from a host frame of the same shape. */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_frame_upload(
    const clferry_frame* frame, size_t source_count, const clferry_const_host_surface* source,
    size_t after_count, clferry_event* const* after, clferry_event** event);

/** Copies all planes to a host frame of the same shape. */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_frame_download(
    const clferry_frame* frame, size_t destination_count, const clferry_host_surface* destination,
    size_t after_count, clferry_event* const* after, clferry_event** event);

/** What a frame pipeline moves. */
typedef struct clferry_frame_pipeline_spec {
  size_t struct_size;
  const clferry_frame_shape* input;
  const clferry_frame_shape* output; /**< Null for the input's shape. */
  clferry_frame_storage storage;
  size_t depth; /**< Frames under way at a time, 1 to 64. Zero lets the engine choose. */
} clferry_frame_pipeline_spec;

/**
 * One frame of a pipeline. The step and its frames are valid until the callback returns, and are
 * not yours to release. The kernels may overwrite `input`, and must write all of `output`.
 */
typedef struct clferry_frame_step {
  size_t struct_size;
  const void* internal;   /**< The library's own. */
  cl_command_queue queue; /**< An in-order queue for this frame's kernels. */
  const clferry_frame* input;
  const clferry_frame* output;
  size_t index; /**< How many frames were submitted before this one. */
} clferry_frame_step;

/** Enqueues the kernels of one frame, without blocking. Calls come one at a time, in order. */
typedef clferry_status(CLFERRY_CALL* clferry_frame_callback)(void* user_data,
                                                             const clferry_frame_step* step);

/**
 * A pipeline sends frames up, through kernels and down, and overlaps those for successive frames.
 * `user_data` must stay valid for as long as any frame is under way.
 */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_frame_pipeline_create(
    const clferry_engine* engine, const clferry_frame_pipeline_spec* spec,
    clferry_frame_callback compute, void* user_data, clferry_frame_pipeline** pipeline);

/**
 * Releasing a frame's event waits for it, so keep the last `2 * depth` events for full overlap.
 * Once a frame has failed or been cancelled, all later ones fail too.
 */
CLFERRY_C_API clferry_status CLFERRY_CALL
clferry_frame_pipeline_submit(clferry_frame_pipeline* pipeline, size_t destination_count,
                              const clferry_host_surface* destination, size_t source_count,
                              const clferry_const_host_surface* source, size_t after_count,
                              clferry_event* const* after, clferry_event** event);

CLFERRY_C_API clferry_status CLFERRY_CALL
clferry_frame_pipeline_get_depth(const clferry_frame_pipeline* pipeline, size_t* depth);

/** Frames that are under way go on. */
CLFERRY_C_API clferry_status CLFERRY_CALL
clferry_frame_pipeline_release(clferry_frame_pipeline* pipeline);

/** As `clferry_chunk_launch`, but `range` must be given. */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_frame_step_launch(
    const clferry_frame_step* step, const clferry_kernel* kernel, const clferry_ndrange* range,
    size_t argument_count, const clferry_argument* arguments);

/** As `clferry_chunk_watch`. */
CLFERRY_C_API clferry_status CLFERRY_CALL clferry_frame_step_watch(const clferry_frame_step* step,
                                                                   cl_event command);

/** @} */

#ifdef __cplusplus
}
#endif

#endif
