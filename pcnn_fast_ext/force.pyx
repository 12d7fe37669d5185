# The pairwise gravitational force. Agents are held in groups of GROUP, as (dimension, agent). Vectors run across the
# attracted agents and never across a sum, so every variant adds in the same order.

cdef enum:
    GROUP = 32
    PAIR = 2        # vectors of attracted agents in registers at once
    ATTRACTORS = 4  # whose distances are in registers at once
    DIMENSIONS = 3  # whose accelerations are in registers at once

cdef double SOFTENING = 2.0**-52
cdef double LARGEST_POSITION = 1e150  # squares stay finite

ctypedef struct Field:
    Py_ssize_t n_agents, n_attractors, n_dimensions
    const double* agents      # in groups
    const double* attractors  # in groups; the same pointer if they are all the agents, in order
    const double* masses      # of the attractors
    double* accelerations     # in groups
    const double* weights     # (agent, attractor), or NULL
    bint draws_weights
    uint64_t seed


cdef inline Py_ssize_t grouped_size(Py_ssize_t count, Py_ssize_t n_dimensions) noexcept nogil:
    return round_up(count, GROUP) * n_dimensions


cdef inline Py_ssize_t grouped_index(Py_ssize_t agent, Py_ssize_t n_dimensions) noexcept nogil:
    """Where an agent's first coordinate lies. The others follow, GROUP apart."""
    return agent // GROUP * GROUP * n_dimensions + agent % GROUP


