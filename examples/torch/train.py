#!/usr/bin/env python3
"""Train a small model to draw the path that an instruction describes, and score it on dev.

    python data_samples/make_samples.py W --envs 1000
    navpack build W PACK --image-size 128 --path-width 2
    python examples/torch/train.py PACK --save model.pt
    python examples/torch/train.py PACK --scramble
    torchrun --nproc-per-node 2 examples/torch/train.py PACK --batch-size 16

    navpack build records.jsonl PACK --fit native --connect --path-width 2
    python examples/torch/train.py PACK --crop 400 --image-size 128

With --crop the model sees a square of that side around the agent, in place of the whole map.
With --resident-maps each distinct map is put on the device once, and batches carry only its number.
With --scramble each sample gets another's instruction. That control shows how much of the score
comes from the map and the start alone. predict.py runs a saved model on a new instruction.
"""

import argparse
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

import torch
import torch.distributed as dist
from torch import Tensor, nn
from torch.nn import functional

import navpack
from navpack.metrics import PatchScores, PixelScores, StopDistance
from navpack.torch import Loader

Batch = dict[str, Any]

INPUT_FIELDS = ["input_image", "token_ids", "length", "start_position"]
TRAIN_FIELDS = [*INPUT_FIELDS, "path_patches", "goal_position", "valid"]
DEV_FIELDS = [*TRAIN_FIELDS, "path_state", "path", "transform"]

PATH_WEIGHT = 3.0  # of a patch on the path, against 1 for the many that are off it
GOAL_WEIGHT = 0.1


@dataclass(frozen=True)
class ModelConfig:
    token_count: int
    channels: int
    patch_size: int
    image_size: int | None = None
    extent: float | None = None  # of a crop
    heading_up: bool = False
    width: int = 48
    places: int = 3

    def view(self) -> dict[str, Any]:
        """The reader's options that decide what the model sees."""
        crop = navpack.Crop(self.extent, heading_up=self.heading_up) if self.extent else None
        return {"image_size": self.image_size, "crop": crop, "channels_first": True}


class Prediction(NamedTuple):
    """Logits for each patch, (B, H/p, W/p)."""

    path: Tensor
    goal: Tensor

    def stops(self, patch_size: int) -> Tensor:
        """The centre of the likeliest goal patch, as (B, 2) rows and columns of pixels."""
        best = torch.unravel_index(self.goal.flatten(1).argmax(1), self.goal.shape[1:])
        return (torch.stack(best, 1) + 0.5) * patch_size


