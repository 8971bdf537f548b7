#!/usr/bin/env python3
"""Train a small model to draw the path that an instruction describes, and score it on dev.

    python data_samples/make_samples.py W --envs 300
    navpack build W PACK --image-size 64 --path-width 1
    python examples/torch/train.py PACK --patch-size 4
    navpack show PACK --predictions predictions.json --split dev -o errors.html

    navpack build RUN.jsonl PACK --fit native --connect --path-width 1 --tokenizer words
    python examples/torch/train.py PACK --crop 600 --image-size 60 --patch-size 4 --no-augment

It also runs under torchrun. The route that it writes for each sample is its start and its stop.
With --crop the model sees a square of that side around the agent, in place of the whole map.
With --resident-maps each distinct map is put on the device once, and batches carry only its number.
With --scramble each sample gets another's instruction. That control shows how much of the score
comes from the map and the start alone. predict.py runs a saved model on a new instruction.
"""

import argparse
import json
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
TRAIN_FIELDS = [*INPUT_FIELDS, "path_patches", "path", "goal_position", "valid"]
DEV_FIELDS = [*TRAIN_FIELDS, "path_state", "transform", "id"]

PATH_WEIGHT = 3.0  # of a patch on the path, against 1 for the many that are off it
GOAL_WEIGHT = 0.5
DROPOUT = 0.4
RINGS = torch.linspace(0, 0.7, 8)  # distances from the start, in sides of the view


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
    path: Tensor  # (B, H/p, W/p): a logit for each patch
    goal: Tensor  # (B, patches + 1): a logit for stopping in each patch, and last for not moving
    points: Tensor  # (B, patches + 1, 2): where those choices lie, in pixels

    def stops(self) -> Tensor:
        """The point of least expected distance from the goal, as (B, 2) rows and columns.

        The likeliest patch would be a poor guess whenever the model is unsure. This is the
        geometric median, by Weiszfeld's iteration. It is the start if not moving has a majority.
        """
        chances = weights = self.goal.softmax(1)[..., None]
        for _ in range(50):
            stop = (weights * self.points).sum(1, keepdim=True) / weights.sum(1, keepdim=True)
            weights = chances / (self.points - stop).norm(dim=-1, keepdim=True).clamp(min=1e-3)
        return torch.where(chances[:, -1] > 0.5, self.points[:, -1], stop[:, 0])


class PathModel(nn.Module):
    """Finds the places that the instruction names, then scores each patch by where it lies
    relative to them and to the start. The goal is near the first place, or is the start."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.config = config
        width, places = config.width, config.places
        self.embedding = nn.Sequential(nn.Embedding(config.token_count, width), nn.Dropout(DROPOUT))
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
        self.reach = nn.Linear(places * width, len(RINGS) + 3)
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
        # A path's first point is the exact start. A batch for inference has only the start's pixel.
        start = batch["path"][:, 0] if "path" in batch else batch["start_position"] + 0.5
        start = start / image.shape[-1]
        # The words also say how far to go and which way, or not to move at all.
        offsets = centres - start[:, None]
        rings = (1 - 10 * (offsets.norm(dim=-1, keepdim=True) - RINGS.to(start)).abs()).relu()
        reach = self.reach(queries.flatten(1))
        prior = (torch.cat([rings, 5 * offsets], -1) @ reach[:, :-1, None])[..., 0]
        goal = torch.cat([(matches[:, 0] + prior).log_softmax(1), reach[:, -1:]], 1)
        points = torch.cat([centres.expand(count, -1, -1), start[:, None]], 1) * image.shape[-1]

        layout = relative_layout(centres, start, matches.softmax(-1) @ centres)
        path = self.head(self.geometry(10 * layout) + self.manner(queries.flatten(1))[:, None])
        return Prediction(path.view(count, side, side), goal, points)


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
    stays = (batch["goal_position"] == batch["start_position"]).all(1)
    choice = torch.where(stays, side * side, row * side + column)
    goal = functional.cross_entropy(prediction.goal, choice, reduction="none")
    # A rank with nothing left in an epoch's last step gets a padding sample, which is not valid.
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
        stops.update(prediction.stops(), batch)
    stop = stops.compute()
    return (
        f"F1 by patch {patches.compute()['f1']:.3f}, by pixel {pixels.compute()['f1']:.3f}; "
        f"stop distance {stop['stop_distance']:.2f}, success rate {stop['success_rate']:.3f}"
    )


@torch.no_grad()
def report(model: PathModel, loader: Loader, args: argparse.Namespace) -> None:
    """Writes the predictions, and prints their score beside the one to beat."""
    routes: dict[str, list[list[float]]] = {}
    moving, standing = StopDistance(args.radius), StopDistance(args.radius)
    for batch in loader:
        starts, stops = batch["path"][:, 0], model(batch).stops()
        moving.update(stops, batch)
        standing.update(starts, batch)
        walks = navpack.to_world(batch, torch.stack([starts, stops], 1))
        routes.update(zip(batch["id"], walks.tolist(), strict=True))
    args.out.write_text(json.dumps(routes))
    summary = "{stop_distance:.2f} from the goal, and {success_rate:.1%} succeed"
    print(f"The model on {args.split} is", summary.format(**moving.compute()))
    print(f"Standing still on {args.split} is", summary.format(**standing.compute()))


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
    if dist.is_initialized():
        dist.destroy_process_group()  # the first rank goes on alone, with the whole split
    if leads:
        report(model, open_split(args, args.split, DEV_FIELDS, world_size=1, **config.view()), args)
    if leads and args.save:
        save_model(model, args.save)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("pack", type=Path, metavar="PACK")
    parser.add_argument("--epochs", type=int, default=8)
    parser.add_argument("--batch-size", type=int, default=32, help="for each process")
    parser.add_argument("--patch-size", type=int, default=8)
    parser.add_argument("--image-size", type=int, help="by default the pack's")
    parser.add_argument("--crop", type=float, metavar="EXTENT", help="in the corpus's units")
    parser.add_argument("--heading-up", action="store_true", help="turn each crop to its heading")
    parser.add_argument("--learning-rate", type=float, default=1e-2)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--device", type=torch.device, default="cpu")
    parser.add_argument("--radius", type=float, default=0.47, help="of a successful stop")
    parser.add_argument("--split", default="dev", help="to score at the end (default: dev)")
    parser.add_argument("--out", type=Path, default="predictions.json", help="for its routes")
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
