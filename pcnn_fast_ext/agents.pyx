# The masks that one agent's SPCNN makes, packed.

ctypedef struct Agent:
    double f_decay, beta, theta_decay, v_theta  # beta includes v_link


cdef Run agent_run(const Picture* picture, const Agent* agent, Py_ssize_t n_steps) noexcept nogil:
    """The run from the state after step 1, at which nothing fires: U = S, and theta has decayed once from 1."""
    cdef Py_ssize_t width = picture.packing.width
    cdef Run run
    memset(&run, 0, sizeof(run))
    run.net.model, run.net.standard, run.net.radius_y, run.net.radius_x = SPCNN, True, 1, 1
    run.net.c.f_decay, run.net.c.theta_decay, run.net.c.v_theta = agent.f_decay, agent.theta_decay, agent.v_theta
    # A beta this small changes no bit of 1 + beta L.
    run.net.c.beta = agent.beta if abs(agent.beta) > SMALLEST_FACTOR else 0
    run.layout = lay_out(width, sizeof(double), 3)
    run.height, run.n_steps = picture.packing.height, n_steps
    run.fields[STIMULUS] = Plane(<char*>picture.levels, width, 1, UINT8)
    run.fields[THETA] = Plane(<char*>&agent.theta_decay, 0, 0, FLOAT64)
    run.fields[THETA + 1].pixels = SAME_AS_STIMULUS
    return run


cdef bint fires_by_level(const Picture* picture, const Run* run, uint8_t* fires) noexcept nogil:
    """Whether the grey level alone decides each pulse. If so, `fires` has a row of levels for each step.

    For each level, U is followed with the least and the most linking that any pixel could get. Rounding is monotonic,
    so every pixel's U lies between the two, and if both are on one side of theta then so is it.
    """
    cdef double[LEVELS] s, low, high, theta
    cdef Constants c = run.net.c
    cdef double weakest, strongest
    cdef int64_t undecided, fired = 0
    cdef Py_ssize_t step, level
    cdef bint y
    for level in range(LEVELS):
        s[level] = low[level] = high[level] = level / 255.0
        theta[level] = c.theta_decay
    for step in range(run.n_steps):
        weakest, strongest = 6 * (fired > 0 and c.beta < 0), 6 * (fired > 0 and c.beta > 0)
        undecided = fired = 0
        for level in range(LEVELS):
            low[level] = spcnn_u(&c, low[level], s[level], weakest)
            high[level] = spcnn_u(&c, high[level], s[level], strongest)
            y = low[level] > theta[level]
            undecided += picture.histogram[level] * (y != (high[level] > theta[level]))
            fired += picture.histogram[level] * y
            fires[step * LEVELS + level] = y
            theta[level] = spcnn_theta(&c, theta[level], y)
        if undecided:
            return False
    return True


cdef void mask_of_levels(const Picture* picture, const uint8_t* fires, uint8_t* mask) noexcept nogil:
    cdef uint8_t below = False
    cdef int level
    memset(mask, 0, picture.packing.size)
    for level in range(LEVELS):
        if picture.histogram[level] and fires[level] != below:
            flip_from_level(picture, level, mask)
            below = fires[level]
