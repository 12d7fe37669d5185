"""Build the kernels once for each instruction set that the compiler accepts."""

import tempfile
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError, LinkError

# Contraction would round a * b + c once, where numpy rounds twice, and so flip pulses.
FLAGS = [
    "-O3",
    "-g0",
    "-ffp-contract=off",
    "-fno-math-errno",
    "-fno-trapping-math",
    "-DCYTHON_INLINE=inline __attribute__((always_inline))",
]
# Lets GCC unroll the neuron loop over a block, which keeps the block's pulses in registers.
UNROLL = ["--param=max-completely-peeled-insns=1000"]
OPENMP = ["-fopenmp"]
AVX2 = ["-mavx2", "-mfma", "-mbmi", "-mpopcnt"]
AVX512 = [*AVX2, "-mavx512f", "-mavx512bw", "-mavx512dq", "-mavx512vl", "-mprefer-vector-width=512"]
MODULE_FLAGS = {"runtime": [], "baseline": [], "avx2": AVX2, "avx512": AVX512}

PLAIN_PROGRAM = "int main(void) { return 0; }"
OPENMP_PROGRAM = "#include <omp.h>\nint main(void) { return omp_pause_resource_all(omp_pause_soft); }"


class BuildKernels(build_ext):
    def accepts(self, flags: list[str], program: str = PLAIN_PROGRAM) -> bool:
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "probe.c")
            source.write_text(program)
            try:
                objects = self.compiler.compile([str(source)], folder, extra_postargs=[*flags, "-Werror"])
                self.compiler.link_executable(objects, "probe", folder, extra_postargs=flags)
            except (CompileError, LinkError):
                return False
        return True

    def build_extensions(self) -> None:
        openmp = OPENMP if self.accepts(OPENMP, OPENMP_PROGRAM) else []
        unroll = UNROLL if self.accepts(UNROLL) else []
        for extension in list(self.extensions):
            flags = MODULE_FLAGS[extension.name.rpartition(".")[2]]
            extension.extra_compile_args = FLAGS + unroll + openmp + flags
            extension.extra_link_args = openmp
            if not self.accepts(flags):
                self.extensions.remove(extension)
                built = self.get_ext_filename(extension.name)
                for stale in Path(self.build_lib, built), Path(built):
                    stale.unlink(missing_ok=True)
        # Time stamps do not show a change of compiler or flags.
        self.force = self.compiler.force = True
        self.parallel = True
        super().build_extensions()


setup(
    cmdclass={"build_ext": BuildKernels},
    ext_modules=cythonize(
        [
            Extension(f"pcnn_fast_ext.{name}", [f"pcnn_fast_ext/{name}.pyx"], include_dirs=["pcnn_fast_ext"])
            for name in MODULE_FLAGS
        ],
        build_dir="build",
        compiler_directives={
            "language_level": 3,
            "boundscheck": False,
            "wraparound": False,
            "initializedcheck": False,
            "cdivision": True,
            "auto_pickle": False,
        },
    ),
)
