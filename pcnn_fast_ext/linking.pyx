# The linking input, from the previous step's pulses.
# `rows[dy] + x` is the pulse dy rows below column x. A pulse is 0xFF, so subtracting it counts it.

cdef enum:
    MAX_BYTE_COUNT = 255
    CHUNK_VECTORS = 4  # of counts, kept in registers while the neighbours go by

ctypedef struct Linking:
    Py_ssize_t n_groups
    const double* weights   # the distinct ones, ascending
    const int64_t* sizes    # neighbours with each weight
    const int64_t* offsets  # their (dy, dx), group after group


cdef Linking read_linking(linking) except *:
    return Linking(
        len(linking.weights),
        <double*>address_of(linking.weights),
        <int64_t*>address_of(linking.sizes),
        <int64_t*>address_of(linking.offsets),
    )


cdef inline void count_standard(
    uint8_t** rows, Py_ssize_t n_rows, Py_ssize_t x, Py_ssize_t width, uint8_t bias, uint8_t* halves
) noexcept nogil:
    """A tile's linking input under the standard weights, in halves and plus a bias, row after row."""
    cdef Py_ssize_t y, column
    cdef u8v above, here, below, sides, next_sides
    for column from 0 <= column < width by BYTE_LANES:
        above = weigh_three((rows - 1)[0] + x + column, &sides)
        here = weigh_three(rows[0] + x + column, &sides)
        for y in range(n_rows):
            below = weigh_three(rows[y + 1] + x + column, &next_sides)
            store_u8(halves + y * width + column, splat_u8(bias) - above - (sides + sides) - below)
            above, here, sides = here, below, next_sides


cdef inline u8v weigh_three(const uint8_t* pulses, u8v* sides) noexcept nogil:
    """Each pulse twice, plus the two at its sides."""
    sides[0] = load_u8(pulses - 1) + load_u8(pulses + 1)
    return sides[0] + (load_u8(pulses) + load_u8(pulses))


cdef inline void count_chunk(
    uint8_t** rows, Py_ssize_t x, const int64_t* offsets, Py_ssize_t n_neighbours, uint8_t* counts, int n_vectors
) noexcept nogil:
    cdef u8v[CHUNK_VECTORS] total
    cdef const uint8_t* neighbour
    cdef Py_ssize_t j, k
    for k in range(n_vectors):
        total[k] = splat_u8(0)
    for j in range(n_neighbours):
        neighbour = rows[offsets[2 * j]] + x + offsets[2 * j + 1]
        for k in range(n_vectors):
            total[k] -= load_u8(neighbour + k * BYTE_LANES)
    for k in range(n_vectors):
        store_u8(counts + k * BYTE_LANES, total[k])


cdef void count_neighbours(
    uint8_t** rows, Py_ssize_t x, Py_ssize_t width, const int64_t* offsets, Py_ssize_t n_neighbours, uint8_t* counts
) noexcept nogil:
    cdef Py_ssize_t done = 0
    while done + CHUNK_VECTORS * BYTE_LANES <= width:
        count_chunk(rows, x + done, offsets, n_neighbours, counts + done, CHUNK_VECTORS)
        done += CHUNK_VECTORS * BYTE_LANES
    if done + 2 * BYTE_LANES <= width:
        count_chunk(rows, x + done, offsets, n_neighbours, counts + done, 2)
        done += 2 * BYTE_LANES
    if done < width:
        count_chunk(rows, x + done, offsets, n_neighbours, counts + done, 1)


cdef void weigh_neighbours(
    const Linking* linking, uint8_t** rows, Py_ssize_t x, Py_ssize_t width, vec* link, vec zero
) noexcept nogil:
    """One row's linking input under any weights: the sum over groups of weight times count."""
    cdef uint8_t[TILE_WIDTH] counts
    cdef vec[TILE_VECTORS] large_counts
    cdef vec weight
    cdef const int64_t* offsets = linking.offsets
    cdef Py_ssize_t group, size, done, k, step = lanes(zero), n_vectors = width // step
    if linking.n_groups == 0:
        memset(link, 0, n_vectors * VECTOR_BYTES)
    for group in range(linking.n_groups):
        size, weight = linking.sizes[group], splat(linking.weights[group], zero)
        if size <= MAX_BYTE_COUNT:
            count_neighbours(rows, x, width, offsets, size, counts)
            if group == 0:
                add_weighted(link, counts, width, weight, True)
            else:
                add_weighted(link, counts, width, weight, False)
        else:
            for done from 0 <= done < size by MAX_BYTE_COUNT:
                count_neighbours(rows, x, width, offsets + 2 * done, min(size - done, MAX_BYTE_COUNT), counts)
                add_weighted(&large_counts[0], counts, width, splat(1, zero), done == 0)
            for k in range(n_vectors):
                link[k] = (link[k] if group else zero) + weight * large_counts[k]
        offsets += 2 * size


cdef inline void add_weighted(
    vec* total, const uint8_t* counts, Py_ssize_t width, vec weight, bint first
) noexcept nogil:
    cdef Py_ssize_t block, k, index, step = lanes(weight), per_block = BLOCK // step
    cdef vec term
    for block in range(width // BLOCK):
        for k in range(per_block):
            index = block * per_block + k
            term = weight * widen(counts + index * step, weight)
            total[index] = term if first else total[index] + term
