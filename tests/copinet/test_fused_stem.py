"""The kernels run on a GPU if there is a suitable one, and otherwise in Triton's interpreter."""

import os
import re
import subprocess
import sys
from copy import deepcopy
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest
import torch
from torch.nn.functional import pad, unfold
from torch.testing import assert_close

from copinet.networks import fused_stem_ops as ops
from copinet.networks.copinet import CoPINet
from copinet.networks.fused_stem import can_fuse, fused_stem
from copinet.networks.models import place
from copinet.networks.stem import Stem, plain_stem
from copinet.problems.settings import Order, Stream
from copinet.problems.sources import batches, generated_source
from copinet.training.coarse import SIDES
from copinet.training.optimizers import Optimizers
from copinet.training.settings import Training
from copinet.training.step import make_step

ON_GPU = torch.cuda.is_available() and can_fuse(torch.empty(0, device="cuda"))
DEVICE = "cuda" if ON_GPU else "cpu"
KERNELS = "products", "pool", "pool_gradient"
needs_gpu = pytest.mark.skipif(not ON_GPU, reason="needs an NVIDIA GPU, Ampere or later")


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture
def kernels():
    if not find_spec("triton"):
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("needs Triton, which requirements.txt installs on Linux")
    return import_module("copinet.networks.fused_stem_kernels")


@pytest.fixture
def runnable(kernels, monkeypatch):
    """Without a GPU, interprets the kernels. TRITON_INTERPRET would keep others from compiling."""
    if ON_GPU:
        return
    from triton import JITFunction
    from triton.runtime import interpreter

    for name, value in list(vars(kernels).items()):
        if isinstance(value, JITFunction):
            monkeypatch.setattr(kernels, name, interpreter.InterpretedFunction(value.fn))
    # The interpreter would multiply bfloat16's bits as integers, and truncate where a GPU rounds.
    builder, tl = interpreter.InterpreterBuilder, kernels.tl
    dot, cast = builder.create_dot, builder.cast_impl

    def widened(operand):
        if not operand.dtype.is_bf16():
            return operand
        values = torch.tensor(operand.data).view(torch.bfloat16).float()
        return interpreter.TensorHandle(values.numpy(), tl.float32)

    def rounded(self, operand, to):
        if not to.scalar.is_bf16():
            return cast(self, operand, to)
        bits = torch.tensor(operand.data).bfloat16().view(torch.uint16)
        return interpreter.TensorHandle(bits.numpy(), tl.bfloat16)

    monkeypatch.setattr(builder, "cast_impl", rounded)
    monkeypatch.setattr(
        builder, "create_dot", lambda self, a, b, *rest: dot(self, widened(a), widened(b), *rest)
    )


def noise(*shape, low=0):
    return torch.randint(low, 256, shape, dtype=torch.uint8, device=DEVICE)


def make_stem(channels=64, training=True):
    stem = Stem(channels).train(training)
    for each in stem.norm.parameters():
        torch.nn.init.normal_(each)  # so some scales are negative
    stem.norm.running_mean.normal_(0, 30)
    stem.norm.running_var.uniform_(100, 900)
    return stem.to(DEVICE, memory_format=torch.channels_last)


def upstream_for(stem, images):
    """Small integers, not contiguous, and zero where rounding could change which place wins."""
    stem = deepcopy(stem).double().requires_grad_(False)
    maps = pad(stem.norm(stem.conv(images[:, None].double())), (1, 1, 1, 1), value=-1)
    windows = maps.unfold(2, 3, 2).unfold(3, 3, 2).flatten(4)
    rivals = pad(windows, (0, 1))  # the ReLU's zero competes too
    gaps = rivals.amax(4, keepdim=True) - rivals
    clear = ((gaps < 1e-12) | (gaps > 1e-4)).all(4)  # equal patches give equal gradients
    values = torch.randint(-8, 9, clear.shape, generator=torch.Generator().manual_seed(0))
    return (values.to(DEVICE) * clear).contiguous().permute(0, 2, 3, 1)


