from parseproof.runs.links import create_link, remove_dangling_links


def test_user_links_are_not_removed(tmp_path):
    (results := tmp_path / "results/single").mkdir(parents=True)
    results = results.parent
    user_links = {"latest.json": "../runs/7.json", "single/mine.json": "/data/runs/7/single/mine.json"}
    for name, target in user_links.items():
        (results / name).symlink_to(target)
    create_link(results / "single/score", "sample/old")
    create_link(results / "complete.json", "sample/new")
    assert [(results / name).is_symlink() for name in ("single/score", "complete.json")] == [False, True]
    remove_dangling_links(results)
    assert {str(path.relative_to(results)) for path in results.rglob("*") if path.is_symlink()} == set(user_links)
