import struct

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from core.data.mnist import mnist
from core.digits.pictures import files, from_picture
from core.errors import Refusal
from core.runs.uploads import working_bytes
from tests.digits.handwriting import DIGITS, encoded, number, paint, photo, placed

SEVEN = DIGITS[10][1]


def canvas(mode, size, paper, pen, width, where, format="PNG"):
    return lambda s: encoded(
        paint(Image.new(mode, size, paper), placed(s, *where), pen, width), format
    )


def on(background, where=(150, 75, 70)):
    """Black ink on what `background` draws on a white page of 300 by 300."""

    def picture(strokes):
        image = Image.new("RGB", (300, 300), "white")
        background(image, ImageDraw.Draw(image))
        return encoded(paint(image, placed(strokes, *where), "black", 5))

    return picture


def lines(colour, *ends):
    return on(lambda _, draw: [draw.line(line, colour, 2) for line in ends])


def shadow(image, draw):
    draw.polygon([(140, 150), (250, 135), (280, 300), (160, 300)], (130, 130, 130))
    image.paste(image.filter(ImageFilter.GaussianBlur(3)))


def desk(_, draw):
    draw.rectangle((0, 0, 300, 300), (110, 75, 45))
    draw.polygon([(35, 25), (270, 35), (280, 275), (25, 270)], (225, 222, 215))


def card(paper, pen):
    """With a wide transparent margin, as a sticker or a window's screenshot has."""

    def picture(strokes):
        image = Image.new("RGBA", (400, 400))
        ImageDraw.Draw(image).rounded_rectangle((90, 80, 310, 320), 20, paper)
        return encoded(paint(image, placed(strokes, 150, 125, 125), pen, 8))

    return picture


def close_cut(strokes):
    image = paint(Image.new("L", (500, 500), 0), placed(strokes, 400, 50, 50), 255, 8)
    return encoded(ImageOps.invert(image.crop(image.getbbox())))


PAGES = {
    "photo": photo,
    "squared paper": lambda s: photo(s, grid=(160, 178, 205), tilt=0.06),
    "sheet on a desk": on(desk),
    "a shadow's corner": on(shadow),
    "two ruled lines": lines((150, 175, 215), (0, 60, 300, 60), (0, 215, 300, 215)),
    "a black line through it": lines("black", (0, 185, 300, 175)),
    "a margin": lines("red", (40, 0, 48, 300)),
}
PICTURES = PAGES | {
    "dark squares, small digit": lambda s: photo(
        s, grid=(135, 135, 140), tilt=-0.03, size=260, width=5
    ),
    "corner of a desk": lambda s: photo(s, desk=True, size=400),
    "pencil": lambda s: photo(s, pen=(150, 150, 150), shadow=0.3),
    "marker": lambda s: photo(s, pen=(190, 30, 30), width=75),
    "in a box": on(lambda _, draw: draw.rectangle((40, 35, 260, 260), None, "black", 2)),
    "cut close": close_cut,
    "thin on a large canvas": canvas("RGB", (2400, 1400), "white", "black", 1, (70, 1900, 200)),
    "light on dark": canvas(
        "RGB", (400, 400), (25, 40, 35), (235, 235, 220), 14, (250, 70, 60), "WEBP"
    ),
    "black on yellow": canvas("RGB", (300, 300), "yellow", "black", 9, (200, 50, 40)),
    "red on blue": canvas("RGB", (300, 300), (0, 160, 230), (235, 30, 35), 9, (200, 50, 40)),
    "white on blue": canvas("RGB", (300, 300), "blue", "white", 9, (200, 50, 40)),
    "thick and filling": canvas("L", (280, 280), 0, 255, 36, (230, 25, 25)),
    "black in alpha": canvas("RGBA", (300, 300), (0, 0, 0, 0), (0, 0, 0, 255), 9, (200, 50, 40)),
    "white in alpha": canvas("LA", (300, 300), (255, 0), (255, 255), 9, (200, 50, 40)),
    "faint in alpha": canvas("RGBA", (300, 300), (0, 0, 0, 0), (0, 0, 0, 90), 9, (200, 50, 40)),
    "a light card in alpha": card("ivory", "navy"),
    "a dark card in alpha": card("navy", "white"),
    "16 bits": canvas("I;16", (200, 200), 60000, 9000, 7, (140, 30, 30)),
}


@pytest.mark.parametrize("kind", PICTURES)
def test_pictures_are_read(read, kind):
    """Photos are slow to make, so each of their kinds takes a different few of the digits."""
    content = PICTURES[kind](SEVEN)
    assert read(from_picture(content)) == "7"
    step = 5 if content.startswith(b"\xff\xd8") else 1
    for label, strokes in DIGITS[list(PICTURES).index(kind) % step :: step]:
        assert read(from_picture(PICTURES[kind](strokes))) == str(label)


