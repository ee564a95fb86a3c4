"""PyTorch loops on one GPU: `starved` by its loader, `fed`, or a model that must `decode`."""

import sys
import time

import torch
from torch.cuda import nvtx


def train(load_seconds: float) -> None:
    layers = [torch.nn.Linear(4096, 4096) for _ in range(4)]
    network = torch.nn.Sequential(*layers).to("cuda")
    descent = torch.optim.SGD(network.parameters(), lr=1e-3)
    batch = torch.rand(2048, 4096).pin_memory()
    for _ in range(40):
        with nvtx.range("step"):
            with nvtx.range("load"):
                time.sleep(load_seconds)
            with nvtx.range("forward"):
                loss = network(batch.to("cuda", non_blocking=True)).square().mean()
            with nvtx.range("backward"):
                loss.backward()
            with nvtx.range("update"):
                descent.step()
                descent.zero_grad()
                loss.item()


@torch.no_grad()
def decode() -> None:
    import transformers  # noqa: PLC0415  (slow, and only this loop needs it)

    model = transformers.GPT2LMHeadModel(transformers.GPT2Config(n_layer=4)).to("cuda").eval()
    token, cache = torch.zeros(1, 1, dtype=torch.long, device="cuda"), None
    for _ in range(60):
        with nvtx.range("token"):
            output = model(token, past_key_values=cache, use_cache=True)
            token, cache = output.logits[:, -1:].argmax(-1), output.past_key_values
            token.item()


if __name__ == "__main__":
    {"starved": lambda: train(0.03), "fed": lambda: train(0), "decode": decode}[sys.argv[1]]()
