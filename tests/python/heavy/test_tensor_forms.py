"""A tensor means what the same array does."""

import numpy as np
import pytest
import torch

import navpack
from support.demonstrations import assert_same
from support.workspace import noise

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

PIXELS = noise(0, 8, 8, 3)
# Every float type holds these exactly.
EIGHTHS = (PIXELS % 9 / 8).astype(np.float32)
FORMS = {
    "plain": lambda tensor: tensor,
    "with a gradient": lambda tensor: tensor.requires_grad_(),
    "rows with gradients": lambda tensor: list(tensor.requires_grad_()),
    "strided": lambda tensor: tensor.transpose(0, 1).contiguous().transpose(0, 1),
    "bfloat16": lambda tensor: tensor.bfloat16(),
    "float8": lambda tensor: tensor.to(torch.float8_e4m3fn),
    "sparse": lambda tensor: tensor.to_sparse(),
}


def pack_id(out, **sample):
    with navpack.Writer(out, image_size=8, overwrite=True) as writer:
        writer.add(**sample)
    return writer.summary["id"]


@pytest.mark.parametrize("array", [PIXELS, PIXELS > 99, PIXELS / 255], ids=lambda a: a.dtype.name)
def test_a_tensor_is_an_image(out, array):
    wanted = (array * np.uint8(255) if array.dtype == bool else PIXELS)[None]
    pack_id(out, image=torch.from_numpy(array), path=[[1, 2]])
    assert_same(next(iter(navpack.Reader(out)))["input_image"], wanted)
    prepared = navpack.Pack(out).prepare(torch.from_numpy(array), start=torch.tensor([1, 2]))
    assert_same(prepared["input_image"], wanted)


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_a_tensor_of_any_form_gives_the_arrays_pack_and_picture(out, form):
    def sample(wrap):
        image, path = wrap(EIGHTHS), wrap(EIGHTHS[0, :, :2] * 8)
        return {"image": image, "path": path, "steps": {"x": image}, "meta": {"path": path}}

    def as_tensor(array):
        return form(torch.tensor(array))

    assert pack_id(out, **sample(as_tensor)) == pack_id(out, **sample(np.asarray))
    grid = EIGHTHS[..., 0]
    assert (
        navpack.show(out, prediction=as_tensor(grid)).png == navpack.show(out, prediction=grid).png
    )


def test_a_masked_tensor_is_refused(out):
    values = torch.tensor(EIGHTHS)
    with pytest.raises(navpack.Error, match='"x" has masked values'):
        pack_id(out, steps={"x": torch.masked.masked_tensor(values, values > 0)})
