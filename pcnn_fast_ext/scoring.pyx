# Scoring a population: each agent's recurrence and objective, fused. Threads take agents.

ctypedef struct Workspace:
    uint8_t* masks    # one for each step from the second
    uint8_t* scratch  # EDGE_MASKS more
    uint8_t* fires
    Assessment* assessments
    char* ring


cdef class Scorer:
    """One picture, prepared once for all the masks and agents that are scored on it."""

    cdef Picture picture
    cdef Scratch memory
    cdef object levels, stimulus

    def __init__(self, levels, objective):
        edges = find_edges(levels)
        cdef Plane level_plane = read_plane(levels), edge_plane = read_plane(edges)
        self.levels = levels
        self.picture.packing = packing_for(levels.shape[0], levels.shape[1])
        self.memory = Scratch(masks_bytes(&self.picture.packing, PICTURE_MASKS))
        with nogil:
            prepare_picture(&self.picture, &level_plane, &edge_plane, self.memory.start)

    def fitness(self, mask):
        cdef const Packing* packing = &self.picture.packing
        cdef Plane plane = read_plane(mask)
        cdef Scratch memory = Scratch(masks_bytes(packing, 1 + EDGE_MASKS))
        cdef uint8_t* packed
        cdef Assessment a
        with nogil:
            packed = clear_masks(packing, 1 + EDGE_MASKS, memory.start)
            pack_rows(packing, &plane, 0xFF, 0, packing.height, packed)
            a.stage, a.size = UNSEEN, count_common(packing, packed, packed)
            while a.stage != EXACT:
                refine_fitness(&self.picture, packed, &a, packed + packing.stride)
        return a.score, a.cep, a.em, a.nc

    def score(self, agents, Py_ssize_t n_steps, int n_threads):
        cdef Py_ssize_t index, n_agents = len(agents), n_masks = n_steps - 1
        scores, steps = np.full(n_agents, -np.inf), np.zeros(n_agents, np.int64)
        if n_masks < 1 or n_agents == 0:
            return scores, steps
        if self.stimulus is None:
            self.stimulus = self.levels / 255

        cdef const Picture* picture = &self.picture
        cdef const Agent* agent = <Agent*>address_of(agents)
        cdef const double* stimulus = <double*>address_of(self.stimulus)
        cdef double* score = <double*>address_of(scores)
        cdef int64_t* step = <int64_t*>address_of(steps)
        cdef Run run = agent_run(picture, agent, n_masks, stimulus)
        cdef Scratch masks = Scratch(masks_bytes(&picture.packing, n_masks + EDGE_MASKS), n_threads)
        cdef Scratch fires = Scratch(n_masks * LEVELS, n_threads)
        cdef Scratch assessments = Scratch(n_masks * sizeof(Assessment), n_threads)
        cdef Scratch rings = Scratch(band_bytes(&run, run.height), n_threads)
        cdef Watch watch = Watch(RUNNING, 0)
        cdef Workspace work
        cdef uint8_t* first
        cdef int thread
        with nogil, parallel(num_threads=n_threads, use_threads_if=n_threads > 1):
            thread = threadid()
            first = clear_masks(&picture.packing, n_masks + EDGE_MASKS, masks.part(thread))
            work = Workspace(
                first, first + n_masks * picture.packing.stride,
                <uint8_t*>fires.part(thread), <Assessment*>assessments.part(thread), rings.part(thread),
            )
            for index in prange(n_agents, schedule="dynamic"):
                if not should_stop(&watch, thread, n_masks * (picture.n_pixels // 8 + LEVELS)):
                    make_masks(picture, &agent[index], n_masks, stimulus, &work, &watch, thread)
                    choose_mask(picture, n_masks, &work, &score[index], &step[index])
        finish(&watch)
        return scores, steps


cdef void make_masks(
    const Picture* picture, const Agent* agent, Py_ssize_t n_masks, const double* stimulus,
    const Workspace* work, Watch* watch, int thread,
) noexcept nogil:
    cdef Py_ssize_t k, stride = picture.packing.stride
    cdef Run run
    if fires_by_level(picture, agent, n_masks, work.fires):
        for k in range(n_masks):
            mask_of_levels(picture, work.fires + k * LEVELS, work.masks + k * stride)
    else:
        run = agent_run(picture, agent, n_masks, stimulus)
        run_band(
            &run, 0, run.height, Output(PACKED_PULSES, <char*>work.masks, stride, picture.packing.pitch),
            work.ring, watch, thread,
        )


cdef void choose_mask(
    const Picture* picture, Py_ssize_t n_masks, const Workspace* work, double* score, int64_t* step
) noexcept nogil:
    """Keep refining the mask with the highest bound. Once that one is exact, no other can beat it."""
    cdef const Packing* packing = &picture.packing
    cdef Assessment* a = work.assessments
    cdef const uint8_t* mask
    cdef Py_ssize_t k, earlier, best
    for k in range(n_masks):
        mask = work.masks + k * packing.stride
        a[k].stage, a[k].size = UNSEEN, count_common(packing, mask, mask)
        a[k].score = INFINITY if 0 < a[k].size < picture.n_pixels else -INFINITY
        for earlier in range(k):
            if a[k].score > 0 and a[earlier].score > 0 and a[earlier].size == a[k].size:
                if memcmp(work.masks + earlier * packing.stride, mask, packing.size) == 0:
                    a[k].score = -INFINITY
    while True:
        best = 0
        for k in range(n_masks):
            if a[k].score > a[best].score:
                best = k
        if a[best].score == -INFINITY:
            return
        if a[best].stage == EXACT:
            score[0], step[0] = a[best].score, best + 2
            return
        refine_fitness(picture, work.masks + best * packing.stride, &a[best], work.scratch)