def outcome(form, stem, images, autocast=None):
    """The result, the gradients and the running statistics of a copy of the stem."""
    upstream, stem = upstream_for(stem, images), deepcopy(stem)
    with torch.autocast(DEVICE, autocast, enabled=autocast is not None):
        result = form(images, stem.conv, stem.norm)
    result.backward(upstream.to(result.dtype))
    gradients = {name: each.grad for name, each in stem.named_parameters()}
    return {"result": result.detach()} | gradients | dict(stem.named_buffers())


def errors(found, stem, images):
    """Each part's distance from the plain stem's in float64, over the latter's norm."""
    exact = outcome(plain_stem, deepcopy(stem).double(), images)
    assert [each.shape for each in found.values()] == [each.shape for each in exact.values()]
    return {
        name: float((found[name] - each).double().norm() / each.double().norm().clamp(min=1e-30))
        for name, each in exact.items()
    }


def assert_plain(stem, images, form=fused_stem):
    found = errors(outcome(form, stem, images), stem, images)
    assert all(each < 1e-4 for each in found.values()), found


@pytest.mark.parametrize("training", [True, False])
def test_it_is_the_plain_stem_on_problems(runnable, panels, training):
    assert_plain(make_stem(training=training), panels[2, :2].to(DEVICE))


@pytest.mark.parametrize("side", sorted(set(SIDES)))
def test_it_takes_the_coarse_sizes(runnable, side):
    assert_plain(make_stem(), noise(2, side, side))


@pytest.mark.parametrize(("shape", "channels"), [((3, 13, 22), 5), ((70, 3, 1), 80)])
def test_it_takes_any_shape_strides_and_channels(runnable, shape, channels):
    assert_plain(make_stem(channels), noise(*shape).transpose(1, 2))


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_under_autocast_it_is_about_as_exact_as_the_plain_stem(runnable, panels, dtype):
    stem, images = make_stem(), panels[2, :1].to(DEVICE)
    fused, plain = (outcome(form, stem, images, dtype) for form in (fused_stem, plain_stem))
    assert [each.dtype for each in fused.values()] == [each.dtype for each in plain.values()]
    allowed = errors(plain, stem, images)
    for name, error in errors(fused, stem, images).items():
        assert error <= 2 * allowed[name], name


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32])
def test_the_sums_behind_the_statistics_are_exact(runnable, dtype):
    images = noise(6, 40, 40, low=250)  # the sums pass 2^24, where float32 starts to round
    patches = unfold(images[:, None].double(), 7, padding=3, stride=2).mT.flatten(0, 1)
    patches = pad(patches, (0, 1), value=1)
    assert torch.equal(ops.products(ops.strips_of(images, dtype)), (patches.T @ patches).long())


def test_the_operators_keep_torchs_rules(runnable):
    strips = ops.strips_of(noise(2, 9, 6), torch.float32)
    weights, biases = (torch.randn(*s, device=DEVICE, requires_grad=True) for s in [(49, 8), (8,)])
    pooled, winners = ops.pool(strips, weights, biases)
    for operator, arguments in [
        (ops.products, (strips,)),
        (ops.pool, (strips, weights, biases)),
        (ops.pool_gradient, (strips, winners, pooled.detach())),
    ]:
        assert set(torch.library.opcheck(operator, arguments).values()) == {"SUCCESS"}


@pytest.mark.parametrize("training", [True, False])
def test_it_compiles_into_one_graph(runnable, training):
    """Tracing has no values to read, so this also shows that nothing waits for the device."""
    compiled = torch.compile(
        fused_stem, fullgraph=True, dynamic=False, backend="inductor" if ON_GPU else "aot_eager"
    )
    assert_plain(make_stem(training=training), noise(2, 12, 12), compiled)


