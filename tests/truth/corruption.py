"""Generate predictions of known quality by corrupting ground truth Markdown."""

import random
import re

CORRUPTION_KINDS = ("misread", "lost", "invented", "moved", "all")


def corrupt_markdown(markdown, kind, fraction, seed):
    rng = random.Random(seed)
    if kind == "all":
        for single_kind in CORRUPTION_KINDS[:-1]:
            markdown = corrupt_markdown(markdown, single_kind, fraction / 2, f"{seed} {single_kind}")
        return markdown
    if kind == "misread":  # skips tags, commands and character references
        return re.sub(
            r"<[^<>]*>|\\\w+|&\w+;|(\w)",
            lambda match: rng.choice("ceo01") if match[1] and rng.random() < fraction / 4 else match[0],
            markdown,
        )
    blocks = re.findall(r"<table.*?</table>|\S.*?(?=\n\s*\n|<table|\Z)", markdown, re.DOTALL)
    selected = [index for index in range(len(blocks)) if rng.random() < fraction]
    if kind == "lost":
        blocks = [block for index, block in enumerate(blocks) if index not in selected]
    elif kind == "moved":
        for index, block in zip(
            selected, rng.sample([blocks[index] for index in selected], len(selected)), strict=True
        ):
            blocks[index] = block
    else:
        for index in selected:
            words = ("".join(rng.choices("aeioulnrst", k=5)) for _ in range(len(blocks[index]) // 12 + 1))
            blocks[index] += " ".join(["", *words]) if blocks[index][0].isalnum() else ""
    return "\n\n".join(blocks)
