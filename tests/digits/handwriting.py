"""Made-up handwriting, as strokes in a box of 100 by 100."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageFilter


def arc(x, y, across, down, start, end):
    angles = np.radians(np.linspace(start, end, 24))
    return list(zip(x + across * np.cos(angles), y + down * np.sin(angles), strict=True))


DIGITS = [
    (0, [arc(50, 50, 30, 48, 0, 360)]),
    (1, [[(55, 0), (48, 100)]]),
    (1, [[(15, 45), (60, 0), (58, 100)]]),
    (1, [[(28, 25), (52, 0), (52, 100)], [(25, 100), (80, 100)]]),
    (2, [[*arc(48, 27, 27, 27, 190, 400), (20, 100), (85, 98)]]),
    (3, [arc(45, 24, 27, 24, 210, 450) + arc(45, 74, 32, 26, 270, 510)]),
    (4, [[(35, 0), (15, 62), (88, 60)], [(66, 25), (64, 100)]]),
    (5, [[(80, 0), (30, 2), (26, 45), *arc(45, 70, 33, 30, 245, 510)]]),
    (6, [[(68, 0), (40, 25), *arc(50, 73, 27, 27, 190, -170)]]),
    (7, [[(15, 2), (82, 0), (42, 100)]]),
    (7, [[(15, 2), (82, 0), (45, 100)], [(35, 52), (88, 50)]]),
    (8, [arc(50, 23, 22, 23, 90, 450), arc(50, 73, 28, 27, 270, 630)]),
    (9, [arc(48, 26, 27, 26, 0, 360), [(75, 20), *arc(47, 72, 28, 28, 0, 160)]]),
]


def placed(strokes, size, left, top):
    return [np.array(stroke) * size / 100 + (left, top) for stroke in strokes]


def paint(image, strokes, colour, width):
    for stroke in strokes:
        ImageDraw.Draw(image).line(stroke.ravel().tolist(), colour, width, joint="curve")
    return image


def encoded(image, format="PNG", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def number(text):
    """Digits side by side, in a box 100 high."""
    shapes = dict(reversed(DIGITS))
    return [s for at, sign in enumerate(text) for s in placed(shapes[int(sign)], 100, 95 * at, 0)]


def photo(strokes, grid=None, tilt=0, desk=False, pen=(45, 65, 160), width=6, size=600, shadow=0.5):
    """A phone's photo: lying on its side, with an EXIF note of that, a shadow and noise."""
    image = Image.new("RGB", (1500, 2000), (226, 221, 208))
    for at in range(-500, 2500, 110) if grid else ():
        paint(
            image,
            [
                np.array([(at, 0), (at + 2000 * tilt, 2000)]),
                np.array([(0, at), (1500, at - 1500 * tilt)]),
            ],
            grid,
            4,
        )
    paint(image, placed(strokes, size, 480, 650), pen, width)
    if desk:
        ImageDraw.Draw(image).polygon(
            [(0, 0), (1500, 0), (1500, 160), (190, 260), (90, 2000), (0, 2000)], (90, 62, 40)
        )
    rows, columns = np.mgrid[:2000, :1500].astype(np.float32)
    light = (1 - rows / 9000) * (1 - shadow / (1 + np.exp((820 - columns + 0.1 * rows) / 25)))
    pixels = np.asarray(image.filter(ImageFilter.GaussianBlur(1.5))) * light[..., None]
    pixels += 4 * np.random.default_rng(0).standard_normal(pixels.shape[:2], np.float32)[..., None]
    exif = Image.Exif()
    exif[0x0112] = 6
    return encoded(
        Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).rotate(90, expand=True),
        "JPEG",
        exif=exif,
    )
