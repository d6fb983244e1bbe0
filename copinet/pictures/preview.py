"""A contact sheet of items as they were cut, on which a wrong cut can be seen."""

from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageDraw

from cogmodels.storage import atomic_path
from copinet.pictures.record import PictureItem

PREVIEW = "preview.png"

_SIDE, _GAP, _TITLE = 72, 6, 22  # px: a panel's longer side, between panels, above an item
_ACROSS = 3  # items in a row
_PAGE, _RIGHT = "#C8C8C8", "#009E73"  # the second is Okabe and Ito's green


def draw_item(item: PictureItem) -> Image.Image:
    """The name, the context, and to its right the options, with any answer framed."""
    shape = item.context.shape[1:3]
    height, width = (max(1, _SIDE * each // max(shape)) for each in shape)
    across = max(2, -(-len(item.options) // 3))
    pitch_x, pitch_y = width + _GAP, height + _GAP
    image = Image.new("RGB", ((4 + across) * pitch_x, _TITLE + 3 * pitch_y + _GAP), _PAGE)
    pen = ImageDraw.Draw(image)
    pen.text((_GAP, 4), item.name[-60:], "black", font_size=13)
    for panels, left, columns in (item.context, 0, 3), (item.options, 3.3, across):
        for place, panel in enumerate(panels):
            row, column = divmod(place, columns)
            x, y = _GAP + round((left + column) * pitch_x), _TITLE + row * pitch_y
            if panels is item.options and place == item.answer:
                pen.rectangle((x - 4, y - 4, x + width + 3, y + height + 3), _RIGHT)
            image.paste(Image.fromarray(panel).resize((width, height)), (x, y))
    return image


def save_preview(path: Path, drawn: Sequence[Image.Image]) -> None:
    width, height = (max(each.size[axis] for each in drawn) for axis in (0, 1))
    size = min(len(drawn), _ACROSS) * width, -(-len(drawn) // _ACROSS) * height
    sheet = Image.new("RGB", size, _PAGE)
    for place, each in enumerate(drawn):
        sheet.paste(each, (place % _ACROSS * width, place // _ACROSS * height))
    with atomic_path(path) as temporary:
        sheet.save(temporary, compress_level=1)
