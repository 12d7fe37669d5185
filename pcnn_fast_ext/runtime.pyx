"""What the CPU and the OpenMP runtime offer. Built with baseline flags, so it is safe to import anywhere."""

cdef extern from *:
    """
    #ifdef __x86_64__
    #define HAS(feature) __builtin_cpu_supports(feature)
    #else
    #define HAS(feature) 0
    #endif
    #define RUNS_AVX2 (HAS("avx2") && HAS("fma") && HAS("bmi") && HAS("popcnt"))
    #define RUNS_AVX512 (RUNS_AVX2 && HAS("avx512f") && HAS("avx512bw") && HAS("avx512dq") && HAS("avx512vl"))

    #ifdef _OPENMP
    #include <omp.h>
    #define HAS_OPENMP 1
    #else
    #define HAS_OPENMP 0
    #define omp_get_max_threads() 1
    #endif

    #if defined(_OPENMP) && !defined(KMP_VERSION_MAJOR)
    #define HAS_GNU_OPENMP 1
    #define release_pool() omp_pause_resource_all(omp_pause_soft)
    #else
    #define HAS_GNU_OPENMP 0
    #define release_pool()
    #endif
    """
    const bint RUNS_AVX2, RUNS_AVX512, HAS_OPENMP, HAS_GNU_OPENMP
    const char* COMPILER_VERSION "__VERSION__"
    int omp_get_max_threads()
    void release_pool()


OPENMP, GNU_OPENMP = HAS_OPENMP, HAS_GNU_OPENMP
COMPILER = COMPILER_VERSION.decode()
RUNS = {"avx512": RUNS_AVX512, "avx2": RUNS_AVX2, "baseline": True}


def max_threads():
    """The calling thread's OpenMP limit, which OMP_NUM_THREADS and threadpoolctl set."""
    return omp_get_max_threads()


def release_threads():
    """End the calling thread's pool of GNU OpenMP threads. The next parallel region starts a new one."""
    release_pool()
