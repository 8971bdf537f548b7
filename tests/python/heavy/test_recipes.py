"""Each recipe of the page on trainers, on two processes, killed mid-epoch and started again."""

import json
import re
import signal

import pytest
import tokenizers
import transformers
from launch import on_two_ranks, recipe

import navpack

# With batches of 4 on two ranks, the last step leaves one rank nothing, and dev's is uneven.
TRAIN, DEV, STEPS, EPOCHS = 25, 11, 4, 3

MODEL = """
import json, os, signal, torch

class Model(torch.nn.Module):
    steps = 0

    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.zeros(1))

    def forward(self, batch):
        if Model.steps == int(os.environ["DIES_AFTER"]):
            os.kill(os.getpid(), signal.SIGKILL)
        Model.steps += 1
        turns = batch.get("rotation", batch["index"])
        rows = zip(batch["id"], turns.tolist(), batch["valid"].tolist())
        with open(f"seen-{os.environ['RANK']}", "a") as log:
            print(json.dumps([(name, turn) for name, turn, valid in rows if valid]), file=log)
        return batch["index"] + 0 * self.weight
"""


@pytest.fixture
def folder(tmp_path):
    with navpack.Writer(tmp_path / "pack", image_size=8, batch_size=4, path_width=1) as writer:
        for split, size in ("train", TRAIN), ("dev", DEV):
            for n in range(size):
                writer.add(split=split, id=f"{split}{n}", instruction="Go left.", path=[[1, 2]])
    (tmp_path / "model.py").write_text(MODEL)
    return tmp_path


@pytest.mark.parametrize(
    "title",
    [
        "PyTorch's DDP",
        "Lightning's Trainer",
        "Lightning Fabric",
        "Accelerate",
        "Hugging Face's Trainer",
        "torchdata's StatefulDataLoader",
    ],
)
def test_a_recipe_trains_and_evaluates_on_each_sample_once(title, folder):
    on_two_ranks(folder, recipe(title), -signal.SIGKILL, DIES_AFTER=str(STEPS + 2))
    printed = on_two_ranks(folder, recipe(title), DIES_AFTER="-1")

    logs = [map(json.loads, (folder / f"seen-{rank}").read_text().splitlines()) for rank in "01"]
    steps = [[tuple(row) for row in a + b] for a, b in zip(*logs, strict=True)]
    reader, orders = navpack.Reader(folder / "pack", augment="rotate", batch_size=TRAIN), set()
    for epoch in range(EPOCHS):
        (batch,) = reader
        seen = [row for step in steps[epoch * STEPS :][:STEPS] for row in step]
        assert sorted(seen) == sorted(zip(batch["id"], batch["rotation"].tolist(), strict=True))
        orders.add(tuple(name for name, _ in seen))
    assert len(orders) == EPOCHS
    assert sorted(place for step in steps[EPOCHS * STEPS :] for _, place in step) == [*range(DEV)]
    assert [float(re.search(r"dev loss ([\d.]+)", text)[1]) for text in printed] == [5, 5]


def test_a_tokenizer_sees_the_words_of_a_mirrored_sample(folder, monkeypatch):
    monkeypatch.chdir(folder)
    pairs = tokenizers.ByteLevelBPETokenizer()
    pairs.train_from_iterator(["Go left. Go right."] * 9, special_tokens=["<s>", "<pad>", "</s>"])
    made = transformers.PreTrainedTokenizerFast(
        tokenizer_object=pairs._tokenizer, pad_token="<pad>"
    )
    made.save_pretrained("FacebookAI/roberta-base")
    names = {}
    exec(recipe("A Hugging Face tokenizer"), names)
    for batch in names["loader"]:
        texts = made.batch_decode(batch["input_ids"], skip_special_tokens=True)
        assert texts == [("Go left.", "Go right.")[flipped] for flipped in batch["flipped"]]
