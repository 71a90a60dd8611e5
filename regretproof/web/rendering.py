"""PDFs and pictures as plain images, so that nothing in them can run. A worker does this, and may be killed."""

from __future__ import annotations

import io
from collections.abc import Iterator
from contextlib import contextmanager

import pi_heif
import pypdfium2
from PIL import Image, ImageOps

from regretproof.errors import InputError

MAX_PAGES = 200
WIDTH, MAX_HEIGHT = 1600, 6000  # pixels
_QUALITY = 85
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "HEIF")  # not EPS, which Pillow would hand to Ghostscript

pi_heif.register_heif_opener()


def prepare() -> None:
    """Importing this module is all that a worker needs."""


def pdf_pages(data: bytes) -> list[tuple[float, str]]:
    """The height of each page as a share of its width, and its text."""
    with _explained(), pypdfium2.PdfDocument(data) as document:
        if len(document) > MAX_PAGES:
            raise InputError(f"it has {len(document):,} pages, and the limit is {MAX_PAGES}")
        return [(page.get_height() / page.get_width(), page.get_textpage().get_text_bounded()) for page in document]


def pdf_page(data: bytes, number: int) -> bytes:
    with _explained(), pypdfium2.PdfDocument(data) as document:
        document.init_forms()  # or what was typed into a form is not drawn
        page = document[number - 1]
        return _jpeg(page.render(scale=min(WIDTH / page.get_width(), MAX_HEIGHT / page.get_height())).to_pil())


def picture(data: bytes) -> bytes:
    with _explained(), Image.open(io.BytesIO(data), formats=_FORMATS) as image:
        image.thumbnail((MAX_HEIGHT // 2, MAX_HEIGHT // 2))
        upright = ImageOps.exif_transpose(image).convert("RGBA")
        return _jpeg(Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright))


def _jpeg(image: Image.Image) -> bytes:
    saved = io.BytesIO()
    image.convert("RGB").save(saved, "JPEG", quality=_QUALITY)
    return saved.getvalue()


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise InputError("it has too many pixels") from None
    except (pypdfium2.PdfiumError, OSError, ValueError, ZeroDivisionError):
        raise InputError("it is damaged, or locked by a password") from None
