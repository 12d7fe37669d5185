# A picture's grey levels, prepared so that the classes of a packed mask are quick to measure.

cdef enum:
    LEVELS = 256
    LEVEL_BITS = 8
    PICTURE_MASKS = LEVEL_BITS + 2

ctypedef struct Picture:
    Packing packing
    int64_t n_pixels, level_sum, n_edges
    const uint8_t* levels      # contiguous
    const uint8_t* level_bits  # a mask for each bit of the level
    const uint8_t* inside      # every pixel
    const uint8_t* edges
    int64_t[LEVELS] histogram


cdef void prepare_picture(Picture* picture, const Plane* levels, const Plane* edges, char* memory) noexcept nogil:
    """Fill in a picture whose packing is set. `edges` starts at NULL if the objective has no use for them."""
    cdef const Packing* packing = &picture.packing
    cdef uint8_t* masks = clear_masks(packing, PICTURE_MASKS, memory)
    cdef uint8_t* inside = masks + LEVEL_BITS * packing.stride
    cdef int64_t[4][LEVELS] partial  # in turns, so that a run of equal levels does not wait on one counter
    cdef const uint8_t* grey = <const uint8_t*>levels.start
    cdef Py_ssize_t bit, y, k, level, n_pixels = packing.height * packing.width

    picture.n_pixels, picture.levels = n_pixels, grey
    picture.level_bits, picture.inside, picture.edges = masks, inside, inside + packing.stride
    for bit in range(LEVEL_BITS):
        pack_rows(packing, levels, 1 << bit, 0, packing.height, masks + bit * packing.stride)
    for y in range(packing.height):
        memset(inside + y * packing.pitch, 0xFF, packing.width // 8)
        inside[y * packing.pitch + packing.width // 8] = (1 << packing.width % 8) - 1
    if edges.start != NULL:
        pack_rows(packing, edges, 0xFF, 0, packing.height, inside + packing.stride)
    picture.n_edges = count_common(packing, picture.edges, inside)

    memset(partial, 0, sizeof(partial))
    for k in range(n_pixels):
        partial[k & 3][grey[k]] += 1
    picture.level_sum = 0
    for level in range(LEVELS):
        picture.histogram[level] = partial[0][level] + partial[1][level] + partial[2][level] + partial[3][level]
        picture.level_sum += level * picture.histogram[level]


cdef int64_t sum_levels(const Picture* picture, const uint8_t* mask) noexcept nogil:
    cdef int64_t total = 0
    cdef Py_ssize_t bit
    for bit in range(LEVEL_BITS):
        total += count_common(&picture.packing, mask, picture.level_bits + bit * picture.packing.stride) << bit
    return total


cdef void flip_from_level(const Picture* picture, int level, uint8_t* mask) noexcept nogil:
    """Flip the pixels at or above a level."""
    cdef u64v[LEVEL_BITS] bits
    cdef u64v at_least
    cdef Py_ssize_t at, bit, stride = picture.packing.stride, size = picture.packing.size
    cdef const uint8_t* level_bits = picture.level_bits
    cdef const uint8_t* inside = picture.inside
    for bit in range(LEVEL_BITS):
        bits[bit] = splat_u64(-(level >> bit & 1))
    for at from 0 <= at < size by VECTOR_BYTES:
        at_least = load_u64(inside + at)
        for bit in range(LEVEL_BITS):
            at_least = is_greater(load_u64(level_bits + bit * stride + at), bits[bit], at_least)
        store_u64(mask + at, load_u64(mask + at) ^ at_least)


cdef void take_histogram(
    const Picture* picture, const uint8_t* mask, int64_t size, bint brighter, uint8_t* differs, int64_t* histogram
) noexcept nogil:
    """The histogram of a mask of `size` pixels.

    A mask worth scoring is close to the threshold of the same size, so only the pixels where they differ are visited.
    """
    cdef const Packing* packing = &picture.packing
    cdef int64_t above = picture.n_pixels, wanted = size if brighter else picture.n_pixels - size
    cdef Py_ssize_t level, y, x, start, threshold = 0
    cdef uint64_t word
    cdef const uint8_t* row
    while threshold < LEVELS - 1 and above - picture.histogram[threshold] // 2 > wanted:
        above -= picture.histogram[threshold]
        threshold += 1

    memcpy(differs, mask, packing.size)
    flip_from_level(picture, threshold, differs)
    if not brighter:
        flip_from_level(picture, 0, differs)
    memset(histogram, 0, LEVELS * sizeof(int64_t))
    for y in range(packing.height):
        row = picture.levels + y * packing.width
        for start in range(0, packing.width, 64):
            memcpy(&word, differs + y * packing.pitch + start // 8, sizeof(word))
            if packing.width - start < 64:
                word &= (<uint64_t>1 << (packing.width - start)) - 1
            while word:
                x = start + lowest_bit(word)
                histogram[row[x]] += 1
                word &= word - 1
    for level in range(LEVELS):
        if (level >= threshold) == brighter:
            histogram[level] = picture.histogram[level] - histogram[level]