cdef bint group_agents(
    const double* positions, const int64_t* chosen, Py_ssize_t count, Py_ssize_t n_dimensions, double* groups
) noexcept nogil:
    """Copy the chosen rows, or the first rows if that is NULL. Return whether they are in range."""
    cdef Py_ssize_t k, d
    cdef const double* source
    cdef double* target
    cdef int in_range = True
    if count % GROUP:
        memset(groups + count // GROUP * GROUP * n_dimensions, 0, GROUP * n_dimensions * sizeof(double))
    for k in range(count):
        source = positions + (k if chosen == NULL else chosen[k]) * n_dimensions
        target = groups + grouped_index(k, n_dimensions)
        for d in range(n_dimensions):
            target[d * GROUP] = source[d]
            in_range &= abs(source[d]) <= LARGEST_POSITION
    return in_range


cdef void measure_distances(const Field* field, Py_ssize_t i, Py_ssize_t j, double* distances) noexcept nogil:
    """Softened distances, as (attractor, agent), between the groups that start at agent i and attractor j."""
    cdef const double* agents = field.agents + i * field.n_dimensions
    cdef const double* attractors = field.attractors + j * field.n_dimensions
    cdef f64v[ATTRACTORS][PAIR] squares
    cdef f64v delta, attractor
    cdef f64v[PAIR] x
    cdef Py_ssize_t first, k, d, a, p
    for first from 0 <= first < min(GROUP, field.n_agents - i) by PAIR * F64_LANES:
        for k from 0 <= k < min(GROUP, field.n_attractors - j) by ATTRACTORS:
            for a in range(ATTRACTORS):
                for p in range(PAIR):
                    squares[a][p] = splat_f64(0)
            for d in range(field.n_dimensions):
                for p in range(PAIR):
                    x[p] = load_f64(agents + d * GROUP + first + p * F64_LANES)
                for a in range(ATTRACTORS):
                    attractor = splat_f64(attractors[d * GROUP + k + a])
                    for p in range(PAIR):
                        delta = subtract_on_multiplier(attractor, x[p]) if p else attractor - x[p]
                        squares[a][p] += delta * delta
            for a in range(ATTRACTORS):
                for p in range(PAIR):
                    store_f64(distances + (k + a) * GROUP + first + p * F64_LANES, sqrt_f64(squares[a][p]) + SOFTENING)


cdef void attract(const Field* field, Py_ssize_t i, Py_ssize_t j, const double* distances) noexcept nogil:
    """Add the pull of the group at attractor j to the accelerations of the group at agent i."""
    cdef double[GROUP * GROUP] pulls
    cdef Py_ssize_t n_agents = min(GROUP, field.n_agents - i), n_attractors = min(GROUP, field.n_attractors - j)
    cdef Py_ssize_t k, a, d, first, n_dimensions = field.n_dimensions, padded = round_up(n_agents, PAIR * F64_LANES)
    for k in range(n_attractors):
        if field.draws_weights:
            draw(field.seed, (j + k) * field.n_agents + i, padded, &pulls[k * GROUP])
        else:
            for a in range(padded):
                pulls[k * GROUP + a] = 1
    if field.weights != NULL:
        transpose(field.weights + i * field.n_attractors + j, field.n_attractors, n_agents, n_attractors, pulls)

    for first from 0 <= first < n_agents by PAIR * F64_LANES:
        for k in range(n_attractors):
            for a from first <= a < first + PAIR * F64_LANES by F64_LANES:
                store_f64(
                    &pulls[k * GROUP + a],
                    load_f64(&pulls[k * GROUP + a]) * field.masses[j + k] / load_f64(&distances[k * GROUP + a]),
                )
        for d from 0 <= d < n_dimensions - DIMENSIONS + 1 by DIMENSIONS:
            accelerate(field, i * n_dimensions + d * GROUP + first, j, d, &pulls[first], n_attractors, DIMENSIONS)
        for d in range(n_dimensions - n_dimensions % DIMENSIONS, n_dimensions):
            accelerate(field, i * n_dimensions + d * GROUP + first, j, d, &pulls[first], n_attractors, 1)


cdef inline void accelerate(
    const Field* field, Py_ssize_t at, Py_ssize_t j, Py_ssize_t first_dimension, const double* pulls,
    Py_ssize_t n_attractors, int n_dimensions,
) noexcept nogil:
    cdef const double* attractors = field.attractors + j * field.n_dimensions + first_dimension * GROUP
    cdef f64v[DIMENSIONS][PAIR] x, total
    cdef f64v attractor, delta
    cdef double* accelerations = field.accelerations + at
    cdef Py_ssize_t k, d, p
    for d in range(n_dimensions):
        for p in range(PAIR):
            x[d][p] = load_f64(field.agents + at + d * GROUP + p * F64_LANES)
            total[d][p] = load_f64(accelerations + d * GROUP + p * F64_LANES) if j else splat_f64(0)
    for k in range(n_attractors):
        for d in range(n_dimensions):
            attractor = splat_f64(attractors[d * GROUP + k])
            for p in range(PAIR):
                delta = subtract_on_multiplier(attractor, x[d][p]) if p else attractor - x[d][p]
                total[d][p] += delta * load_f64(pulls + k * GROUP + p * F64_LANES)
    for d in range(n_dimensions):
        for p in range(PAIR):
            store_f64(accelerations + d * GROUP + p * F64_LANES, total[d][p])


cdef void transpose(
    const double* source, Py_ssize_t stride, Py_ssize_t n_rows, Py_ssize_t n_columns, double* target
) noexcept nogil:
    """Into rows of GROUP."""
    cdef Py_ssize_t row, column, whole = n_rows - n_rows % F64_LANES
    for row from 0 <= row < whole by F64_LANES:
        for column in range(n_columns):
            store_f64(target + column * GROUP + row, gather_f64(source + row * stride + column, stride))
    for row in range(whole, n_rows):
        for column in range(n_columns):
            target[column * GROUP + row] = source[row * stride + column]


cdef void attract_group(const Field* field, Py_ssize_t i, Watch* watch, int thread) noexcept nogil:
    cdef double[GROUP * GROUP] distances
    cdef Py_ssize_t j
    for j from 0 <= j < field.n_attractors by GROUP:
        if should_stop(watch, thread, GROUP * GROUP * (field.n_dimensions + 8)):
            return
        measure_distances(field, i, j, distances)
        attract(field, i, j, distances)


cdef void attract_mutually(const Field* field, Watch* watch) noexcept nogil:
    """Measure each distance once. In this order every agent still meets its attractors from first to last."""
    cdef double[GROUP * GROUP] distances, mirrored
    cdef Py_ssize_t i, j
    memset(mirrored, 0, sizeof(mirrored))
    for j from 0 <= j < field.n_agents by GROUP:
        for i from 0 <= i <= j by GROUP:
            if should_stop(watch, 0, 2 * GROUP * GROUP * (field.n_dimensions + 8)):
                return
            measure_distances(field, i, j, distances)
            attract(field, i, j, distances)
            if i < j:
                transpose(distances, GROUP, min(GROUP, field.n_agents - j), GROUP, mirrored)
                attract(field, j, i, mirrored)


cdef void apply_field(const Field* field, Watch* watch, int n_threads) noexcept nogil:
    cdef Py_ssize_t group, n_groups = ceil_divide(field.n_agents, GROUP)
    if n_threads > 1:
        for group in prange(n_groups, num_threads=n_threads, schedule="static"):
            attract_group(field, group * GROUP, watch, threadid())
    elif field.attractors == field.agents:
        attract_mutually(field, watch)
    else:
        for group in range(n_groups):  # even an empty parallel region costs a microsecond
            attract_group(field, group * GROUP, watch, 0)


cdef inline Py_ssize_t field_bytes(
    Py_ssize_t n_agents, Py_ssize_t n_attractors, Py_ssize_t n_dimensions
) noexcept nogil:
    return (2 * grouped_size(n_agents, n_dimensions) + grouped_size(n_attractors, n_dimensions + 1)) * sizeof(double)


cdef bint fill_field(
    Field* field, const double* positions, const double* masses, const int64_t* chosen, double* memory
) noexcept nogil:
    """Complete a field whose sizes are set. Return whether the positions are in range."""
    cdef Py_ssize_t k, size = grouped_size(field.n_agents, field.n_dimensions)
    cdef double* attractors = memory + 2 * size
    cdef double* attractor_masses = attractors + grouped_size(field.n_attractors, field.n_dimensions)
    field.agents, field.accelerations, field.attractors, field.masses = memory, memory + size, memory, masses
    if chosen != NULL:
        group_agents(positions, chosen, field.n_attractors, field.n_dimensions, attractors)
        for k in range(field.n_attractors):
            attractor_masses[k] = masses[chosen[k]]
        field.attractors, field.masses = attractors, attractor_masses
    return group_agents(positions, NULL, field.n_agents, field.n_dimensions, memory)


def gravity(positions, masses, attractors, weights, int n_threads):
    cdef Field field
    field.n_agents, field.n_dimensions = positions.shape
    field.n_attractors = field.n_agents if attractors is None else len(attractors)
    field.weights = NULL if weights is None else <double*>address_of(weights)
    field.draws_weights = False
    accelerations = np.empty((field.n_agents, field.n_dimensions))

    cdef Scratch scratch = Scratch(field_bytes(field.n_agents, field.n_attractors, field.n_dimensions))
    cdef const double* x = <double*>address_of(positions)
    cdef const double* m = <double*>address_of(masses)
    cdef const int64_t* chosen = NULL if attractors is None else <int64_t*>address_of(attractors)
    cdef double* result = <double*>address_of(accelerations)
    cdef const double* grouped
    cdef Watch watch = Watch(RUNNING, 0)
    cdef Py_ssize_t i, d
    cdef int finite
    with nogil:
        finite = fill_field(&field, x, m, chosen, <double*>scratch.start)
        if finite:
            apply_field(&field, &watch, n_threads)
            for i in range(field.n_agents):
                grouped = field.accelerations + grouped_index(i, field.n_dimensions)
                finite &= isfinite(m[i]) != 0
                for d in range(field.n_dimensions):
                    result[i * field.n_dimensions + d] = grouped[d * GROUP]
                    finite &= abs(grouped[d * GROUP]) < INFINITY
    finish(&watch)
    return accelerations if finite else None
