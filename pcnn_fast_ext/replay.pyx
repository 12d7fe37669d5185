# One neuron of an SPCNN, from the pulses around it. A screened run keeps those as bits: in its output if that is
# packed, and otherwise at the end of each row of the ring.

cdef enum:
    HISTORY_STEPS = 256  # the latest steps, which a row of the ring keeps
    REPLAYED_STEPS = HISTORY_STEPS - 2  # a neighbour can be a step ahead

cdef int64_t HOPELESS = 2**62  # work that is beyond any allowance

ctypedef struct Doubt:
    Py_ssize_t y, left
    uint32_t bits  # the close calls of a block

ctypedef struct Neuron:
    Interval u, theta
    bint may_fire, must_fire  # at its last step

# Three neighbours in a row: where their bits lie, and their linking input for each pattern, in halves, four bits each.
ctypedef struct Trio:
    const uint8_t* bits
    uint32_t halves


cdef inline uint8_t* history_of(const Run* run, uint8_t* row, Py_ssize_t y) noexcept nogil:
    """Where the bits of a row's first step lie."""
    if run.history.start == NULL:
        return row + field_at(&run.layout, run.layout.n_fields)
    return <uint8_t*>run.history.start + y * run.history.row_stride


cdef inline Py_ssize_t history_at(const Run* run, size_t step) noexcept nogil:
    return (step % HISTORY_STEPS if run.history.start == NULL else step) * run.history.step_stride


cdef inline Trio trio_at(
    const Run* run, uint8_t** rows, Py_ssize_t y, Py_ssize_t x, uint32_t sides, uint32_t middle
) noexcept nogil:
    cdef uint32_t left = sides * (x > 0), right = sides * (x < run.layout.width - 1)
    if run.net.reflect:
        middle += 2 * sides - left - right
    cdef uint32_t halves = left * 0x10101010 + middle * 0x11001100 + right * 0x11110000
    if not 0 <= y < run.height:
        y, halves = mirrored(y, run.height), halves * run.net.reflect
    return Trio(history_of(run, rows[y], y) + (x - 1 >> 3), halves)


cdef inline uint32_t pattern_at(Trio trio, Py_ssize_t offset, int shift) noexcept nogil:
    cdef uint16_t bits
    memcpy(&bits, trio.bits + offset, sizeof(bits))
    return bits >> shift & 7


cdef inline uint32_t halves_at(Trio trio, Py_ssize_t offset, int shift) noexcept nogil:
    return trio.halves >> 4 * pattern_at(trio, offset, shift) & 15


cdef Neuron replay(
    const Run* run, uint8_t** rows, Py_ssize_t y, Py_ssize_t x, Neuron neuron, Py_ssize_t first, Py_ssize_t last,
    Py_ssize_t* work,
) noexcept nogil:
    """Take bounds on a neuron through steps first..last. Rounding is monotonic, so they stay bounds."""
    cdef double s = value_at(&run.fields[STIMULUS], y, x)
    work[0] += 24 * (last - first + 8)  # in pixel steps
    if run.fields[STIMULUS].pixels == FLOAT32:
        return replay_in(run, rows, y, x, <float>s, neuron, first, last)
    return replay_in(run, rows, y, x, s, neuron, first, last)


cdef inline Neuron replay_in(
    const Run* run, uint8_t** rows, Py_ssize_t y, Py_ssize_t x, real s, Neuron neuron, Py_ssize_t first, Py_ssize_t last
) noexcept nogil:
    cdef Constants c = run.net.c
    cdef Trio above = trio_at(run, rows, y - 1, x, 1, 2), below = trio_at(run, rows, y + 1, x, 1, 2)
    cdef Trio here = trio_at(run, rows, y, x, 2, 0)
    cdef Py_ssize_t step, at
    cdef int halves, shift = x - 1 & 7
    cdef real link = 0, u_low = <real>neuron.u.low, u_high = <real>neuron.u.high
    cdef real theta_low = <real>neuron.theta.low, theta_high = <real>neuron.theta.high
    cdef bint fired
    for step in range(first, last + 1):
        if step:
            at = history_at(run, step - 1)
            halves = halves_at(above, at, shift) + halves_at(here, at, shift) + halves_at(below, at, shift)
            link, fired = <real>0.5 * <real>halves, pattern_at(here, at, shift) >> 1 & 1
            theta_low, theta_high = spcnn_theta(&c, theta_low, fired), spcnn_theta(&c, theta_high, fired)
        u_low, u_high = spcnn_u(&c, u_low, s, link), spcnn_u(&c, u_high, s, link)
    return Neuron(Interval(u_low, u_high), Interval(theta_low, theta_high), u_high > theta_low, u_low > theta_high)


cdef inline Neuron first_state(const Run* run, Py_ssize_t y, Py_ssize_t x) noexcept nogil:
    cdef double u = value_at(&run.fields[STIMULUS], y, x) if starts_charged(run) else 0
    cdef double theta = value_at(&run.fields[THETA], y, x)
    return Neuron(Interval(u, u), Interval(theta, theta), False, False)
