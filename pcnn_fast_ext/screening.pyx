# A float64 SPCNN's pulses at the cost of float32.
#
# Where no term of U or theta is negative, float32 stays within a known ratio of float64 for as long as the two have
# the same pulses. So it decides every pulse that is not a close call. For the few that are, that one neuron is
# replayed in float64 from the pulses around it, which each row of the ring keeps as bits.
#
# The neurons' fields are v_theta, theta and U, each divided by the stimulus, which saves a product. For black that
# makes theta infinite or NaN, and rightly it never fires.
#
# The ratio: a step rounds a decay factor, a product and a sum, so each of U and theta drifts by at most 3 × 2^-24 a
# step. Theta is kept low by their joint bound. Then U <= theta is sure not to fire, and U above theta by twice the
# bound is sure to. The bits of positive floats count in steps of at least 2^-24, so their difference tells which.

cdef enum:
    MAX_SCREENED_STEPS = 255  # close calls grow with the steps, and so does the cost of each

# Within these, nothing that matters overflows or underflows in float32.
cdef double DIMMEST = 2.0**-70, BRIGHTEST = 2.0**20, SMALLEST_CONSTANT = 2.0**-40, LARGEST_STATE = 2.0**120


cdef bint can_screen(const Network* net, const Plane* fields, Py_ssize_t n_steps) noexcept nogil:
    """For a float64 run that starts with no pulses, one theta for all, and U equal to 0 or S."""
    if net.model != SPCNN or not net.standard or net.inclusive or n_steps > MAX_SCREENED_STEPS:
        return False
    cdef double theta0 = value_at(&fields[THETA], 0, 0), full_gain = 1 + 6 * net.c.beta
    cdef double dimmest = DIMMEST if fields[STIMULUS].pixels == WORKING_TYPE else 2.0**-16
    return (
        full_gain >= 0.5 and (theta0 == 0 or theta0 >= SMALLEST_CONSTANT)
        and min(net.c.f_decay, net.c.theta_decay, net.c.v_theta) >= SMALLEST_CONSTANT
        and max(full_gain, 1) * (n_steps + 1) * pow(max(net.c.f_decay, 1), n_steps) < LARGEST_STATE
        and (theta0 + net.c.v_theta * n_steps) * pow(max(net.c.theta_decay, 1), n_steps) < LARGEST_STATE * dimmest
        and net.c.theta_decay < LARGEST_STATE
    )


cdef inline Py_ssize_t joint_bound(Py_ssize_t n_steps) noexcept nogil:
    """In units of 2^-24, with room for the roundings of the stimulus, the gain and the constants."""
    return 6 * n_steps + 20


cdef inline float lowered(double theta, Py_ssize_t n_steps) noexcept nogil:
    return <float>(theta * (1 - joint_bound(n_steps) * 2.0**-24))


