# The rows that a thread is working on. Rows enter at the bottom and leave at the top, so the state of the
# whole picture never has to exist.
#
# A row is: pulses of even steps | pulses of odd steps | tally | each field of the neurons.
# Its last block is filled up with a stimulus of NaN, which never fires.

cdef enum:
    MARGIN = BLOCK  # of pulses, on each side; no weights reach further

cdef enum Pixels:
    FLOAT64
    FLOAT32
    UINT8
    UINT16
    SAME_AS_STIMULUS

ctypedef struct Plane:
    char* start
    Py_ssize_t row_stride, column_stride  # in bytes, and 0 where a value is repeated
    Pixels pixels

ctypedef struct Layout:
    Py_ssize_t width, padded_width, item_bytes, n_fields
    Py_ssize_t pulses_bytes  # of one step's pulses, and of the tally
    Py_ssize_t field_bytes, row_bytes


cdef Plane read_plane(array) except *:
    """A 2-D array, or a 0-D one that stands for the same value everywhere."""
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_STRIDES)
    cdef Py_ssize_t size = view.itemsize
    cdef Plane plane = Plane(
        <char*>view.buf,
        view.strides[0] if view.ndim else 0,
        view.strides[1] if view.ndim else 0,
        UINT8 if size == 1 else UINT16 if size == 2 else FLOAT32 if size == 4 else FLOAT64,
    )
    PyBuffer_Release(&view)
    return plane


cdef Layout lay_out(Py_ssize_t width, Py_ssize_t item_bytes, Py_ssize_t n_fields) noexcept nogil:
    cdef Py_ssize_t padded_width = round_up(width, BLOCK)
    cdef Py_ssize_t pulses_bytes = round_up(MARGIN + padded_width + MARGIN, CACHE_LINE)
    cdef Py_ssize_t field_bytes = padded_width * item_bytes
    if field_bytes % 2048 == 0:
        field_bytes += 6 * CACHE_LINE  # or the CPU mistakes a load from one field for a store to another
    return Layout(
        width, padded_width, item_bytes, n_fields, pulses_bytes, field_bytes, 3 * pulses_bytes + n_fields * field_bytes
    )


cdef inline Py_ssize_t pulses_at(const Layout* layout, Py_ssize_t step) noexcept nogil:
    """Where column 0 of a step's pulses lies in a row."""
    return (step & 1) * layout.pulses_bytes + MARGIN


cdef inline Py_ssize_t tally_at(const Layout* layout) noexcept nogil:
    return 2 * layout.pulses_bytes + MARGIN


cdef inline Py_ssize_t field_at(const Layout* layout, Py_ssize_t field) noexcept nogil:
    return 3 * layout.pulses_bytes + field * layout.field_bytes


cdef inline Py_ssize_t mirrored(Py_ssize_t index, Py_ssize_t size) noexcept nogil:
    """The index that scipy.ndimage's "reflect" mode reads in place of one outside 0..size-1."""
    while not 0 <= index < size:
        index = -1 - index if index < 0 else 2 * size - 1 - index
    return index


cdef inline void mirror_columns(uint8_t* pulses, Py_ssize_t first, Py_ssize_t count, Py_ssize_t width) noexcept nogil:
    cdef Py_ssize_t x
    for x in range(first, first + count):
        pulses[x] = pulses[mirrored(x, width)]


cdef bint load_fields(const Layout* layout, const Plane* planes, Py_ssize_t y, real* fields) noexcept nogil:
    """Fill a row's fields from row y of each plane. Return whether the stimulus is finite."""
    cdef Py_ssize_t field, x, width = layout.width, stride = layout.field_bytes // sizeof(real)
    cdef int finite = True
    for field in range(layout.n_fields):
        if planes[field].pixels == SAME_AS_STIMULUS:
            memcpy(fields + field * stride, fields, width * sizeof(real))
        else:
            read_row(&planes[field], y, width, fields + field * stride)
        for x in range(width, layout.padded_width):
            fields[field * stride + x] = <real>NAN
    if planes[STIMULUS].pixels in (FLOAT64, FLOAT32):
        for x in range(width):
            finite &= fields[x] - fields[x] == 0
    return finite


cdef double value_at(const Plane* plane, Py_ssize_t y, Py_ssize_t x) noexcept nogil:
    cdef Plane from_x = Plane(plane.start + x * plane.column_stride, plane.row_stride, 0, plane.pixels)
    cdef double value
    if plane.pixels == FLOAT32:
        return (<const float*>(from_x.start + y * plane.row_stride))[0]
    read_row(&from_x, y, 1, &value)
    return value


cdef inline void read_row(const Plane* plane, Py_ssize_t y, Py_ssize_t width, real* target) noexcept nogil:
    cdef const char* source = plane.start + y * plane.row_stride
    cdef Py_ssize_t x, stride = plane.column_stride
    cdef real value
    if plane.pixels == UINT8:
        for x in range(width):
            target[x] = <real>(<const uint8_t*>source)[x * stride] / <real>255
    elif plane.pixels == UINT16:
        for x in range(width):
            target[x] = <real>(<const uint16_t*>source)[x * (stride // 2)] / <real>65535
    elif stride == sizeof(real):
        memcpy(target, source, width * sizeof(real))
    elif stride == 0:
        value = (<const real*>source)[0]
        for x in range(width):
            target[x] = value
    else:
        for x in range(width):
            target[x] = (<const real*>(source + x * stride))[0]
