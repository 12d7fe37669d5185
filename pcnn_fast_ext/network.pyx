# The networks' entry point.


cdef Network read_circuit(circuit) except *:
    cdef Network net
    net.beta_varies = not isinstance(circuit.beta, float)
    linking, feeding = circuit.linking, circuit.feeding or circuit.linking
    net.model = MODELS[circuit.model]
    net.c = Constants(
        0 if net.beta_varies else circuit.beta, circuit.f_decay, circuit.l_decay, circuit.theta_decay,
        circuit.v_f, circuit.v_l, circuit.v_theta, circuit.delta, circuit.firing_level,
    )
    net.inclusive, net.reflect = circuit.inclusive, circuit.reflect
    net.feeds_separately = feeding is not linking
    net.standard = (
        linking.is_standard and not net.feeds_separately and not net.beta_varies
        and is_moderate(net.c.beta) and is_moderate(net.c.v_f) and is_moderate(net.c.v_l)
    )
    if not net.standard:
        net.linking, net.feeding = read_linking(linking), read_linking(feeding)
    net.radius_y, net.radius_x = circuit.radius
    return net


cdef inline Output shifted(Output out, Py_ssize_t n_bytes) noexcept nogil:
    out.start += n_bytes
    return out


def run_network(circuit, image, variables, pulses, Py_ssize_t n_steps, output, window, int n_threads):
    cdef Run run
    memset(&run, 0, sizeof(run))
    dtype = variables[0].dtype
    shape = image.shape
    run.net = read_circuit(circuit)
    run.height, run.n_steps = shape[0], n_steps

    fields = [image, *variables]
    if run.net.beta_varies:
        fields.append(np.asarray(circuit.beta, dtype))
    run.layout = lay_out(shape[1], dtype.itemsize, len(fields))
    for index, field in enumerate(fields):
        run.fields[index] = read_plane(field)

    state = None
    if pulses is not None:
        run.pulses = read_plane(pulses)
        state = tuple(np.empty(shape, dtype) for _ in variables), np.empty((2, *shape), bool)
        for index, field in enumerate(state[0], 1):
            run.new_fields[index] = address_of(field)
        run.new_pulses = <uint8_t*>address_of(state[1])

    result = None
    cdef Py_ssize_t thread_stride = 0
    cdef Output out = Output(KINDS[output], NULL, 0, 0, 0, 0, 0, 0)
    out.top, out.bottom, out.left, out.right = window
    if output == "last_pulses":
        result = np.empty(shape, bool)
        out.row_stride = run.layout.width
    elif out.kind == PULSES:
        result = np.empty((n_steps, *shape), bool)
        out.step_stride, out.row_stride = run.height * run.layout.width, run.layout.width
    elif out.kind == TIME_SIGNATURE:
        result = np.zeros((n_threads, n_steps), np.int64)
        out.step_stride, thread_stride = sizeof(int64_t), n_steps * sizeof(int64_t)
    elif out.kind != NOTHING:
        result = np.empty(shape, np.int32)
        out.row_stride = run.layout.width * sizeof(int32_t)
    if result is not None:
        out.start = address_of(result)

    cdef Py_ssize_t band_height = ceil_divide(run.height, n_threads)
    cdef int band, n_bands = ceil_divide(run.height, band_height)
    cdef Scratch scratch = Scratch(band_bytes(&run, &out, band_height), n_bands)
    cdef Watch watch = Watch(RUNNING, 0)
    cdef int turn
    for turn in prange(n_bands, nogil=True, num_threads=n_bands, schedule="static", use_threads_if=n_bands > 1):
        # Thread 0 watches for Ctrl-C, so it gets a middle band, whose two halos make it finish last.
        band = (turn + (n_bands - 1) // 2) % n_bands
        run_band(
            &run, band * band_height, min((band + 1) * band_height, run.height),
            shifted(out, band * thread_stride), scratch.part(band), &watch, threadid(),
        )
    if not finish(&watch):
        return None
    return result.sum(axis=0) if out.kind == TIME_SIGNATURE else result, state
