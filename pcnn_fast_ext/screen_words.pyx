# Screening in 16-bit words, for a stimulus from 0 to 1 and a neuron that forgets.
#
# The fields are S, theta and the gain U / S. Whatever makes U is rounded up, and whatever makes theta is rounded down.
# So U <= theta is sure not to fire, and U above theta by more than all those roundings is sure to. An error decays as
# its variable does, so each adds up to a geometric series.
#
# Where values can go negative they are offset: theta and U by `zero`, and the gain by `gain_zero`. A fourth field then
# holds what turns the offset gain times S into the offset U.

cdef enum:
    GAIN = THETA + 1
    CORRECTION = THETA + 2
    WORD = 1 << 16
    WHITE = 255 << 8
    FULL_SCALE = 65000  # leaves room for the roundings
    SMALLEST_UNIT = 2500  # below this, or above the next, close calls are too many
    WIDEST_GAP = 24


cdef bint plan_words(const Run* run, Words* w) noexcept nogil:
    """Scale the network's constants, or return False if 16 bits will not do."""
    cdef Constants c = run.net.c
    cdef double f = c.f_decay, g = c.theta_decay, theta = value_at(&run.fields[THETA], 0, 0), gain = starts_charged(run)
    cdef double least_feed = min(1 + 6 * c.beta, 1), v_sum = c.v_theta / (1 - g)
    if not (max(f, g) < 1 - 1.0 / WIDEST_GAP and theta >= 0):
        return False
    w.gains = Interval(min(least_feed, 0) / (1 - f), max(1 + 6 * c.beta, 1) / (1 - f))
    w.thetas = Interval(min(v_sum, 0), max(theta, c.v_theta + g * min(w.gains.high, v_sum)))
    w.is_offset = c.v_theta < 0 or w.gains.high > 8 * least_feed

    cdef double lowest = min(w.gains.low, w.thetas.low), unit = FULL_SCALE / (max(w.gains.high, w.thetas.high) - lowest)
    cdef double share = trunc(unit * c.beta / 2)  # of half a neighbour
    if share:
        unit = share / (c.beta / 2)  # so that it needs no rounding
    if not unit >= SMALLEST_UNIT:
        return False
    cdef double theta_unit = unit * WHITE / WORD, share_error = 12 * abs(unit * c.beta / 2 - share)
    cdef double gain_zero = ceil(-w.gains.low * unit), zero = ceil(-lowest * unit) + WIDEST_GAP * w.is_offset
    cdef double feed = unit + gain_zero * (1 - f) + share_error + 1.01, v_theta = c.v_theta * theta_unit
    # The product of the gain and S is cut short. The correction makes up for that, or else a lift of S.
    cdef int drift = run.fields[STIMULUS].pixels == FLOAT32  # the most that the run's own roundings add up to
    cdef double lift = 1 + (0 if w.is_offset else ceil((1 + drift) * WORD / (least_feed * unit)))
    cdef double error = (
        drift + (6 + drift if w.is_offset else (lift + 1) * w.gains.high * unit / WORD)
        + (fraction(-f * WORD) + fraction(-feed) + 2 * share_error + 1.01) / (1 - f)
        + (fraction(g * WORD) + fraction(v_theta) + fraction(zero * (1 - g)) + 1) / (1 - g)
    )
    if error > WIDEST_GAP or WHITE + lift >= WORD:
        return False

    # White ties with the default theta at the first step, so that step is taken here if nothing can fire.
    w.first_step = gain == 0 and theta >= 1
    if w.first_step:
        gain, theta = 1, g * theta
    w.gain, w.theta = <int>(gain * unit + gain_zero + 1.01), <int>(theta * theta_unit + zero)
    w.f_decay, w.share, w.feed = <int>ceil(f * WORD), <int>share, <int>ceil(feed)
    w.theta_decay, w.v_theta, w.theta_feed = <int>(g * WORD), <int>floor(v_theta), <int>(zero * (1 - g))
    w.correction, w.gain_zero = <int>zero + 3 + drift, <int>gain_zero
    w.lift, w.close_gap = <int>lift, <int>(error + 0.01)
    w.memory = min(1 + <int>(-13 / log(max(f, g, 1e-9))), HISTORY_STEPS - 2)
    return True


cdef inline double fraction(double x) noexcept nogil:
    return x - floor(x)