class PathModel(nn.Module):
    """Finds the places that the instruction names, then scores each patch by where it lies
    relative to them and to the start. The first place is trained to be the goal."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.config = config
        width, places = config.width, config.places
        self.embedding = nn.Embedding(config.token_count, width)
        self.recurrence = nn.GRU(width, width, batch_first=True, bidirectional=True)
        self.word_scores = nn.Linear(2 * width, places)
        self.query = nn.Linear(2 * width, width)
        self.map_features = nn.Sequential(
            nn.Conv2d(config.channels, width, config.patch_size, stride=config.patch_size),
            nn.ReLU(),
            nn.Conv2d(width, width, 3, padding=1),
            nn.ReLU(),
            nn.Conv2d(width, width, 1),
        )
        self.geometry = nn.Linear(3 * places + 1, width)
        self.manner = nn.Linear(places * width, width)
        self.head = nn.Sequential(
            nn.ReLU(), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, 1)
        )

    def read(self, token_ids: Tensor, length: Tensor) -> Tensor:
        """A query for each place, (B, places, width)."""
        packed = nn.utils.rnn.pack_padded_sequence(
            self.embedding(token_ids), length.clamp(min=1).cpu(), True, enforce_sorted=False
        )
        words, lengths = nn.utils.rnn.pad_packed_sequence(self.recurrence(packed)[0], True)
        padding = (torch.arange(words.shape[1]) >= lengths[:, None]).to(words.device)
        weights = self.word_scores(words).masked_fill(padding[..., None], -torch.inf).softmax(1)
        queries: Tensor = self.query(weights.transpose(1, 2) @ words)
        return queries

    def forward(self, batch: Batch) -> Prediction:
        image = batch["input_image"]
        queries = self.read(batch["token_ids"], batch["length"])
        features = self.map_features(4 * (image - image.mean((2, 3), keepdim=True)))
        count, _, side, _ = features.shape
        matches = queries @ features.flatten(2)

        axis = (torch.arange(side, device=image.device) + 0.5) / side
        centres = torch.cartesian_prod(axis, axis)
        start = batch["start_position"] / image.shape[-1]
        layout = relative_layout(centres, start, matches.softmax(-1) @ centres)
        path = self.head(self.geometry(10 * layout) + self.manner(queries.flatten(1))[:, None])
        return Prediction(path.view(count, side, side), matches[:, 0].view(count, side, side))


def relative_layout(centres: Tensor, start: Tensor, places: Tensor) -> Tensor:
    """Each patch's distance from the start and, for each place, its distance from that, the
    detour through it, and its offset from the straight way. (B, patches, 3 * places + 1)."""
    patch = (centres - start[:, None])[:, :, None]
    place = (places - start[:, None])[:, None]
    from_start, from_place, direct = (v.norm(dim=-1) for v in (patch, patch - place, place))
    offset = (patch[..., 0] * place[..., 1] - patch[..., 1] * place[..., 0]) / (direct + 0.05)
    return torch.cat([from_start, from_place, from_start + from_place - direct, offset], dim=-1)


def loss_of(prediction: Prediction, batch: Batch, patch_size: int) -> Tensor:
    target = batch["path_patches"].float()
    path = functional.binary_cross_entropy_with_logits(
        prediction.path, target, pos_weight=target.new_tensor(PATH_WEIGHT), reduction="none"
    )
    side = target.shape[-1]
    row, column = (batch["goal_position"] // patch_size).clamp(0, side - 1).unbind(1)
    goal = functional.cross_entropy(
        prediction.goal.flatten(1), row * side + column, reduction="none"
    )
    # A rank with nothing left in an epoch's last step gets a stand-in, which is not valid.
    loss: Tensor = ((path.mean((1, 2)) + GOAL_WEIGHT * goal) * batch["valid"]).mean()
    return loss


def save_model(model: PathModel, file: Path) -> None:
    torch.save({"config": asdict(model.config), "weights": model.state_dict()}, file)


def load_model(file: Path) -> PathModel:
    saved = torch.load(file, map_location="cpu", weights_only=True)
    model = PathModel(ModelConfig(**saved["config"]))
    model.load_state_dict(saved["weights"])
    return model.eval()


def scramble(batch: Batch) -> Batch:
    return batch | {name: batch[name].roll(1, 0) for name in ("token_ids", "length")}


@torch.no_grad()
def evaluate(model: PathModel, loader: Loader, radius: float) -> str:
    """The scores over the whole split. Every rank has to call this."""
    model.eval()
    patches, pixels = PatchScores(threshold=0), PixelScores(threshold=0)
    stops = StopDistance(radius)
    for batch in loader:
        prediction = model(batch)
        patches.update(prediction.path, batch)
        pixels.update(prediction.path, batch)
        stops.update(prediction.stops(model.config.patch_size), batch)
    stop = stops.compute()
    return (
        f"F1 by patch {patches.compute()['f1']:.3f}, by pixel {pixels.compute()['f1']:.3f}; "
        f"stop distance {stop['stop_distance']:.2f}, success rate {stop['success_rate']:.3f}"
    )


def stand_still(loader: Loader, radius: float) -> str:
    """The score to beat. Every rank has to call this."""
    stops = StopDistance(radius)
    for batch in loader:
        stops.update(batch["start_position"], batch)
    return "{stop_distance:.2f} from the goal, and {success_rate:.1%} succeed".format(
        **stops.compute()
    )


def open_split(args: argparse.Namespace, split: str, fields: list[str], **more: Any) -> Loader:
    maps = None
    if args.resident_maps:
        fields = ["map_index" if name == "input_image" else name for name in fields]
        pixels = navpack.Pack(args.pack).maps(
            split, image_size=args.image_size, channels_first=True
        )
        maps = torch.from_numpy(pixels).to(args.device)

    def finish(batch: Batch) -> Batch:
        if maps is not None:
            batch = batch | {"input_image": maps[batch["map_index"]] / 255}
        return scramble(batch) if args.scramble else batch

    # Dev is shuffled too, so that a scrambled instruction comes from another map.
    return Loader(
        args.pack,
        split,
        fields=fields,
        batch_size=args.batch_size,
        patch_size=args.patch_size,
        shuffle=True,
        seed=args.seed,
        device=args.device,
        transform=finish,
        **more,
    )


def train(args: argparse.Namespace) -> None:
    torch.manual_seed(args.seed)
    pack = navpack.Pack(args.pack)
    leads = not dist.is_initialized() or dist.get_rank() == 0
    sizes = pack.token_count, pack.options["channels"], args.patch_size, args.image_size
    config = ModelConfig(*sizes, args.crop, args.heading_up)
    changes = ["flip"] if args.heading_up else ["rotate", "flip"]
    augment = None if args.no_augment or args.resident_maps else changes
    train_loader = open_split(args, "train", TRAIN_FIELDS, augment=augment, **config.view())
    dev_loader = open_split(args, "dev", DEV_FIELDS, **config.view())
    baseline = stand_still(open_split(args, "dev", DEV_FIELDS, **config.view()), args.radius)
    if leads:
        print(f"Standing still on dev is {baseline}", flush=True)
    model = PathModel(config).to(args.device)
    replica = nn.parallel.DistributedDataParallel(model) if dist.is_initialized() else model
    optimizer = torch.optim.AdamW(model.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, args.learning_rate, total_steps=args.epochs * len(train_loader)
    )

    for epoch in range(1, args.epochs + 1):
        model.train()
        for batch in train_loader:
            optimizer.zero_grad()
            loss = loss_of(replica(batch), batch, args.patch_size)
            torch.autograd.backward(loss)
            optimizer.step()
            schedule.step()
        scores = evaluate(model, dev_loader, args.radius)
        if leads:
            print(f"epoch {epoch}: dev {scores}", flush=True)
    if args.save and leads:
        save_model(model, args.save)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("pack", type=Path, metavar="PACK")
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--batch-size", type=int, default=32, help="for each process")
    parser.add_argument("--patch-size", type=int, default=8)
    parser.add_argument("--image-size", type=int, help="by default the pack's")
    parser.add_argument("--crop", type=float, metavar="EXTENT", help="in the corpus's units")
    parser.add_argument("--heading-up", action="store_true", help="turn each crop to its heading")
    parser.add_argument("--learning-rate", type=float, default=5e-3)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--device", type=torch.device, default="cpu")
    parser.add_argument("--radius", type=float, default=0.47, help="of a successful stop")
    parser.add_argument("--save", type=Path, metavar="FILE", help="where to write the model")
    parser.add_argument("--no-augment", action="store_true", help="never turn or mirror a sample")
    parser.add_argument("--resident-maps", action="store_true", help="implies --no-augment")
    parser.add_argument("--scramble", action="store_true", help="swap instructions, as a control")
    args = parser.parse_args()
    if (args.heading_up or args.crop is not None) and not (args.crop or 0) > 0:
        parser.error("a crop needs --crop EXTENT, above 0")
    return args


def main() -> None:
    args = parse_arguments()
    if dist.is_torchelastic_launched():
        if args.device.type == "cuda":
            torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
        dist.init_process_group("nccl" if args.device.type == "cuda" else "gloo")
    try:
        train(args)
    except navpack.Error as error:
        raise SystemExit(f"train.py: {error}") from None
    finally:
        if dist.is_initialized():
            dist.destroy_process_group()


if __name__ == "__main__":
    main()
