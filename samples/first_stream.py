"""What first_stream.cpp does, in Python: a copy there and back, then a stream through a kernel."""

import sys

import numpy as np

import clferry

SOURCE = """
kernel void twice(global const float* in, global float* out) {
  out[get_global_id(0)] = 2 * in[get_global_id(0)];
}"""


def main() -> None:
    engine = clferry.Engine.open()  # The best device, or CLFERRY_DEVICE.
    values = np.arange(1, 2**26 + 1, dtype=np.float32)
    results = np.zeros_like(values)

    # Copies take NumPy arrays, and anything else with the buffer protocol.
    buffer = engine.allocate(values.nbytes)
    sent = engine.upload(buffer, values)
    engine.download(results, buffer, after=[sent]).wait()
    if not np.array_equal(results, values):
        sys.exit("first_stream: the copy is wrong")

    # Upload, kernel and download overlap, chunk by chunk, whatever the size of the data.
    twice = engine.build(SOURCE, "twice")
    engine.stream(lambda chunk: chunk.launch(twice, chunk.inputs[0], chunk.outputs[0]),
                  inputs=[values], outputs=[results]).wait()
    if not np.array_equal(results, 2 * values):
        sys.exit("first_stream: the stream's results are wrong")

    print(f"Doubled {values.size} values on {engine.info.name}")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print("first_stream takes no arguments; CLFERRY_DEVICE chooses the device", file=sys.stderr)
        sys.exit(2)
    try:
        main()
    except clferry.Error as error:
        sys.exit(f"first_stream: {error}")
