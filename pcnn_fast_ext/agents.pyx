# The masks that one agent's SPCNN makes, packed.

ctypedef struct Agent:
    double f_decay, beta, theta_decay, v_theta  # beta includes v_link


cdef Run agent_run(const Picture* picture, const Agent* agent, Py_ssize_t n_steps, const double* stimulus) noexcept nogil:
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
    run.fields[STIMULUS] = run.fields[THETA + 1] = Plane(<char*>stimulus, width * sizeof(double), sizeof(double), WORKING_TYPE)
    run.fields[THETA] = Plane(<char*>&agent.theta_decay, 0, 0, WORKING_TYPE)
    return run


cdef bint fires_by_level(const Picture* picture, const Agent* agent, Py_ssize_t n_steps, uint8_t* fires) noexcept nogil:
    """Whether the grey level alone decides each pulse from step 2 on. If so, `fires` has a row of levels for each step.

    For each level, U is followed with the least and the most linking that any pixel could get. Rounding is monotonic,
    so every pixel's U lies between the two, and if both are on one side of theta then so is it.
    """
    cdef double[LEVELS] low, high, theta
    cdef double s, least, most, full_gain = 1 + agent.beta * 6
    cdef double f_decay = agent.f_decay, theta_decay = agent.theta_decay, v_theta = agent.v_theta
    cdef int64_t undecided, fired = 0
    cdef Py_ssize_t step, level
    cdef bint y
    for level in range(LEVELS):
        low[level] = high[level] = level / 255.0
        theta[level] = theta_decay
    for step in range(n_steps):
        least, most = (min(full_gain, 1), max(full_gain, 1)) if fired else (1.0, 1.0)
        undecided = fired = 0
        for level in range(LEVELS):
            s = level / 255.0
            low[level], high[level] = f_decay * low[level] + s * least, f_decay * high[level] + s * most
            y = low[level] > theta[level]
            undecided += picture.histogram[level] * (y != (high[level] > theta[level]))
            fired += picture.histogram[level] * y
            fires[step * LEVELS + level] = y
            theta[level] = theta_decay * theta[level] + (v_theta if y else 0)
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
