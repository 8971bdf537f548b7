"""navpack.lightning.DataModule under a real Trainer."""

import lightning.pytorch as lightning
import pytest
import torch
from devices import FakeMps

import navpack
from batches import chunks, shuffled
from navpack.lightning import DataModule
from navpack.torch import Loader
from support import model

pytestmark = pytest.mark.filterwarnings("ignore:::lightning")

EPOCHS = 3


class Recorder(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.ones(1))
        self.trained, self.validated, self.tested = [], [], []

    def training_step(self, batch):
        self.trained.append((self.current_epoch, batch["index"].tolist()))
        return self.weight * batch["input_image"].mean()

    def validation_step(self, batch):
        self.validated += batch["id"]

    def test_step(self, batch):
        self.tested += batch["id"]

    def predict_step(self, batch, batch_idx, dataloader_idx=0):
        return batch["id"]

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), 0.1)


def trainer(**options):
    quiet = {"logger": False, "enable_progress_bar": False, "enable_model_summary": False}
    checkpoints = "callbacks" in options
    return lightning.Trainer(
        accelerator="cpu", max_epochs=EPOCHS, enable_checkpointing=checkpoints, **quiet, **options
    )


def fit(pack, folder, resume=None, when=None, **options):
    """The epoch and indices of each step. Checkpoints in `folder` are named after their step."""
    saver = lightning.callbacks.ModelCheckpoint(
        folder, "{step}", save_top_k=-1, auto_insert_metric_name=False, **when or {}
    )
    module = Recorder()
    trainer(callbacks=[saver], **options).fit(module, DataModule(pack), ckpt_path=resume)
    return module.trained


@pytest.fixture
def steps(samples):
    return [(epoch, step) for epoch in range(EPOCHS) for step in shuffled(len(samples), epoch)]


@pytest.mark.parametrize(
    "options",
    [{}, {"limit_val_batches": 0}, {"reload_dataloaders_every_n_epochs": 1}],
    ids=["plain", "no validation", "reloading"],
)
def test_a_checkpoint_of_any_step_resumes_with_the_rest(pack, tmp_path, steps, options):
    assert fit(pack, tmp_path, when={"every_n_train_steps": 1}, **options) == steps
    epoch = len(steps) // EPOCHS
    for done in (1, epoch - 1, epoch, epoch + 1, 2 * epoch):
        resume = tmp_path / f"{done}.ckpt"
        assert fit(pack, tmp_path / f"from-{done}", resume, **options) == steps[done:], done


@pytest.mark.parametrize("after_validation", [False, True])
def test_a_checkpoint_of_an_epochs_end_resumes_with_the_next(
    pack, tmp_path, steps, after_validation
):
    fit(pack, tmp_path, when={"save_on_train_epoch_end": not after_validation})
    done = len(steps) // EPOCHS
    assert fit(pack, tmp_path / "later", tmp_path / f"{done}.ckpt") == steps[done:]


def test_a_checkpoint_of_a_validation_within_an_epoch_resumes(pack, tmp_path, steps):
    assert fit(pack, tmp_path, val_check_interval=2) == steps
    assert fit(pack, tmp_path / "later", tmp_path / "2.ckpt", val_check_interval=2) == steps[2:]


def test_a_run_resumes_twice_in_one_epoch(pack, tmp_path, steps):
    each = {"every_n_train_steps": 1}
    fit(pack, tmp_path / "a", when=each, max_steps=1)
    assert fit(pack, tmp_path / "b", tmp_path / "a/1.ckpt", each, max_steps=3) == steps[1:3]
    assert fit(pack, tmp_path / "c", tmp_path / "b/3.ckpt") == steps[3:]


def test_evaluation_takes_whole_splits_in_order(pack, source):
    module, data = Recorder(), DataModule(pack, batch_size=64, drop_last=True)
    trainer().validate(module, data, verbose=False)
    trainer().test(module, data, verbose=False)
    for found, split in (module.validated, "dev"), (module.tested, "test"):
        assert found == [sample["id"] for sample in model.samples(source, split)]


@pytest.mark.filterwarnings("ignore:.*split")
def test_a_pack_with_no_dev_samples_trains(workspace, out):
    workspace.add_instructions(1, ["left", "right", "stop"])
    navpack.build(workspace.root, out, image_size=64, batch_size=2)
    module = Recorder()
    trainer().fit(module, DataModule(out, shuffle=False))
    assert [step for _, step in module.trained] == chunks(range(3), 2) * EPOCHS
    assert module.validated == []


def test_a_wrong_keyword_is_refused_at_once(pack):
    with pytest.raises(TypeError, match="did you mean 'batch_size'"):
        DataModule(pack, batchsize=2)


