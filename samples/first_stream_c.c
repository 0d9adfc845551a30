/* What first_stream.cpp does, in C: a copy to the device and back, then a stream through a kernel.
 */

#include <clferry/clferry.h>

#include <stdio.h>
#include <stdlib.h>

enum { kCount = 1 << 26 };

static void check(clferry_status status) {
  if (status == CLFERRY_SUCCESS) return;
  fprintf(stderr, "first_stream: %s\n", clferry_last_error());
  exit(1);
}

static void expect_multiple(const float* out, const float* in, float factor) {
  for (size_t index = 0; index < kCount; ++index) {
    if (out[index] != factor * in[index]) {
      fprintf(stderr, "first_stream: value %zu is wrong\n", index);
      exit(1);
    }
  }
}

/* Copies take ordinary memory. A call that is given no place for its event waits. */
static void copy_there_and_back(const clferry_engine* engine, float* out, const float* in) {
  const size_t bytes = kCount * sizeof(float);
  clferry_buffer* buffer = NULL;
  clferry_event* sent = NULL;
  check(clferry_allocate(engine, bytes, CLFERRY_PLACEMENT_DEVICE, &buffer));
  check(clferry_upload(engine, buffer, 0, in, bytes, 0, NULL, &sent));
  check(clferry_download(engine, out, buffer, 0, bytes, 1, &sent, NULL));
  check(clferry_event_release(sent));
  check(clferry_buffer_release(buffer));
}

static clferry_status CLFERRY_CALL launch_chunk(void* kernel, const clferry_chunk* chunk) {
  const clferry_argument arguments[] = {clferry_value_argument(&chunk->inputs[0], sizeof(cl_mem)),
                                        clferry_value_argument(&chunk->outputs[0], sizeof(cl_mem))};
  return clferry_chunk_launch(chunk, kernel, NULL, 2, arguments);
}

/* Upload, kernel and download overlap, chunk by chunk, whatever the size of the data. */
static void stream_through_kernel(const clferry_engine* engine, float* out, const float* in) {
  const size_t bytes = kCount * sizeof(float);
  const clferry_stream_input input = {
      .struct_size = sizeof input, .element_bytes = sizeof(float), .data = in, .bytes = bytes};
  const clferry_stream_output output = {
      .struct_size = sizeof output, .element_bytes = sizeof(float), .data = out, .bytes = bytes};
  const clferry_stream_spec spec = {.struct_size = sizeof spec,
                                    .input_count = 1,
                                    .inputs = &input,
                                    .output_count = 1,
                                    .outputs = &output};
  clferry_kernel* twice = NULL;
  check(clferry_build(engine,
                      "kernel void twice(global const float* in, global float* out) {\n"
                      "  out[get_global_id(0)] = 2 * in[get_global_id(0)];\n"
                      "}",
                      "twice", NULL, &twice));
  check(clferry_stream(engine, &spec, launch_chunk, twice, 0, NULL, NULL));
  check(clferry_kernel_release(twice));
}

int main(int argc, char** argv) {
  static float in[kCount], out[kCount];
  clferry_engine* engine = NULL;
  clferry_device_info info = {.struct_size = sizeof info};
  if (argc > 1) {
    fprintf(stderr, "%s takes no arguments; CLFERRY_DEVICE chooses the device\n", argv[0]);
    return 2;
  }
  check(clferry_engine_open(NULL, NULL, &engine)); /* The best device, or CLFERRY_DEVICE. */
  for (size_t index = 0; index < kCount; ++index) in[index] = (float)(index + 1);

  copy_there_and_back(engine, out, in);
  expect_multiple(out, in, 1);
  stream_through_kernel(engine, out, in);
  expect_multiple(out, in, 2);

  check(clferry_engine_get_info(engine, &info));
  printf("Doubled %d values on %s\n", kCount, info.name);
  check(clferry_engine_release(engine));
  return 0;
}
