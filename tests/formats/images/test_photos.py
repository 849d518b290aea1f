import base64
import io
import json
import random

import numpy as np
import pytest
from PIL import Image, ImageOps, ImageSequence

from labels.formats import BadFile
from labels.formats.images import image_tags, pictures
from labels.training.features.images import SIDE, read_thumbnail
from tests.formats.reading import contents, read_items
from tests.samples import gradient, opened, picture, tagged_photo, write_folder

FRAMES = {"save_all": True, "append_images": [Image.new("RGB", (32, 16), "red")]}
FORMS = [
    ("JPEG", {}),
    ("JPEG", {"progressive": True, "restart_marker_blocks": 1}),
    ("PNG", {}),
    ("PNG", FRAMES),
    ("WEBP", {}),
    ("WEBP", FRAMES),
    ("GIF", FRAMES | {"loop": 0}),
]


def frames(content):
    image = Image.open(io.BytesIO(content))
    return [each.convert("RGB").tobytes() for each in ImageSequence.Iterator(image)]


def as_the_model_sees(uri):
    return np.frombuffer(read_thumbnail(uri), np.uint8).reshape(SIDE, SIDE).astype(int)


@pytest.mark.parametrize(("kind", "options"), FORMS)
def test_tags_go_and_every_pixel_stays(kind, options):
    photo = tagged_photo(kind, **options)
    bare = image_tags.without_tags(photo + b"a secret film")
    assert (b"secret" in photo, b"secret" in bare) == (True, False)
    assert frames(bare) == frames(photo)
    assert image_tags.without_tags(bare) == bare


def test_a_colour_profile_stays():
    for orientation in (1, 6):
        bare = image_tags.without_tags(tagged_photo(orientation=orientation, icc_profile=b"wide"))
        assert Image.open(io.BytesIO(bare)).info["icc_profile"] == b"wide"


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize("orientation", [3, 6, 8])
def test_people_and_the_model_see_a_photo_upright(kind, orientation):
    photo = tagged_photo(kind, orientation)
    upright = ImageOps.exif_transpose(Image.open(io.BytesIO(photo))).convert("L")
    uri = pictures.as_data_uri(photo)
    shown = json.loads(pictures.without_tags(json.dumps([uri])))[0]
    assert (opened(shown).size, dict(opened(shown).getexif())) == (upright.size, {})
    expected = np.array(upright.resize((SIDE, SIDE), Image.Resampling.BILINEAR))
    for each in (uri, shown):
        assert np.abs(as_the_model_sees(each) - expected).mean() < 8


def test_tags_go_however_the_address_was_written():
    text = base64.encodebytes(tagged_photo()).decode().replace("=", "")
    data = json.dumps({"more": [{"photo": f"data:IMAGE/jpg;base64,{text}"}]})
    assert not opened(json.loads(pictures.without_tags(data))["more"][0]["photo"]).getexif()


@pytest.mark.parametrize(("kind", "options"), FORMS)
def test_removing_tags_never_fails_on_a_damaged_image(kind, options):
    chance, photo = random.Random(0), tagged_photo(kind, 6, **options)
    for _ in range(40):
        damaged = bytearray(photo[: chance.randrange(13, len(photo))])
        damaged[chance.randrange(12, len(damaged))] = chance.randrange(256)
        bare = image_tags.without_tags(bytes(damaged))
        assert bare[:2] == photo[:2]


@pytest.mark.parametrize(
    ("mode", "top", "kind"),
    [
        ("I;16", 65535, "PNG"),
        ("I;16", 1000, "PNG"),
        ("I;16", 65535, "TIFF"),
        ("I;16B", 65535, "TIFF"),
        ("I;16B", 4095, "TIFF"),
        ("I", 10**6, "TIFF"),
        ("F", 1, "TIFF"),
        ("F", 0.001, "TIFF"),
        ("F", 300, "TIFF"),
    ],
)
def test_a_deep_gradient_stays_a_gradient(mode, top, kind):
    uri = pictures.as_data_uri(gradient(mode, top, kind))
    assert opened(uri).getextrema() == (0, 255 if top < 65535 or kind != "PNG" else 65535)
    assert np.abs(as_the_model_sees(uri) - np.linspace(4, 251, SIDE)).max() <= 3


def test_a_deep_image_that_is_merely_dim_keeps_its_levels():
    assert opened(pictures.as_data_uri(gradient("I;16B", 31000, "TIFF"))).getextrema() == (0, 121)


def test_pixels_that_were_not_measured_do_not_blacken_the_rest():
    Image.fromarray(np.array([[np.nan, 10, 20, 30]], "f")).save(file := io.BytesIO(), "TIFF")
    assert opened(pictures.as_data_uri(file.getvalue())).tobytes()[1:] == bytes([0, 128, 255])


def test_every_page_is_kept_and_the_import_says_how(tmp_path):
    first, *rest = Image.new("L", (4, 2), 0), Image.new("RGB", (3, 5), "red")
    first.save(tmp_path / "scan.tif", save_all=True, append_images=rest)
    file = read_items(tmp_path)
    sheet = opened(contents(file)[0][1]["image"]).convert("RGB")
    assert sheet.size == (4, 7)
    assert [sheet.getpixel((0, top)) for top in (1, 2)] == [(0, 0, 0), (255, 0, 0)]
    assert "several pages show them one below the other, first 'scan.tif'" in file.notes[0]


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "GIF", "WEBP"])
def test_a_cut_image_is_refused_in_a_folder_and_in_a_table(tmp_path, refusal, kind):
    cut = picture(side=60, kind=kind)[:-500]
    with pytest.raises(BadFile, match=r"'cut\.jpg': not a whole image"):
        read_items(write_folder(tmp_path / "in", {"cut.jpg": cut}))
    uri = f"data:image/{kind.lower()};base64,{base64.b64encode(cut).decode()}"
    assert "Row 2, column 'photo': not a whole image" in refusal(f'id,photo\n1,"{uri}"')
