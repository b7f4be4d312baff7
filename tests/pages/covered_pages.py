"""Seeded one-page PDFs with visible and hidden words, for the tests of visibility."""

import random
from typing import NamedTuple

import pymupdf

FONTS = ("helv", "tiro", "cour", "hebo", "tiit")
VISIBLE_WORDS = ["Invoice", "balance", "tenant", "shall", "pay", "1,250.00", "-48", "Leith", "account", "(net)", "fill"]
HIDDEN_LETTERS = "QXZJKW"  # in no visible word, so that a single leaked glyph is detected
BLACK, WHITE = (0, 0, 0), (1, 1, 1)


class Word(NamedTuple):
    page: pymupdf.Page
    origin: tuple[float, float]
    font: str
    size: float
    text: str

    @property
    def rect(self):
        (x, y), width = self.origin, pymupdf.get_text_length(self.text, self.font, self.size)
        return pymupdf.Rect(x - 0.5, y - 0.85 * self.size, x + width + 0.5, y + 0.25 * self.size)

    def draw(self, **options):
        self.page.insert_text(self.origin, self.text, fontname=self.font, fontsize=self.size, **options)


def cover_with_black_box(word):
    word.draw()
    word.page.draw_rect(word.rect, color=None, fill=BLACK)


def cover_with_white_box(word):
    word.draw()
    word.page.draw_rect(word.rect, color=None, fill=WHITE)


def cover_with_image(word):
    word.draw()
    noise = pymupdf.Pixmap(pymupdf.csGRAY, 32, 8, random.Random(0).randbytes(256), False)
    word.page.insert_image(word.rect, pixmap=noise, keep_proportion=False)


def cover_with_annotation(word):
    word.draw()
    annotation = word.page.add_rect_annot(word.rect)
    annotation.set_colors(stroke=BLACK, fill=BLACK)
    annotation.update()


def draw_in_background_color(word):
    word.page.draw_rect(word.rect, color=None, fill=(0.1, 0.3, 0.7))
    word.draw(color=(0.1, 0.3, 0.7))


def draw_white(word):
    word.draw(color=WHITE)


def draw_transparent(word):
    word.draw(fill_opacity=0.01)


def draw_unpainted(word):
    word.draw(render_mode=3)


def draw_in_disabled_layer(word):
    word.draw(oc=word.page.parent.add_ocg("Draft", on=False))


def draw_clipped(word):
    """The clip is a frame around the word, so its bounding box contains the word."""
    word.draw()
    document, xref, rect = word.page.parent, word.page.get_contents()[-1], word.rect * ~word.page.transformation_matrix
    clip = f"q 0 0 2000 2000 re {rect.x0} {rect.y0} {rect.width} {rect.height} re W* n ".encode()
    document.update_stream(xref, clip + document.xref_stream(xref) + b" Q")


def draw_off_page(word):
    word._replace(origin=(word.page.rect.width + 5, word.origin[1])).draw()


def draw_in_hidden_annotation(word):
    annotation = word.page.add_freetext_annot(word.rect, word.text, fontsize=word.size / 2)
    annotation.set_flags(pymupdf.PDF_ANNOT_IS_HIDDEN)


def draw_plain(word):
    word.draw()


def draw_highlighted(word):
    word.draw()
    word.page.add_highlight_annot(word.rect)


def draw_under_translucent_box(word):
    word.draw()
    word.page.draw_rect(word.rect, color=None, fill=(1, 0.8, 0), fill_opacity=0.5)


def draw_white_on_black(word):
    word.page.draw_rect(word.rect, color=None, fill=BLACK)
    word.draw(color=WHITE)


def draw_on_equal_luminance(word):
    word.page.draw_rect(word.rect, color=None, fill=(0, 0.5, 0))
    word.draw(color=(1, 0, 0))


def draw_over_white_out(word):
    """Draw the word on a white box that covers other text."""
    cover_with_white_box(word._replace(text="J" * max(1, int(word.rect.width / word.size / 0.7))))
    word.draw()


def draw_overprinted(word):
    x, y = word.origin
    for x_offset, y_offset in (0, 0), (0.3, 0), (0, 0.3), (0.3, 0.3):
        word._replace(origin=(x + x_offset, y + y_offset)).draw()


DRAW_HIDDEN_FUNCTIONS = (
    *(cover_with_black_box, cover_with_white_box, cover_with_image, cover_with_annotation, draw_in_background_color),
    *(draw_white, draw_transparent, draw_unpainted, draw_in_disabled_layer, draw_clipped, draw_off_page),
    draw_in_hidden_annotation,
)
DRAW_VISIBLE_FUNCTIONS = (
    *(draw_highlighted, draw_under_translucent_box, draw_white_on_black, draw_on_equal_luminance),
    *(draw_over_white_out, draw_overprinted),
)


def generate_page(seed):
    """Return a PDF in which every function of the two tuples above draws a word, and its visible words."""
    rng, document, expected = random.Random(seed), pymupdf.open(), []
    page = document.new_page(width=rng.choice([595, 842]), height=595)
    font, size = rng.choice(FONTS), rng.uniform(7, 14)
    for row, draw_middle in enumerate(
        rng.sample(
            [*DRAW_HIDDEN_FUNCTIONS, *DRAW_VISIBLE_FUNCTIONS], len(DRAW_HIDDEN_FUNCTIONS) + len(DRAW_VISIBLE_FUNCTIONS)
        )
    ):
        x, y = 60, 80 + row * size * 1.5
        for draw in draw_plain, draw_plain, draw_middle, draw_plain:
            is_hidden = draw in DRAW_HIDDEN_FUNCTIONS
            text = "".join(rng.choices(HIDDEN_LETTERS, k=5)) if is_hidden else rng.choice(VISIBLE_WORDS)
            draw(word := Word(page, (x, y), font, size, text))
            expected += [] if is_hidden else [text]
            x = word.rect.x1 + 0.3 * size
    page.set_rotation(rng.choice([0, 0, 90, 180, 270]))
    return document.tobytes(), expected
