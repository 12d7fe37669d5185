"""Every kernel. The modules baseline, avx2 and avx512 are this source built with different flags.

The included files share one namespace, and each kernel has a twin in pcnn_fast.reference.
Loops with a named step use `for ... from ... by`, since Cython compiles `range` to C only with a literal step.
"""

from cpython.buffer cimport PyBUF_STRIDES, PyBuffer_Release, PyObject_GetBuffer
from cpython.exc cimport PyErr_Occurred
from cython.parallel cimport prange, threadid
from libc.float cimport DBL_MAX
from libc.math cimport INFINITY, NAN, ceil, floor, isfinite, log, pow, sqrt, trunc
from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t, uintptr_t
from libc.stdlib cimport qsort
from libc.string cimport memcmp, memcpy, memset

import numpy as np

include "vectors.pyx"
include "support.pyx"
include "linking.pyx"
include "neurons.pyx"
include "ring.pyx"
include "run.pyx"
include "tile.pyx"
include "outputs.pyx"
include "replay.pyx"
include "word_scale.pyx"
include "screen_words.pyx"
include "screen_floats.pyx"
include "screening.pyx"
include "traversal.pyx"
include "network.pyx"

include "packed.pyx"
include "noise.pyx"
include "edges.pyx"
include "picture.pyx"
include "fitness.pyx"
include "regions.pyx"
include "smoothing.pyx"
include "agents.pyx"
include "scoring.pyx"
include "similarity.pyx"

include "draws.pyx"
include "force.pyx"
include "swarm.pyx"

include "barrier.pyx"
include "diffusion.pyx"
include "hybrid.pyx"
