"""Each batch's loss and gradients, worked out two batches at a time.

Two whole batches on a thread each use two cores, as torch's own threads would. But they never
spin, so a busy machine does not stall them, and the result is the same on any number of cores.
"""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from itertools import islice

import torch
from torch import Tensor
from torch.nn import functional

from yingping.core import training
from yingping.core.arrays import Integers
from yingping.core.settings import TrainSettings
from yingping.model.network import Batch, Network
from yingping.model.training.examples import Examples
from yingping.model.training.head_loss import head_loss
from yingping.model.training.targets import Targets

AT_ONCE = 2
_HEAD_LOSS = 0.3
Gradients = Sequence[Tensor | None]


def gradients(
    network: Network,
    weights: Sequence[Tensor],
    train: Examples,
    targets: Targets,
    batches: Iterable[Integers],
    settings: TrainSettings,
    epoch: int,
) -> Iterator[tuple[float, Gradients]]:
    """The caller may step after each result. The second of a pair is then one step stale."""
    device = weights[0].device

    def of_batch(numbered: tuple[int, Integers]) -> tuple[float, Gradients]:
        step, rows = numbered
        noise = torch.Generator(device).manual_seed(hash((settings.seed, epoch, step)) % 2**63)
        batch, wanted = Batch.of(train.inputs, rows, device), targets.take(rows)
        has_sides = network.architecture.sides and bool(train.soft.clauses.lengths[rows].any())
        soft = train.soft.take(rows) if has_sides else None

        def losses(embedded: Tensor) -> tuple[Tensor, Tensor]:
            # On a GPU, so small a network takes twice as long in mixed precision.
            with nullcontext() if embedded.is_cuda else training.mixed_precision(device):
                reading = network(network.projected(embedded, noise), batch, noise, has_sides)
                clauses = head_loss(reading, soft, network.heads) if soft else 0
            verdict, rating = wanted.losses(reading.stars)
            total = verdict + rating + _HEAD_LOSS * clauses
            return verdict.detach() / settings.batch, total / settings.batch

        embedded = network.embed(batch, noise)
        if settings.adversarial:
            embedded.requires_grad_()
        verdict, loss = losses(embedded)
        sources = [*weights, embedded] if settings.adversarial else weights
        found_gradients = torch.autograd.grad(loss, sources, allow_unused=True)
        if not settings.adversarial:
            return float(verdict), found_gradients
        *plain, slope = found_gradients
        # The change of each review's word vectors, of a fixed length, that raises its loss most.
        # MHMM features are few and strong, so such a step would simply erase them.
        slope[..., network.spelling_width :] = 0
        direction = functional.normalize(slope.flatten(1), dim=1).view_as(embedded)
        # Tuned vectors learn from the plain pass alone.
        _, loss = losses(embedded.detach() + settings.adversarial * direction)
        more = torch.autograd.grad(loss, weights, allow_unused=True)
        return float(verdict), [a if b is None else a + b for a, b in zip(plain, more, strict=True)]

    numbered = enumerate(batches)
    with ThreadPoolExecutor(AT_ONCE, initializer=torch.set_num_threads, initargs=(1,)) as pool:
        while pair := list(islice(numbered, AT_ONCE)):
            yield from list(pool.map(of_batch, pair))
