/* The program of shorter_structs_test.sh. It crashes if the library reads or writes past a struct.
 */

#include <clferry/clferry.h>

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { kCount = 1000 };

static void require(int holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "%s (%s)\n", what, clferry_last_error());
  exit(1);
}

/* `count` structs with their sizes set, followed directly by a page that cannot be touched. */
static void* guarded(size_t struct_size, size_t count) {
  const size_t page = (size_t)sysconf(_SC_PAGESIZE);
  char* const pages =
      mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(pages != MAP_FAILED && mprotect(pages + page, page, PROT_NONE) == 0, "mapping");
  char* const first = pages + page - count * struct_size;
  for (size_t index = 0; index < count; ++index)
    *(size_t*)(first + index * struct_size) = struct_size;
  return first;
}

static clferry_status CLFERRY_CALL launch_add(void* kernel, const clferry_chunk* chunk) {
  const clferry_argument arguments[] = {clferry_value_argument(&chunk->inputs[0], sizeof(cl_mem)),
                                        clferry_value_argument(&chunk->inputs[1], sizeof(cl_mem)),
                                        clferry_value_argument(&chunk->outputs[0], sizeof(cl_mem))};
  return clferry_chunk_launch(chunk, kernel, NULL, 3, arguments);
}

int main(void) {
  static int in[2][kCount], out[kCount];
  clferry_options* const options = guarded(sizeof *options, 1);
  clferry_device_info* const info = guarded(sizeof *info, 1);
  clferry_statistics* const statistics = guarded(sizeof *statistics, 1);
  clferry_stream_input* const inputs = guarded(sizeof *inputs, 2);
  clferry_stream_output* const output = guarded(sizeof *output, 1);
  clferry_stream_spec* const spec = guarded(sizeof *spec, 1);
  clferry_engine* engine = NULL;
  clferry_kernel* add = NULL;

  options->path = CLFERRY_PATH_MODE_STAGED;
  require(!clferry_engine_open(NULL, options, &engine), "opening");
  require(!clferry_build(engine,
                         "kernel void add(global int* a, global int* b, global int* c) {\n"
                         "  size_t i = get_global_id(0); c[i] = a[i] + b[i]; }",
                         "add", NULL, &add),
          "building");
  for (int port = 0; port < 2; ++port) {
    for (int index = 0; index < kCount; ++index) in[port][index] = (port + 1) * index;
    inputs[port].element_bytes = sizeof(int);
    inputs[port].data = in[port];
    inputs[port].bytes = sizeof in[port];
  }
  output->element_bytes = sizeof(int);
  output->data = out;
  output->bytes = sizeof out;
  spec->input_count = 2;
  spec->inputs = inputs;
  spec->output_count = 1;
  spec->outputs = output;
  require(!clferry_stream(engine, spec, launch_add, add, 0, NULL, NULL), "streaming");
  for (int index = 0; index < kCount; ++index) require(out[index] == 3 * index, "a wrong sum");

  require(!clferry_engine_get_statistics(engine, statistics), "getting the statistics");
  require(statistics->bytes_staged + statistics->bytes_driver == sizeof in + sizeof out,
          "wrong statistics");
  require(!clferry_engine_get_info(engine, info), "getting the device's name");
  printf("Added %d values on %s\n", kCount, info->name);
  return clferry_kernel_release(add) || clferry_engine_release(engine);
}