class Scheduled(Recorder):
    def configure_optimizers(self):
        assert self.trainer.estimated_stepping_batches > 0
        return super().configure_optimizers()


@pytest.mark.parametrize("kind", ["a schedule", "a bare loader"])
def test_other_ways_to_fit_resume_with_the_rest(pack, tmp_path, steps, kind):
    def run(resume):
        saver = lightning.callbacks.ModelCheckpoint(
            tmp_path / str(resume), "{step}", save_top_k=-1, every_n_train_steps=1
        )
        bare = kind == "a bare loader"
        module = Recorder() if bare else Scheduled()
        data = Loader(pack, shuffle=True) if bare else DataModule(pack)
        trainer(callbacks=[saver]).fit(
            module, data, ckpt_path=resume and tmp_path / "None" / resume
        )
        return module.trained

    assert run(None) == steps
    epoch = len(steps) // EPOCHS
    for done in 2, epoch, epoch + 2:
        assert run(f"step={done}.ckpt") == steps[done:], done


def test_a_bare_loader_that_is_reloaded_follows_the_trainers_epoch(pack, steps):
    class Reloading(Recorder):
        def train_dataloader(self):
            return Loader(pack, shuffle=True)

    trainer(reload_dataloaders_every_n_epochs=1).fit(module := Reloading())
    assert module.trained == steps


def test_overfitting_repeats_the_same_batches(pack):
    for data in DataModule(pack, augment="flip"), Loader(pack), Loader(pack, shuffle=True):
        trainer(overfit_batches=2).fit(module := Recorder(), data)
        assert [step for _, step in module.trained] == chunks(range(8)) * EPOCHS


def test_a_loader_that_lightning_makes_anew_keeps_its_options(pack, samples):
    options = {"batch_size": 3, "indices": range(7), "transform": lambda b: {"id": b["id"][::-1]}}

    class WithHook(Recorder):
        def predict_dataloader(self):
            return Loader(pack, **options)

    expected = [[samples[index]["id"] for index in step][::-1] for step in chunks(range(7), 3)]
    assert trainer().predict(Recorder(), Loader(pack, **options)) == expected
    assert trainer().predict(WithHook()) == expected


def test_a_second_fit_goes_back_to_its_checkpoint(pack, tmp_path, steps):
    saver = lightning.callbacks.ModelCheckpoint(
        tmp_path, "{step}", save_top_k=-1, every_n_train_steps=1
    )
    loader = Loader(pack, shuffle=True)
    trainer(callbacks=[saver]).fit(Recorder(), loader)
    for done in 2, len(steps) // EPOCHS:
        trainer().fit(module := Recorder(), loader, ckpt_path=tmp_path / f"step={done}.ckpt")
        assert module.trained == steps[done:]


def test_on_mps_float64_stays_on_the_cpu(pack):
    batch = next(iter(Loader(pack)))
    with FakeMps() as mps:
        moved = DataModule(pack).transfer_batch_to_device(batch, torch.device("mps"), 0)
    assert moved["transform"] is batch["transform"]
    assert any(tensor is batch["input_image"] for tensor in mps.sent)


def test_predicting_takes_the_splits_that_are_named(pack, source):
    def ids(batches):
        return [name for batch in batches for name in batch]

    dev, test = ([s["id"] for s in model.samples(source, split)] for split in ("dev", "test"))
    assert ids(trainer().predict(Recorder(), DataModule(pack))) == test
    assert ids(trainer().predict(Recorder(), Loader(pack, "dev"))) == dev
    both = trainer().predict(Recorder(), DataModule(pack, predict_split=["dev", "test"]))
    assert list(map(ids, both)) == [dev, test]


def test_the_tuner_sets_the_batch_size(pack, tmp_path, samples):
    module, data, fitter = Recorder(), DataModule(pack), trainer(default_root_dir=tmp_path)
    lightning.tuner.Tuner(fitter).scale_batch_size(module, datamodule=data, max_trials=3)
    module.trained.clear()
    fitter.fit(module, data)
    assert len(module.trained[0][1]) == data.batch_size > 4
    for epoch in range(EPOCHS):
        seen = [index for at, step in module.trained if at == epoch for index in step]
        assert sorted(seen) == list(range(len(samples)))


def test_a_mix_is_weighted_and_chosen_from_for_training_only(pack, source):
    mix = navpack.Mix([pack, (pack, "test")], [1, 0])
    data = DataModule(mix, indices=[3, 5], eval_transform=lambda batch: batch["id"])
    assert sorted(next(iter(data.train_dataloader()))["index"].tolist()) == [3, 5]
    dev = [sample["id"] for sample in model.samples(source, "dev")]
    assert [name for names in data.val_dataloader() for name in names] == dev