cdef inline Py_ssize_t history_at(const Layout* layout, Py_ssize_t step) noexcept nogil:
    return field_at(layout, layout.n_fields) + step * (layout.padded_width // 8)


cdef Layout lay_out_screened(Py_ssize_t width, Py_ssize_t n_steps) noexcept nogil:
    cdef Layout layout = lay_out(width, sizeof(float), 3)
    layout.row_bytes = round_up(history_at(&layout, n_steps), CACHE_LINE)
    return layout


cdef bint load_screened(const Run* run, Py_ssize_t y, uint8_t* row) noexcept nogil:
    """Fill a row's fields. Return whether its stimulus is in the range that can be screened."""
    cdef const Layout* layout = &run.layout
    cdef const Plane* fields = &run.fields[0]
    cdef Py_ssize_t n_steps = run.n_steps
    cdef float* s = <float*>(row + field_at(layout, STIMULUS))
    cdef float* theta = <float*>(row + field_at(layout, THETA))
    cdef float* u = <float*>(row + field_at(layout, THETA + 1))
    cdef float theta0 = lowered(value_at(&fields[THETA], 0, 0), n_steps), v_theta = lowered(run.net.c.v_theta, n_steps)
    cdef float inverse, u0 = fields[THETA + 1].pixels == SAME_AS_STIMULUS
    cdef const double* source = <const double*>(fields[STIMULUS].start + y * fields[STIMULUS].row_stride)
    cdef Py_ssize_t x, stride = fields[STIMULUS].column_stride // 8, width = layout.width
    cdef double value, dimmest = DIMMEST, brightest = BRIGHTEST
    cdef int64_t strays = 0
    if fields[STIMULUS].pixels == WORKING_TYPE:
        for x in range(width):
            value = source[x * stride]
            s[x] = <float>abs(value)  # -0 would make theta -inf
            strays += (0 if dimmest <= value else 1 if value != 0 else 0) + (0 if value <= brightest else 1)
    else:
        read_row(&fields[STIMULUS], y, width, s)
    memset(s + width, 0, (layout.padded_width - width) * sizeof(float))
    for x in range(layout.padded_width):
        inverse = <float>1 / s[x]
        s[x], theta[x], u[x] = v_theta * inverse, theta0 * inverse, u0
    return strays == 0


# A block in which some pulse is too close to call, and how far each U is above its theta.
ctypedef struct Doubt:
    Py_ssize_t left
    uint32_t[BLOCK] gaps


cdef Py_ssize_t screen_tile(const Run* run, uint8_t** rows, Tile tile) noexcept nogil:
    """Take one step. Return the work that its close calls took, in pixel steps."""
    cdef const Layout* layout = &run.layout
    cdef uint8_t[TILE_PIXELS] halves
    cdef Doubt[TILE_BLOCKS] doubts
    cdef uint32_t sure_gap = 2 * joint_bound(run.n_steps) + 8
    cdef Py_ssize_t n, y, doubt, k, n_doubts, work = 0, width = tile.right - tile.left
    cdef Py_ssize_t after = pulses_at(layout, tile.step + 1), history = history_at(layout, tile.step)
    cdef Py_ssize_t fields = field_at(layout, 0) + tile.left * sizeof(float)

    count_standard(rows + tile.top, tile.bottom - tile.top, pulses_at(layout, tile.step) + tile.left, width, 0, halves)
    for n in range(tile.bottom - tile.top):
        y = nth_row(&tile, n)
        n_doubts = screen_row(
            &run.net.c, <f32v*>(rows[y] + fields), layout.field_bytes // VECTOR_BYTES, &halves[(y - tile.top) * width],
            width, sure_gap, rows[y] + after + tile.left, doubts,
        )
        for doubt in range(n_doubts):
            for k in range(BLOCK):
                if doubts[doubt].gaps[k] < sure_gap:
                    replay(run, rows, y, tile.left + doubts[doubt].left + k, tile.step)
                    work += 16 * (tile.step + 4)
    for y in range(tile.top, tile.bottom):
        pack_pulses(rows[y] + after, tile.left, tile.right, rows[y] + history)
    return work


cdef inline Py_ssize_t screen_row(
    const Constants* c, f32v* v_theta, Py_ssize_t stride, const uint8_t* halves, Py_ssize_t width, uint32_t sure_gap,
    uint8_t* pulses, Doubt* doubts,
) noexcept nogil:
    cdef f32v f_decay = splat_f32(<float>c.f_decay), theta_decay = splat_f32(<float>c.theta_decay)
    cdef f32v half_beta = splat_f32(<float>(c.beta / 2)), one = splat_f32(1), new_u, old_theta
    cdef f32v* theta = v_theta + stride
    cdef f32v* u = theta + stride
    cdef lane_mask[BLOCK_VECTORS] fired
    cdef u32v[BLOCK_VECTORS] gaps
    cdef u32v least_gap
    cdef Py_ssize_t x, k, n_doubts = 0, step = lanes(one), per_block = BLOCK // step
    for x from 0 <= x < width by BLOCK:
        for k in range(per_block):
            new_u = multiply_add(f_decay, u[k], multiply_add(widen_f32(halves + x + k * step), half_beta, one))
            old_theta = theta[k]
            fired[k], gaps[k] = greater_f32(new_u, old_theta), bits_between(new_u, old_theta)
            least_gap = lesser_u32(least_gap, gaps[k]) if k else gaps[k]
            u[k], theta[k] = new_u, multiply_add(theta_decay, old_theta, or_zero(fired[k], v_theta[k]))
        store_pulses_f32(pulses + x, fired)
        if unlikely(any_below(least_gap, sure_gap)):
            doubts[n_doubts].left = x
            for k in range(per_block):
                store_u64(&doubts[n_doubts].gaps[k * step], <u64v>gaps[k])
            n_doubts += 1
        v_theta, theta, u = v_theta + per_block, theta + per_block, u + per_block
    return n_doubts


cdef void replay(const Run* run, uint8_t** rows, Py_ssize_t y, Py_ssize_t x, Py_ssize_t last) noexcept nogil:
    """Take one neuron through steps 0..last in float64, and put right its pulse and its theta."""
    cdef const Layout* layout = &run.layout
    cdef Constants c = run.net.c
    cdef double s = value_at(&run.fields[STIMULUS], y, x), theta = value_at(&run.fields[THETA], y, x)
    cdef double u = s if run.fields[THETA + 1].pixels == SAME_AS_STIMULUS else 0
    cdef uint8_t[MAX_SCREENED_STEPS + 1] halves  # the linking input at each step
    cdef const uint8_t* history
    cdef Py_ssize_t step, dy, dx, weight, column, pitch = layout.padded_width // 8
    cdef bint fired = False
    memset(halves, 0, last + 1)
    for dy in range(-1, 2):
        for dx in range(-1, 2):
            if (dy or dx) and (run.net.reflect or (0 <= y + dy < run.height and 0 <= x + dx < layout.width)):
                history, column = rows[y + dy] + history_at(layout, 0), mirrored(x + dx, layout.width)
                weight = 1 if dy and dx else 2
                for step in range(last):
                    halves[step + 1] += weight * get_bit(history + step * pitch, column)
    for step in range(last + 1):
        u = spcnn_u(&c, u, s, halves[step] / 2.0)
        fired = u > theta
        theta = spcnn_theta(&c, theta, fired)
    rows[y][pulses_at(layout, last + 1) + x] = -fired
    (<float*>(rows[y] + field_at(layout, THETA)))[x] = lowered(theta / s, run.n_steps)
