# The "regions" objective of a packed mask: how much narrower the levels are within its two classes than in the whole
# picture, less a cost for the boundary between them.

cdef double VARIANCE_FLOOR = 0.05  # of the picture's, added to each class's, so that a flat class cannot win outright


cdef void refine_regions(
    const Picture* picture, const uint8_t* mask, double boundary_cost, Assessment* a
) noexcept nogil:
    """Go from UNSEEN to LEVELS_SUMMED, or from there to EXACT."""
    cdef int64_t on = a.size, off = picture.n_pixels - a.size, squares
    cdef double variance_on, variance_off, within, gap
    if a.stage == UNSEEN:
        a.penalty = log(1 + boundary_cost * count_boundary(picture, mask) / picture.n_pixels)
        a.level_sum = sum_over(picture, mask, picture.level_bits, LEVEL_BITS)
        # The means fix the sum of the classes' squared deviations. The score is highest if one class has them all.
        gap = a.level_sum / <double>on - (picture.level_sum - a.level_sum) / <double>off
        within = max(picture.n_pixels * picture.variance - gap * gap * on * off / picture.n_pixels, 0)
        a.score = max(regions_score(picture, a, within / on, 0), regions_score(picture, a, 0, within / off)) + 1e-6
        a.stage = LEVELS_SUMMED
    else:
        squares = sum_over(picture, mask, picture.square_bits, 2 * LEVEL_BITS)
        variance_on = variance(on, a.level_sum, squares)
        variance_off = variance(off, picture.level_sum - a.level_sum, picture.square_sum - squares)
        a.score, a.stage = regions_score(picture, a, variance_on, variance_off), EXACT


cdef double regions_score(
    const Picture* picture, const Assessment* a, double variance_on, double variance_off
) noexcept nogil:
    cdef double n = picture.n_pixels, floor = VARIANCE_FLOOR * picture.variance + 1 / 12.0
    cdef double within = a.size * log(variance_on + floor) + (n - a.size) * log(variance_off + floor)
    return (log(picture.variance + floor) - within / n - a.penalty) / 2


cdef int64_t count_boundary(const Picture* picture, const uint8_t* mask) noexcept nogil:
    """The pairs of side neighbours that are in different classes."""
    cdef const uint8_t* inside = picture.inside
    cdef u64v here, total = splat_u64(0)
    cdef Py_ssize_t at, pitch = picture.packing.pitch
    for at from 0 <= at < picture.packing.size by VECTOR_BYTES:
        here = load_u64(mask + at)
        total += bit_counts((here ^ east_of(mask + at)) & load_u64(inside + at) & east_of(inside + at))
        total += bit_counts((here ^ load_u64(mask + at + pitch)) & load_u64(inside + at + pitch))
    return sum_lanes(total)
