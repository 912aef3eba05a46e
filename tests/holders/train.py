"""A PyTorch job with five leaks."""
import functools
import io
import logging

import torch
from torch import nn

torch.set_num_threads(1)
log = logging.getLogger("train")
activations, failures, total = [], [], 0


class Batch:
    def __init__(self):
        self.x, self.y = torch.randn(64, 32), torch.randn(64, 1)

    @functools.lru_cache(maxsize=None)
    def weight(self):
        return float(self.y.std())


def validate():
    scores = torch.randn(64, 64)
    raise ValueError(scores.shape)


# Each ReLU adds a node to every graph, which makes that leak large enough to be named.
model = nn.Sequential(nn.Linear(32, 128), *[nn.ReLU()] * 20, nn.Linear(128, 1))
model[0].register_forward_hook(lambda module, given, output: activations.append(output.detach()))
optimizer = torch.optim.SGD(model.parameters(), 1e-3)
for step in range(1000000):
    batch = Batch()
    loss = batch.weight() * nn.functional.mse_loss(model(batch.x), batch.y)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    total += loss
    log.addHandler(logging.StreamHandler(io.StringIO()))
    try:
        validate()
    except ValueError as error:
        failures.append(error)
    torch.randn(400, 400).mm(torch.randn(400, 400))
