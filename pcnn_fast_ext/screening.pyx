# An SPCNN's pulses at the cost of narrower numbers.
#
# Narrow numbers stay within a known distance of the full ones for as long as the two have the same pulses. So they
# decide every pulse that is not a close call. For the few that are, that one neuron is replayed in full.


cdef bint may_screen(const Run* run) noexcept nogil:
    return run.net.model == SPCNN and run.net.standard and not run.net.inclusive and not resumes(run)


cdef Run screened(const Run* run, Screen screen, const Output* out) noexcept nogil:
    cdef Run other = run[0]
    cdef Py_ssize_t width = run.layout.width, pitch = run.layout.padded_width // 8
    cdef Py_ssize_t n_kept = min(run.n_steps, HISTORY_STEPS)
    other.screen = screen
    other.layout = lay_out(width, 2, 3 + run.words.is_offset) if screen == WORDS else lay_out(width, 4, 3)
    if out.kind == PACKED_PULSES:
        other.history = History(out.start, out.step_stride, out.row_stride)
    else:
        other.history = History(NULL, pitch, 0)
        other.layout.row_bytes += round_up(n_kept * pitch + 1, CACHE_LINE)  # `pattern_at` reads one byte more
    return other


cdef Py_ssize_t screen_tile(const Run* run, uint8_t** rows, Tile tile) noexcept nogil:
    """Take one step. Return the work that its close calls took."""
    cdef uint8_t[TILE_PIXELS] halves
    cdef Doubt[TILE_BLOCKS] doubts
    cdef Py_ssize_t k, y, x, n_doubts, work = 0, before = pulses_at(&run.layout, tile.step) + tile.left
    cdef bint fired
    if run.screen == WORDS and tile.step < run.words.first_step:
        return 0

    count_standard(rows + tile.top, tile.bottom - tile.top, before, tile.right - tile.left, 0, halves)
    if run.screen == FLOATS:
        n_doubts = screen_floats(run, rows, tile, halves, doubts)
    elif run.words.is_offset:
        n_doubts = screen_words(run, rows, tile, halves, doubts, True)
    else:
        n_doubts = screen_words(run, rows, tile, halves, doubts, False)

    for k in range(n_doubts):
        while doubts[k].bits:
            y, x = doubts[k].y, doubts[k].left + lowest_bit(doubts[k].bits)
            doubts[k].bits &= doubts[k].bits - 1
            if run.screen == WORDS:
                fired = settle_word(run, rows, y, x, tile.step, &work)
            else:
                fired = settle_float(run, rows, y, x, tile.step, &work)
            rows[y][pulses_at(&run.layout, tile.step + 1) + x] = -fired
            set_bit(history_of(run, rows[y], y) + history_at(run, tile.step), x, fired)
    return work