@pytest.mark.parametrize("capability", [80, 90])
@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32])
def test_the_kernels_build_for_tensor_cores_without_spills(
    kernels, monkeypatch, tmp_path, capability, dtype
):
    import triton
    from triton.backends.compiler import GPUTarget
    from triton.runtime.jit import mangle_type

    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path))
    built = {}

    def build(name, grid, strips, *rest, **sizes):
        kernel, arguments = getattr(kernels, name), (strips, *rest)
        sizes |= ops.tiling(strips)
        types = [*map(mangle_type, arguments), *["constexpr"] * len(sizes)]
        aligned = {(i,): [["tt.divisibility", 16]] for i in range(len(arguments))}
        signature = dict(zip(kernel.arg_names, types, strict=True))
        source = triton.compiler.ASTSource(kernel, signature, sizes, aligned)
        built[name] = triton.compile(source, GPUTarget("cuda", capability, 32))

    monkeypatch.setattr(ops, "_launch", build)
    stem = Stem(64).to(dtype)
    fused_stem(torch.zeros(1, 80, 80, dtype=torch.uint8), stem.conv, stem.norm).sum().backward()
    assert tuple(built) == KERNELS
    for name, kernel in built.items():
        (tmp_path / name).write_bytes(kernel.asm["cubin"])
        command = [triton.knobs.nvidia.cuobjdump.path, "--dump-resource-usage", tmp_path / name]
        usage = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        assert re.findall(r"STACK:(\d+)", usage) == ["0"], usage
        hopper = capability == 90 and dtype == torch.bfloat16
        assert re.search("wgmma" if hopper else r"wgmma|mma\.sync", kernel.asm["ptx"]), name
        assert kernel.metadata.shared <= 99 * 1024, name  # bytes; the least of any GPU since Ampere


def test_copinet_runs_without_triton():
    script = """
import sys
sys.modules["triton"] = None
import torch
from copinet.networks import fused_stem, stem
from copinet.training import step
print(fused_stem.TRITON_BUILDS, *stem.Stem(4)(torch.zeros(2, 8, 8, dtype=torch.uint8)).shape)
"""
    root = Path(__file__).parents[2]
    done = subprocess.run([sys.executable, "-c", script], cwd=root, capture_output=True, text=True)
    assert done.stdout == "False 2 2 2 4\n", done.stderr


@needs_gpu
def test_it_is_the_default_on_a_gpu_and_replays_in_a_cuda_graph(monkeypatch):
    monkeypatch.delattr("copinet.networks.stem.plain_stem")
    eager, images = make_stem(), noise(4, 80, 80)
    graphed = torch.cuda.make_graphed_callables(deepcopy(eager), (noise(4, 80, 80),))
    results = [stem(images) for stem in (eager, graphed)]
    for result in results:
        result.square().sum().backward()
    assert_close(*results)
    assert_close(*([each.grad for each in stem.parameters()] for stem in (eager, graphed)))


@needs_gpu
def test_offsets_pass_32_bits():
    if torch.cuda.mem_get_info()[0] < 24 * 2**30:
        pytest.skip("needs 24 GiB of free GPU memory")
    stem, copies, found = make_stem(), 28_000, []  # of 3 panels, each with 25,600 results
    images, upstream = noise(3, 80, 80), torch.randn(3, 20, 20, 64, device=DEVICE).bfloat16()
    for count in 1, copies:
        with torch.autocast(DEVICE, torch.bfloat16):
            last = stem(images.repeat(count, 1, 1))[-3:]
        found.append((last.clone(), torch.autograd.grad(last, stem.norm.weight, upstream)))
    assert_close(*found, rtol=1e-2, atol=1e-2)


@needs_gpu
def test_compiled_steps_follow_eager_ones():
    training, losses = Training(batch_size=8, precision="float32"), []
    first = place(CoPINet(), DEVICE)
    for network, compiled in (deepcopy(first), True), (first, False):
        step = make_step(network, Optimizers(network, training), compiled=compiled)
        stream = batches(generated_source(Stream(), None, torch.device(DEVICE)), Order(8))
        losses.append([float(step(number, next(stream))[0]) for number in range(5)])
    assert losses[0] == pytest.approx(losses[1], rel=0.02)
