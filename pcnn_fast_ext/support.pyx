# Scratch memory, bits, and stopping a kernel that runs without the GIL.

cdef extern from "Python.h":
    int run_signal_handlers "PyErr_CheckSignals"()

cdef enum:
    CACHE_LINE = 64
    WORK_BETWEEN_POLLS = 1 << 26  # a few hundredths of a second, in pixel steps or the like

cdef enum Status:
    RUNNING
    INTERRUPTED
    NOT_FINITE

cdef extern from *:
    ctypedef int shared_status "volatile int"

ctypedef struct Watch:
    shared_status status
    Py_ssize_t work  # since the last poll; only the calling thread counts


cdef inline Py_ssize_t ceil_divide(Py_ssize_t n, Py_ssize_t divisor) noexcept nogil:
    return (n + divisor - 1) // divisor


cdef inline Py_ssize_t round_up(Py_ssize_t n, Py_ssize_t multiple) noexcept nogil:
    return ceil_divide(n, multiple) * multiple


cdef class Scratch:
    """Uninitialised, cache-aligned memory in equal parts, one for each thread. numpy allocates and accounts for it."""

    cdef object owner
    cdef char* start
    cdef Py_ssize_t part_bytes

    def __init__(self, Py_ssize_t part_bytes, Py_ssize_t n_parts=1):
        self.part_bytes = round_up(part_bytes, CACHE_LINE)
        self.owner = np.empty(self.part_bytes * n_parts + CACHE_LINE, np.uint8)
        self.start = <char*>round_up(<uintptr_t>address_of(self.owner), CACHE_LINE)

    cdef char* part(self, Py_ssize_t index) noexcept nogil:
        return self.start + index * self.part_bytes


cdef char* address_of(array) except NULL:
    """Where an array's first element lies. The caller keeps the array alive."""
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_STRIDES)
    PyBuffer_Release(&view)
    return <char*>view.buf


cdef inline bint should_stop(Watch* watch, int thread, Py_ssize_t work) noexcept nogil:
    """Account for work done. Thread 0 is the caller's own, so it alone can run Python's signal handlers."""
    if thread == 0 and watch.status == RUNNING:
        watch.work += work
        if watch.work > WORK_BETWEEN_POLLS:
            poll_signals(watch)
    return watch.status != RUNNING


cdef void poll_signals(Watch* watch) noexcept nogil:
    watch.work = 0
    with gil:
        if run_signal_handlers():
            watch.status = INTERRUPTED


cdef int finish(Watch* watch) except -1:
    """Raise what a signal handler raised, or return whether the input was finite."""
    if PyErr_Occurred():
        return -1
    return watch.status != NOT_FINITE


cdef inline int get_bit(const uint8_t* bits, Py_ssize_t x) noexcept nogil:
    return bits[x >> 3] >> (x & 7) & 1


cdef inline void set_bit(uint8_t* bits, Py_ssize_t x, int value) noexcept nogil:
    bits[x >> 3] = (bits[x >> 3] & ~(1 << (x & 7))) | (value << (x & 7))
