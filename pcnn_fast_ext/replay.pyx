# One neuron of a float64 SPCNN, from the pulses around it. A screened run keeps those as bits: in its
# output if that is packed, and otherwise at the end of each row of the ring.

cdef enum:
    MAX_SCREENED_STEPS = 255  # close calls grow with the steps, and so does the cost of each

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
    cdef Constants c = run.net.c
    cdef Trio above = trio_at(run, rows, y - 1, x, 1, 2), below = trio_at(run, rows, y + 1, x, 1, 2)
    cdef Trio here = trio_at(run, rows, y, x, 2, 0)
    cdef Py_ssize_t step, at
    cdef int shift = x - 1 & 7
    cdef double link = 0, s = value_at(&run.fields[STIMULUS], y, x)
    cdef bint fired
    for step in range(first, last + 1):
        if step:
            at = (step - 1) * run.history.step_stride
            link = 0.5 * <int>(halves_at(above, at, shift) + halves_at(here, at, shift) + halves_at(below, at, shift))
            fired = pattern_at(here, at, shift) >> 1 & 1
            neuron.theta = Interval(spcnn_theta(&c, neuron.theta.low, fired), spcnn_theta(&c, neuron.theta.high, fired))
        neuron.u = Interval(spcnn_u(&c, neuron.u.low, s, link), spcnn_u(&c, neuron.u.high, s, link))
    neuron.may_fire, neuron.must_fire = neuron.u.high > neuron.theta.low, neuron.u.low > neuron.theta.high
    work[0] += 16 * (last - first + 5)  # in pixel steps
    return neuron


cdef inline Neuron first_state(const Run* run, Py_ssize_t y, Py_ssize_t x) noexcept nogil:
    cdef double u = value_at(&run.fields[STIMULUS], y, x) if starts_charged(run) else 0
    cdef double theta = value_at(&run.fields[THETA], y, x)
    return Neuron(Interval(u, u), Interval(theta, theta), False, False)


cdef inline bint starts_charged(const Run* run) noexcept nogil:
    """Whether U starts at S, rather than at 0."""
    return run.fields[THETA + 1].pixels == SAME_AS_STIMULUS
