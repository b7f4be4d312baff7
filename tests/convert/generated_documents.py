"""Seeded business documents. Each records the text that it prints, so that a conversion can be checked against it."""

import random
from dataclasses import dataclass, field

import pymupdf

NAMES = ["Ada", "Bruno", "Chidi", "Dagny", "Emeka", "Farah", "Goran", "Hana", "Ines", "Jonas", "Keiko", "Lucia"]
SURNAMES = ["Abara", "Brandt", "Costa", "Dunne", "Eriksen", "Fujita", "Gallo", "Horvat", "Imani", "Jansen"]
GOODS = ["rope", "diesel", "timber", "paint", "anchor", "canvas", "ballast", "lantern", "winch", "fender", "chain"]
WORDS = [
    "supplier",
    "shall",
    "deliver",
    "within",
    "thirty",
    "days",
    "unless",
    "the",
    "buyer",
    "agrees",
    "that",
    "goods",
]


@dataclass
class GeneratedDocument:
    rng: random.Random
    pdf: pymupdf.Document = field(default_factory=pymupdf.open)
    required_texts: list[str] = field(default_factory=list)  # each must be in the Markdown as often as it is listed
    running_texts: list[str] = field(
        default_factory=list
    )  # headers and footers on every page; must not be in the Markdown

    def __post_init__(self):
        self.font = self.rng.choice(["helv", "tiro"])
        self.size = self.rng.choice([9, 10, 11])
        self.margin = self.rng.randint(28, 60)

    def add_page(self, width=595, height=842):
        self.page = self.pdf.new_page(width=width, height=height)

    def print_text(self, x, y, text, is_required=True, **options):
        self.page.insert_text((x, y), text, **{"fontname": self.font, "fontsize": self.size} | options)
        if is_required:
            self.required_texts.append(text)

    def print_running_footer(self, text):
        y = self.page.rect.height - 18
        self.print_text(50, y, text, is_required=False, fontsize=7)
        self.print_text(self.page.rect.width - 90, y, f"Page {len(self.pdf)}", is_required=False, fontsize=7)
        self.running_texts = [text, "Page "]

    def print_table(self, top, row_count, is_header_required=True):
        is_ruled = self.rng.random() < 0.5
        rows = [("Date", "Item", "Reference", "Amount")]
        rows += [
            (f"2024-03-{1 + index % 28:02}", self.rng.choice(GOODS), f"R{self.make_number()}", self.make_amount())
            for index in range(row_count)
        ]
        for index, row in enumerate(rows):
            for x, cell in zip((60, 180, 320, 450), row, strict=True):
                font = self.font if index else "hebo"
                self.print_text(x, top + 20 * index, cell, bool(index) or is_header_required, fontname=font)
            if is_ruled:
                self.page.draw_line((55, top + 20 * index + 6), (540, top + 20 * index + 6), width=0.4)

    def make_names(self, count):
        return [f"{name} {self.rng.choice(SURNAMES)}" for name in self.rng.sample(NAMES, count)]

    def make_number(self):
        return self.rng.randint(10_000, 99_999)

    def make_amount(self):
        return f"{self.rng.uniform(100, 9000):,.2f}"

    def make_phrase(self, word_count):
        return " ".join(self.rng.choices(WORDS + GOODS, k=word_count))


def draw_statement(document):
    """Draw a bank statement. Each account holder has one or two pages, with the name in the top margin and a table."""
    for name in document.make_names(2):
        for index in range(document.rng.randint(1, 2)):
            document.add_page()
            document.print_text(60, document.margin, f"Account holder: {name}", is_required=not index)
            document.print_table(120, 30, is_header_required=not index)
            document.print_running_footer("Northern Harbour Bank")


def draw_invoice(document):
    document.add_page()
    document.print_text(60, document.margin, f"{document.rng.choice(SURNAMES)} Chandlery Ltd")
    document.print_text(400, document.margin, f"Invoice {document.make_number()}")
    document.print_text(60, 150, f"Billed to {document.make_names(1)[0]}")
    document.print_table(220, document.rng.randint(3, 9))
    document.print_text(380, 460, f"Total due {document.make_amount()}", fontname="hebo")
    document.print_text(60, 842 - document.margin, f"IBAN GB29 NWBK {document.make_number()}", fontsize=8)


def draw_form(document):
    """Draw one filled form on each page, with boxed values and a total in the bottom margin."""
    for name in document.make_names(2):
        document.add_page()
        document.print_text(60, document.margin, f"Claimant: {name}")
        for index, label in enumerate(document.rng.sample(GOODS, 6)):
            y = 150 + 40 * index
            document.print_text(60, y, f"Cost of {label}:")
            document.page.draw_rect((200, y - 14, 420, y + 6), width=0.5)
            document.print_text(206, y, document.make_amount(), fontname="cour")
        document.print_text(60, 810 - document.margin, f"Net claim: {document.make_amount()}")
        document.print_running_footer("Expense form, revised edition")


def draw_slides(document):
    is_dark = document.rng.random() < 0.5
    color = (1, 1, 1) if is_dark else (0, 0, 0)
    for topic in document.rng.sample(GOODS, 3):
        document.add_page(720, 405)
        if is_dark:
            document.page.draw_rect(document.page.rect, fill=(0.1, 0.15, 0.3))
        document.print_text(40, 40, f"Outlook for {topic}", fontsize=24, color=color)
        for index in range(document.rng.randint(1, 4)):
            document.print_text(60, 120 + 40 * index, f"- {document.make_phrase(6)}", fontsize=16, color=color)
        document.print_text(40, 390, f"Source: survey {document.make_number()}", fontsize=8, color=color)


def draw_contract(document):
    """Draw a contract in which a sentence continues on the next page, past headers and footers that differ by page."""
    for page_index, name in enumerate(document.make_names(2)):
        document.add_page()
        document.print_text(400, document.margin, f"Exhibit {document.make_number()}", fontsize=8)
        for clause in range(8):
            lines = [document.make_phrase(12) for _ in range(4)]
            if (page_index, clause) != (1, 0):
                lines[0] = lines[0].capitalize()
            if (page_index, clause) != (0, 7):
                lines[-1] += "."
            for index, line in enumerate(lines):
                document.print_text(60, 125 + 76 * clause + 14 * index, line)
        document.print_text(60, 790, f"Initialled by {name}", fontsize=8)
        document.print_running_footer("Supply agreement, execution copy")


GENERATORS = {
    "statement": draw_statement,
    "invoice": draw_invoice,
    "form": draw_form,
    "slides": draw_slides,
    "contract": draw_contract,
}


def generate_document(kind, seed):
    document = GeneratedDocument(random.Random(f"{kind}-{seed}"))
    GENERATORS[kind](document)
    return document