@pytest.mark.parametrize("kind", PAGES)
def test_the_same_pages_without_writing_are_blank(kind):
    with pytest.raises(Refusal, match="blank"):
        from_picture(PAGES[kind]([]))


def test_a_photo_of_twenty_digits_is_read_line_by_line(read):
    rows = ["40721", "98356", "11470", "62938"]
    strokes = [
        s for at, row in enumerate(rows) for s in placed(number(row), 100, -90, 170 * at - 90)
    ]
    assert read(from_picture(photo(strokes, size=170, width=5))) == " / ".join(rows)


def test_a_digit_in_a_paler_pen_is_not_dropped(read):
    image = paint(
        Image.new("RGB", (500, 300), "white"), placed(number("3"), 150, 60, 70), "black", 8
    )
    paint(image, placed(number("5"), 150, 260, 70), (165, 165, 165), 6)
    assert read(from_picture(encoded(image))) == "35"


@pytest.mark.parametrize("format", ["WEBP", "AVIF", "HEIF"])
def test_a_hungry_decoder_is_charged_for_its_memory(format):
    image = Image.new("RGB", (200, 100))
    assert working_bytes(encoded(image, format)) >= 3 * working_bytes(encoded(image))


def test_digits_that_touch_in_a_picture_are_parted(read):
    strokes = number("2") + placed(number("0"), 100, 58, 0) + [np.array([(80, 98), (100, 96)])]
    assert read(from_picture(on(lambda *_: None)(placed(strokes, 100, -15, 0)))) == "20"


@pytest.mark.parametrize("format", ["BMP", "GIF", "TIFF", "AVIF", "HEIF"])
def test_other_formats_are_read_and_counted_at_their_unpacked_size(read, format):
    content = canvas("RGB", (300, 200), "white", "navy", 7, (140, 80, 30), format)(SEVEN)
    assert read(from_picture(content)) == "7"
    assert working_bytes(content) >= 4 * 300 * 200


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("format", ["PNG", "TIFF"])
def test_a_picture_and_its_parts_are_turned_as_pillow_would(orientation, format):
    image = Image.fromarray(np.random.default_rng(0).integers(0, 255, (20, 40, 3), np.uint8))
    image.getexif()[0x0112] = orientation
    upright = np.asarray(ImageOps.exif_transpose(image))
    content = encoded(image, format, exif=image.getexif())
    rows, columns = np.array(upright.shape[:2]) // 10
    part = upright[2 * rows : 9 * rows, columns : 5 * columns]
    np.testing.assert_array_equal(files.reduced(content), upright)
    np.testing.assert_array_equal(files.reduced(content, np.array([0.1, 0.2, 0.5, 0.9])), part)


def test_a_mistyped_exif_tag_does_not_stop_a_photo_being_set_upright(read):
    turned, text_for_a_number = (0x0112, 3, 1, b"\x06\0\0\0"), (0x011A, 2, 3, b"72\0\0")
    tags = b"".join(struct.pack("<HHI4s", *tag) for tag in (turned, text_for_a_number))
    exif = b"Exif\0\0II*\0\x08\0\0\0\x02\0" + tags + bytes(4)
    image = paint(Image.new("RGB", (200, 200), "white"), placed(SEVEN, 140, 30, 30), "black", 7)
    assert read(from_picture(encoded(image.rotate(90), "JPEG", exif=exif))) == "7"


@pytest.mark.parametrize("mode", ["RGBA", "P"])
def test_a_picture_read_in_strips_is_the_same(monkeypatch, mode):
    image = paint(Image.new("RGB", (1001, 703), "white"), placed(SEVEN, 120, 400, 300), "black", 9)
    content = encoded(image.convert(mode))
    whole = files.reduced(content)
    monkeypatch.setattr(files, "STRIP_PIXELS", 20_000)
    np.testing.assert_array_equal(files.reduced(content), whole)


@pytest.mark.parametrize("inverted", [False, True])
def test_mnist_digits_survive_being_uploaded(read, inverted):
    images = mnist().x_test[:300].reshape(-1, 28, 28)
    texts = [
        read(from_picture(encoded(Image.fromarray(255 - i if inverted else i)))) for i in images
    ]
    assert np.mean(np.array(texts) == mnist().y_test[:300].astype(int).astype(str)) >= 0.98


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (lambda: encoded(Image.new("RGB", (300, 200), "white")), "blank"),
        (lambda: encoded(Image.new("RGBA", (1, 1))), "blank"),
        (lambda: encoded(Image.new("RGB", (3000, 1))), "blank"),
        (lambda: photo(DIGITS[0][1])[:5000], "broken"),
        (lambda: b"not a picture", "broken"),
        (lambda: encoded(Image.new("1", (9000, 9000))), "too large"),
    ],
)
def test_a_picture_without_a_digit_is_refused_with_the_reason(content, words):
    with pytest.raises(Refusal, match=words):
        from_picture(content())