cdef bint load_words(const Run* run, Py_ssize_t y, uint8_t* row) noexcept nogil:
    """Fill a row's fields. Return whether its stimulus is in range."""
    cdef const Layout* layout = &run.layout
    cdef Words w = run.words
    cdef u16v* s = <u16v*>(row + field_at(layout, STIMULUS))
    cdef Py_ssize_t _block, k, stride = layout.field_bytes // VECTOR_BYTES
    memset(<uint16_t*>s + layout.padded_width - BLOCK, 0, BLOCK * sizeof(uint16_t))
    if not read_words(&run.fields[STIMULUS], y, layout.width, w.lift, <uint16_t*>s):
        return False
    for _block in range(layout.padded_width // BLOCK):
        order_block(s)
        for k in range(WORD_VECTORS):
            s[THETA * stride + k], s[GAIN * stride + k] = splat_u16(w.theta), splat_u16(w.gain)
            if w.is_offset:
                s[CORRECTION * stride + k] = unless_zero(
                    s[k], splat_u16(w.correction) - multiply_high(s[k], splat_u16(w.gain_zero))
                )
        s += WORD_VECTORS
    if w.first_step:
        memset(history_of(run, row, y), 0, layout.padded_width // 8)
    return True


cdef inline bint read_words(
    const Plane* plane, Py_ssize_t y, Py_ssize_t width, uint16_t lift, uint16_t* s
) noexcept nogil:
    """S times WHITE, to within 1, and lifted. Black stays 0, and so never fires."""
    cdef const char* source = plane.start + y * plane.row_stride
    cdef Py_ssize_t x, stride = plane.column_stride
    cdef uint16_t level
    if plane.pixels == UINT8:
        for x in range(width):
            level = (<const uint8_t*>source)[x * stride]
            s[x] = (level << 8) + lift if level else 0
    elif plane.pixels == UINT16:
        for x in range(width):
            level = (<const uint16_t*>source)[x * (stride // 2)]
            s[x] = level - (level >> 8) + lift if level else 0
    elif plane.pixels == FLOAT32:
        return scale_to_words(<const float*>source, stride // 4, width, lift, s)
    else:
        return scale_to_words(<const double*>source, stride // 8, width, lift, s)
    return True


cdef inline bint scale_to_words(
    const real* source, Py_ssize_t stride, Py_ssize_t width, uint16_t lift, uint16_t* s
) noexcept nogil:
    cdef Py_ssize_t x
    cdef real value, zero = 0, one = 1, white = WHITE
    cdef int64_t strays = 0
    for x in range(width):
        value = source[x * stride]
        strays += (0 if zero <= value else 1) + (0 if value <= one else 1)
        s[x] = <int32_t>(value * white + <real>lift if zero < value <= one else zero)
    return strays == 0


cdef inline Py_ssize_t screen_words(
    const Run* run, uint8_t** rows, Tile tile, const uint8_t* halves, Doubt* doubts, bint is_offset
) noexcept nogil:
    """Take one step, in which a close call makes no pulse but moves theta. Return how many blocks have one."""
    cdef const Layout* layout = &run.layout
    cdef Words w = run.words
    cdef uint8_t[BLOCK] gaps, close
    cdef u8v gap, bias = splat_u8(127 - w.close_gap)  # makes a sure gap negative
    cdef uint8_t* pulses
    cdef uint8_t* history
    cdef const uint8_t* link
    cdef u16v* s
    cdef Py_ssize_t n, y, x, k, n_doubts = 0, width = tile.right - tile.left
    cdef Py_ssize_t stride = layout.field_bytes // VECTOR_BYTES
    cdef Py_ssize_t after = pulses_at(layout, tile.step + 1) + tile.left
    cdef Py_ssize_t bits = history_at(run, tile.step) + tile.left // 8
    cdef Py_ssize_t fields = field_at(layout, 0) + tile.left * sizeof(uint16_t)
    for n in range(tile.bottom - tile.top):
        y = nth_row(&tile, n)
        s, link = <u16v*>(rows[y] + fields), halves + (y - tile.top) * width
        pulses, history = rows[y] + after, history_of(run, rows[y], y) + bits
        for x from 0 <= x < width by BLOCK:
            update_words(&w, s, stride, link + x, gaps, is_offset)
            for k from 0 <= k < BLOCK by BYTE_LANES:
                gap = load_u8(gaps + k) + bias
                store_u8(pulses + x + k, greater_i8(splat_u8(0), gap))
                store_u8(close + k, greater_i8(gap, bias))
            store_block(history, pack_block(pulses + x))
            if unlikely(pack_block(close) != 0):
                doubts[n_doubts] = Doubt(y, tile.left + x, pack_block(close))
                n_doubts += 1
            s, history = s + WORD_VECTORS, history + BLOCK // 8
    return n_doubts


cdef inline void update_words(
    const Words* w, u16v* s, Py_ssize_t stride, const uint8_t* halves, uint8_t* gap_bytes, bint is_offset
) noexcept nogil:
    """One block. Its gaps are how far U is above theta, from 0 to 128."""
    cdef u16v[WORD_VECTORS] link, gaps
    cdef u16v u, theta, gain
    cdef Py_ssize_t k
    widen_block(halves, link)
    for k in range(WORD_VECTORS):
        gain = multiply_high(s[GAIN * stride + k], splat_u16(w.f_decay))
        gain += link[k] * splat_u16(w.share) + splat_u16(w.feed)
        u, theta = multiply_high(gain, s[k]), s[THETA * stride + k]
        gaps[k] = excess(u + s[CORRECTION * stride + k] if is_offset else u, theta)
        theta = multiply_high(theta, splat_u16(w.theta_decay)) + splat_u16(w.theta_feed * is_offset)
        s[GAIN * stride + k], s[THETA * stride + k] = gain, theta + unless_zero(gaps[k], splat_u16(w.v_theta))
    narrow_block(gaps, gap_bytes)


cdef inline bint settle_word(
    const Run* run, uint8_t** rows, Py_ssize_t y, Py_ssize_t x, Py_ssize_t step, Py_ssize_t* work
) noexcept nogil:
    """Whether a close call fires. The last few steps nearly always tell, whatever came before them."""
    cdef const Words* w = &run.words
    cdef double most_u = 2 * (w.gains.high - w.gains.low), most_theta = 2 * (w.thetas.high - w.thetas.low)
    cdef Neuron unknown = Neuron(Interval(-most_u, most_u), Interval(-most_theta, most_theta), False, False)
    cdef Neuron neuron
    cdef Py_ssize_t first, attempt
    for attempt in range(2):
        first = max(step + 1 - (HISTORY_STEPS - 2 if attempt else w.memory), 0)
        neuron = replay(run, rows, y, x, unknown if first else first_state(run, y, x), first, step, work)
        if neuron.may_fire == neuron.must_fire:
            break
    else:
        work[0] = HOPELESS
    (<uint16_t*>(rows[y] + field_at(&run.layout, THETA)))[word_index(x)] -= w.v_theta * (not neuron.must_fire)
    return neuron.must_fire
