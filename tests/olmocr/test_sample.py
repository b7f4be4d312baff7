from parseproof.sample.pages import build_sample_pages
from parseproof.suites.olmocr.sample import write_sample
from tests.olmocr.support import score_directory, write_files


def compute_rates_by_type(scorer, root, build_markdown):
    files = {f"{page.kind}/{page.name}_pg1_repeat1.md": build_markdown(page.elements) for page in build_sample_pages()}
    write_sample(root)
    return scorer.summarise(score_directory(scorer, root, write_files(root / "predictions", files))).details[
        "pass_rate_by_type"
    ]


def test_ground_truth_passes_every_test(scorer, tmp_path):
    rates = compute_rates_by_type(
        scorer, tmp_path, lambda elements: "\n\n".join(element.markdown for element in elements[1:-1])
    )
    assert rates == dict.fromkeys(["absent", "baseline", "math", "order", "present", "table"], 100)


def test_header_and_footer_only_passes_only_baseline(scorer, tmp_path):
    rates = compute_rates_by_type(scorer, tmp_path, lambda elements: f"{elements[0].text}\n\n{elements[-1].text}")
    assert rates == {"absent": 0, "baseline": 100, "math": 0, "order": 0, "present": 0, "table": 0}
